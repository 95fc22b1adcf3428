/* The loop over one run's steps, for one lane and for step sizes in lanes. Include it after one of
 * values/lanes/. */
#ifndef TD_DRIVE_KERNELS_STEPS_H
#define TD_DRIVE_KERNELS_STEPS_H

#include "values/linear.h"

#include "every_method.h"

#include "drive/kernels/measure.h"
#include "drive/kernels/successors.h"

/* What a kernel is compiled for. */
typedef struct {
    const td_method_type *method;
    rule *update;
    known values;
} form;

INLINE step open_step(const td_steps *steps, size_t t, form f, successors *room) {
    const td_step at = steps->steps[t];
    const td_ratio ratio =
        !f.values.is_plain && steps->ratios ? steps->ratios[t] : (td_ratio){1, 1};
    step s = {at.x, at.next, at.reward, steps->gamma, ratio.rho, ratio.pi, .successors = NULL};
    if (f.method->off_policy == TD_NEEDS_RATIOS) s.gamma = kept_if(at.next != TD_END, s.gamma);
    find_successors(&s, f.method, steps->successors, room);
    return s;
}

/* Lists the weights at which a step from `x` leaves a trace, a waiting update or a decaying entry.
 */
INLINE void list_features(td_weights *ws, const values *w, key x, size_t offset,
                          size_t *active_count) {
    EACH_FEATURE (f, w, x) {
        if (w->has_traces) list_trace(ws, offset, active_count, offset + f.index, w->unfade);
        if (w->waits || has_fading_vector(w->kinds)) td_touch(ws, f.index);
    }
}

/* A step in a plain table is so short that every part's numbers are kept in registers. */
INLINE double learn_plain_steps(td_weights *ws, size_t lane, td_steps steps, td_parameters p,
                                form f) {
    const known k = f.values;
    if (PARTS > 1) lane = 0;
    size_t active_count = ws->active_count[lane];
    values w[PARTS];
    real alpha[PARTS], error = {0};
    p.sampling = TD_DEFAULT_SAMPLING; /* as a constant: with no ratios, the kinds are the same */
    EACH_PART (part) {
        w[part] = open_values(ws, lane + part * LANES_IN_PART, k);
        alpha[part] = LOAD_LANES(real, ws->alpha, lane + part * LANES_IN_PART);
    }
    for (size_t t = 0; t < steps.count; t++) {
        successors room = {0};
        const step s = open_step(&steps, t, f, &room);
        list_features(ws, w, s.x, lane * ws->lane_stride, &active_count);

        EACH_PART (part) error = f.update(&w[part], s, alpha[part], p);

        if (!k.has_traces || !RARELY(w->fade < FAINTEST_FADE)) continue;
        EACH_PART (part) close_values(ws, lane + part * LANES_IN_PART, &w[part], true);
        ws->active_count[lane] = active_count;
        settle(ws, lane, w->fade);
        active_count = ws->active_count[lane];
        EACH_PART (part) w[part] = open_values(ws, lane + part * LANES_IN_PART, k);
    }
    EACH_PART (part) close_values(ws, lane + part * LANES_IN_PART, &w[part], true);
    if (k.has_traces) ws->active_count[lane] = active_count;
    return lane_of(error, 0);
}

/* For any weights. The parts take turns. */
INLINE double learn_general_steps(td_weights *ws, size_t lane, td_steps steps, td_parameters p,
                                  form f) {
    const known k = f.values;

    real error = {0};
    if (PARTS > 1 || k.has_features) lane = 0;
    for (size_t t = 0; t < steps.count; t++) {
        successors room = {0};
        const step s = open_step(&steps, t, f, &room);
        values w = open_values(ws, lane, k);
        size_t active_count = ws->active_count[lane];
        list_features(ws, &w, s.x, lane * ws->lane_stride, &active_count);
        if (k.has_traces) ws->active_count[lane] = active_count;

        size_t part = lane;
        do {
            if (PARTS > 1) w = open_values(ws, part, k);
            error = f.update(&w, s, LOAD_LANES(real, ws->alpha, part), p);
            close_values(ws, part, &w, PARTS == 1 || part + LANES_IN_PART >= w.lanes);
        } while (PARTS > 1 && (part += LANES_IN_PART) < w.lanes);

        /* Ratios above 1 make traces grow. */
        if (k.has_traces && !(w.fade >= FAINTEST_FADE && w.unfade >= FAINTEST_FADE))
            settle(ws, lane, w.fade);
        if (has_fading_vector(k.own) && RARELY(needs_rescaling(ws))) rescale_own_vector(ws);
    }
    return lane_of(error, 0);
}

INLINE form form_of(const td_method_type *method, rule *update, known k) {
    k.own = method->own;
    k.has_traces = method->has_traces;
    return (form){method, update, k};
}

/* See known.has_features. */
INLINE bool has_simple_features(const td_weights *ws) {
    return ws->shape.features && !ws->visits && !ws->pending;
}

/* The usual kinds of weights get loops of their own, with the other kinds' branches left out. */
INLINE double learn_any_steps(td_weights *ws, size_t lane, const td_steps *steps,
                              const td_parameters *given, const td_method_type *method,
                              rule *update) {
    td_parameters p = *given;
    if (method->off_policy == TD_NEEDS_RATIOS || !ws->is_plain) {
        const bool has_features = has_simple_features(ws);
        if (has_features && !ws->shape.features->has_sizes)
            return learn_general_steps(
                ws, lane, *steps, p,
                form_of(method, update, (known){.has_features = true, .is_binary = true}));
        if (has_features)
            return learn_general_steps(ws, lane, *steps, p,
                                       form_of(method, update, (known){.has_features = true}));
        return learn_general_steps(ws, lane, *steps, p, form_of(method, update, (known){0}));
    }
    const form plain = form_of(method, update, (known){.is_plain = true});
    if (method->has_traces && p.trace == TD_ACCUMULATING) {
        p.trace = TD_ACCUMULATING; /* as a constant */
        return learn_plain_steps(ws, lane, *steps, p, plain);
    }
    if (ws->tracks_error && !method->has_traces)
        return learn_plain_steps(
            ws, lane, *steps, p,
            form_of(method, update, (known){.is_plain = true, .tracks_error = true}));
    return learn_plain_steps(ws, lane, *steps, p, plain);
}

#define DEFINE_KERNEL(id, public_name)                                                             \
    static double learn_##id(td_weights *ws, size_t lane, const td_steps *steps,                   \
                             const td_parameters *p) {                                             \
        return learn_any_steps(ws, lane, steps, p, &id##_type, id);                                \
    }
TD_METHODS(DEFINE_KERNEL)

#define KERNEL_ROW(id, public_name) learn_##id,
#define STEPS_KERNELS                                                                              \
    { {TD_METHODS(KERNEL_ROW)}, end_episode, measure }

#endif
