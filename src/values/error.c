/* The RMS error against true values. Where its sum of squares is tracked, learning keeps that up to
 * date, so that a row of a curve costs no more in a large table than in a small one. */
#include "values/weights.h"

#include <math.h>

void td_recount_error(td_weights *ws, size_t lane) {
    const td_truth truth = *ws->shape.truth;
    const bool weights_are_values = !ws->z && !ws->shape.features;
    const size_t offset = lane * ws->lane_stride;
    double sum = 0;
    for (size_t i = 0; i < truth.count; i++) {
        const size_t key = truth.keys[i], at = key * ws->stride + offset;
        const double error = TD_SQUARED_ERROR(
            weights_are_values ? ws->w[at] : td_value(ws, lane, key), truth.exact[key]);
        if (ws->counted) ws->counted[at] = error;
        sum += error;
    }
    ws->squared_error[lane] = ws->peak_error[lane] = sum;
}

/* A weight with a trace is counted when its trace is dropped, so until then it is added here. */
static double tracked_sum(td_weights *ws, size_t lane) {
    const size_t run = td_run_of(ws, lane);
    if (ws->squared_error[lane] < TD_LOST_DIGITS * ws->peak_error[lane]) td_recount_error(ws, lane);
    double sum = ws->squared_error[lane];
    if (sum > ws->peak_error[lane]) ws->peak_error[lane] = sum;
    for (size_t n = 0; ws->counted && n < ws->active_count[run]; n++) {
        const size_t key = ws->active[run * ws->lane_stride + n];
        const double exact = ws->shape.truth->exact[key];
        if (!isnan(exact))
            sum += TD_SQUARED_ERROR(td_weight(ws, lane, key), exact) -
                   ws->counted[key * ws->stride + lane * ws->lane_stride];
    }
    if (!(sum < TD_LOST_DIGITS * ws->peak_error[lane])) return sum;
    td_recount_error(ws, lane);
    return ws->squared_error[lane];
}

void td_measure_error(td_weights *ws, size_t first, size_t count, double *rms, size_t stride) {
    const double share = 1 / (double)ws->shape.truth->count;
    for (size_t lane = first; lane < first + count; lane++, rms += stride) {
        if (!ws->tracks_error) td_recount_error(ws, lane);
        *rms = sqrt((ws->tracks_error ? tracked_sum(ws, lane) : ws->squared_error[lane]) * share);
    }
}
