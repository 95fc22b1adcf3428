#include "env/builtin.h"

#include <stdlib.h>

static const td_env_type *const BUILTINS[] = {
    &td_randomwalk, &td_trashgrid, &td_cliff, &td_windy, &td_bandit, &td_tictactoe, &td_backgammon};

const td_env_type *td_builtin(size_t index) {
    return index < COUNT_OF(BUILTINS) ? BUILTINS[index] : NULL;
}

td_status td_keep_data(td_env *env, const void *data, size_t size, td_error *error) {
    NEED(env->data = malloc(size));
    memcpy(env->data, data, size);
    env->close = free;
    return TD_OK;
}
