/* TD(lambda) and SARSA(lambda).
 *
 *     delta = R + gamma v(S') - v(S)                                                     (12.6)
 *     z = gamma lambda z + x(S)                                accumulating              (12.5)
 *     z = x(S) where that is not 0                             replacing                (12.12)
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
INLINE size_t settle(learner *l, const td_member *member, size_t active_count, double fade) {
    lanes *z = (lanes *)member->traces;
    double *freshness = member->freshness;
    uint32_t *active = member->active;
    size_t kept = 0;
    for (size_t a = 0; a < active_count; a++) {
        const uint32_t i = active[a];
        const bool keep = freshness[i] * fade > NEGLIGIBLE_TRACE;
        const double scale = keep ? fade : 0;
        EACH_LANE (k) l->next_w[i].in[k] += z[i].in[l->shares_traces ? 0 : k] * l->owed.in[k];
        EACH_LANE (k)
            if (!k || !l->shares_traces) z[i].in[k] *= scale;
        freshness[i] *= scale;
        active[kept] = i;
        kept += keep;
    }
    l->owed = in_all_lanes(0);
    return kept;
}

/* z += visit * x, leaving the real weight as it is. A step of 1/n is carried by the trace. */
INLINE void raise_trace(const learner *l, lanes *z, td_feature x, lanes visit, td_trace kind) {
    const double share = l->visits ? averaging_step(l, x.index) : 1;
    lanes rise;
    EACH_LANE (k) {
        const real before = z[x.index].in[l->shares_traces ? 0 : k];
        rise.in[k] = visit.in[k] * x.value * share;
        if (kind == TD_REPLACING)
            rise.in[k] -= before;
        else if (l->visits)
            rise.in[k] -= before * share;
    }
    EACH_LANE (k)
        if (!k || !l->shares_traces) z[x.index].in[k] += rise.in[k];
    EACH_LANE (k) l->next_w[x.index].in[k] -= rise.in[k] * l->owed.in[k];
}

INLINE void traces(learner l, td_member *member, td_path path, td_trace kind) {
    lanes *z = (lanes *)member->traces;
    double *freshness = member->freshness;
    uint32_t *active = member->active;
    size_t active_count = member->active_count;
    const bool online = l.next_w == l.w;
    const double decay = l.gamma * member->setting.lambda;
    double fade = member->fade;
    lanes old_value = load_lanes(member->old_value);
    l.owed = load_lanes(member->owed);
    l.shares_traces = kind != TD_TRUE_ONLINE;
    if (l.visits) l.alpha = in_all_lanes(1);

    for (size_t t = member->cursor; t < path.count; t++) {
        const td_step step = path.steps[t];
        const lanes w_now = dot(&l, l.w, step.from, false), w_next = dot(&l, l.w, step.to, false);
        const lanes z_now = dot(&l, z, step.from, l.shares_traces),
                    z_next = dot(&l, z, step.to, l.shares_traces);
        const double unfade = 1 / fade;
        lanes delta, visit = in_all_lanes(unfade), correction = visit;
        EACH_LANE (k) {
            delta.in[k] = TD_TARGET(step.reward - w_now.in[k], l.gamma, w_next.in[k]);
            if (online) delta.in[k] += (l.gamma * z_next.in[k] - z_now.in[k]) * l.owed.in[k];
            if (kind != TD_TRUE_ONLINE) continue;
            /* w += alpha (delta + V - V_old) z - alpha (V - V_old) x */
            const real moved = w_now.in[k] + z_now.in[k] * l.owed.in[k] - old_value.in[k];
            old_value.in[k] = w_next.in[k] + z_next.in[k] * l.owed.in[k];
            delta.in[k] += moved;
            correction.in[k] = l.alpha.in[k] * moved;
            visit.in[k] -= l.alpha.in[k] * z_now.in[k];
        }
        EACH_FEATURE (at, &l, step.from) {
            const td_feature x = feature(&l, at);
            raise_trace(&l, z, x, visit, kind);
            EACH_LANE (k)
                if (kind == TD_TRUE_ONLINE) l.w[x.index].in[k] -= correction.in[k] * x.value;
            active[active_count] = (uint32_t)x.index;
            active_count += !(freshness[x.index] > 0);
            freshness[x.index] = unfade;
        }
        EACH_LANE (k) l.owed.in[k] += l.alpha.in[k] * fade * delta.in[k];

        fade *= decay;
        if (RARELY(fade < FAINTEST_FADE)) {
            active_count = settle(&l, member, active_count, fade);
            fade = 1;
        }
    }
    member->active_count = path.ended ? settle(&l, member, active_count, 0) : active_count;
    member->fade = path.ended ? 1 : fade;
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
