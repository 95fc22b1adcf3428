/* Files of features, and of the weights that go with them. */
#ifndef TD_IO_LINEAR_FILES_H
#define TD_IO_LINEAR_FILES_H

#include "io/entries.h"
#include "io/saved.h"

/* Reads state,x1,x2... into the `matrix` and `names` of a saved learner. Every state that is not
 * terminal must have a row. */
td_status td_read_features(td_arena *arena, FILE *file, const char *name, const td_model *model,
                           td_saved *listed, td_error *error);

/* Finds the state that a row names. It may give TD_NOT_FOUND, for a row to pass over. */
typedef struct {
    td_status (*find)(const void *data, const char *name, size_t *state, td_error *error);
    const void *data;
} td_state_finder;

/* The same for any states, of which it marks those that have a row. */
td_status td_read_feature_rows(td_arena *arena, FILE *file, const char *name,
                               td_state_finder finder, bool *has_row, td_saved *listed,
                               td_error *error);
/* Opens an item of --basis that is none of the named ones. */
td_status td_open_basis_file(td_arena *arena, const char *path, FILE **file, td_error *error);

/* Such as 3, or 3:left for action values. */
td_label td_weight_label(const td_features *features, size_t feature, size_t action);

/* Reads what --init takes for weights: all of them in order, NAME=VALUE,... or a file. */
td_status td_read_weights(const char *text, const td_features *features, double *weights,
                          td_error *error);
td_status td_read_weights_file(td_arena *arena, FILE *file, const char *name,
                               td_entries_file *weights, bool *are_named, td_error *error);

#endif
