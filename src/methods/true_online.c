/* True online TD(lambda), and on action values true online SARSA(lambda). Section 12.5.
 *
 * `memory` is the book's V_old, and is 0 when an episode starts.
 */
#include "methods/rule.h"

RULE true_online(values *w, step s, real alpha, td_parameters p) {
    const real v = value(w, s.x), next_v = value(w, s.next), old_v = w->memory;
    const real delta = s.reward + s.gamma * next_v - v;
    add_to_trace(w, s.x, 1 - alpha * trace(w, s.x)); /* (12.11), of a trace already decayed */
    add_along_traces(w, alpha, delta + v - old_v);
    add(w, s.x, -alpha * (v - old_v));
    decay_traces(w, p.gamma * p.lambda);
    w->memory = next_v;
    return delta;
}

METHOD(true_online, "true online TD(lambda)", .target = TD_NEXT_VALUE, .has_traces = true);
