/* Opening a problem, and working out from the options what settings share: see td_setup. */
#ifndef TD_EXPERIMENT_SETUP_H
#define TD_EXPERIMENT_SETUP_H

#include "drive/plan.h"

td_status td_open_task(td_arena *arena, const td_env *env, const td_options *options, td_task *task,
                       td_error *error);

/* A setup with only its `values`, `epsilon` and `keys`. The next three fill it in. */
td_setup td_bare_setup(const td_task *task, td_values values, double epsilon);
td_status td_fix_policy(td_arena *arena, const td_task *task, const td_options *options,
                        td_setup *setup, td_error *error);
/* The fixed policy's values, or with none the optimal ones. */
td_status td_find_truth(td_arena *arena, const td_task *task, td_setup *setup, td_error *error);
/* The table, features or network, and its initial weights. */
td_status td_represent_values(td_arena *arena, const td_task *task, const td_options *options,
                              td_setup *setup, td_error *error);

/* The chain that a fixed policy's steps are drawn from. */
td_status td_ready_sampling(td_arena *arena, const td_task *task, td_setup *setup, td_error *error);

/* Stands for the problem in a saved learner: all that gives its weights their meaning. */
uint64_t td_fingerprint(const td_task *task, const td_setup *setup);

#endif
