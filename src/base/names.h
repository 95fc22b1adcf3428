/* Gives each distinct string of bytes a number, counting from 0 in order of first sight. */
#ifndef TD_BASE_NAMES_H
#define TD_BASE_NAMES_H

#include "base/arena.h"

#define TD_NOT_FOUND SIZE_MAX

/* All zero is an empty set. */
typedef struct {
    VECTOR(char) bytes;
    VECTOR(uint32_t) starts;
    struct td_name_slot *slots;
    size_t slot_count; /* a power of two */
} td_names;

uint64_t td_hash(uint64_t seed, const void *bytes, size_t length);

size_t td_find_name(const td_names *names, const void *name, size_t length);
td_status td_intern(td_arena *arena, td_names *names, const void *name, size_t length,
                    size_t *number, td_error *error);

static inline size_t td_name_count(const td_names *names) { return names->starts.count; }

/* Ends in a NUL byte, and is valid until the next name is added. */
static inline const char *td_name(const td_names *names, size_t number) {
    return names->bytes.items + names->starts.items[number];
}

/* The numbers of all the names: by value if every name is a number, and otherwise as first seen. */
td_status td_natural_order(td_arena *arena, const td_names *names, uint32_t **order,
                           td_error *error);

#endif
