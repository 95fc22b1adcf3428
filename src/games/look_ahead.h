/* Expectiminimax: a move is worth the mean, over chance, of the best reply to it. After the last
 * reply the learner's own estimate stands for the rest of the game. */
#ifndef TD_GAMES_LOOK_AHEAD_H
#define TD_GAMES_LOOK_AHEAD_H

#include "games/agent.h"

/* Sets the agent's `look_ahead`, for the plan's ply. */
td_status td_start_look_ahead(td_arena *arena, td_world_agent *agent, td_error *error);

/* Replaces the values and estimates of the choices at hand. Unless it `ranks_all`, it may give up
 * on a choice that looks poor, whose value is then -INFINITY. */
td_status td_look_ahead_from(td_world_agent *agent, const void *state, bool ranks_all,
                             td_error *error);

#endif
