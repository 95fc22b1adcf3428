#include "base/sort.h"

#include <stdlib.h>

static _Thread_local td_comparison *current_comparison;
static _Thread_local void *current_context;

static int compare_in_context(const void *left, const void *right) {
    return current_comparison(left, right, current_context);
}

void td_sort(void *items, size_t count, size_t size, td_comparison *compare, void *context) {
    current_comparison = compare;
    current_context = context;
    qsort(items, count, size, compare_in_context);
    current_context = NULL;
}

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
