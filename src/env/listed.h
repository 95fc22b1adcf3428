/* An environment made from a list of transitions. */
#ifndef TD_ENV_LISTED_H
#define TD_ENV_LISTED_H

#include "env/builtin.h"

#define TD_NOWHERE UINT32_MAX

/* States and actions are numbers in the listing's names. */
typedef struct {
    double probability, reward;
    uint32_t state, action, next;
    unsigned line : 31;
    bool terminated : 1;
} td_listed;

typedef struct {
    td_names set;
    VECTOR(const char *) spellings; /* up to its room: a name as written, if it has an exponent */
} td_listed_names;

typedef struct {
    const char *source;
    td_listed_names states, actions;
    VECTOR(td_listed) rows;
    VECTOR(uint32_t) terminals;
    uint32_t start;               /* or TD_NOWHERE */
    VECTOR(double) start_weights; /* up to its room, by state; unused if there is one `start` */
    double gamma;                 /* or NaN */
    bool has_weights; /* the rows' probabilities are counts, still to be divided by their sum */
    bool has_learner; /* a saved learner will check which states are terminal */
    const char *found_start; /* the start, if it was not given and the rows show it */
} td_listing;

/* The type has no `open` of its own. The environment lives as long as `arena` and `listing`. */
extern const td_env_type td_table_type;
td_status td_open_listing(td_arena *arena, td_listing *listing, const td_argument *arguments,
                          td_env *env, td_error *error);

/* A copy of the environment. If it is a listing, its names are spelt as in the file: 1e+05. */
td_env td_as_written(const td_env *env);

#endif
