/* V-trace(lambda), after Espeholt and others (2018): the ratios in the traces are at most 1. The
 * step's own ratio is kept whole, so that the values are the target's. */
#include "methods/rule.h"

RULE vtrace(values *w, step s, real alpha, td_parameters p) {
    const real delta = s.reward + s.gamma * value(w, s.next) - value(w, s.x);
    add_to_trace(w, s.x, ONE);
    add_along_traces(w, alpha, s.rho * delta);
    decay_traces(w, p.gamma * p.lambda * at_most(s.rho, 1));
    return delta;
}

METHOD(vtrace, "vtrace", .summary = "traces with ratios of at most 1", .target = TD_NEXT_VALUE,
       .off_policy = TD_NEEDS_RATIOS, .has_traces = true);
