/* What settings with the same policy and the same kind of values share. It is worked out once,
 * before any run, and is then only read. */
#ifndef TD_EXPERIMENT_SETUP_H
#define TD_EXPERIMENT_SETUP_H

#include "io/saved.h"
#include "learn/member.h"
#include "model/chain.h"
#include "values/net/shape.h"

#include <stdatomic.h>
#include <tdpredict/experiment.h>

/* A problem as a command has been asked to treat it. */
typedef struct {
    const td_env *env;
    const td_options *options;
    td_model model; /* empty for a world */
    double gamma;
    const td_saved *saved; /* or NULL */
} td_task;

typedef struct {
    td_values values;
    double epsilon;
    size_t keys; /* with key 0 */

    /* Where the policy is fixed. */
    double *policy;  /* [pairs] */
    bool *reachable; /* [states]; NULL if the outcomes are not listed */
    td_chain chain;

    td_truth truth; /* empty unless asked for */

    const td_features *features;
    const td_shape *shape;
    size_t state_inputs; /* of a network on numbered states; the actions' inputs follow */
    size_t weight_count;
    double *initial; /* [weight_count]; NULL for a fresh network */

    double scale;         /* of the rewards and initial values, for telling divergence */
    atomic_bool *visited; /* [keys], where nothing else tells which keys are real */
} td_setup;

static inline bool td_is_world(const td_env *env) { return env->world.start; }
static inline bool td_lists_outcomes(const td_task *task) { return task->model.edges; }

td_status td_open_task(td_arena *arena, const td_env *env, const td_options *options, td_task *task,
                       td_error *error);

/* These fill in a setup whose `values`, `epsilon` and `keys` are set. */
td_setup td_bare_setup(const td_task *task, td_values values, double epsilon);
td_status td_fix_policy(td_arena *arena, const td_task *task, td_setup *setup, td_error *error);
/* The fixed policy's values, or with none the optimal ones. */
td_status td_find_truth(td_arena *arena, const td_task *task, td_setup *setup, td_error *error);
/* The table, features or network, and its initial weights. */
td_status td_represent_values(td_arena *arena, const td_task *task, td_setup *setup,
                              td_error *error);

/* The state that a key of a numbered environment belongs to. */
static inline size_t td_state_of_key(const td_model *model, td_values values, size_t key) {
    return values == TD_ACTION_VALUES ? model->state_of[key - 1] : key - 1;
}

/* Stands for the problem in a saved learner: all that gives its weights their meaning. */
uint64_t td_fingerprint(const td_task *task, const td_setup *setup);

#endif
