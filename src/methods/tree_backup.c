/* Tree Backup(lambda): traces decay by the target's probability, in place of rho. Section 12.10. */
#include "methods/rule.h"

RULE tree_backup(values *w, step s, real alpha, td_parameters p) {
    const real delta = s.reward + s.gamma * value(w, s.next) - value(w, s.x);
    add_to_trace(w, s.x, ONE);
    add_along_traces(w, alpha, s.rho * delta);
    decay_traces(w, p.gamma * p.lambda * s.pi);
    return delta;
}

METHOD(tree_backup, "tree-backup", .summary = "traces cut by the target's probabilities",
       .target = TD_NEXT_VALUE, .off_policy = TD_NEEDS_RATIOS, .has_traces = true,
       .needs_pi = true);
