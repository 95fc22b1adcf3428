/* n-step TD and n-step SARSA.
 *
 *     G(t:t+n) = R(t+1) + ... + gamma^(n-1) R(t+n) + gamma^n V(S(t+n))                   (7.1)
 *     V(S(t)) += alpha [G(t:t+n) - V(S(t))]                                              (7.2)
 */
#include "learn/rules/values.h"

INLINE void n_step(learner l, td_member *member, td_path path) {
    const td_step *steps = path.steps;
    const size_t n = member->setting.n_step;
    size_t t = member->cursor;
    for (; t + n <= path.count; t++)
        back_up(&l, steps[t].from, steps[t].tail - path.discount[n] * steps[t + n].tail,
                path.discount[n], steps[t + n - 1].to);
    /* Fewer than n steps are left. */
    for (; path.ended && t < path.count; t++)
        back_up(&l, steps[t].from, steps[t].tail, path.discount[path.count - t],
                steps[path.count - 1].to);
    member->cursor = t;
}

DEFINE_RULE(td_n_step, n_step)
