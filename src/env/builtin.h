/* The built-in environments. A new one is a file here, and a row in experiment/problem.c. */
#ifndef TD_ENV_BUILTIN_H
#define TD_ENV_BUILTIN_H

#include "model/model.h"

#include <stdio.h>
#include <tdpredict/problem.h>

extern const td_env_type td_randomwalk, td_trashgrid, td_cliff, td_windy, td_bandit, td_tictactoe,
    td_backgammon, td_blackjack, td_mountaincar, td_boyan, td_baird, td_collision, td_gambler,
    td_carrental, td_maxbias, td_accesscontrol;

/* Names states from 1, for td_env.state_name. */
void td_count_from_one(void *data, size_t state, char *text);

/* Gives every state the same chance, for td_env.start_weight. */
double td_start_anywhere(void *data, size_t state);

/* Makes a copy of `size` bytes the environment's data, to be freed when it closes. */
td_status td_keep_data(td_env *env, const void *data, size_t size, td_error *error);

#endif
