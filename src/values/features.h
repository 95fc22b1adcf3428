/* The feature vectors of all states or pairs, as a sparse matrix. */
#ifndef TD_VALUES_FEATURES_H
#define TD_VALUES_FEATURES_H

#include "model/model.h"

/* Row 0 is empty and stands for an ending; row i + 1 is state or pair i. Columns count from 1 too,
 * so that a table is the special case where row and column are the same. */
typedef struct {
    size_t columns; /* with the unused column 0 */
    size_t *first;  /* [rows + 1] */
    td_feature *items;
} td_features;

/* Takes the environment's features, or with `groups` above 0 puts the non-terminal states into that
 * many groups in order. With `per_action`, each action gets its own copy of the columns. */
td_status td_build_features(td_arena *arena, const td_model *model, size_t groups, bool per_action,
                            td_features *features, td_error *error);

td_status td_check_features(const td_env *env, const td_list *list, td_error *error);

#endif
