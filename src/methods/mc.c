/* Constant-alpha Monte Carlo, for every visit. Section 6.1.
 *
 * Once an episode is over, its steps come in order, and s.reward is all the discounted rewards from
 * the step on. s.next is worth 0, unless the episode was cut there.
 */
#include "methods/monte_carlo.h"

RULE mc(values *w, step s, real alpha, td_parameters p) {
    return move_toward_return(w, s, alpha, p);
}

METHOD(mc, "mc", .summary = "Monte Carlo, every visit", .target = TD_RETURN,
       .off_policy = TD_TAKES_RATIOS, .averages_and_waits = true, .batch = TD_BATCH_OF_TARGETS);
