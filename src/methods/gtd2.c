/* GTD2: as TDC, but the weights follow h's estimate of the TD error. Section 11.7. */
#include "methods/gradient.h"

RULE gtd2(values *w, step s, real alpha, td_parameters p) {
    const real delta = s.reward + s.gamma * value(w, s.next) - value(w, s.x);
    add_to_trace(w, s.x, ONE);
    const real xh = own_on_traced(w, H), zh = s.rho * own_along_traces(w, H);
    add(w, s.x, alpha * xh);
    correct_gradient(w, s, alpha, p, zh);
    learn_expected_error(w, s, p.eta * alpha, delta, xh);
    decay_traces(w, p.gamma * p.lambda * s.rho);
    return delta;
}

METHOD(gtd2, "gtd2", .summary = "gradient TD; takes --eta", .target = TD_NEXT_VALUE,
       .off_policy = TD_NEEDS_RATIOS, .has_traces = true, .takes_eta = true,
       .own = {{"h", TD_CORRECTION}});
