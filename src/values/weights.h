/* The weights of a table or of linear features, with their traces and their error.
 *
 * A key is whatever has a value (a state, a pair or an after-state), numbered from 1. Key 0 is the
 * end of an episode, and is always worth 0. In a table, the weights are the keys' values.
 *
 * One set of weights can hold several learners side by side, each in a vector lane. This file keeps
 * them, one lane at a time. values/linear.h learns in them, all lanes at once.
 */
#ifndef TD_VALUES_WEIGHTS_H
#define TD_VALUES_WEIGHTS_H

#include "values/features.h"

enum { TD_END = 0, TD_MOST_OWN_VECTORS = 2 };

typedef enum {
    TD_ONE_LANE,
    TD_STEP_SIZES_IN_LANES, /* one run: a weight's lanes are neighbours */
    TD_RUNS_IN_LANES,       /* one step size: each lane is a whole table, after the one before */
} td_lane_use;

enum { TD_STEP_SIZE_LANES = 12, TD_RUN_LANES = 16, TD_MOST_LANES = 16 };

/* True values, for the RMS error. */
typedef struct {
    const double *exact;  /* [keys], NaN where not measured */
    const uint32_t *keys; /* [count], those that are */
    size_t count;
    bool complete; /* no other key is ever visited */
    bool tracked;  /* the error is kept up at each update, as adding it up anew would cost more */
} td_truth;

/* Features and waiting updates need one lane. Step sizes of 1/n need one lane, or runs in lanes. */
typedef struct {
    td_lane_use lanes;
    size_t count;                /* of weights in a lane, with weight 0 */
    const td_features *features; /* NULL for a table */
    const td_truth *truth;       /* optional */
    bool has_traces;
    bool waits;    /* updates are applied at the episode's end */
    bool averages; /* the n-th update of a weight is scaled by 1 / (n + prior) */
    double prior;
    size_t own_vectors; /* that the method keeps beside the weights */
} td_weights_shape;

/* Weight i of a lane is at [i * stride + lane * lane_stride], in each of the vectors. */
typedef struct {
    /* One number for each lane. */
    _Alignas(32) double alpha[TD_MOST_LANES];
    double owed[TD_MOST_LANES], fade[TD_MOST_LANES], unfade[TD_MOST_LANES]; /* see linear.h */
    double memory[TD_MOST_LANES]; /* the method's own, from step to step of an episode */
    double squared_error[TD_MOST_LANES], squared_deltas[TD_MOST_LANES];
    double peak_error[TD_MOST_LANES];

    td_arena *arena;
    td_weights_shape shape;
    bool tracks_error;
    /* A table, online and not averaging. If tracked, each key that it visits has a true value. */
    bool is_plain;
    size_t lanes, stride, lane_stride, room;

    /* The vectors. Those that the shape does not ask for are NULL. */
    double *w, *own[TD_MOST_OWN_VECTORS];
    double *z;
    double *pending; /* the weights to be, while updates wait */
    double *visits;
    double *exact;   /* a copy for each run in lanes */
    double *counted; /* with traces, each weight's share of `squared_error` */

    /* For each run, at [i + lane * lane_stride]: the weights that have a trace. */
    double *freshness; /* times `fade`, the decay since the last visit; 0 for no trace */
    uint32_t *active;
    size_t active_count[TD_MOST_LANES];

    /* The weights that have an update waiting. */
    bool *is_waiting;
    uint32_t *waiting;
    size_t waiting_count;
} td_weights;

/* Where a learner starts. */
typedef struct {
    const double *weights;
    const double *visits;                   /* NULL for none */
    const double *own[TD_MOST_OWN_VECTORS]; /* NULL to start as the weights do */
} td_start;

td_status td_create_weights(td_arena *arena, td_weights_shape shape, td_weights **weights,
                            td_error *error);
/* Begins a run. `run` is its lane where runs are in lanes, and otherwise 0. */
void td_reset_run(td_weights *weights, size_t run, const td_start *start);
/* Adds a key to a table of one lane. Its number is the old count, and its error is not measured. */
td_status td_add_weight(td_weights *weights, double value, td_error *error);

/* The lane whose list of traces this one uses. */
static inline size_t td_run_of(const td_weights *ws, size_t lane) {
    return ws->shape.lanes == TD_RUNS_IN_LANES ? lane : 0;
}

/* These are right in the middle of an episode too. */
double td_weight(const td_weights *weights, size_t lane, size_t index);
double td_value(const td_weights *weights, size_t lane, size_t key);

/* The values of `count` neighbouring keys in one lane. They are written to `room` unless they are
 * simply the weights. */
static inline const double *td_values_from(const td_weights *ws, size_t first, size_t count,
                                           double *room) {
    if (!ws->z && !ws->shape.features) return ws->w + first;
    for (size_t i = 0; i < count; i++)
        room[i] = ws->is_plain && ws->z ? ws->w[first + i] + ws->z[first + i] * *ws->owed
                                        : td_value(ws, 0, first + i);
    return room;
}

/* Applies the updates that have waited. */
void td_apply_waiting(td_weights *weights);

/* Writes the RMS errors of `count` lanes from `first` on, to rms[0], rms[stride] ... */
void td_measure_error(td_weights *weights, size_t first, size_t count, double *rms, size_t stride);
/* Adds up a lane's squared error anew. */
void td_recount_error(td_weights *weights, size_t lane);

#define TD_SQUARED_ERROR(value, exact) (((value) - (exact)) * ((value) - (exact)))

/* A running sum of squared errors has lost too many digits once it is this far below its peak. */
#define TD_LOST_DIGITS 1e-5

#endif
