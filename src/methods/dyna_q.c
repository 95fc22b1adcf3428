/* Dyna-Q: Q-learning on each real step, and then on --planning steps that are drawn from a model of
 * all the steps so far. Section 8.2. The model is in drive/dyna.c. */
#include "methods/rule.h"

/* All the methods are compiled as one file, where q_learning.c comes after this. */
// NOLINTNEXTLINE(clang-diagnostic-undefined-internal)
RULE q_learning(values *q, step s, real alpha, td_parameters p);

RULE dyna_q(values *q, step s, real alpha, td_parameters p) { return q_learning(q, s, alpha, p); }

METHOD(dyna_q, "dyna-q", .summary = "Q-learning, with --planning updates from a learned model",
       .target = TD_NEXT_ACTIONS, .learns_actions = true, .learns_optimal = true,
       .needs_only_best = true, .plans = true, .averages_and_waits = true);
