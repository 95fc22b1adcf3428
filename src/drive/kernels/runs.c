/* Every method, for sixteen runs that each take one step a round. */
#include "values/lanes/runs.h"

#include "values/linear.h"

#include "every_method.h"

#include "drive/kernel.h"

struct successors {
    const quad *values, *shares;
    const quad_bits *count;
};

/* Past a state's last action, it is the last again. */
INLINE key successor(step s, size_t i) {
    key at = {.is_end = false};
    UNROLL
    for (size_t run = 0; run < 4; run++)
        at.of[run] = s.next.of[run] + td_least(i, (*s.successors->count)[run] - 1);
    return at;
}

INLINE real successor_value(const values *w, step s, size_t i) { return s.successors->values[i]; }
INLINE run_real successor_share(step s, size_t i) { return s.successors->shares[i]; }

/* Reading the halves from memory is cheaper than taking a vector apart. */
INLINE key half_of(const quad_bits *words, bool high) {
    key at = {.is_end = false};
    UNROLL
    for (size_t run = 0; run < 4; run++)
        at.of[run] = half_word((const uint64_t *)words + run, high);
    return at;
}

static void settle_faint_runs(td_weights *ws, size_t first, unsigned faint) {
    for (; faint; faint &= faint - 1) {
        const size_t run = first + (size_t)__builtin_ctz(faint);
        settle(ws, run, ws->fade[run]);
    }
}

/* What a loop knows when it is compiled, besides what is known of its values. */
typedef struct {
    const td_method_type *method;
    rule *update;
    known values;
    bool logs_error;
} form;

/* `w` is open on quad q. */
INLINE void learn_quad(td_weights *ws, values *w, const td_rounds *r, size_t t, size_t q,
                       td_parameters p, form f) {
    const size_t lane = 4 * q;
    const bool is_plain = f.values.is_plain;
    td_round *round = &r->rounds[t];
    step s = {half_of(&round->keys[q], false), half_of(&round[1].keys[q], true), round->reward[q],
              !is_plain && r->discounts ? r->discounts[t][q] : r->gamma * ONE, .rho = 1};
    /* A whole return is worth nothing more after its rewards, unless its episode was cut. */
    s.next.is_end = f.method->target >= TD_RETURN && (is_plain || !r->discounts);
    successors actions;
    if (f.method->target == TD_NEXT_ACTIONS) {
        actions = (successors){r->actions->values[q], r->actions->shares[q], &r->actions->count[q]};
        s.successors = &actions;
        s.successor_count = r->actions->width;
        s.coin = r->actions->coin[q];
        s.gamma = r->discounts[t][q];
    }

    const real delta = f.update(w, s, LOAD_LANES(real, ws->alpha, lane), p);

    if (!is_plain && r->sums_deltas)
        STORE_LANES(real, ws->squared_deltas, lane,
                    LOAD_LANES(real, ws->squared_deltas, lane) + delta * delta);
    if (is_plain ? f.logs_error : r->logs_error) round->reward[q] = w->squared_error;
    if (!f.values.has_traces) return;
    /* As in steps.h, a trace is listed with the fade from before its step. */
    UNROLL
    for (size_t i = 0; i < 4; i++)
        list_trace(ws, (lane + i) * ws->lane_stride, &ws->active_count[lane + i], s.x.of[i],
                   ws->unfade[lane + i]);
    close_values(ws, lane, w, true);
    const unsigned faint = quad_signs((quad_bits)(w->fade < FAINTEST_FADE));
    if (RARELY(faint)) settle_faint_runs(ws, lane, faint);
}

/* For any weights, and any number of quads. */
INLINE void learn_rounds(td_weights *ws, td_rounds r, td_parameters p, form f) {
    values w = open_values(ws, 0, f.values);
    for (size_t t = 0; t < r.count; t++)
        for (size_t q = 0; q < r.quads; q++) {
            load_lanes(&w, ws, 4 * q);
            learn_quad(ws, &w, &r, t, q, p, f);
            if (!f.values.has_traces) close_values(ws, 4 * q, &w, true);
        }
}

/* With no traces and every quad at work, each quad's own numbers can stay in registers. */
INLINE void learn_full_rounds(td_weights *ws, td_rounds r, td_parameters p, form f) {
    values w[PARTS];
    EACH_PART (q) w[q] = open_values(ws, 4 * q, f.values);
    for (size_t t = 0; t < r.count; t++)
        EACH_PART (q) learn_quad(ws, &w[q], &r, t, q, p, f);
    EACH_PART (q) close_values(ws, 4 * q, &w[q], true);
}

INLINE void learn_any_rounds(td_weights *ws, const td_rounds *r, const td_parameters *given,
                             const td_method_type *method, rule *update) {
    td_parameters p = *given;
    p.sampling = TD_DEFAULT_SAMPLING; /* as a constant: with no ratios, the kinds are the same */
    const td_own_vector *own = method->own;
    const bool traces = method->has_traces;
    if (!ws->is_plain || r->sums_deltas || r->quads < TD_QUADS ||
        (r->discounts && method->target != TD_NEXT_ACTIONS))
        learn_rounds(ws, *r, p,
                     (form){method, update, {own, traces, false, .tracks_error = false}, false});
    else if (traces)
        learn_rounds(ws, *r, p,
                     (form){method, update, {own, true, true, .tracks_error = false}, false});
    else if (r->logs_error)
        learn_full_rounds(ws, *r, p,
                          (form){method, update, {own, false, true, .tracks_error = true}, true});
    else if (ws->tracks_error)
        learn_full_rounds(ws, *r, p,
                          (form){method, update, {own, false, true, .tracks_error = true}, false});
    else
        learn_full_rounds(ws, *r, p,
                          (form){method, update, {own, false, true, .tracks_error = false}, false});
}

/* No driver puts runs in lanes with ratios, or with the uneven lists of a lambda-return. */
#define DEFINE_KERNEL(id, public_name)                                                             \
    static void learn_##id(td_weights *ws, const td_rounds *rounds, const td_parameters *p) {      \
        if (id##_type.target != TD_LAMBDA_WEIGHTED && id##_type.off_policy != TD_NEEDS_RATIOS)     \
            learn_any_rounds(ws, rounds, p, &id##_type, id);                                       \
    }
TD_METHODS(DEFINE_KERNEL)

#define KERNEL_ROW(id, public_name) learn_##id,
td_rounds_kernel *const VARIANT(td_run_kernels)[] = {TD_METHODS(KERNEL_ROW)};
