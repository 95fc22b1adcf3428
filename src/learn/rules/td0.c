/* TD(0), and on pairs SARSA. Equation numbers are those of Sutton and Barto, second edition.
 *
 *     V(S) += alpha [R + gamma V(S') - V(S)]                                       (6.2), (6.7)
 */
#include "learn/rules/values.h"

INLINE void td0(learner l, td_member *member, td_path path) {
    const double *exact = member->measures_each_step ? member->truth->exact : NULL;
    lanes squared_error = load_lanes(member->squared_error);
    for (size_t t = member->cursor; t < path.count; t++) {
        const td_step step = path.steps[t];
        const lanes before = exact ? value(&l, step.from) : l.alpha;

        back_up(&l, step.from, step.reward, l.gamma, step.to);

        if (!exact) continue;
        const lanes after = value(&l, step.from);
        EACH_LANE (k)
            squared_error.in[k] += TD_SQUARED_ERROR(after.in[k], exact[step.from]) -
                                   TD_SQUARED_ERROR(before.in[k], exact[step.from]);
    }
    store_lanes(member->squared_error, squared_error);
    member->cursor = path.count;
}

DEFINE_RULE(td_td0, td0)
