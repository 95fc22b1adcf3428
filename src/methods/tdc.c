/* TD with gradient correction, also called GTD(lambda). Sections 11.7 and 12.11. */
#include "methods/gradient.h"

RULE tdc(values *w, step s, real alpha, td_parameters p) {
    const real delta = s.reward + s.gamma * value(w, s.next) - value(w, s.x);
    add_to_trace(w, s.x, ONE);
    const real xh = own_on_traced(w, H), zh = s.rho * own_along_traces(w, H);
    add_along_traces(w, alpha, s.rho * delta); /* (12.29) */
    correct_gradient(w, s, alpha, p, zh);
    learn_expected_error(w, s, p.eta * alpha, delta, xh);
    decay_traces(w, p.gamma * p.lambda * s.rho);
    return delta;
}

METHOD(tdc, "tdc", .summary = "TD with gradient correction, or GTD(lambda); takes --eta",
       .target = TD_NEXT_VALUE, .off_policy = TD_NEEDS_RATIOS, .has_traces = true,
       .takes_eta = true, .own = {{"h", TD_CORRECTION}});
