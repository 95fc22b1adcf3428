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

#include <math.h>
#include <tdpredict/learner.h>

enum { TD_END = 0, TD_MOST_OWN_VECTORS = 2, TD_VALUES_SLACK = 3 };

typedef enum {
    TD_ONE_LANE,
    TD_STEP_SIZES_IN_LANES, /* one run: a weight's lanes are neighbours */
    TD_RUNS_IN_LANES,       /* one step size: each lane is a whole table, after the one before */
} td_lane_use;

/* A plain table has a fixed number of step sizes, whose numbers all fit in registers. Other weights
 * have as many fours as they use. */
enum { TD_PLAIN_STEP_SIZES = 12, TD_MOST_STEP_SIZES = 24, TD_RUN_LANES = 16, TD_MOST_LANES = 24 };

/* How the values of some keys become one number. */
typedef enum {
    TD_ROOT_MEAN_SQUARE, /* of their errors */
    TD_MEAN_VALUE,
    TD_BEST_VALUE,
} td_gauge_kind;

/* What is measured of the values: by default, their RMS error against true ones. */
typedef struct {
    const double *exact;  /* by key; NaN where not measured */
    const uint32_t *keys; /* [count], those that are */
    size_t count;
    bool complete; /* no other key is ever visited */
    bool tracked;  /* the error is kept up at each update, as adding it up anew would cost more */
    td_gauge_kind kind;
    const double *shares;    /* by key, in a mean; NULL if they are equal */
    const td_features *rows; /* optional: the keys are of these rows, and not the learner's */
    const double *target;    /* optional: the reading is the squared difference from this */
} td_gauge;

/* A vector that a method keeps beside its weights. It has two at most, with an entry for each
 * weight. A rule can add to one but cannot set it, since states may share features. td_flaw_in
 * refuses the combinations that are ruled out here. */
typedef enum {
    TD_NO_VECTOR,
    TD_PLAIN_VECTOR, /* starts at 0 */
    TD_ESTIMATE,     /* starts as the weights do */
    /* The rest are for the gradient methods, and need has_traces and TD_NEEDS_RATIOS. */
    TD_CORRECTION,        /* own[0]: starts at 0, and can learn along the traces */
    TD_FADING_CORRECTION, /* the same, but it can decay, and is the only vector */
    TD_SECOND_TRACE,      /* own[1], after a TD_CORRECTION: can decay, and ends with the episode */
} td_vector_kind;

typedef struct {
    const char *name; /* in a saved learner */
    td_vector_kind kind;
} td_own_vector;

static inline bool td_fades(td_vector_kind kind) { return kind >= TD_FADING_CORRECTION; }
static inline bool td_is_correction(td_vector_kind kind) {
    return kind == TD_CORRECTION || kind == TD_FADING_CORRECTION;
}

/* Waiting updates and sums need one lane, and features one run. Step sizes that follow a count of
 * visits need one lane, or runs in lanes. */
typedef struct {
    td_lane_use lanes;
    size_t count;                /* of weights in a lane, with weight 0 */
    const td_features *features; /* NULL for a table */
    const td_gauge *gauge;       /* optional */
    bool has_traces;
    bool has_ratios; /* steps come with importance ratios */
    bool waits;      /* updates are applied at the episode's end */
    bool is_solved;  /* the weights are solved for, and not updated */
    bool has_sums;   /* by least squares */
    td_alpha alpha;  /* if it `averages`, the weights scale each update themselves */
    td_own_vector own[TD_MOST_OWN_VECTORS];
    size_t lanes_used; /* of step sizes in lanes */
} td_weights_shape;

typedef struct td_weights td_weights;

/* Writes the values of `count` keys from `first` on, which share their features. */
typedef void td_action_valuer(const td_weights *weights, size_t first, size_t count,
                              double *values);
td_action_valuer td_value_actions_portable, td_value_actions_avx2;

/* Weight i of a lane is at [i * stride + lane * lane_stride], in each of the vectors. */
struct td_weights {
    /* One number for each lane. */
    _Alignas(32) double alpha[TD_MOST_LANES];
    double owed[TD_MOST_LANES], fade[TD_MOST_LANES], unfade[TD_MOST_LANES]; /* see linear.h */
    double memory[TD_MOST_LANES]; /* the method's own, from step to step of an episode */
    double squared_error[TD_MOST_LANES], squared_deltas[TD_MOST_LANES];
    double peak_error[TD_MOST_LANES];
    /* For the method's own vectors: see own.h. */
    double own_owed[TD_MOST_OWN_VECTORS][TD_MOST_LANES], own_fade[TD_MOST_LANES];
    double along_traces[TD_MOST_OWN_VECTORS][TD_MOST_LANES];
    double trace_squared[TD_MOST_LANES], own_product[TD_MOST_LANES];

    td_arena *arena;
    td_weights_shape shape;
    td_action_valuer *value_actions;
    bool tracks_error;
    /* A table, on-policy, online and not averaging. If tracked, each key that it visits has a true
     * value. */
    bool is_plain;
    size_t lanes, stride, lane_stride, room;

    /* The vectors. Those that the shape does not ask for are NULL. */
    double *w, *own[TD_MOST_OWN_VECTORS];
    double *z;
    double *pending; /* the weights to be, while updates wait */
    double *visits;
    double *exact;   /* a copy for each run in lanes */
    double *counted; /* with traces, each weight's share of `squared_error` */
    double *settled; /* with traces, room for the true weights while they are measured */

    double *sums, *first; /* see least_squares.h; and the weights that the run began with */
    double repeats;       /* how many times a step counts in those sums */
    double *error_sums;   /* optional: a step adds to b - A w here, in place of A and b */

    /* For each run, at [i + lane * lane_stride]: the weights that have a trace. */
    double *freshness; /* times `fade`, the decay since the last visit; 0 for no trace */
    uint32_t *active;
    size_t active_count[TD_MOST_LANES];

    /* The weights that have an update waiting, or an entry in the method's fading vector. */
    bool *is_touched;
    uint32_t *touched;
    size_t touched_count;
};

/* Where a learner starts. */
typedef struct {
    const double *weights;
    const double *visits;                   /* NULL for none */
    const double *own[TD_MOST_OWN_VECTORS]; /* NULL to start as their kind says */
    const double *sums;                     /* NULL for none */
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

/* Whether a run's true weights are `w` plus a move along its traces: see values/linear.h. */
static inline bool td_is_owed(const td_weights *ws, size_t run) {
    return ws->active_count[run] && !ws->pending;
}

/* These are right in the middle of an episode too. */
double td_weight(const td_weights *weights, size_t lane, size_t index);
double td_own_weight(const td_weights *weights, size_t vector, size_t index); /* of lane 0 */
/* With no `rows`, the weights are a table. */
double td_row_value(const td_weights *weights, size_t lane, const td_features *rows, size_t key);

static inline double td_value(const td_weights *ws, size_t lane, size_t key) {
    return td_row_value(ws, lane, ws->shape.features, key);
}

/* The values of a state's `count` actions in one lane. They are written to `room`, which has
 * TD_VALUES_SLACK more places, unless they are simply the weights. */
static inline const double *td_values_from(const td_weights *ws, size_t first, size_t count,
                                           double *room) {
    if (!ws->z && !ws->shape.features) return ws->w + first;
    if (ws->shape.features) {
        ws->value_actions(ws, first, count, room);
        return room;
    }
    for (size_t i = 0; i < count; i++)
        room[i] = ws->is_plain ? ws->w[first + i] + ws->z[first + i] * *ws->owed
                               : td_value(ws, 0, first + i);
    return room;
}

static inline void td_touch(td_weights *ws, size_t index) {
    ws->touched[ws->touched_count] = (uint32_t)index;
    ws->touched_count += !ws->is_touched[index];
    ws->is_touched[index] = true;
}

/* Applies the updates that have waited. */
void td_apply_waiting(td_weights *weights);

/* Writes what the gauge shows for `count` lanes from `first` on, to rms[0], rms[stride] ... */
void td_measure_error(td_weights *weights, size_t first, size_t count, double *rms, size_t stride);
/* Adds up a lane's squared error anew. */
void td_recount_error(td_weights *weights, size_t lane);

#define TD_SQUARED_ERROR(value, exact) (((value) - (exact)) * ((value) - (exact)))

/* A gauge's reading is begun, given each key's value in turn, and finished. */
static inline double td_begin_reading(const td_gauge *g) {
    return g->kind == TD_BEST_VALUE ? -INFINITY : 0;
}

static inline double td_add_to_reading(const td_gauge *g, double sum, size_t key, double value) {
    if (g->kind == TD_BEST_VALUE) return value <= sum || isnan(sum) ? sum : value;
    const double term = g->kind == TD_MEAN_VALUE ? value : TD_SQUARED_ERROR(value, g->exact[key]);
    return sum + (g->shares ? g->shares[key] * term : term);
}

static inline double td_finish_reading(const td_gauge *g, double sum) {
    if (!g->shares && g->kind != TD_BEST_VALUE) sum *= 1 / (double)g->count;
    return g->kind == TD_ROOT_MEAN_SQUARE ? sqrt(sum)
           : g->target                    ? TD_SQUARED_ERROR(sum, *g->target)
                                          : sum;
}

/* A running sum of squared errors has lost too many digits once it is this far below its peak. */
#define TD_LOST_DIGITS 1e-5

#endif
