/* Sorting. */
#ifndef TD_BASE_SORT_H
#define TD_BASE_SORT_H

#include "base/arena.h"

typedef int td_comparison(const void *left, const void *right, void *context);

/* qsort with a context. It stands for qsort_r, whose arguments differ from system to system. */
void td_sort(void *items, size_t count, size_t size, td_comparison *compare, void *context);

/* Writes the indices of `values` to `order`, from the highest value down. Ties keep their order. */
void td_rank_by_value(const double *values, size_t count, uint32_t *order);

/* A counting sort. Each item's key is below `key_count`, and lies `stride` bytes after the one
 * before. Writes the items' indices to `order`, by key and then rising. Those with key k start at
 * first[k], and end where the next key's start. */
td_status td_group_by_key(td_arena *arena, const uint32_t *keys, size_t stride, size_t count,
                          size_t key_count, uint32_t **first, uint32_t *order, td_error *error);

#endif
