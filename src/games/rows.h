/* An agent's rows of the steps and choices reports. */
#ifndef TD_GAMES_ROWS_H
#define TD_GAMES_ROWS_H

#include "games/agent.h"

td_status td_start_agent_rows(td_agent *agent, td_table *table, td_error *error);
/* After a step: `learned` is what it gave a value to, or NULL. */
td_status td_show_step(td_agent *agent, const void *learned, td_error *error);
td_status td_show_choices(td_agent *agent, const void *state, size_t chosen, td_error *error);

#endif
