/* Proximal GTD2, after Liu, Liu, Ghavamzadeh, Mahadevan and Petrik (2015).
 *
 * It takes a trial step of GTD2, works out delta, x . h and z . h there, and with those steps from
 * where it was. A step is linear in the three, so the second pass adds only what they changed by.
 */
#include "methods/gradient.h"

RULE proximal_gtd2(values *w, step s, real alpha, td_parameters p) {
    real deltas[3] = {0}, xh[3] = {0}, zh[3] = {0}; /* by pass */
    add_to_trace(w, s.x, ONE);
    UNROLL
    for (size_t pass = 1; pass <= 2; pass++) {
        deltas[pass] = s.reward + s.gamma * value(w, s.next) - value(w, s.x);
        xh[pass] = pass == 1 ? own_on_traced(w, H) : own_value(w, H, s.x);
        zh[pass] = s.rho * own_along_traces(w, H);
        add(w, s.x, alpha * (xh[pass] - xh[pass - 1]));
        correct_gradient(w, s, alpha, p, zh[pass] - zh[pass - 1]);
        learn_expected_error(w, s, p.eta * alpha, deltas[pass] - deltas[pass - 1],
                             xh[pass] - xh[pass - 1]);
    }
    decay_traces(w, p.gamma * p.lambda * s.rho);
    return deltas[1];
}

METHOD(proximal_gtd2, "proximal-gtd2", .summary = "GTD2 with a trial step; takes --eta",
       .target = TD_NEXT_VALUE, .off_policy = TD_NEEDS_RATIOS, .has_traces = true,
       .takes_eta = true, .own = {{"h", TD_CORRECTION}});
