/* A fixed policy's chain from key to key, and how often it visits each. */
#ifndef TD_DRIVE_MOVES_H
#define TD_DRIVE_MOVES_H

#include "drive/plan.h"

/* Fills in the setup's `moves`, in order of key, and its `time_shares`. */
td_status td_list_moves(td_arena *arena, const td_model *model, td_setup *setup, td_error *error);

/* The mean of emphatic TD's follow-on trace at each key, when it decays by `decay`. */
td_status td_expect_followon(td_arena *arena, const td_setup *setup, double decay,
                             double **followon, td_error *error);

#endif
