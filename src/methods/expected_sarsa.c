/* Expected SARSA: as SARSA, but with the mean over the next actions. Section 6.6. */
#include "methods/rule.h"

RULE expected_sarsa(values *q, step s, real alpha, td_parameters p) {
    real expected = 0 * ONE;
    EACH_SUCCESSOR (a, s) expected += successor_share(s, a) * successor_value(q, s, a);
    const real delta = s.reward + s.gamma * expected - value(q, s.x);
    add(q, s.x, alpha * delta); /* (6.9) */
    return delta;
}

METHOD(expected_sarsa, "expected-sarsa",
       .summary = "one step to the policy's mean next action value", .target = TD_NEXT_ACTIONS,
       .learns_actions = true, .needs_probabilities = true, .on_networks = true,
       .off_policy = TD_TAKES_RATIOS, .averages_and_waits = true);
