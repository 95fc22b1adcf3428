/* First-visit Monte Carlo. Section 5.1.
 *
 * The steps are as in mc.c, but only an episode's first visit to each state has one. With steps of
 * 1/n, a value is the average of its returns, as in the book's box.
 */
#include "methods/rule.h"

RULE first_visit_mc(values *w, step s, real alpha, td_parameters p) {
    const real g = s.reward + s.gamma * value(w, s.next); /* (3.8) */
    const real error = (p.sampling == TD_ORDINARY ? s.rho * g : g) - value(w, s.x);
    add_weighted(w, s.x, alpha * error, p.sampling == TD_ORDINARY ? 1 : s.rho); /* (2.4) */
    return error;
}

METHOD(first_visit_mc, "first-visit-mc", .summary = "Monte Carlo, first visit",
       .target = TD_FIRST_VISIT_RETURN, .off_policy = TD_TAKES_RATIOS, .averages_and_waits = true,
       .batch = TD_BATCH_OF_TARGETS);
