/* Constant-alpha Monte Carlo, for every visit. Section 6.1.
 *
 * Once an episode is over, its steps come in order, and s.reward is all the discounted rewards from
 * the step on. s.next is worth 0, unless the episode was cut there.
 *
 * Off-policy, s.rho is the product of the ratios from the step on. Ordinary importance sampling
 * scales the return by it (5.5). Weighted sampling counts the return that many times (5.8).
 */
#include "methods/rule.h"

RULE mc(values *w, step s, real alpha, td_parameters p) {
    const real g = s.reward + s.gamma * value(w, s.next); /* (3.8) */
    const real error = (p.sampling == TD_ORDINARY ? s.rho * g : g) - value(w, s.x);
    add_weighted(w, s.x, alpha * error, p.sampling == TD_ORDINARY ? 1 : s.rho); /* (6.1) */
    return error;
}

METHOD(mc, "mc", .summary = "Monte Carlo, every visit", .target = TD_RETURN,
       .off_policy = TD_TAKES_RATIOS, .averages_and_waits = true, .batch = TD_BATCH_OF_TARGETS);
