/* Episodes without learning, against an opponent where the world has two players. */
#ifndef TD_GAMES_MATCH_H
#define TD_GAMES_MATCH_H

#include "games/agent.h"

/* The opponent that the options name, or else the default. `arena` closes it. */
td_status td_open_opponent(td_arena *arena, const td_plan *plan, const td_player **opponent,
                           td_error *error);
const char *td_opponent_name(const td_plan *plan);

/* Plays episode `number` of a match, and writes a record; see TD_PLAYED_RETURN. */
td_status td_play_episode(td_agent *agent, td_rng rng, uint64_t number, double *record,
                          td_error *error);

#endif
