/* TD(lambda) and SARSA(lambda).
 *
 *     delta = R + gamma v(S') - v(S)                                                     (12.6)
 *     z = gamma lambda z + x(S)                        accumulating                      (12.5)
 *     z = x(S) where that is not 0                     replacing                        (12.12)
 *     z = gamma lambda z + (1 - alpha gamma lambda z . x) x    true online              (12.11)
 *     w += alpha delta z                                                                 (12.7)
 *
 * The last line and the decay would touch every trace on every step, so they are put off, after
 * Wiering and Schmidhuber's fast online Q(lambda). The real trace is z[i] * fade and the real
 * weight is w[i] + z[i] * owed. A step then touches only its own states.
 */
#include "learn/rules/values.h"

/* Settling before `fade` falls below this keeps the rounding error near 1e-11 of a value. */
static const double FAINTEST_FADE = 0x1p-16;
static const double NEGLIGIBLE_TRACE = 0x1p-53;

/* Pays what is owed, multiplies the traces by `fade`, and drops those that are spent. */
INLINE size_t settle(const learner *l, const td_member *member, size_t active_count, double fade) {
    lanes *z = (lanes *)member->traces;
    size_t kept = 0;
    for (size_t a = 0; a < active_count; a++) {
        const uint32_t i = member->active[a];
        const bool keep = member->freshness[i] * fade > NEGLIGIBLE_TRACE;
        const double scale = keep ? fade : 0;
        EACH_LANE (k) {
            l->next_w[i].in[k] += z[i].in[k] * l->owed.in[k];
            z[i].in[k] *= scale;
        }
        member->freshness[i] *= scale;
        member->active[kept] = i;
        kept += keep;
    }
    return kept;
}

INLINE void traces(learner l, td_member *member, td_path path, td_trace kind) {
    lanes *z = (lanes *)member->traces;
    double *freshness = member->freshness;
    uint32_t *active = member->active;
    size_t active_count = member->active_count;
    const double decay = l.gamma * member->setting.lambda;
    double fade = member->fade;
    lanes old_value = load_lanes(member->old_value);
    l.owed = load_lanes(member->owed);
    if (l.next_w == l.w) l.z = z;
    if (l.visits) l.alpha = in_all_lanes(1); /* each trace carries its own step instead */

    for (size_t t = member->cursor; t < path.count; t++) {
        const td_step step = path.steps[t];
        const lanes now = value(&l, step.from), next = value(&l, step.to);
        const double unfade = 1 / fade;
        lanes delta, visit = in_all_lanes(unfade), correction = in_all_lanes(0);
        EACH_LANE (k) delta.in[k] = TD_TARGET(step.reward - now.in[k], l.gamma, next.in[k]);

        if (kind == TD_TRUE_ONLINE) {
            EACH_FEATURE (at, &l, step.from) {
                const td_feature x = feature(&l, at);
                EACH_LANE (k) visit.in[k] -= l.alpha.in[k] * z[x.index].in[k] * x.value;
            }
            /* w += alpha (delta + V - V_old) z - alpha (V - V_old) x */
            EACH_LANE (k) {
                delta.in[k] += now.in[k] - old_value.in[k];
                correction.in[k] = l.alpha.in[k] * (now.in[k] - old_value.in[k]);
            }
            old_value = next;
        }

        EACH_FEATURE (at, &l, step.from) {
            const td_feature x = feature(&l, at);
            const double share = l.visits ? averaging_step(&l, x.index) : 1;
            EACH_LANE (k) {
                real rise = visit.in[k] * x.value * share;
                if (kind == TD_REPLACING)
                    rise -= z[x.index].in[k];
                else if (l.visits)
                    rise -= z[x.index].in[k] * share;
                z[x.index].in[k] += rise;
                l.next_w[x.index].in[k] -= rise * l.owed.in[k];
                if (kind == TD_TRUE_ONLINE) l.next_w[x.index].in[k] -= correction.in[k] * x.value;
            }
            active[active_count] = (uint32_t)x.index;
            active_count += freshness[x.index] == 0;
            freshness[x.index] = unfade;
        }
        EACH_LANE (k) l.owed.in[k] += l.alpha.in[k] * fade * delta.in[k];

        fade *= decay;
        if (RARELY(fade < FAINTEST_FADE)) {
            active_count = settle(&l, member, active_count, fade);
            l.owed = in_all_lanes(0);
            fade = 1;
        }
    }
    if (path.ended) {
        active_count = settle(&l, member, active_count, 0);
        l.owed = in_all_lanes(0);
        fade = 1;
    }
    member->active_count = active_count;
    member->fade = fade;
    store_lanes(member->owed, l.owed);
    store_lanes(member->old_value, path.ended ? in_all_lanes(0) : old_value);
    member->cursor = path.count;
}

INLINE void any_traces(learner l, td_member *member, td_path path) {
    switch (member->setting.trace) {
    case TD_ACCUMULATING: traces(l, member, path, TD_ACCUMULATING); break;
    case TD_REPLACING: traces(l, member, path, TD_REPLACING); break;
    case TD_TRUE_ONLINE: traces(l, member, path, TD_TRUE_ONLINE); break;
    }
}

DEFINE_RULE(td_traces, any_traces)
