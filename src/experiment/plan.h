/* Reading the options, once, into a plan. */
#ifndef TD_EXPERIMENT_PLAN_H
#define TD_EXPERIMENT_PLAN_H

#include "drive/plan.h"

td_status td_make_plan(td_arena *arena, td_command command, const td_env *env,
                       const td_options *options, td_plan *plan, td_error *error);

/* clock.c. The number of runs and their length. `trap` is a state from which episodes cannot end,
 * or SIZE_MAX; a task that has one is run for a number of steps. */
td_status td_set_clock(td_plan *plan, const td_options *options, size_t trap, td_error *error);
/* The times at which a run is measured, and so the length of its record. */
td_status td_set_marks(td_plan *plan, const td_options *options, td_error *error);
/* A setup's error is tracked from step to step, unless its marks are far enough apart to add it up
 * anew. The drivers all follow this choice, as the two round differently. */
void td_choose_tracking(const td_plan *plan, td_setup *setup);

/* check.c. Refuses the options that do nothing in this plan, or contradict it. */
td_status td_check_plan(const td_plan *plan, const td_options *options, td_error *error);

#endif
