/* What a method can do with a table or linear features. Include it after one of values/lanes/.
 *
 * Traces are lazy, after Wiering and Schmidhuber's fast online Q(lambda). Decaying them, and moving
 * the weights along them, would touch every trace on every step. Instead the true trace is z[i] *
 * fade and the true weight is w[i] + z[i] * owed, so a step touches only its own keys. Since the
 * debt was last settled, `fade` is the product of the decays, `unfade` is 1 / fade, and `owed` is
 * the sum of alpha * delta * fade.
 */
#ifndef TD_VALUES_LINEAR_H
#define TD_VALUES_LINEAR_H

#include "values/least_squares.h"

/* Settling before `fade` falls below this keeps the rounding error near 1e-11 of a value. */
static const double FAINTEST_FADE = 0x1p-16;
static const double NEGLIGIBLE_TRACE = 0x1p-53;

/* One part of a td_weights, as local variables that the compiler can keep in registers. */
typedef struct {
    td_weights *whole;
    double *w, *z, *visits;
    double *written; /* where updates go: `w`, or what waits for the episode's end */
    const td_feature_row *rows;
    const uint32_t *indices;
    const double *entries, *exact;
    size_t lanes; /* in a run */
    td_alpha alpha;
    bool has_features, is_binary, has_traces, waits, tracks_error, has_gaps; /* gaps in `exact` */
    real owed, memory, squared_error;
    run_real fade, unfade;

    /* The method's own vectors: see own.h. */
    const td_own_vector *kinds;
    double *own[TD_MOST_OWN_VECTORS];
    real own_owed[TD_MOST_OWN_VECTORS], own_fade, own_unfade;
    real along_traces[TD_MOST_OWN_VECTORS], trace_squared, own_product,
        own_on_traced[TD_MOST_OWN_VECTORS];
} values;

/* What a kernel knows when it is compiled. Whatever is not known is looked up as it runs. */
typedef struct {
    const td_own_vector *own;
    bool has_traces;
    bool is_plain;     /* see td_weights */
    bool tracks_error; /* if plain */
    bool has_features; /* and online updates by a step size that is given */
    bool is_binary;    /* those features are all 1 */
} known;

#define LOAD_LANES(type, array, lane) (*(const type *)((array) + (lane)))
#define STORE_LANES(type, array, lane, number) (*(type *)((array) + (lane)) = (number))

#define EACH_PART_BELOW(part, parts)                                                               \
    UNROLL                                                                                         \
    for (size_t part = 0; (part) < (parts); (part)++)
#define EACH_PART(part) EACH_PART_BELOW (part, PARTS)

/* The lanes that share `fade` are those of one run. */
INLINE size_t run_lane(size_t lane) { return LANES_IN_RUN > 1 ? 0 : lane; }

/* The compiler can tell that this is 1 or a multiple of 4, and in a plain table which. */
INLINE size_t lanes_in_run(const td_weights *ws, bool is_plain) {
    return LANES_IN_RUN == 1 || is_plain ? LANES_IN_RUN : ws->stride & ~(size_t)3;
}

/* Clears the `count` lanes of one run. */
INLINE void clear_lanes(double *lanes, size_t count) {
    if (LANES_IN_RUN == 1) *lanes = 0;
    for (size_t lane = 0; LANES_IN_RUN > 1 && lane < count; lane += LANES_IN_PART) {
        STORE_LANES(real, lanes, lane, (real){0});
        KEEP_ORDER; /* or the loop becomes a slower call of memset */
    }
}

/* Here and below, `lane` is the part's first. */
INLINE void load_lanes(values *w, const td_weights *ws, size_t lane) {
    w->owed = LOAD_LANES(real, ws->owed, lane);
    /* Only the methods with traces are told when an episode ends. */
    w->memory = w->has_traces ? LOAD_LANES(real, ws->memory, lane) : NAN + (real){0};
    w->squared_error = LOAD_LANES(real, ws->squared_error, lane);
    w->fade = LOAD_LANES(run_real, ws->fade, run_lane(lane));
    w->unfade = LOAD_LANES(run_real, ws->unfade, run_lane(lane));
}

INLINE void open_own_vectors(values *w, size_t lane, size_t offset);
INLINE void close_own_vectors(const values *w, size_t lane);

INLINE values with_features(values w, const td_features *features, bool is_binary) {
    w.has_features = true;
    w.is_binary = is_binary;
    w.rows = features->rows.items;
    w.indices = features->indices.items;
    w.entries = features->values.items;
    return w;
}

INLINE values open_values(td_weights *ws, size_t lane, known k) {
    const td_lane_use use = LANE_USE;
    const bool is_one = use == TD_ONE_LANE, has_runs = use == TD_RUNS_IN_LANES,
               is_any = !k.is_plain && !k.has_features;
    const size_t offset = has_runs ? 0 : is_one ? lane * ws->lane_stride : lane;
    values w = {.whole = ws,
                .w = ws->w + offset,
                .z = k.has_traces ? ws->z + offset : NULL,
                .visits = is_any && LANES_IN_RUN == 1 && ws->visits ? ws->visits + offset : NULL,
                .lanes = lanes_in_run(ws, k.is_plain),
                .alpha = ws->shape.alpha,
                .has_traces = k.has_traces,
                .waits = is_any && is_one && ws->pending,
                .has_gaps = is_any && is_one,
                .kinds = k.own};
    if (k.has_features || (is_any && is_one && ws->shape.features))
        w = with_features(w, ws->shape.features, k.is_binary);
    load_lanes(&w, ws, lane);
    open_own_vectors(&w, lane, offset);
    w.written = w.waits ? ws->pending : w.w;
    w.tracks_error = !k.has_traces && !w.waits && (is_any ? ws->tracks_error : k.tracks_error);
    if (w.tracks_error) w.exact = has_runs ? ws->exact : ws->shape.gauge->exact;
    return w;
}

/* Parts that share a run also share its fade, so only the last of them to be learnt stores it. */
INLINE void close_values(td_weights *ws, size_t lane, const values *w, bool stores_fade) {
    if (w->tracks_error) STORE_LANES(real, ws->squared_error, lane, w->squared_error);
    if (!w->has_traces) return;
    STORE_LANES(real, ws->owed, lane, w->owed);
    STORE_LANES(real, ws->memory, lane, w->memory);
    close_own_vectors(w, lane);
    if (!stores_fade) return;
    STORE_LANES(run_real, ws->fade, run_lane(lane), w->fade);
    STORE_LANES(run_real, ws->unfade, run_lane(lane), w->unfade);
}

/* Goes through x(s). In a table it is a single 1, at the key. */
typedef struct {
    key index, at; /* of its weight, and where that is in a vector */
    double value;
    size_t next, end, offset;
} feature;

#ifdef TD_VALUES_LANES_RUNS_H
INLINE feature before_features(const values *w, key x) {
    return (feature){x, place_of(x, w->lanes), 1, .end = 1};
}
INLINE bool next_feature(const values *w, feature *f) { return f->next++ < f->end; }
INLINE bool is_known(run_real exact) { return true; }
#else
INLINE feature before_features(const values *w, key x) {
    if (!w->has_features) return (feature){x, place_of(x, w->lanes), 1, .end = 1};
    return (feature){.next = w->rows[x].first, .end = w->rows[x].end, .offset = w->rows[x].offset};
}

INLINE bool next_feature(const values *w, feature *f) {
    if (f->next == f->end) return false;
    if (w->has_features) {
        f->index = f->offset + w->indices[f->next];
        f->at = place_of(f->index, w->lanes);
        f->value = w->is_binary ? 1 : w->entries[f->next];
    }
    f->next++;
    return true;
}

INLINE bool is_known(run_real exact) { return !isnan(exact); }
#endif

#define EACH_FEATURE(f, w, x) for (feature f = before_features(w, x); next_feature(w, &(f));)
#define ONE (1 + (real){0})
#define NOTHING (-(real){0}) /* adding to -0 changes nothing, so a table skips it */

#include "values/own.h"

/* v(s) = w . x(s)                                                                       (9.8) */
INLINE real value(const values *w, key x) {
    real sum = NOTHING;
    EACH_FEATURE (f, w, x) {
        const real weight = gather(w->w, f.at);
        sum +=
            f.value * (w->has_traces && !w->waits ? weight + gather(w->z, f.at) * w->owed : weight);
    }
    return sum;
}

/* Counts visits to a weight, and gives the step size that follows from their number. */
INLINE real count_visits(const values *w, key at, double count) {
    const real visits = gather(w->visits, at) + count, n = visits + w->alpha.prior;
    scatter(w->visits, at, visits);
    return w->alpha.numerator / (w->alpha.power == 1 ? n : raised(n, w->alpha.power));
}

/* w += weight * amount * x(s), which counts as `weight` visits. */
INLINE void add_weighted(values *w, key x, real amount, double weight) {
    if (weight == 0) return;
    amount *= weight;
    EACH_FEATURE (f, w, x) {
        const real before = gather(w->written, f.at);
        const real after =
            before + (w->visits ? count_visits(w, f.at, weight) * amount : amount) * f.value;
        if (w->tracks_error) {
            const run_real exact = gather_for_run(w->exact, f.index);
            if (!w->has_gaps || is_known(exact))
                w->squared_error +=
                    TD_SQUARED_ERROR(after, exact) - TD_SQUARED_ERROR(before, exact);
        }
        scatter(w->written, f.at, after);
    }
}

/* w += amount * x(s) */
INLINE void add(values *w, key x, real amount) { add_weighted(w, x, amount, 1); }

/* z . x(s) */
INLINE real trace(const values *w, key x) {
    real sum = NOTHING;
    EACH_FEATURE (f, w, x) sum += f.value * gather(w->z, f.at);
    return sum * w->fade;
}

/* (1 - new / old) / new, for a weight's step sizes before and after its latest visit. `share` is
 * the new one. For steps of 1/n this is 1. */
INLINE real fall_of_step(const values *w, key at, real share) {
    if (w->alpha.power == 1) return ONE / w->alpha.numerator;
    const real n = gather(w->visits, at) + w->alpha.prior;
    return (1 - raised((n - 1) / n, w->alpha.power)) / share;
}

/* Changes a trace, and leaves the true weight as it is. A step size that follows the visits is
 * carried by the trace, so what was there before is rescaled to the new step size. */
INLINE void raise_traces(values *w, key x, real amount, bool replaces) {
    const real stored_amount = amount * w->unfade;
    trace_changes changes = no_trace_changes();
    EACH_FEATURE (f, w, x) {
        const real before = gather(w->z, f.at);
        real rise = stored_amount * f.value;
        if (w->visits) {
            const real share = count_visits(w, f.at, 1);
            rise = share * (replaces ? rise : rise - before * fall_of_step(w, f.at, share));
        }
        if (replaces) rise -= before;
        const real weight = gather(w->written, f.at);
        follow_raised_trace(w, f, before, rise, &changes);
        scatter(w->z, f.at, before + rise);
        scatter(w->written, f.at, weight - rise * w->owed);
    }
    follow_raised_traces(w, amount, changes);
}

/* z += amount * x(s) */
INLINE void add_to_trace(values *w, key x, real amount) { raise_traces(w, x, amount, false); }
/* z = x(s), where that is not 0 */
INLINE void replace_trace(values *w, key x) { raise_traces(w, x, ONE, true); }
/* w += alpha * error * z */
INLINE void add_along_traces(values *w, real alpha, real error) {
    w->owed += alpha * w->fade * error;
}

/* z *= decay */
INLINE void decay_traces(values *w, double decay) {
    w->fade *= decay;
    w->unfade *= 1 / decay;
    follow_decayed_traces(w, decay);
}

/* A += scale * z x(s)', and b += scale * z. Only weights in one lane have these sums. */
#ifdef TD_VALUES_LANES_ONE_H
INLINE void add_to_a(values *w, key x, run_real scale) { td_add_to_a(w->whole, x, scale); }
INLINE void add_to_b(values *w, run_real scale) { td_add_to_b(w->whole, scale); }
#else
#define add_to_a(w, x, scale) __builtin_trap()
#define add_to_b(w, scale) __builtin_trap()
#endif

/* The rest is for the kernels, which call it round each of a method's steps. */

/* Lists a weight of one run as having a trace. `at` counts from the first run's table. */
INLINE void list_trace(const td_weights *ws, size_t offset, size_t *count, size_t at,
                       double unfade) {
    ws->active[offset + *count] = (uint32_t)(at - offset);
    *count += is_plus_zero(&ws->freshness[at]);
    ws->freshness[at] = unfade;
}

/* Pays what one run's weights are owed, multiplies its traces by `fade`, and drops those that are
 * spent. A weight's error is counted as its trace is dropped. */
INLINE void settle_lanes(td_weights *ws, size_t run, size_t lanes, double fade, bool clears) {
    const size_t offset = LANES_IN_RUN > 1 ? 0 : run * ws->lane_stride,
                 count = ws->active_count[run];
    double *restrict w = (ws->pending ? ws->pending : ws->w) + offset, *restrict z = ws->z + offset;
    double *restrict freshness = ws->freshness + offset;
    _Alignas(32) double owed[TD_MOST_LANES];
    for (size_t lane = 0; lane < (LANES_IN_RUN > 1 ? TD_MOST_LANES : 1); lane++)
        owed[lane] = ws->owed[run + lane];
    uint32_t *active = ws->active + offset;
    const bool counts = ws->counted;
    size_t kept = 0;
    if (td_is_correction(ws->shape.own[0].kind)) settle_own_vectors(ws);
    for (size_t n = 0; n < count; n++) {
        const size_t i = active[n];
        const bool keeps = !clears && freshness[i] * fade > NEGLIGIBLE_TRACE;
        const double scale = kept_if(keeps, fade);
#pragma omp simd
        for (size_t lane = 0; lane < lanes; lane++) {
            w[i * lanes + lane] += z[i * lanes + lane] * owed[lane];
            z[i * lanes + lane] = clears ? 0 : z[i * lanes + lane] * scale;
        }
        freshness[i] = clears ? 0 : freshness[i] * scale;
        if (!clears) active[kept] = (uint32_t)i;
        kept += keeps;
        if (!counts || keeps || isnan(ws->shape.gauge->exact[i])) continue;
        double *restrict counted = ws->counted + offset + i * lanes;
        const double exact = ws->shape.gauge->exact[i];
#pragma omp simd
        for (size_t lane = 0; lane < lanes; lane++) {
            const double error = TD_SQUARED_ERROR(w[i * lanes + lane], exact);
            ws->squared_error[run + lane] += error - counted[lane];
            counted[lane] = error;
        }
    }
    ws->active_count[run] = kept;
    clear_lanes(ws->owed + run, lanes);
    ws->fade[run] = ws->unfade[run] = 1;
}

static inline void settle(td_weights *ws, size_t run, double fade) {
    if (LANES_IN_RUN == 1 || ws->is_plain)
        fade == 0 ? settle_lanes(ws, run, LANES_IN_RUN, 0, true)
                  : settle_lanes(ws, run, LANES_IN_RUN, fade, false);
    else
        fade == 0 ? settle_lanes(ws, run, lanes_in_run(ws, false), 0, true)
                  : settle_lanes(ws, run, lanes_in_run(ws, false), fade, false);
}

/* No later reward is credited to what has gone before. */
static inline void end_episode(td_weights *ws, size_t run) {
    if (ws->z) {
        settle(ws, run, 0);
        clear_lanes(ws->memory + run, lanes_in_run(ws, false));
    }
    if (td_is_correction(ws->shape.own[0].kind)) end_episode_of_own_vectors(ws);
    if (ws->pending) td_apply_waiting(ws);
}

#endif
