/* The values of all of a state's actions, from features. Where the actions' weights are neighbours,
 * four are read at once. */
#include "base/simd.h"
#include "values/weights.h"

typedef quad loose_quad __attribute__((aligned(8)));

INLINE quad load_four(const double *weights) { return *(const loose_quad *)weights; }

INLINE void value_fours(const td_weights *ws, td_feature_row row, size_t count, bool is_owed,
                        bool has_sizes, double *values) {
    const uint32_t *indices = ws->shape.features->indices.items;
    const double *entries = ws->shape.features->values.items, owed = *ws->owed;
    for (size_t first = 0; first < count; first += 4) {
        const double *w = ws->w + row.offset + first,
                     *z = is_owed ? ws->z + row.offset + first : NULL;
        quad sums = {0};
        for (size_t i = row.first; i < row.end; i++) {
            quad weights = load_four(w + indices[i]);
            if (is_owed) weights += load_four(z + indices[i]) * owed;
            sums += has_sizes ? entries[i] * weights : weights;
        }
        *(loose_quad *)(values + first) = sums;
    }
}

void VARIANT(td_value_actions)(const td_weights *ws, size_t first, size_t count, double *values) {
    const td_feature_row *rows = ws->shape.features->rows.items + first;
    const bool is_owed = td_is_owed(ws, 0);
    if (RARELY(rows[count - 1].offset - rows->offset != count - 1))
        for (size_t i = 0; i < count; i++) values[i] = td_value(ws, 0, first + i);
    else if (ws->shape.features->has_sizes)
        value_fours(ws, *rows, count, is_owed, true, values);
    else if (is_owed)
        value_fours(ws, *rows, count, true, false, values);
    else
        value_fours(ws, *rows, count, false, false, values);
}
