/* What a method can do with the vectors that it owns. This is a part of values/linear.h.
 *
 * The gradient methods move a second vector h along the traces, and ask for z . h. Neither may
 * touch every trace. So the true h is h[i] + z[i] * own_owed, as with the weights, and z . h is
 * kept up to date as z and h change, which needs z . z too. A vector that decays is stored divided
 * by `own_fade`, the product of its decays.
 */
#ifndef TD_VALUES_OWN_H
#define TD_VALUES_OWN_H

/* A decay of 0 is taken as this, so that it can be divided by. */
static const double FASTEST_DECAY = 0x1p-100;
/* `own_fade` is multiplied out before it leaves this range, and entries below its square go. */
static const double FAINTEST_OWN_FADE = 0x1p-300;

#define EACH_OWN(k)                                                                                \
    UNROLL                                                                                         \
    for (size_t k = 0; (k) < TD_MOST_OWN_VECTORS; (k)++)

/* Stops a rule that uses a vector as a kind that its METHOD does not declare. The compiler knows
 * the kinds, so a sound rule pays nothing. */
INLINE void require(bool is_declared) {
    if (!is_declared) __builtin_trap();
}

INLINE bool keeps_products(const values *w) { return td_is_correction(w->kinds[0].kind); }
INLINE bool has_fading_vector(const td_own_vector *kinds) {
    return td_fades(kinds[0].kind) || td_fades(kinds[1].kind);
}

INLINE void open_own_vectors(values *w, size_t lane, size_t offset) {
    const td_weights *ws = w->whole;
    EACH_OWN (k) {
        if (w->kinds[k].kind) w->own[k] = ws->own[k] + offset;
        w->own_owed[k] = LOAD_LANES(real, ws->own_owed[k], lane);
        w->along_traces[k] = LOAD_LANES(real, ws->along_traces[k], lane);
    }
    w->own_fade = LOAD_LANES(real, ws->own_fade, lane);
    w->own_unfade = 1 / w->own_fade;
    w->trace_squared = LOAD_LANES(real, ws->trace_squared, lane);
    w->own_product = LOAD_LANES(real, ws->own_product, lane);
}

INLINE void close_own_vectors(const values *w, size_t lane) {
    td_weights *ws = w->whole;
    if (!keeps_products(w)) return;
    EACH_OWN (k) {
        if (td_is_correction(w->kinds[k].kind))
            STORE_LANES(real, ws->own_owed[k], lane, w->own_owed[k]);
        if (w->kinds[k].kind) STORE_LANES(real, ws->along_traces[k], lane, w->along_traces[k]);
    }
    STORE_LANES(real, ws->trace_squared, lane, w->trace_squared);
    if (has_fading_vector(w->kinds)) STORE_LANES(real, ws->own_fade, lane, w->own_fade);
    if (w->kinds[1].kind) STORE_LANES(real, ws->own_product, lane, w->own_product);
}

/* The true entry of a vector, given the stored trace there. */
INLINE real own_entry(const values *w, size_t vector, key at, real z) {
    real entry = gather(w->own[vector], at);
    if (td_fades(w->kinds[vector].kind)) entry *= w->own_fade;
    return td_is_correction(w->kinds[vector].kind) ? entry + z * w->own_owed[vector] : entry;
}

INLINE void add_to_entry(values *w, size_t vector, key at, real amount) {
    if (td_fades(w->kinds[vector].kind)) amount *= w->own_unfade;
    scatter(w->own[vector], at, gather(w->own[vector], at) + amount);
}

INLINE real stored_trace(const values *w, key at) {
    return w->has_traces ? gather(w->z, at) : (real){0};
}

/* h . x(s) */
INLINE real own_value(const values *w, size_t vector, key x) {
    real sum = NOTHING;
    EACH_FEATURE (f, w, x) sum += f.value * own_entry(w, vector, f.at, stored_trace(w, f.at));
    return sum;
}

/* Only a method with a correction has the next three products. */
INLINE real kept_product(const values *w, real product) {
    require(keeps_products(w));
    return product;
}

/* h . x(s), as it was when x(s) was last added to the traces. This costs nothing. */
INLINE real own_on_traced(const values *w, size_t vector) {
    return kept_product(w, w->own_on_traced[vector]);
}
/* h . z */
INLINE real own_along_traces(const values *w, size_t vector) {
    return kept_product(w, w->along_traces[vector]);
}
/* The product of the method's two vectors. */
INLINE real own_product(const values *w) { return kept_product(w, w->own_product); }

/* h += amount * x(s). A vector that can decay takes this only at s.x. */
INLINE void add_to_own(values *w, size_t vector, key x, real amount) {
    const bool has_other = keeps_products(w) && w->kinds[1].kind;
    real on_traces = NOTHING, on_other = NOTHING;
    EACH_FEATURE (f, w, x) {
        const real z = stored_trace(w, f.at);
        on_traces += f.value * z;
        if (has_other) on_other += f.value * own_entry(w, 1 - vector, f.at, z);
        add_to_entry(w, vector, f.at, amount * f.value);
    }
    w->along_traces[vector] += amount * w->fade * on_traces;
    w->own_product += amount * on_other;
}

/* h += amount * z */
INLINE void add_along_traces_to_own(values *w, size_t vector, real amount) {
    require(td_is_correction(w->kinds[vector].kind));
    w->own_owed[vector] += amount * w->fade;
    w->along_traces[vector] += amount * w->trace_squared;
    w->own_product += amount * w->along_traces[1 - vector];
}

/* h *= decay */
INLINE void decay_own(values *w, size_t vector, real decay) {
    require(td_fades(w->kinds[vector].kind));
    decay = pick(larger(decay, -decay) < FASTEST_DECAY, FASTEST_DECAY * ONE, decay);
    w->own_fade *= decay;
    w->own_unfade = 1 / w->own_fade;
    w->own_owed[vector] *= decay;
    w->along_traces[vector] *= decay;
    w->own_product *= decay;
}

/* Sums over x(s), as its traces accumulate. */
typedef struct {
    real z; /* x . (z + z'), since |z'|^2 - |z|^2 = a x . (z + z') where z' = z + a x */
    real own[TD_MOST_OWN_VECTORS]; /* x . h */
} trace_changes;

INLINE trace_changes no_trace_changes(void) { return (trace_changes){NOTHING, {NOTHING, NOTHING}}; }

/* A stored trace has risen from `before`. That must leave the true vectors as they are. */
INLINE void follow_raised_trace(values *w, feature f, real before, real rise, trace_changes *sums) {
    if (!keeps_products(w)) return;
    sums->z += f.value * (before + (before + rise));
    EACH_OWN (k) {
        if (w->kinds[k].kind) sums->own[k] += f.value * own_entry(w, k, f.at, before);
        if (td_is_correction(w->kinds[k].kind)) add_to_entry(w, k, f.at, -(rise * w->own_owed[k]));
    }
}

INLINE void follow_raised_traces(values *w, real amount, trace_changes sums) {
    if (!keeps_products(w)) return;
    w->trace_squared += amount * w->fade * sums.z;
    EACH_OWN (k) {
        w->along_traces[k] += amount * sums.own[k];
        w->own_on_traced[k] = sums.own[k];
    }
}

INLINE void follow_decayed_traces(values *w, double decay) {
    w->trace_squared *= decay * decay;
    EACH_OWN (k) w->along_traces[k] *= decay;
}

/* The rest is for the kernels. It works on all the lanes of a single run. */

/* Pays what the correction is owed, before the traces change. */
static inline void settle_own_vectors(td_weights *ws) {
    const size_t lanes = lanes_in_run(ws, false);
    double *restrict h = ws->own[0], *restrict z = ws->z, *restrict owed = ws->own_owed[0];
    if (td_fades(ws->shape.own[0].kind))
        for (size_t lane = 0; lane < lanes; lane++) owed[lane] /= ws->own_fade[lane];
    for (size_t n = 0; n < *ws->active_count; n++) {
        const size_t at = ws->active[n] * lanes;
#pragma omp simd
        for (size_t lane = 0; lane < lanes; lane++) h[at + lane] += z[at + lane] * owed[lane];
    }
    clear_lanes(ws->own_owed[0], lanes);
}

/* Multiplies out the fading vector's fade, and drops the entries that are spent. */
static inline void rescale_own_vector(td_weights *ws) {
    const size_t lanes = lanes_in_run(ws, false);
    double *vector = ws->own[td_fades(ws->shape.own[1].kind)];
    size_t kept = 0;
    for (size_t n = 0; n < ws->touched_count; n++) {
        const size_t i = ws->touched[n];
        bool keeps = ws->freshness[i] > 0; /* a weight with a trace may still be owed something */
        for (size_t lane = 0; lane < lanes; lane++) {
            const double entry = vector[i * lanes + lane] * ws->own_fade[lane];
            const bool is_spent = fabs(entry) < FAINTEST_OWN_FADE * FAINTEST_OWN_FADE;
            vector[i * lanes + lane] = is_spent ? 0 : entry;
            keeps |= !is_spent;
        }
        ws->touched[kept] = (uint32_t)i;
        kept += ws->is_touched[i] = keeps;
    }
    ws->touched_count = kept;
    for (size_t lane = 0; lane < lanes; lane++) ws->own_fade[lane] = 1;
}

INLINE bool needs_rescaling(const td_weights *ws) {
    const size_t lanes = lanes_in_run(ws, false);
    unsigned needs = 0;
#pragma omp simd reduction(| : needs)
    for (size_t lane = 0; lane < lanes; lane++)
        needs |= (unsigned)(fabs(ws->own_fade[lane]) < FAINTEST_OWN_FADE) |
                 (fabs(ws->own_fade[lane]) > 1 / FAINTEST_OWN_FADE);
    return needs;
}

static inline void end_episode_of_own_vectors(td_weights *ws) {
    const size_t lanes = lanes_in_run(ws, false);
    clear_lanes(ws->trace_squared, lanes);
    EACH_OWN (k) clear_lanes(ws->along_traces[k], lanes);
    if (ws->shape.own[1].kind != TD_SECOND_TRACE) return;
    for (; ws->touched_count; ws->touched_count--) {
        const size_t i = ws->touched[ws->touched_count - 1];
        clear_lanes(ws->own[1] + i * lanes, lanes);
        ws->is_touched[i] = false;
    }
    clear_lanes(ws->own_product, lanes);
}

#endif
