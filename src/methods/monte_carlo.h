/* The update that both Monte Carlo methods make. They differ in which steps they are given. */
#ifndef TD_METHODS_MONTE_CARLO_H
#define TD_METHODS_MONTE_CARLO_H

#include "methods/rule.h"

/* Off-policy, s.rho is the product of the ratios from the step on. Ordinary importance sampling
 * scales the return by it (5.5). Weighted sampling counts the return that many times (5.8). */
RULE move_toward_return(values *w, step s, real alpha, td_parameters p) {
    const real g = s.reward + s.gamma * value(w, s.next); /* (3.8) */
    const real error = (p.sampling == TD_ORDINARY ? s.rho * g : g) - value(w, s.x);
    add_weighted(w, s.x, alpha * error, p.sampling == TD_ORDINARY ? 1 : s.rho); /* (6.1) */
    return error;
}

#endif
