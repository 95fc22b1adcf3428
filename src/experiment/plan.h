/* Reading the options, once, into a plan. */
#ifndef TD_EXPERIMENT_PLAN_H
#define TD_EXPERIMENT_PLAN_H

#include "drive/plan.h"

td_status td_make_plan(td_arena *arena, td_command command, const td_env *env,
                       const td_options *options, td_plan *plan, td_error *error);

/* Refuses the options that do nothing in this plan, or contradict it. */
td_status td_check_plan(const td_plan *plan, const td_options *options, td_error *error);

#endif
