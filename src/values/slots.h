/* Keys for states that have no numbers. Each state that comes along is lent a slot: rows of a
 * feature matrix, which hold its features for as long as a method may look back at it. */
#ifndef TD_VALUES_SLOTS_H
#define TD_VALUES_SLOTS_H

#include "values/features.h"

/* This slot is never lent. It is for asking the value of some other state. */
enum { TD_SPARE_SLOT = 0 };

/* Slot s has the keys from 1 + s * features.actions on. */
typedef struct {
    td_arena *arena;
    td_features features;
    size_t span;           /* slots that are in use at once */
    size_t last;           /* that was lent */
    VECTOR(uint32_t) room; /* [slots], for entries */
} td_slots;

static inline size_t td_next_slot(td_slots *slots) {
    return slots->last = slots->last < slots->span ? slots->last + 1 : 1;
}

/* When an episode is over, all its slots are free again. */
static inline void td_free_slots(td_slots *slots) { slots->last = TD_SPARE_SLOT; }

static inline size_t td_slot_key(const td_slots *slots, size_t slot) {
    return 1 + slot * slots->features.actions;
}

static inline td_feature_row td_slot_row(const td_slots *slots, size_t slot) {
    return slots->features.rows.items[td_slot_key(slots, slot)];
}

/* Makes the slot's rows `count` entries long. The slot may be the first that does not exist yet. */
td_status td_size_slot(td_slots *slots, size_t slot, size_t count, td_error *error);

#endif
