#include "base/group.h"

static size_t key_of(const uint32_t *keys, size_t stride, size_t item) {
    return keys[item * (stride / sizeof *keys)];
}

td_status td_group_by_key(td_arena *arena, const uint32_t *keys, size_t stride, size_t count,
                          size_t key_count, uint32_t **first, uint32_t *order, td_error *error) {
    ALLOCATE(arena, *first, key_count + 2);
    uint32_t *next =
        *first + 1; /* each key's next free place, which ends as the next key's first */
    for (size_t i = 0; i < count; i++) next[key_of(keys, stride, i) + 1]++;
    for (size_t key = 0; key < key_count; key++) next[key + 1] += next[key];
    for (uint32_t i = 0; i < count; i++) order[next[key_of(keys, stride, i)]++] = i;
    return TD_OK;
}
