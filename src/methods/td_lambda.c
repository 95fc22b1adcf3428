/* TD(lambda), and on action values SARSA(lambda). Sections 12.2, 12.7 and 12.9. */
#include "methods/rule.h"

RULE td_lambda(values *w, step s, real alpha, td_parameters p) {
    const real delta = s.reward + s.gamma * value(w, s.next) - value(w, s.x); /* (12.6) */
    if (p.trace == TD_REPLACING)
        replace_trace(w, s.x); /* (12.12) */
    else
        add_to_trace(w, s.x, ONE);             /* (12.5) */
    add_along_traces(w, alpha, s.rho * delta); /* (12.7) */
    decay_traces(w, p.gamma * p.lambda * s.rho);
    return delta;
}

METHOD(td_lambda, "TD(lambda)", .target = TD_NEXT_VALUE, .has_traces = true, .on_networks = true,
       .off_policy = TD_TAKES_RATIOS, .averages_and_waits = true, .batch = TD_BATCH_OF_TARGETS);
