/* Q-learning: move an action's value toward the reward and the best next action's. Section 6.5. */
#include "methods/rule.h"

RULE q_learning(values *q, step s, real alpha, td_parameters p) {
    real best = -INFINITY * ONE;
    EACH_SUCCESSOR (a, s) best = larger(best, successor_value(q, s, a));
    const real delta = s.reward + s.gamma * best - value(q, s.x);
    add(q, s.x, alpha * delta); /* (6.8) */
    return delta;
}

METHOD(q_learning, "q-learning", .summary = "one step to the best next action value",
       .target = TD_NEXT_ACTIONS, .learns_actions = true, .learns_optimal = true,
       .needs_only_best = true, .on_networks = true, .averages_and_waits = true,
       .batch = TD_BATCH_OF_MODEL);
