/* n-step TD and n-step SARSA.
 *
 *     G(t:t+n) = R(t+1) + ... + gamma^(n-1) R(t+n) + gamma^n V(S(t+n))                   (7.1)
 *     V(S(t)) += alpha [G(t:t+n) - V(S(t))]                                              (7.2)
 *
 * An episode is cut into blocks of n steps, so any n rewards are a suffix of one block and a prefix
 * of the next. Their sum then costs the same for any n, and no reward outside them can round it.
 */
#include "learn/rules/values.h"

INLINE void n_step(learner l, td_member *member, td_path path) {
    const td_step *steps = path.steps;
    const size_t n = member->setting.n_step;
    double *suffixes = member->suffixes.items, prefix = member->prefix;
    size_t t = member->cursor, offset = member->offset;
    for (; path.count - t >= n; t++) {
        if (offset == 0) {
            double suffix = prefix = 0;
            for (size_t i = n; i-- > 0;)
                suffixes[i] = suffix = steps[t + i].reward + l.gamma * suffix;
        } else {
            prefix += path.discount[offset - 1] * steps[t + n - 1].reward;
        }
        back_up(&l, steps[t].from, suffixes[offset] + path.discount[n - offset] * prefix,
                path.discount[n], steps[t + n - 1].to);
        offset = offset + 1 < n ? offset + 1 : 0;
    }
    /* Fewer than n steps are left. */
    for (; path.ended && t < path.count; t++)
        back_up(&l, steps[t].from, steps[t].tail, path.discount[path.count - t],
                steps[path.count - 1].to);
    member->cursor = t;
    member->offset = path.ended ? 0 : offset;
    member->prefix = prefix;
}

DEFINE_RULE(td_n_step, n_step)
