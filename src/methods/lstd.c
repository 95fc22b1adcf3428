/* Least-squares TD(lambda). Section 9.8.
 *
 * A step adds to the sums A and b, and the weights are the solution of A w = b, which
 * values/least_squares.c finds when they are read. That is where TD(lambda)'s updates sum to 0, so
 * --update batch on features runs this too.
 */
#include "methods/rule.h"

RULE lstd(values *w, step s, real alpha, td_parameters p) {
    if (p.trace == TD_REPLACING)
        replace_trace(w, s.x);
    else
        add_to_trace(w, s.x, ONE);
    add_to_a(w, s.x, s.rho); /* (9.20) */
    add_to_a(w, s.next, -s.rho * s.gamma);
    add_to_b(w, s.rho * s.reward);
    decay_traces(w, p.gamma * p.lambda * s.rho);
    return 0 * ONE;
}

METHOD(lstd, "lstd", .summary = "least-squares TD(lambda), which needs no step size",
       .target = TD_NEXT_VALUE, .off_policy = TD_NEEDS_RATIOS, .has_traces = true,
       .batch = TD_ALWAYS_BATCH);
