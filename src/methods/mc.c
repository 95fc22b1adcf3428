/* Constant-alpha Monte Carlo, for every visit. Section 6.1.
 *
 * Once an episode is over, its steps come in order, and s.reward is all the discounted rewards from
 * the step on. s.next is worth 0, unless the episode was cut there.
 */
#include "methods/rule.h"

RULE mc(values *w, step s, real alpha, td_parameters p) {
    const real g = s.reward + s.gamma * value(w, s.next); /* (3.8) */
    const real error = g - value(w, s.x);
    add(w, s.x, alpha * error); /* (6.1) */
    return error;
}

METHOD(mc, "mc", .summary = "Monte Carlo, every visit", .target = TD_RETURN,
       .averages_and_waits = true, .batch = TD_BATCH_OF_TARGETS);
