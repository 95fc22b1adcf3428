/* A world agent's rows of the steps and choices reports. */
#ifndef TD_GAMES_ROWS_H
#define TD_GAMES_ROWS_H

#include "games/agent.h"

/* The present worth of a state or an after-state to player 0. */
td_value_of td_present_utility;
/* After a step: `learned` is what it gave a value to, or NULL. */
td_status td_show_step(td_world_agent *agent, const void *learned, td_error *error);
td_status td_show_choices(td_world_agent *agent, const void *state, size_t chosen, td_error *error);

#endif
