/* Files of features, and of the weights that go with them. */
#ifndef TD_IO_LINEAR_FILES_H
#define TD_IO_LINEAR_FILES_H

#include "io/entries.h"
#include "io/saved.h"

/* Reads state,x1,x2... into the `matrix` and `names` of a saved learner. Every state that is not
 * terminal must have a row. */
td_status td_read_features(td_arena *arena, FILE *file, const char *name, const td_model *model,
                           td_saved *listed, td_error *error);

/* Such as 3, or 3:left for action values. */
td_label td_weight_label(const td_model *model, const td_features *features, bool by_pair,
                         size_t feature, size_t action);

/* Reads what --init takes for weights: all of them in order, NAME=VALUE,... or a file. */
td_status td_read_weights(const char *text, const td_model *model, const td_features *features,
                          bool by_pair, double *weights, td_error *error);
td_status td_read_weights_file(td_arena *arena, FILE *file, const char *name,
                               td_entries_file *weights, bool *are_named, td_error *error);

#endif
