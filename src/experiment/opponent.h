/* From an opponent's name to a player. */
#ifndef TD_EXPERIMENT_OPPONENT_H
#define TD_EXPERIMENT_OPPONENT_H

#include "drive/plan.h"

/* `arena` closes it. */
td_status td_open_opponent(td_arena *arena, const td_plan *plan, const td_player **opponent,
                           td_error *error);

#endif
