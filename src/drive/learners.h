/* Any number of settings that learn from the same steps, in tables or in linear features. */
#ifndef TD_DRIVE_LEARNERS_H
#define TD_DRIVE_LEARNERS_H

#include "drive/returns.h"
#include "io/saved.h"
#include "values/batch.h"

typedef struct {
    const td_setting *settings;
    size_t count;
    double gamma;
    size_t keys;                 /* with key 0 */
    const td_features *features; /* optional */
    const td_gauge *gauge;       /* optional */
    bool has_ratios;             /* the steps come with them */
    td_range xi;                 /* see td_parameters */
} td_learning;

/* One method with its weights. Settings that differ only in alpha share one, a lane each. */
typedef struct {
    td_weights *weights;
    td_parameters parameters;
    const td_steps_kernels *kernels;
    td_steps_kernel *learn;
    void (*end_episode)(td_weights *weights, size_t lane); /* NULL if there is nothing to do then */
    td_batch *batch;                                       /* in place of those two */
    bool batch_has_traces;
    bool has_new_sums; /* since least squares were last solved */
    bool is_unsolved;  /* its fixed point was last found not to exist */
    bool is_lstd;
    size_t settings;
} td_method_state;

/* Neighbours that learn from the same returns, which are then worked out once. */
typedef struct {
    td_method_state *first, *end;
    td_returns returns;
} td_learner_group;

typedef struct {
    td_learning learning;
    VECTOR(td_method_state) methods;
    VECTOR(td_learner_group) groups;
    td_last_returns *last_returns; /* if any setting has n-step returns */
    bool needs_single_episodes, has_batch;
    /* Shortcuts for a single setting: its kernel if it learns from each step as that comes, and its
     * returns if they wait for the episode's end. Otherwise NULL. */
    td_step_kernel *at_once;
    td_returns *waiting;
    bool is_between_episodes;
    size_t endless; /* see td_batch_solve */
} td_learners;

/* The weights that a setting needs. */
td_weights_shape td_shape_for(const td_setting *setting, const td_learning *learning,
                              td_lane_use lanes, size_t lanes_used);
/* Whether a setting's batch fixed point is found by least squares, and not as a sparse system. */
static inline bool td_needs_sums(const td_setting *s, bool has_features, bool has_ratios) {
    return s->update == TD_BATCH && (has_features || has_ratios);
}
/* How many states a setting has in hand at once; SIZE_MAX for a whole episode. */
static inline size_t td_slots_needed(const td_setting *s) {
    return td_method_of(s)->target >= TD_RETURN ? SIZE_MAX : 1 + td_most(s->n_step, 1);
}
/* How many of the settings, from `first` on, can share lanes. */
size_t td_settings_in_lanes(const td_learning *learning, size_t first);

td_status td_create_learners(td_arena *arena, td_learning learning, td_learners *learners,
                             td_error *error);
/* Begins a run. */
void td_reset_learners(td_learners *learners, const td_start *start);
/* Adds a key to a single setting's table. Its number is the old count of keys. */
td_status td_add_key(td_learners *learners, double value, td_error *error);
/* Makes room for keys below `keys`, where features give them their values. */
td_status td_reserve_feature_keys(td_learners *learners, size_t keys, td_error *error);
/* Gives every setting this step size, for a schedule. */
void td_set_alpha(td_learners *learners, double alpha);
/* Makes the steps from now on count this many times in a batch fixed point. */
void td_weigh_steps(td_learners *learners, double weight);
/* For a single setting at its batch fixed point. Steps from now on are not learnt. The updates that
 * they would make, with a step size of their weight, are added to [weights] `sums`; until that is
 * NULL. */
void td_sum_errors(td_learners *learners, double *sums);

/* Learns from steps, which may be of several episodes. With `cut`, the episode stops after them,
 * even if there are none. `successors` is for the methods that look at the next actions. */
td_status td_learn_steps(td_learners *learners, const td_step *steps, const td_ratio *ratios,
                         size_t count, bool cut, const td_successors *successors, td_error *error);

/* Warms the cache for a step that a single setting's table will soon be given. */
static inline void td_expect_step(const td_learners *l, td_step step) {
    const td_method_state *m = l->methods.items;
    if (m->batch)
        td_batch_expect(m->batch, step.x, step.next);
    else
        __builtin_prefetch(&m->weights->w[step.x], 1);
}

static inline td_status td_cut_episode(td_learners *l, td_error *error) {
    return td_learn_steps(l, NULL, NULL, 0, true, NULL, error);
}

/* td_learn_steps for one step. `delta` gets the error of its update, if that is made at once. */
static inline td_status td_learn_step(td_learners *l, td_step step, const td_ratio *ratio, bool cut,
                                      const td_successors *successors, double *delta,
                                      td_error *error) {
    if (l->waiting && !cut && step.next != TD_END && td_hold_step(l->waiting, step)) {
        l->is_between_episodes = false;
        return TD_OK;
    }
    if (!l->at_once) return td_learn_steps(l, (td_step[]){step}, ratio, 1, cut, successors, error);
    const td_method_state *m = l->methods.items;
    *delta = l->at_once(m->weights, step, ratio, successors, &m->parameters);
    l->is_between_episodes = cut || step.next == TD_END;
    if (m->end_episode && l->is_between_episodes) m->end_episode(m->weights, 0);
    return TD_OK;
}

/* The first setting's value of a key, and its one-step TD error on a step. */
static inline double td_first_value(const td_learners *l, size_t key) {
    return td_value(l->methods.items->weights, 0, key);
}

static inline double td_one_step_error(const td_learners *l, td_step step) {
    return step.reward + l->learning.gamma * td_first_value(l, step.next) -
           td_first_value(l, step.x);
}

/* Brings batch fixed points up to date. Call it before reading or measuring. */
td_status td_solve_batches(td_learners *learners, td_error *error);
/* The same, but where LSTD has none as yet that is no failure: it reads as NaN until it has. */
td_status td_solve_what_can_be(td_learners *learners, td_error *error);
/* These write setting i's numbers from out[i * stride] on: each key's value or each weight; and
 * what the gauge shows. */
void td_read_all(const td_learners *learners, bool weights, double *out, size_t stride);
void td_measure_errors(td_learners *learners, double *out, size_t stride);

/* Copies the first setting's weights, and whatever else it needs to go on, for saving. */
td_status td_take_weights(td_arena *arena, td_learners *learners, td_saved *saved, td_error *error);
/* Refuses a setting that would wipe what was saved to `path`. */
td_status td_check_resumes(const td_saved *saved, const td_setting *setting, double gamma,
                           const char *path, td_error *error);
/* Where a method starts from those. Its own vectors are found by name. */
td_start td_start_from_saved(const td_saved *saved, const td_method_type *method);

#endif
