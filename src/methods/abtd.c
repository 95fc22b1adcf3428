/* ABTD(zeta), after Mahmood, Yu and Sutton (2017). --lambda gives zeta.
 *
 * Traces decay by nu pi, where nu = min(xi, 1 / max(pi, b)). As zeta goes from 0 to 1/2 and on to
 * 1, xi goes from 0 to the least of all the 1 / max(pi, b), and on to the greatest.
 */
#include "methods/rule.h"

RULE abtd(values *w, step s, real alpha, td_parameters p) {
    const real delta = s.reward + s.gamma * value(w, s.next) - value(w, s.x);
    add_to_trace(w, s.x, ONE);
    add_along_traces(w, alpha, s.rho * delta);
    const double zeta = p.lambda, beyond_half = zeta > 0.5 ? 2 * zeta - 1 : 0,
                 xi = 2 * zeta * p.xi.low + beyond_half * (p.xi.high - 2 * p.xi.low);
    decay_traces(w, p.gamma * at_most(xi * s.pi, at_most(s.rho, 1)));
    return delta;
}

METHOD(abtd, "abtd", .summary = "traces cut action by action; --lambda gives zeta",
       .target = TD_NEXT_VALUE, .off_policy = TD_NEEDS_RATIOS, .has_traces = true, .needs_pi = true,
       .needs_xi = true);
