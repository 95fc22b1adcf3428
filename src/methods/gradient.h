/* What the gradient-TD methods share. Sections 11.7 and 12.11.
 *
 * They learn a second vector h, for which h . x estimates the expected TD error. Their trace is
 *
 *     z = rho (gamma lambda z + x)                                                      (12.24)
 *
 * The values hold z / rho. So each use of the trace multiplies by s.rho, and the step ends by
 * decaying it by gamma lambda rho. In the updates, `xh` is x . h and `zh` is z . h.
 */
#ifndef TD_METHODS_GRADIENT_H
#define TD_METHODS_GRADIENT_H

#include "methods/rule.h"

enum { H };

/* h += beta (delta z - (x . h) x)                                                       (12.30) */
INLINE void learn_expected_error(values *w, step s, real beta, real delta, real xh) {
    add_along_traces_to_own(w, H, beta * s.rho * delta);
    add_to_own(w, H, s.x, -beta * xh);
}

/* w -= alpha gamma (1 - lambda) (z . h) x', the gradient correction of (12.29). */
INLINE void correct_gradient(values *w, step s, real alpha, td_parameters p, real zh) {
    add(w, s.next, -alpha * (s.gamma * (1 - p.lambda)) * zh);
}

#endif
