#include "env/builtin.h"

#include <stdlib.h>

td_status td_keep_data(td_env *env, const void *data, size_t size, td_error *error) {
    NEED(env->data = malloc(size));
    memcpy(env->data, data, size);
    env->close = free;
    return TD_OK;
}

void td_count_from_one(void *data, size_t state, char *text) {
    snprintf(text, TD_NAME_SIZE, "%zu", state + 1);
}

double td_start_anywhere(void *data, size_t state) { return 1; }
