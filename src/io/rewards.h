/* What the user adds to a log or a table: rewards by --reward, and endings by --terminal. */
#ifndef TD_IO_REWARDS_H
#define TD_IO_REWARDS_H

#include "io/columns.h"
#include "io/entries.h"

typedef struct {
    double each_step;
    td_entries_file on_entering;
    td_names names; /* of those entries, in their order */
} td_rewards;

/* Reads a number, STATE=X,... or the path of a values file. With no --reward it gives NULL. */
td_status td_read_rewards(td_arena *arena, const char *text, td_rewards **rewards, td_error *error);

/* Fails if the file has a column of rewards too. */
td_status td_check_lacks_rewards(const td_columns *columns, td_error *error);

/* The reward of a step that leads to the state of this name. */
double td_reward_into(const td_rewards *rewards, const char *state);

/* Fails if the rewards seem not to be for the `states` of the file `name`. */
td_status td_check_rewarded(const td_rewards *rewards, const td_names *states, const char *name,
                            td_error *error);

/* `terminals` is as --terminal lists them, or NULL. */
bool td_is_named_terminal(const char *terminals, const char *state);
/* Fails if one of them is not among the `states` of the file `name`. */
td_status td_check_terminals(const char *terminals, const td_names *states, const char *name,
                             td_error *error);

#endif
