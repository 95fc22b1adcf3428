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

static int highest_first(const void *left, const void *right, void *values) {
    const uint32_t i = *(const uint32_t *)left, j = *(const uint32_t *)right;
    const double x = (*(const double **)values)[i], y = (*(const double **)values)[j];
    return x > y ? -1 : x < y ? 1 : (i > j) - (i < j);
}

void td_rank_by_value(const double *values, size_t count, uint32_t *order) {
    for (uint32_t i = 0; i < count; i++) order[i] = i;
    td_sort(order, count, sizeof *order, highest_first, &values);
}

static size_t key_of(const uint32_t *keys, size_t stride, size_t item) {
    return keys[item * (stride / sizeof *keys)];
}

td_status td_group_by_key(td_arena *arena, const uint32_t *keys, size_t stride, size_t count,
                          size_t key_count, uint32_t **first, uint32_t *order, td_error *error) {
    ALLOCATE(arena, *first, key_count + 2);
    /* Each key's next free place, which ends up as the first place of the key after it. */
    uint32_t *next = *first + 1;
    for (size_t i = 0; i < count; i++) next[key_of(keys, stride, i) + 1]++;
    for (size_t key = 0; key < key_count; key++) next[key + 1] += next[key];
    for (uint32_t i = 0; i < count; i++) order[next[key_of(keys, stride, i)]++] = i;
    return TD_OK;
}
