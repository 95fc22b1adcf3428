/* n-step TD, and on action values n-step SARSA. Sections 7.1 and 7.2.
 *
 * A step comes n steps late, or at the episode's end. s.reward is the n discounted rewards, s.gamma
 * is gamma to the n, and s.next is the state after them. s.rho is the product of their ratios.
 */
#include "methods/rule.h"

RULE n_step(values *w, step s, real alpha, td_parameters p) {
    const real g = s.reward + s.gamma * value(w, s.next); /* (7.1) */
    const real error = g - value(w, s.x);
    add(w, s.x, alpha * s.rho * error); /* (7.2), (7.9) */
    return error;
}

METHOD(n_step, "n-step TD", .target = TD_N_STEP_RETURN, .off_policy = TD_TAKES_RATIOS,
       .averages_and_waits = true, .batch = TD_BATCH_OF_TARGETS);
