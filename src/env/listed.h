/* An environment made from a list of transitions. */
#ifndef TD_ENV_LISTED_H
#define TD_ENV_LISTED_H

#include "env/builtin.h"

#define TD_NOWHERE UINT32_MAX

/* States and actions are numbers in the listing's names. */
typedef struct {
    double probability, reward;
    uint32_t state, action, next, line;
    bool terminated;
} td_listed;

typedef struct {
    const char *source;
    td_names states, actions;
    VECTOR(td_listed) rows;
    VECTOR(uint32_t) terminals;
    uint32_t start; /* or TD_NOWHERE */
    double gamma;   /* or NaN */
    bool is_typed;  /* it is from a file, and so may hold slips */
} td_listing;

/* The type has no `open` of its own. The environment lives as long as `arena` and `listing`. */
extern const td_env_type td_table_type;
td_status td_open_listing(td_arena *arena, td_listing *listing, const td_argument *arguments,
                          td_env *env, td_error *error);

#endif
