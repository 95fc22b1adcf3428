/* Files that give states, or their actions, a number each: values and policies. */
#ifndef TD_IO_ENTRIES_H
#define TD_IO_ENTRIES_H

#include "io/records.h"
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
} td_entries_file;

/* Puts the entry's place before the message, and gives the status to fail with. */
td_status td_blame_entry(const td_entries_file *file, const td_entry *entry, td_error *error);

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

/* Reads a number from each line, for the names 0, 1 ... On any other line it fails, and leaves the
 * message as td_find_header wrote it. */
td_status td_read_bare_column(td_arena *arena, td_records *records, td_entries_file *values,
                              td_error *error);
/* Reads state[,action],value, or a bare column for states 0, 1 ... Unknown values are left out. */
td_status td_read_values(td_arena *arena, FILE *file, const char *name, td_entries_file *values,
                         td_error *error);
/* Reads what --init takes: NAME=VALUE,NAME=VALUE ... or the path of such a file. */
td_status td_read_listed_values(td_arena *arena, const char *text, td_entries_file *values,
                                td_error *error);
/* For the entry of a terminal state. A file may list those, but a value typed for one is a mistake.
 */
td_status td_check_terminal_entry(const td_entry *entry, td_error *error);
/* Writes the entries into [states] or [pairs] values. */
td_status td_place_values(const td_model *model, const td_entries_file *entries, bool per_pair,
                          double *values, td_error *error);

/* Reads state,action[,probability] into [pairs]. A state that it leaves out gets all 0. */
td_status td_read_policy(FILE *file, const char *name, const td_model *model, double *policy,
                         td_error *error);

#endif
