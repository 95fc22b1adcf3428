/* TD with regularized corrections, after Ghiassian, Patterson, Garg, Gupta, White and White (2020).
 * It is TDC with one step size, in which h is also drawn toward 0. */
#include "methods/gradient.h"

RULE tdrc(values *w, step s, real alpha, td_parameters p) {
    const real delta = s.reward + s.gamma * value(w, s.next) - value(w, s.x);
    add_to_trace(w, s.x, ONE);
    const real xh = own_on_traced(w, H), zh = s.rho * own_along_traces(w, H);
    add_along_traces(w, alpha, s.rho * delta);
    correct_gradient(w, s, alpha, p, zh);
    decay_own(w, H, 1 - alpha);
    learn_expected_error(w, s, alpha, delta, xh);
    decay_traces(w, p.gamma * p.lambda * s.rho);
    return delta;
}

METHOD(tdrc, "tdrc", .summary = "TDC with a regularized correction", .target = TD_NEXT_VALUE,
       .off_policy = TD_NEEDS_RATIOS, .has_traces = true, .own = {{"h", TD_FADING_CORRECTION}});
