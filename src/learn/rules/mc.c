/* Monte Carlo, in time order once the episode is over. A cut one ends in its last state's value.
 *
 *     V(S(t)) += alpha [G(t) - V(S(t))]                                                  (6.1)
 */
#include "learn/rules/values.h"

INLINE void monte_carlo(learner l, td_member *member, td_path path, bool first_visits_only) {
    if (!path.ended) return;
    const td_step *steps = path.steps;
    uint32_t *visited = path.marks;
    for (size_t t = 0; t < path.count; t++) {
        if (first_visits_only && visited[steps[t].from]++) continue;
        back_up(&l, steps[t].from, steps[t].tail, path.discount[path.count - t],
                steps[path.count - 1].to);
    }
    for (size_t t = 0; first_visits_only && t < path.count; t++) visited[steps[t].from] = 0;
    member->cursor = path.count;
}

INLINE void every_visit(learner l, td_member *member, td_path path) {
    monte_carlo(l, member, path, false);
}

INLINE void first_visit(learner l, td_member *member, td_path path) {
    monte_carlo(l, member, path, true);
}

DEFINE_RULE(td_mc, every_visit)
DEFINE_RULE(td_first_visit_mc, first_visit)
