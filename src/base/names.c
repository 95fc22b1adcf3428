#include "base/names.h"

#include "base/number.h"
#include "base/sort.h"

#include <ctype.h>
#include <math.h>
#include <string.h>
#include <tdpredict/world.h>

enum { WORD = sizeof(uint64_t), FEWEST_SLOTS = 1024 };

/* Saved learners hold this hash, so it cannot change. */
uint64_t td_hash(uint64_t seed, const void *bytes, size_t length) {
    uint64_t hash = seed + length;
    for (const unsigned char *at = bytes, *end = at + length; at < end;
         at += td_least(WORD, (size_t)(end - at))) {
        uint64_t word = 0;
        if (end - at >= WORD) memcpy(&word, at, WORD);
        for (int i = 0; end - at < WORD && i < end - at; i++) word |= (uint64_t)at[i] << 8 * i;
        hash = td_random_bits(&(td_rng){hash ^ word});
    }
    return hash;
}

static td_name_key key_of(const char *name, size_t length) {
    char padded[TD_NAME_PADDING] = {0};
    return td_key_of_padded(length > TD_SHORT_NAME ? name : memcpy(padded, name, length), length);
}

size_t td_find_name(const td_names *names, const void *name, size_t length) {
    return names->slots
               ? (size_t)td_name_slot(names, key_of(name, length), name, length)->number_from_1 - 1
               : TD_NOT_FOUND;
}

static td_status double_slots(td_arena *arena, td_names *names, td_error *error) {
    const size_t count = td_most(FEWEST_SLOTS, 2 * names->slot_count);
    td_name_key *slots = NULL;
    ALLOCATE(arena, slots, count);
    for (size_t i = 0; i < names->slot_count; i++) {
        if (!names->slots[i].number_from_1) continue;
        uint64_t at = td_spread_key(names->slots[i]);
        while (slots[at & (count - 1)].number_from_1) at++;
        slots[at & (count - 1)] = names->slots[i];
    }
    td_release(arena, names->slots);
    names->slots = slots;
    names->slot_count = count;
    return TD_OK;
}

td_status td_intern(td_arena *arena, td_names *names, const void *name, size_t length,
                    size_t *number, td_error *error) {
    if (2 * td_name_count(names) >= names->slot_count) TRY(double_slots(arena, names, error));
    td_name_key key = key_of(name, length), *slot = td_name_slot(names, key, name, length);
    if (!slot->number_from_1) {
        const size_t end = names->bytes.count + length + 1;
        NEED(end < UINT32_MAX);
        RESERVE(arena, names->bytes, end);
        PUSH(arena, names->starts, (uint32_t)names->bytes.count);
        memcpy(names->bytes.items + names->bytes.count, name, length);
        names->bytes.count = end;
        key.number_from_1 = (uint32_t)td_name_count(names);
        *slot = key;
    }
    *number = slot->number_from_1 - 1;
    return TD_OK;
}

static size_t lower(const char *name, char lowered[static TD_NAME_SIZE]) {
    size_t length = 0;
    for (; name[length] && length < TD_NAME_SIZE; length++)
        lowered[length] = (char)tolower((unsigned char)name[length]);
    return length;
}

size_t td_find_lowered(const td_names *names, const char *name) {
    char lowered[TD_NAME_SIZE];
    return td_find_name(names, lowered, lower(name, lowered));
}

td_status td_intern_lowered(td_arena *arena, td_names *names, const char *name, size_t *number,
                            td_error *error) {
    char lowered[TD_NAME_SIZE];
    return td_intern(arena, names, lowered, lower(name, lowered), number, error);
}

static int by_value(const void *a, const void *b, void *values) {
    const uint32_t i = *(const uint32_t *)a, j = *(const uint32_t *)b;
    const double x = ((const double *)values)[i], y = ((const double *)values)[j];
    return x != y ? (x > y) - (x < y) : (i > j) - (i < j);
}

/* A bucket sort. Numbered states are spread evenly, so few share a bucket. */
static td_status sort_by_value(double *values, uint32_t count, uint32_t *order, td_error *error) {
    SCOPED_ARENA(scratch);
    uint32_t *buckets = NULL, *first = NULL;
    ALLOCATE(&scratch, buckets, count);
    double low = INFINITY, high = -INFINITY;
    for (size_t i = 0; i < count; i++) {
        if (values[i] < low) low = values[i];
        if (values[i] > high) high = values[i];
    }
    for (size_t i = 0; high > low && isfinite(high - low) && i < count; i++)
        buckets[i] = (uint32_t)((values[i] - low) / (high - low) * (count - 1) + 0.5);
    TRY(td_group_by_key(&scratch, buckets, sizeof *buckets, count, count, &first, order, error));
    for (size_t i = 0; i < count; i++)
        if (first[i + 1] - first[i] > 1)
            td_sort(order + first[i], first[i + 1] - first[i], sizeof *order, by_value, values);
    return TD_OK;
}

td_status td_natural_order(td_arena *arena, const td_names *names, uint32_t **order,
                           td_error *error) {
    SCOPED_ARENA(scratch);
    const uint32_t count = (uint32_t)td_name_count(names);
    double *values = NULL;
    ALLOCATE(&scratch, values, count);
    ALLOCATE(arena, *order, count);
    bool numeric = true;
    for (uint32_t i = 0; i < count; i++) {
        (*order)[i] = i;
        numeric = numeric && td_read_number(td_name(names, i), &values[i]);
    }
    return numeric ? sort_by_value(values, count, *order, error) : TD_OK;
}

td_status td_rank_names(td_arena *arena, const td_names *names, uint32_t **order, uint32_t **rank,
                        td_error *error) {
    TRY(td_natural_order(arena, names, order, error));
    ALLOCATE(arena, *rank, td_name_count(names));
    for (uint32_t i = 0; i < td_name_count(names); i++) (*rank)[(*order)[i]] = i;
    return TD_OK;
}
