/* Opening a problem, and working out from the options what settings share: see td_setup. */
#ifndef TD_EXPERIMENT_SETUP_H
#define TD_EXPERIMENT_SETUP_H

#include "drive/plan.h"

td_status td_open_task(td_arena *arena, const td_env *env, const td_options *options, td_task *task,
                       td_error *error);

/* A setup for a table, with only its `values`, `epsilon`, `gamma` and `keys`. The rest fill it in.
 */
td_setup td_bare_setup(const td_task *task, td_values values, double epsilon);

/* policies.c. The target; and then, if it is to be another policy, the behavior. */
td_status td_fix_policy(td_arena *arena, const td_task *task, const td_options *options,
                        td_setup *setup, td_error *error);
td_status td_fix_both_policies(td_arena *arena, const td_task *task, const td_options *options,
                               bool needs_pi, td_setup *setup, td_error *error);

td_status td_need_outcomes(const td_task *task, const char *what, td_error *error);

typedef struct {
    double *v, *policy; /* [states], [pairs] */
    double average;     /* reward per step; 0 unless the values are differential */
} td_solution;

/* The exact values of the policy, or with NULL the optimal ones. See model/exact.h for `within`. */
td_status td_solve_task(td_arena *arena, const td_task *task, double gamma, double *policy,
                        const bool *within, td_solution *solution, td_error *error);
/* The fixed policy's values, or with none the optimal ones. */
td_status td_find_truth(td_arena *arena, const td_task *task, td_setup *setup, td_error *error);
/* The chain that a fixed policy's steps are drawn from. */
td_status td_ready_sampling(td_arena *arena, const td_task *task, td_setup *setup, td_error *error);

/* representation.c. The table, features or network, and its initial weights. */
td_status td_represent_values(td_arena *arena, const td_task *task, const td_options *options,
                              td_setup *setup, td_error *error);
td_status td_other_problem(const td_task *task, const td_options *options, td_error *error);

/* linear.c. The features that the setup's `basis_name` or `groups`, or a saved learner, ask for. */
td_status td_make_features(td_arena *arena, const td_task *task, const td_options *options,
                           td_setup *setup, td_error *error);
bool td_has_own_features(const td_setup *setup);
/* Says in a learner that is to be saved what its features are. */
td_status td_describe_features(td_arena *arena, const td_task *task, const td_setup *setup,
                               td_saved *saved, td_error *error);

/* coordinates.c. The ranges, and for numbered states [states][dimensions] points. */
td_status td_find_coordinates(td_arena *arena, const td_model *model, td_space *space,
                              double **points, td_error *error);

/* gauges.c. What the plan's measure reads of the values. */
td_status td_set_gauge(td_arena *arena, const td_plan *plan, const td_options *options,
                       td_setup *setup, td_error *error);

/* Stands for the problem in a saved learner: all that gives its weights their meaning. */
uint64_t td_fingerprint(const td_task *task, const td_setup *setup);

#endif
