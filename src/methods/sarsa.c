/* SARSA: TD(0) on action values. Section 6.4.
 *
 * Here s.x is the pair S, A, and s.next is the pair S', A' that will be taken next. Off-policy,
 * s.rho is the ratio of A'.
 */
#include "methods/rule.h"

RULE sarsa(values *q, step s, real alpha, td_parameters p) {
    const real delta = s.reward + s.gamma * value(q, s.next) - value(q, s.x);
    add(q, s.x, alpha * s.rho * delta); /* (6.7) */
    return delta;
}

METHOD(sarsa, "sarsa", .summary = "TD on action values; takes --lambda and --n-step",
       .target = TD_NEXT_VALUE, .learns_actions = true, .looks_further = true, .on_networks = true,
       .off_policy = TD_TAKES_RATIOS, .averages_and_waits = true, .batch = TD_BATCH_OF_TARGETS);
