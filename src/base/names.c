#include "base/names.h"

#include "base/number.h"

#include <stdlib.h>
#include <string.h>
#include <tdpredict/random.h>

enum { HEAD = sizeof(uint64_t) };

/* A name's first bytes are in its slot, so that finding a short one touches nothing else. */
typedef struct td_name_slot {
    uint64_t head;
    uint32_t length;
    uint32_t successor; /* the name's number plus one; 0 in a free slot */
} slot;

static uint64_t head_of(const unsigned char *bytes, size_t length) {
    uint64_t word = 0;
    for (size_t i = 0; i < length && i < HEAD; i++) word |= (uint64_t)bytes[i] << 8 * i;
    return word;
}

/* Saved learners hold this hash, so it cannot change. */
uint64_t td_hash(uint64_t seed, const void *bytes, size_t length) {
    uint64_t hash = seed + length;
    for (size_t at = 0; at < length; at += HEAD) {
        td_rng mixer = {hash ^ head_of((const unsigned char *)bytes + at, length - at)};
        hash = td_random_bits(&mixer);
    }
    return hash;
}

static slot *slot_for(const td_names *names, const char *name, size_t length) {
    const uint64_t head = head_of((const unsigned char *)name, length);
    for (uint64_t at = td_hash(0, name, length);; at++) {
        slot *found = &names->slots[at & (names->slot_count - 1)];
        if (!found->successor) return found;
        if (found->head == head && found->length == length &&
            (length <= HEAD || memcmp(td_name(names, found->successor - 1), name, length) == 0))
            return found;
    }
}

size_t td_find_name(const td_names *names, const void *name, size_t length) {
    return names->slots ? (size_t)slot_for(names, name, length)->successor - 1 : TD_NOT_FOUND;
}

static td_status double_slots(td_arena *arena, td_names *names, td_error *error) {
    const td_names old = *names;
    slot *slots = NULL;
    ALLOCATE(arena, slots, td_most(64, 2 * old.slot_count));
    names->slots = slots;
    names->slot_count = td_most(64, 2 * old.slot_count);
    for (size_t i = 0; i < old.slot_count; i++)
        if (old.slots[i].successor)
            *slot_for(names, td_name(names, old.slots[i].successor - 1), old.slots[i].length) =
                old.slots[i];
    td_release(arena, old.slots);
    return TD_OK;
}

td_status td_intern(td_arena *arena, td_names *names, const void *name, size_t length,
                    size_t *number, td_error *error) {
    *number = td_find_name(names, name, length);
    if (*number != TD_NOT_FOUND) return TD_OK;

    *number = td_name_count(names);
    const size_t end = names->bytes.count + length + 1;
    NEED(end < UINT32_MAX);
    if (2 * *number >= names->slot_count) TRY(double_slots(arena, names, error));
    RESERVE(arena, names->bytes, end);
    PUSH(arena, names->starts, (uint32_t)names->bytes.count);
    memcpy(names->bytes.items + names->bytes.count, name, length);
    names->bytes.count = end;
    *slot_for(names, name, length) =
        (slot){head_of(name, length), (uint32_t)length, (uint32_t)*number + 1};
    return TD_OK;
}

static int by_value(const void *a, const void *b, void *values) {
    const uint32_t i = *(const uint32_t *)a, j = *(const uint32_t *)b;
    const double x = ((const double *)values)[i], y = ((const double *)values)[j];
    return x != y ? (x > y) - (x < y) : (i > j) - (i < j);
}

td_status td_natural_order(td_arena *arena, const td_names *names, uint32_t **order,
                           td_error *error) {
    SCOPED_ARENA(scratch);
    const size_t count = td_name_count(names);
    double *values = NULL;
    ALLOCATE(&scratch, values, count);
    ALLOCATE(arena, *order, count);
    bool numeric = true;
    for (uint32_t i = 0; i < count; i++) {
        (*order)[i] = i;
        numeric = numeric && td_read_number(td_name(names, i), &values[i]);
    }
    if (numeric) qsort_r(*order, count, sizeof **order, by_value, values);
    return TD_OK;
}
