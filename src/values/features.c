#include "values/features.h"

#include <math.h>
#include <stdio.h>

td_label td_feature_label(const td_features *features, size_t feature) {
    td_label label;
    if (features->names)
        snprintf(label.text, sizeof label.text, "%s", features->names[feature]);
    else
        snprintf(label.text, sizeof label.text, "%zu", feature + 1);
    return label;
}

td_status td_check_features(const char *owner, size_t width, const td_feature *items, size_t count,
                            td_error *error) {
    for (size_t i = 0; i < count; i++)
        if (items[i].index >= width || !isfinite(items[i].value))
            return td_fail(error,
                           "%s gives feature %zu the value %g; values must be finite and indices "
                           "below feature_count, %zu",
                           owner, items[i].index, items[i].value, width);
    return TD_OK;
}

td_status td_add_entries(td_arena *arena, td_features *f, size_t count, td_feature_row *row,
                         td_error *error) {
    const size_t first = f->values.count;
    if (count > TD_MAX_FEATURE_ENTRIES - first)
        return td_fail(error,
                       "the states have more than %d active features between them; use a smaller "
                       "--basis, or cut long episodes with --max-steps",
                       TD_MAX_FEATURE_ENTRIES);
    RESERVE(arena, f->indices, first + count);
    RESERVE(arena, f->values, first + count);
    f->indices.count = f->values.count = first + count;
    for (size_t i = first; i < first + count; i++) f->values.items[i] = 1;
    *row = (td_feature_row){(uint32_t)first, (uint32_t)(first + count), 1};
    return TD_OK;
}

size_t td_drop_zeros(td_feature *items, size_t count) {
    size_t kept = 0;
    for (size_t i = 0; i < count; i++)
        if (items[i].value != 0) items[kept++] = items[i];
    return kept;
}

void td_write_entries(td_features *f, td_feature_row row, const td_feature *items) {
    for (size_t i = row.first; i < row.end; i++, items++) {
        f->indices.items[i] = (uint32_t)(items->index * f->feature_stride);
        f->values.items[i] = items->value;
        f->has_sizes |= items->value != 1;
    }
}

td_status td_build_features(td_arena *arena, const td_model *model, td_feature_source source,
                            bool by_pair, td_features *f, td_error *error) {
    SCOPED_ARENA(scratch);
    td_list list = {0};
    RESERVE(arena, f->rows, 1 + (by_pair ? model->pairs : model->states));
    f->rows.count = 1 + (by_pair ? model->pairs : model->states);
    for (size_t state = 0; state < model->states; state++) {
        if (!td_action_count(model, state)) continue;
        const td_rng before = source.rng; /* a second call must draw the same */
        FILL_LIST(&scratch, list, sizeof(td_feature),
                  (source.rng = before, source.list(source.data, state, &source.rng, &list)));
        TRY(td_check_features(model->env->name, f->width, list.items, list.count, error));
        list.count = td_drop_zeros(list.items, list.count);
        td_feature_row row;
        TRY(td_add_entries(arena, f, list.count, &row, error));
        td_write_entries(f, row, list.items);
        if (!by_pair) f->rows.items[1 + state] = row;
        for (size_t pair = model->first_pair[state]; by_pair && pair < model->first_pair[state + 1];
             pair++) {
            row.offset = (uint32_t)td_weight_index(f, 0, f->action_of[pair]);
            f->rows.items[1 + pair] = row;
        }
    }
    return TD_OK;
}
