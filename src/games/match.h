/* Episodes without learning, against an opponent where the world has two players. */
#ifndef TD_GAMES_MATCH_H
#define TD_GAMES_MATCH_H

#include "games/agent.h"

/* A world agent's `play`: see td_agent_type. */
td_status td_play_game(td_agent *agent, double *record, td_error *error);

/* A player that is greedy on the learner that `plan` has loaded. The plan must outlast it. */
td_status td_open_learned_player(td_arena *arena, const td_plan *plan, td_player *player,
                                 td_error *error);

#endif
