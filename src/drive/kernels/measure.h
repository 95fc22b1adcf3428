/* The RMS error of all the lanes of one run at once, with the arithmetic of values/error.c. Include
 * it after values/linear.h. */
#ifndef TD_DRIVE_KERNELS_MEASURE_H
#define TD_DRIVE_KERNELS_MEASURE_H

/* Whether no lane's tracked sum has lost too many digits. It also updates their peaks. */
INLINE bool keeps_its_digits(td_weights *ws) {
    unsigned lost = 0;
#pragma omp simd reduction(| : lost)
    for (size_t lane = 0; lane < lanes_in_run(ws, false); lane++) {
        const double sum = ws->squared_error[lane], peak = ws->peak_error[lane];
        lost |= sum < TD_LOST_DIGITS * peak;
        ws->peak_error[lane] = sum > peak ? sum : peak;
    }
    return !lost;
}

enum { MOST_PARTS = PARTS > 1 ? TD_MOST_STEP_SIZES / LANES_IN_PART : 1 };

/* The true weights, with what the traces owe them. */
INLINE double *settled_weights(td_weights *ws, size_t parts) {
    if (!td_is_owed(ws, 0)) return ws->w;
    real owed[MOST_PARTS];
    EACH_PART_BELOW (part, parts) owed[part] = LOAD_LANES(real, ws->owed, part * LANES_IN_PART);
    const double *w = ws->w, *z = ws->z;
    double *settled = ws->settled;
    for (size_t i = 1, count = ws->shape.count; i < count; i++)
        EACH_PART_BELOW (part, parts) {
            const size_t lane = part * LANES_IN_PART, at = place_of(i, parts * LANES_IN_PART);
            scatter(settled + lane, at, gather(w + lane, at) + gather(z + lane, at) * owed[part]);
        }
    return settled;
}

/* Of `w`, only the weights, the lanes and the features are set. */
INLINE void add_up_errors(const td_gauge *g, values w, size_t parts, real sums[MOST_PARTS]) {
    const double *exact = g->exact, *shares = g->shares;
    for (const uint32_t *x = g->keys; x < g->keys + g->count; x++) {
        real v[MOST_PARTS];
        EACH_PART_BELOW (part, parts) v[part] = NOTHING;
        EACH_FEATURE (f, &w, *x)
            EACH_PART_BELOW (part, parts)
                v[part] += f.value * gather(w.w + part * LANES_IN_PART, f.at);
        EACH_PART_BELOW (part, parts) {
            const real error = TD_SQUARED_ERROR(v[part], exact[*x]);
            sums[part] += shares ? shares[*x] * error : error;
        }
    }
}

INLINE void measure_parts(td_weights *ws, const td_features *rows, size_t parts, size_t count,
                          double *rms, size_t stride) {
    const td_gauge *gauge = ws->shape.gauge;
    real sums[MOST_PARTS];
    EACH_PART_BELOW (part, parts)
        sums[part] = ws->tracks_error ? LOAD_LANES(real, ws->squared_error, part * LANES_IN_PART)
                                      : (real){0};
    if (!ws->tracks_error) {
        const values w = {.w = settled_weights(ws, parts), .lanes = parts * LANES_IN_PART};
        if (!rows)
            add_up_errors(gauge, w, parts, sums);
        else if (rows->has_sizes)
            add_up_errors(gauge, with_features(w, rows, false), parts, sums);
        else
            add_up_errors(gauge, with_features(w, rows, true), parts, sums);
    }
    const double share = gauge->shares ? 1 : 1 / (double)gauge->count;
    EACH_PART_BELOW (part, parts) {
        const real roots = root(sums[part] * share);
        const bool is_whole = stride == 1 && (part + 1) * LANES_IN_PART <= count;
        if (is_whole) memcpy(rms + part * LANES_IN_PART, &roots, sizeof roots);
        UNROLL
        for (size_t i = 0; i < LANES_IN_PART; i++)
            if (!is_whole && part * LANES_IN_PART + i < count)
                rms[(part * LANES_IN_PART + i) * stride] = lane_of(roots, i);
    }
}

static void measure(td_weights *ws, size_t count, double *rms, size_t stride) {
    const td_gauge *gauge = ws->shape.gauge;
    const td_features *rows = gauge->rows ? gauge->rows : ws->shape.features;
    /* Settling every weight would cost more than a gauge that reads few of them. */
    const bool is_sparse = rows && rows->indices.count * rows->actions < ws->shape.count / 2,
               is_owed = *ws->active_count && (ws->tracks_error || !ws->settled || is_sparse);
    if (gauge->kind != TD_ROOT_MEAN_SQUARE || is_owed ||
        (ws->tracks_error && (PARTS == 1 || !keeps_its_digits(ws)))) {
        td_measure_error(ws, 0, count, rms, stride);
        return;
    }
    /* With the number of parts known, their sums stay in registers. */
    const size_t parts = lanes_in_run(ws, false) / LANES_IN_PART;
    _Static_assert(MOST_PARTS <= 6, "each number of parts needs a line below");
    if (parts == 1) measure_parts(ws, rows, 1, count, rms, stride);
    if (MOST_PARTS == 1) return;
    if (parts == 2) measure_parts(ws, rows, td_least(2, MOST_PARTS), count, rms, stride);
    if (parts == 3) measure_parts(ws, rows, td_least(3, MOST_PARTS), count, rms, stride);
    if (parts == 4) measure_parts(ws, rows, td_least(4, MOST_PARTS), count, rms, stride);
    if (parts == 5) measure_parts(ws, rows, td_least(5, MOST_PARTS), count, rms, stride);
    if (parts == 6) measure_parts(ws, rows, td_least(6, MOST_PARTS), count, rms, stride);
}

#endif
