/* First-visit Monte Carlo. Section 5.1.
 *
 * The steps are as in mc.c, but only an episode's first visit to each state has one. With steps of
 * 1/n, a value is the average of its returns, as in the book's box.
 */
#include "methods/monte_carlo.h"

RULE first_visit_mc(values *w, step s, real alpha, td_parameters p) {
    return move_toward_return(w, s, alpha, p);
}

METHOD(first_visit_mc, "first-visit-mc", .summary = "Monte Carlo, first visit",
       .target = TD_FIRST_VISIT_RETURN, .off_policy = TD_TAKES_RATIOS, .averages_and_waits = true,
       .batch = TD_BATCH_OF_TARGETS);
