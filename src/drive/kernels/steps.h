/* The loop over one run's steps, for one lane and for step sizes in lanes. Include it after one of
 * values/lanes/. */
#ifndef TD_DRIVE_KERNELS_STEPS_H
#define TD_DRIVE_KERNELS_STEPS_H

#include "values/linear.h"

#include "every_method.h"

#include "drive/kernels/successors.h"

INLINE double learn_steps(td_weights *ws, size_t lane, td_steps steps, td_parameters p,
                          const td_method_type *method, rule *update, known k) {
    if (PARTS > 1) lane = 0;
    const size_t offset = lane * ws->lane_stride;
    size_t active_count = ws->active_count[lane];
    values w[PARTS];
    real alpha[PARTS], error = {0};
    EACH_PART (part) {
        w[part] = open_values(ws, lane + part * LANES_IN_PART, k);
        alpha[part] = LOAD_LANES(real, ws->alpha, lane + part * LANES_IN_PART);
    }
    for (const td_step *at = steps.steps; at < steps.steps + steps.count; at++) {
        step s = {at->x, at->next, at->reward, steps.gamma, .rho = 1};
        successors room;
        find_successors(&s, method, steps.successors, &room);
        EACH_FEATURE (f, w, s.x) {
            if (k.has_traces) list_trace(ws, offset, &active_count, offset + f.at, w->unfade);
            if (w->waits) list_waiting(ws, f.at);
        }

        EACH_PART (part) error = update(&w[part], s, alpha[part], p);

        if (!k.has_traces || !RARELY(w->fade < FAINTEST_FADE)) continue;
        EACH_PART (part) close_values(ws, lane + part * LANES_IN_PART, &w[part]);
        ws->active_count[lane] = active_count;
        settle(ws, lane, w->fade);
        active_count = ws->active_count[lane];
        EACH_PART (part) w[part] = open_values(ws, lane + part * LANES_IN_PART, k);
    }
    EACH_PART (part) close_values(ws, lane + part * LANES_IN_PART, &w[part]);
    if (k.has_traces) ws->active_count[lane] = active_count;
    double errors[LANES_IN_PART];
    memcpy(errors, &error, sizeof errors);
    return errors[0];
}

/* The usual kinds of weights get loops of their own, with the other kinds' branches left out. */
INLINE double learn_any_steps(td_weights *ws, size_t lane, const td_steps *steps,
                              const td_parameters *given, const td_method_type *method,
                              rule *update) {
    const td_parameters p = *given;
    const bool traces = method->has_traces;
    if (PARTS == 1 && !ws->is_plain)
        return learn_steps(ws, lane, *steps, p, method, update, (known){traces, false, false});
    if (traces && p.trace == TD_ACCUMULATING)
        return learn_steps(ws, lane, *steps, (td_parameters){p.lambda, p.gamma, TD_ACCUMULATING},
                           method, update, (known){true, true, false});
    if (ws->tracks_error && !traces)
        return learn_steps(ws, lane, *steps, p, method, update, (known){traces, true, true});
    return learn_steps(ws, lane, *steps, p, method, update, (known){traces, true, false});
}

/* Whether each lane's tracked sum can be taken as it stands. If so, its peak is brought up to date.
 */
INLINE bool keeps_its_digits(td_weights *ws) {
    unsigned lost = 0;
#pragma omp simd reduction(| : lost)
    for (size_t lane = 0; lane < LANES_IN_RUN; lane++) {
        const double sum = ws->squared_error[lane], peak = ws->peak_error[lane];
        lost |= sum < TD_LOST_DIGITS * peak;
        ws->peak_error[lane] = sum > peak ? sum : peak;
    }
    return !lost;
}

/* Where no trace is owed anything, all lanes can be measured at once. */
static void measure(td_weights *ws, size_t count, double *rms, size_t stride) {
    if (PARTS == 1 || *ws->active_count || (ws->tracks_error && !keeps_its_digits(ws))) {
        td_measure_error(ws, 0, count, rms, stride);
        return;
    }
    const td_truth truth = *ws->shape.truth;
    real sums[PARTS] = {0};
    for (size_t i = 0; !ws->tracks_error && i < truth.count; i++)
        EACH_PART (part)
            sums[part] += TD_SQUARED_ERROR(gather(ws->w + part * LANES_IN_PART, truth.keys[i]),
                                           truth.exact[truth.keys[i]]);
    double lanes[LANES_IN_RUN];
    memcpy(lanes, ws->tracks_error ? (const void *)ws->squared_error : sums, sizeof lanes);
#pragma omp simd
    for (size_t lane = 0; lane < LANES_IN_RUN; lane++)
        lanes[lane] = sqrt(lanes[lane] * (1 / (double)truth.count));
    for (size_t lane = 0; lane < count; lane++) rms[lane * stride] = lanes[lane];
}

#define DEFINE_KERNEL(id)                                                                          \
    static double learn_##id(td_weights *ws, size_t lane, const td_steps *steps,                   \
                             const td_parameters *p) {                                             \
        return learn_any_steps(ws, lane, steps, p, &id##_type, id);                                \
    }
TD_METHODS(DEFINE_KERNEL)

#define KERNEL_ROW(id) learn_##id,
#define STEPS_KERNELS                                                                              \
    { {TD_METHODS(KERNEL_ROW)}, end_episode, measure }

#endif
