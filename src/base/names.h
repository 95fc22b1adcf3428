/* Gives each distinct string of bytes a number, counting from 0 in order of first sight. */
#ifndef TD_BASE_NAMES_H
#define TD_BASE_NAMES_H

#include "base/arena.h"

#define TD_NOT_FOUND SIZE_MAX

/* A name of up to TD_SHORT_NAME bytes, or else a hash of it. Finding a short name touches nothing
 * but its slot. */
typedef struct {
    uint64_t low;
    uint32_t high;          /* its top byte is the length */
    uint32_t number_from_1; /* in a slot, the name's number plus one; 0 if the slot is free */
} td_name_key;

enum { TD_SHORT_NAME = 11, TD_NAME_PADDING = 16 };

/* All zero is an empty set. */
typedef struct {
    VECTOR(char) bytes;
    VECTOR(uint32_t) starts;
    td_name_key *slots;
    size_t slot_count; /* a power of two */
} td_names;

uint64_t td_hash(uint64_t seed, const void *bytes, size_t length);

/* TD_NAME_PADDING bytes must be readable from `name`, however short it is. */
static inline td_name_key td_key_of_padded(const char *name, size_t length) {
    static const unsigned char ones[2 * TD_NAME_PADDING] = {255, 255, 255, 255, 255, 255,
                                                            255, 255, 255, 255, 255};
    if (length > TD_SHORT_NAME) return (td_name_key){td_hash(0, name, length), UINT32_MAX, 0};
    td_name_key key, mask;
    memcpy(&key, name, sizeof key);
    memcpy(&mask, ones + TD_SHORT_NAME - length, sizeof mask);
    return (td_name_key){key.low & mask.low, (key.high & mask.high) | (uint32_t)length << 24, 0};
}

static inline bool td_same_key(td_name_key a, td_name_key b) {
    return !((a.low ^ b.low) | (a.high ^ b.high));
}

static inline uint64_t td_spread_key(td_name_key key) {
    const uint64_t mixed = key.low + key.high * UINT64_C(0x61c88647);
    return (mixed ^ mixed >> 29) * 0x9e3779b97f4a7c15U >> 32;
}

/* The name's slot, or the free one where it would go. The set must not be empty. */
static inline td_name_key *td_name_slot(const td_names *names, td_name_key key, const char *name,
                                        size_t length) {
    for (uint64_t at = td_spread_key(key);; at++) {
        td_name_key *slot = &names->slots[at & (names->slot_count - 1)];
        if (!slot->number_from_1) return slot;
        if (!td_same_key(*slot, key)) continue;
        if (length <= TD_SHORT_NAME) return slot;
        const size_t start = names->starts.items[slot->number_from_1 - 1];
        if (start + length < names->bytes.count &&
            memcmp(names->bytes.items + start, name, length) == 0)
            return slot;
    }
}

/* A large set is read at random. Prefetching many slots lets the waits for memory overlap. */
__attribute__((always_inline)) static inline void td_prefetch_name(const td_names *names,
                                                                   td_name_key key) {
    if (names->slots)
        __builtin_prefetch(&names->slots[td_spread_key(key) & (names->slot_count - 1)]);
}

size_t td_find_name(const td_names *names, const void *name, size_t length);
td_status td_intern(td_arena *arena, td_names *names, const void *name, size_t length,
                    size_t *number, td_error *error);

/* The same for text in lower case, to find names that differ only in case. */
size_t td_find_lowered(const td_names *names, const char *name);
td_status td_intern_lowered(td_arena *arena, td_names *names, const char *name, size_t *number,
                            td_error *error);

static inline size_t td_name_count(const td_names *names) { return names->starts.count; }

/* Ends in a NUL byte, and is valid until the next name is added. */
static inline const char *td_name(const td_names *names, size_t number) {
    return names->bytes.items + names->starts.items[number];
}

/* The numbers of all the names: by value if every name is a number, and otherwise as first seen. */
td_status td_natural_order(td_arena *arena, const td_names *names, uint32_t **order,
                           td_error *error);

/* td_natural_order, and also each name's place in that order. */
td_status td_rank_names(td_arena *arena, const td_names *names, uint32_t **order, uint32_t **rank,
                        td_error *error);

#endif
