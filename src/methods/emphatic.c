/* Emphatic TD(lambda), with an interest of 1 in every state. Sections 11.8 and 12.11.
 *
 * `memory` is what the last step hands on of its follow-on trace, and is 0 when an episode starts.
 */
#include "methods/rule.h"

RULE emphatic(values *w, step s, real alpha, td_parameters p) {
    const real delta = s.reward + s.gamma * value(w, s.next) - value(w, s.x);
    const real followon = w->memory + 1, emphasis = p.lambda + (1 - p.lambda) * followon;
    add_to_trace(w, s.x, emphasis);
    add_along_traces(w, alpha, s.rho * delta);
    w->memory = p.followon * s.rho * followon;
    decay_traces(w, p.gamma * p.lambda * s.rho);
    return delta;
}

METHOD(emphatic, "emphatic", .summary = "emphatic TD(lambda); takes --followon",
       .target = TD_NEXT_VALUE, .off_policy = TD_NEEDS_RATIOS, .has_traces = true,
       .takes_followon = true);
