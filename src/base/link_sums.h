/* A sum for each pair of numbers that has come up, such as the steps from one state to another. */
#ifndef TD_BASE_LINK_SUMS_H
#define TD_BASE_LINK_SUMS_H

#include "base/arena.h"

typedef struct {
    uint32_t from, to;
    double weight;
} td_link;

/* All zero is an empty table. A slot is free if its `from` is 0, so no link may come from 0. */
typedef struct {
    td_link *slots;
    size_t slot_count, count; /* slot_count is a power of two */
} td_link_sums;

static inline size_t td_first_slot(const td_link_sums *sums, uint32_t from, uint32_t to) {
    return ((uint64_t)to << 32 | from) * 0x9e3779b97f4a7c15U >> 32 & (sums->slot_count - 1);
}

/* The link's slot, or the free one where it would go. The table must have slots. */
static inline td_link *td_link_slot(const td_link_sums *sums, uint32_t from, uint32_t to) {
    for (size_t at = td_first_slot(sums, from, to);; at = (at + 1) & (sums->slot_count - 1)) {
        td_link *slot = &sums->slots[at];
        if (!slot->from || (slot->from == from && slot->to == to)) return slot;
    }
}

/* A large table is read at random. Prefetching many slots lets the waits for memory overlap. */
static inline void td_prefetch_link(const td_link_sums *sums, uint32_t from, uint32_t to) {
    if (sums->slots) __builtin_prefetch(&sums->slots[td_first_slot(sums, from, to)], 1);
}

td_status td_double_link_slots(td_arena *arena, td_link_sums *sums, td_error *error);

static inline td_status td_add_to_link(td_arena *arena, td_link_sums *sums, td_link link,
                                       td_error *error) {
    if (2 * sums->count >= sums->slot_count) TRY(td_double_link_slots(arena, sums, error));
    td_link *slot = td_link_slot(sums, link.from, link.to);
    sums->count += !slot->from;
    link.weight += slot->weight;
    *slot = link;
    return TD_OK;
}

#define EACH_LINK(link, sums)                                                                      \
    for (const td_link *(link) = (sums)->slots;                                                    \
         (link) && (link) < (sums)->slots + (sums)->slot_count; (link)++)                          \
        if ((link)->from)

#endif
