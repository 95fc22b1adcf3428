/* Files that give states, or their actions, a number each: values and policies. */
#ifndef TD_IO_ENTRIES_H
#define TD_IO_ENTRIES_H

#include "io/records.h"
#include "io/roles.h"
#include "model/model.h"

typedef struct {
    const char *state;
    const char *action; /* NULL for the state as a whole */
    double number;
    size_t line;
    bool is_inline; /* typed on the command line */
} td_entry;

typedef struct {
    const char *source;
    VECTOR(td_entry) list;
    bool is_wide;       /* its headings were taken for actions */
    bool has_estimates; /* its `exact` column was read, and another is headed like alpha=0.1 */
} td_entries_file;

/* Puts the entry's place before the message, and gives the status to fail with. */
td_status td_blame_entry(const td_entries_file *file, const td_entry *entry, td_error *error);

#define td_fail_at_entry(file, entry, error, ...)                                                  \
    (td_set_message(error, __VA_ARGS__), td_blame_entry(file, entry, error))

/* A problem's states, by name. */
typedef struct {
    const td_model *model;
    td_names names;
    uint32_t *state_named;
} td_directory;

td_status td_open_directory(td_arena *arena, const td_model *model, td_directory *directory,
                            td_error *error);
td_status td_find_state(const td_directory *directory, const char *name, size_t *state,
                        td_error *error);

/* The state must not be terminal. */
td_status td_find_action(const td_model *model, size_t state, const char *action, size_t *pair,
                         td_error *error);

/* Reads a number from each line, for the names 0, 1 ... On any other line it fails, and leaves the
 * message as td_find_header wrote it. */
td_status td_read_bare_column(td_arena *arena, td_records *records, td_entries_file *values,
                              td_error *error);
/* Reads state[,action],value, a column for each action, or a bare column for states 0, 1 ...
 * Unknown values are left out. */
td_status td_read_values(td_arena *arena, FILE *file, const char *name, td_entries_file *values,
                         td_error *error);
/* Reads NAME=VALUE,NAME=VALUE ... or the path of such a file. The `kind` of number is a value, for
 * --init, or a reward, for --reward. */
td_status td_read_listed_values(td_arena *arena, td_role kind, const char *text,
                                td_entries_file *values, td_error *error);
/* For the entry of a terminal state. A file may list those, but a value typed for one is a mistake.
 */
td_status td_check_terminal_entry(const td_entry *entry, td_error *error);
/* A file may list states that the file `name` lacks. But a name that was typed, or that differs
 * only in case from one that is left out, is more likely a slip. With no `is_there`, all `states`
 * are. */
td_status td_check_entry_names(const td_entries_file *entries, const td_names *states,
                               const bool *is_there, const char *name, td_error *error);
/* Fails on a column for each action, where state values are needed. */
td_status td_check_not_wide(const td_entries_file *entries, td_error *error);
/* Writes the entries into [states] or [pairs] values. */
td_status td_place_values(const td_model *model, const td_entries_file *entries, bool per_pair,
                          double *values, td_error *error);

/* Reads state,action[,probability], or a column for each action. Each state's probabilities are
 * checked, and scaled to sum to just 1. */
td_status td_read_policy_entries(td_arena *arena, FILE *file, const char *name,
                                 td_entries_file *policy, td_error *error);
/* The same into [pairs]. A state that it leaves out gets all 0. */
td_status td_read_policy(FILE *file, const char *name, const td_model *model, double *policy,
                         td_error *error);

#endif
