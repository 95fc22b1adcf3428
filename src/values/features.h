/* The feature vectors of states or pairs, as a sparse matrix with a row for each key. */
#ifndef TD_VALUES_FEATURES_H
#define TD_VALUES_FEATURES_H

#include "model/model.h"

enum { TD_MAX_FEATURE_WEIGHTS = 50000000, TD_MAX_FEATURE_ENTRIES = 50000000 };

/* A row is the entries from `first` to `end`, each at the weight `offset` + its index. A state's
 * actions share its entries, and differ in their offsets. */
typedef struct {
    uint32_t first, end, offset;
} td_feature_row;

/* Row 0 is empty and stands for an ending. Weights count from 1 too, so that a table is the special
 * case where key and weight are the same. Each action has its own copy of the features. */
typedef struct {
    size_t width, actions; /* one action, for state values */
    size_t feature_stride, action_stride;
    const uint32_t *action_of;       /* [pairs]: whose copy each uses; NULL for state values */
    const char *const *names;        /* [width]; NULL if they are numbered from 1 */
    const char *const *action_names; /* [actions]; NULL for state values */
    bool has_sizes;                  /* some entry is not 1 */
    VECTOR(td_feature_row) rows;
    VECTOR(uint32_t) indices; /* each feature's number, times its stride */
    VECTOR(double) values;
} td_features;

/* A matrix with no rows yet. With `by_feature`, a feature's weights for all actions are neighbours,
 * and can be read at once. Otherwise each action's weights follow those of the action before. */
static inline td_features td_empty_features(size_t width, size_t actions, bool by_feature) {
    return (td_features){width, actions, by_feature ? actions : 1,
                         .action_stride = by_feature ? 1 : width};
}

/* With the unused weight 0. */
static inline size_t td_weight_count(const td_features *f) { return 1 + f->width * f->actions; }

static inline size_t td_weight_index(const td_features *f, size_t feature, size_t action) {
    return 1 + feature * f->feature_stride + action * f->action_stride;
}

td_label td_feature_label(const td_features *features, size_t feature);

/* Adds `count` entries, whose values are 1, and gives a row of them for action 0. */
td_status td_add_entries(td_arena *arena, td_features *features, size_t count, td_feature_row *row,
                         td_error *error);
/* A feature that is 0 is not active: it must not replace a trace, or count as a visit. This takes
 * those out, and gives the number that are left. */
size_t td_drop_zeros(td_feature *items, size_t count);
/* Writes the entries of a row that has room for them. */
void td_write_entries(td_features *features, td_feature_row row, const td_feature *items);

/* Lists a state's features, as td_env.features does. */
typedef struct {
    void (*list)(void *data, size_t state, td_rng *rng, td_list *list);
    void *data;
    td_rng rng;
} td_feature_source;

/* Gives an empty matrix a row for each state, or with `by_pair` for each pair. */
td_status td_build_features(td_arena *arena, const td_model *model, td_feature_source source,
                            bool by_pair, td_features *features, td_error *error);

/* `owner` gave the features, and has `width` of them. */
td_status td_check_features(const char *owner, size_t width, const td_feature *items, size_t count,
                            td_error *error);

#endif
