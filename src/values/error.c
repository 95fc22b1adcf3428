/* Reading a gauge. Where an RMS error's sum of squares is tracked, learning keeps that up to date,
 * so that a row of a curve costs no more in a large table than in a small one. */
#include "values/weights.h"

void td_recount_error(td_weights *ws, size_t lane) {
    const td_gauge gauge = *ws->shape.gauge;
    const td_features *rows = gauge.rows ? gauge.rows : ws->shape.features;
    const bool weights_are_values = !ws->z && !rows;
    const size_t offset = lane * ws->lane_stride;
    double sum = td_begin_reading(&gauge);
    for (size_t i = 0; i < gauge.count; i++) {
        const size_t key = gauge.keys[i], at = key * ws->stride + offset;
        const double value = weights_are_values ? ws->w[at] : td_row_value(ws, lane, rows, key);
        if (ws->counted) ws->counted[at] = TD_SQUARED_ERROR(value, gauge.exact[key]);
        sum = td_add_to_reading(&gauge, sum, key, value);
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
        const double exact = ws->shape.gauge->exact[key];
        if (!isnan(exact))
            sum += TD_SQUARED_ERROR(td_weight(ws, lane, key), exact) -
                   ws->counted[key * ws->stride + lane * ws->lane_stride];
    }
    if (!(sum < TD_LOST_DIGITS * ws->peak_error[lane])) return sum;
    td_recount_error(ws, lane);
    return ws->squared_error[lane];
}

void td_measure_error(td_weights *ws, size_t first, size_t count, double *rms, size_t stride) {
    for (size_t lane = first; lane < first + count; lane++, rms += stride) {
        if (!ws->tracks_error) td_recount_error(ws, lane);
        *rms = td_finish_reading(ws->shape.gauge, ws->tracks_error ? tracked_sum(ws, lane)
                                                                   : ws->squared_error[lane]);
    }
}
