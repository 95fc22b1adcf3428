#include "values/weights.h"

#include "base/simd.h"
#include "values/least_squares.h"

#include <math.h>

enum {
    LINE = 8, /* doubles in a cache line */
    /* Runs in lanes read a state's action values in twos, a full row at a time. */
    ROW_SLACK = 40,
};

/* Weight 1 starts a cache line, so that a state's actions seldom straddle two. */
static td_status grow_vector(td_weights *ws, double **vector, size_t size, td_error *error) {
    double *larger = NULL;
    ALLOCATE(ws->arena, larger, size + LINE + TD_VALUES_SLACK);
    larger += LINE - ws->stride % LINE;
    if (*vector) {
        memcpy(larger, *vector, ws->room * sizeof *larger);
        td_release(ws->arena, *vector - (LINE - ws->stride % LINE));
    }
    *vector = larger;
    return TD_OK;
}

#define GROW_LIST(ws, list, size)                                                                  \
    do {                                                                                           \
        size_t old_room = (ws)->room;                                                              \
        (list) = td_enlarge((ws)->arena, list, &old_room, size, sizeof *(list));                   \
        NEED(old_room >= (size));                                                                  \
    } while (0)

static td_status make_room(td_weights *ws, size_t room, td_error *error) {
    const td_weights_shape *shape = &ws->shape;
    const bool has_runs = shape->lanes == TD_RUNS_IN_LANES;
    /* An odd number of lines apart, the runs' tables fall in different sets of the cache. */
    if (has_runs) ws->lane_stride = (td_divide_up(room + ROW_SLACK, LINE) | 1) * LINE;
    const size_t size = ws->lanes * (has_runs ? ws->lane_stride : room),
                 list_size = has_runs ? size : room;
    const struct {
        double **vector;
        bool wanted;
    } vectors[] = {{&ws->w, true},
                   {&ws->z, shape->has_traces},
                   {&ws->pending, shape->waits},
                   {&ws->visits, shape->alpha.averages},
                   {&ws->exact, ws->tracks_error && has_runs},
                   {&ws->counted, ws->tracks_error && shape->has_traces && !shape->waits},
                   {&ws->settled, shape->gauge && shape->has_traces && !ws->is_plain && !has_runs},
                   {&ws->first, shape->has_sums},
                   {&ws->own[0], shape->own[0].kind},
                   {&ws->own[1], shape->own[1].kind}};
    for (size_t i = 0; i < COUNT_OF(vectors); i++)
        if (vectors[i].wanted) TRY(grow_vector(ws, vectors[i].vector, size, error));
    if (shape->has_traces) {
        GROW_LIST(ws, ws->freshness, list_size);
        GROW_LIST(ws, ws->active, list_size);
    }
    if (shape->waits || td_fades(shape->own[0].kind) || td_fades(shape->own[1].kind)) {
        GROW_LIST(ws, ws->is_touched, list_size);
        GROW_LIST(ws, ws->touched, list_size);
    }
    ws->room = room;
    return TD_OK;
}

td_status td_create_weights(td_arena *arena, td_weights_shape shape, td_weights **weights,
                            td_error *error) {
    td_weights *ws = NULL;
    ALLOCATE(arena, ws, 1);
    *ws = (td_weights){.arena = arena,
                       .shape = shape,
                       .tracks_error = shape.gauge && shape.gauge->tracked && !shape.features &&
                                       !shape.is_solved && !td_is_correction(shape.own[0].kind),
                       .lanes = shape.lanes == TD_RUNS_IN_LANES ? TD_RUN_LANES : 1,
                       .stride = 1,
                       .repeats = 1};
    ws->is_plain = !(shape.features || shape.alpha.averages || shape.has_ratios || shape.waits ||
                     (ws->tracks_error && !shape.gauge->complete));
    if (shape.lanes == TD_STEP_SIZES_IN_LANES) {
        ws->lanes = ws->stride =
            ws->is_plain ? TD_PLAIN_STEP_SIZES : 4 * td_divide_up(shape.lanes_used, 4);
        ws->lane_stride = 1;
    }
    ws->value_actions = FASTEST(td_value_actions);
    *weights = ws;
    if (shape.has_sums) ALLOCATE(arena, ws->sums, td_sum_count(shape.count));
    /* A list is written one place past its end, to spare a branch. */
    TRY(make_room(ws, shape.count + 1, error));
    for (size_t lane = 0; ws->exact && shape.gauge && lane < ws->lanes; lane++)
        memcpy(ws->exact + lane * ws->lane_stride, shape.gauge->exact,
               shape.count * sizeof(double));
    return TD_OK;
}

/* With no `numbers`, fills them with 0. */
static void fill_lanes(const td_weights *ws, double *vector, size_t first, const double *numbers) {
    if (!vector) return;
    const size_t weights = ws->shape.count, stride = ws->stride, lane_stride = ws->lane_stride;
    vector += first * lane_stride;
    if (!numbers || stride == 1) {
        const size_t size = weights * stride * sizeof *vector;
        numbers ? memcpy(vector, numbers, size) : memset(vector, 0, size);
        return;
    }
    for (size_t i = 0; i < weights; i++)
        for (size_t lane = 0; lane < stride; lane++) vector[i * stride + lane] = numbers[i];
}

void td_reset_run(td_weights *ws, size_t run, const td_start *start) {
    const size_t lanes = ws->stride, offset = run * ws->lane_stride;
    fill_lanes(ws, ws->w, run, start->weights);
    fill_lanes(ws, ws->pending, run, start->weights);
    fill_lanes(ws, ws->first, run, start->weights);
    fill_lanes(ws, ws->visits, run, start->visits);
    fill_lanes(ws, ws->z, run, NULL);
    while (ws->active_count[run])
        ws->freshness[offset + ws->active[offset + --ws->active_count[run]]] = 0;
    while (ws->touched_count) ws->is_touched[ws->touched[--ws->touched_count]] = false;
    for (size_t i = 0; i < TD_MOST_OWN_VECTORS; i++) {
        const td_vector_kind kind = ws->shape.own[i].kind;
        fill_lanes(ws, ws->own[i], run,
                   start->own[i] || kind != TD_ESTIMATE ? start->own[i] : start->weights);
        for (size_t k = 0; td_fades(kind) && start->own[i] && k < ws->shape.count; k++)
            if (start->own[i][k] != 0) td_touch(ws, k);
    }
    if (ws->sums) td_reset_sums(ws, start->sums);
    for (size_t lane = run; lane < run + lanes; lane++) {
        ws->owed[lane] = ws->memory[lane] = ws->squared_deltas[lane] = 0;
        ws->fade[lane] = ws->unfade[lane] = ws->own_fade[lane] = 1;
        ws->trace_squared[lane] = ws->own_product[lane] = 0;
        for (size_t i = 0; i < TD_MOST_OWN_VECTORS; i++)
            ws->own_owed[i][lane] = ws->along_traces[i][lane] = 0;
        if (ws->tracks_error) td_recount_error(ws, lane);
    }
}

td_status td_add_weight(td_weights *ws, double value, td_error *error) {
    if (ws->shape.count + 1 == ws->room) TRY(make_room(ws, 2 * ws->room, error));
    const size_t key = ws->shape.count++;
    ws->w[key] = value;
    if (ws->pending) ws->pending[key] = value;
    for (size_t i = 0; i < TD_MOST_OWN_VECTORS; i++)
        if (ws->shape.own[i].kind == TD_ESTIMATE) ws->own[i][key] = value;
    return TD_OK;
}

double td_weight(const td_weights *ws, size_t lane, size_t index) {
    const size_t at = index * ws->stride + lane * ws->lane_stride;
    return td_is_owed(ws, td_run_of(ws, lane)) ? ws->w[at] + ws->z[at] * ws->owed[lane] : ws->w[at];
}

double td_own_weight(const td_weights *ws, size_t vector, size_t index) {
    const size_t at = index * ws->stride;
    const double stored =
        ws->own[vector][at] * (td_fades(ws->shape.own[vector].kind) ? *ws->own_fade : 1);
    return td_is_owed(ws, 0) ? stored + ws->z[at] * *ws->own_owed[vector] : stored;
}

/* v(s) = w . x(s)                                                                       (9.8) */
double td_row_value(const td_weights *ws, size_t lane, const td_features *rows, size_t key) {
    if (!rows) return td_weight(ws, lane, key);
    const td_feature_row row = rows->rows.items[key];
    double sum = 0;
    for (size_t i = row.first; i < row.end; i++)
        sum += rows->values.items[i] * td_weight(ws, lane, row.offset + rows->indices.items[i]);
    return sum;
}

void td_apply_waiting(td_weights *ws) {
    for (size_t n = 0; n < ws->touched_count; n++) {
        const size_t i = ws->touched[n];
        const double exact = ws->tracks_error ? ws->shape.gauge->exact[i] : NAN;
        if (!isnan(exact))
            *ws->squared_error +=
                TD_SQUARED_ERROR(ws->pending[i], exact) - TD_SQUARED_ERROR(ws->w[i], exact);
        ws->w[i] = ws->pending[i];
        ws->is_touched[i] = false;
    }
    ws->touched_count = 0;
}
