/* TD(0): move a state's value toward the reward and the next state's value. Section 6.1. */
#include "methods/rule.h"

RULE td0(values *w, step s, real alpha, td_parameters p) {
    const real delta = s.reward + s.gamma * value(w, s.next) - value(w, s.x); /* (6.5) */
    add(w, s.x, alpha * s.rho * delta);                                       /* (6.2) */
    return delta;
}

METHOD(td0, "td", .summary = "TD(0); TD(lambda) with --lambda; n-step TD with --n-step",
       .target = TD_NEXT_VALUE, .looks_further = true, .on_networks = true,
       .off_policy = TD_TAKES_RATIOS, .averages_and_waits = true, .batch = TD_BATCH_OF_TARGETS);
