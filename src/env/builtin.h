/* The built-in environments. A new one is a file here, and a row in experiment/problem.c. */
#ifndef TD_ENV_BUILTIN_H
#define TD_ENV_BUILTIN_H

#include "model/model.h"

#include <stdio.h>
#include <tdpredict/problem.h>

extern const td_env_type td_randomwalk, td_trashgrid, td_cliff, td_windy, td_bandit, td_tictactoe,
    td_backgammon;

/* Makes a copy of `size` bytes the environment's data, to be freed when it closes. */
td_status td_keep_data(td_env *env, const void *data, size_t size, td_error *error);

#endif
