/* Hybrid TD(lambda), which on-policy is TD(lambda) itself. Section 12.11.
 *
 * Y is the behavior's trace, which has no ratios. The book calls it z^b. `yh` is y . h.
 */
#include "methods/gradient.h"

enum { Y = H + 1 };

RULE htd(values *w, step s, real alpha, td_parameters p) {
    const real delta = s.reward + s.gamma * value(w, s.next) - value(w, s.x);
    add_to_trace(w, s.x, ONE);
    add_to_own(w, Y, s.x, ONE);
    const real zh = s.rho * own_along_traces(w, H), yh = own_product(w), beta = p.eta * alpha;

    /* w += alpha (delta z + ((z - y) . h) (x - gamma x')) */
    add_along_traces(w, alpha, s.rho * delta);
    add(w, s.x, alpha * (zh - yh));
    add(w, s.next, -alpha * s.gamma * (zh - yh));

    /* h += beta (delta z - (y . h) (x - gamma x')) */
    add_along_traces_to_own(w, H, beta * s.rho * delta);
    add_to_own(w, H, s.x, -beta * yh);
    add_to_own(w, H, s.next, beta * s.gamma * yh);

    decay_own(w, Y, p.gamma * p.lambda * ONE);
    decay_traces(w, p.gamma * p.lambda * s.rho);
    return delta;
}

METHOD(htd, "htd", .summary = "hybrid TD, which corrects only off-policy steps; takes --eta",
       .target = TD_NEXT_VALUE, .off_policy = TD_NEEDS_RATIOS, .has_traces = true,
       .takes_eta = true, .own = {{"h", TD_CORRECTION}, {"y", TD_SECOND_TRACE}});
