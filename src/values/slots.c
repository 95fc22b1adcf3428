#include "values/slots.h"

td_status td_size_slot(td_slots *slots, size_t slot, size_t count, td_error *error) {
    td_features *f = &slots->features;
    const size_t key = td_slot_key(slots, slot);
    if (slot == slots->room.count) {
        if (key + f->actions > TD_MAX_OUTCOMES)
            return td_fail(error, "an episode is too long to hold; cut it with --max-steps");
        PUSH(slots->arena, slots->room, 0);
        RESERVE(slots->arena, f->rows, key + f->actions);
        f->rows.count = key + f->actions;
    }
    td_feature_row row = f->rows.items[key];
    uint32_t *room = &slots->room.items[slot];
    if (count > *room) {
        /* Doubling bounds the entries that a slot leaves behind as it grows. */
        const size_t larger = td_most(count, 2 * (size_t)*room);
        TRY(td_add_entries(slots->arena, f, larger, &row, error));
        *room = (uint32_t)larger;
    }
    for (size_t action = 0; action < f->actions; action++)
        f->rows.items[key + action] = (td_feature_row){row.first, row.first + (uint32_t)count,
                                                       (uint32_t)td_weight_index(f, 0, action)};
    return TD_OK;
}
