/* Outcomes, and drawing one in constant time by Walker's alias method. */
#ifndef TD_MODEL_ALIAS_H
#define TD_MODEL_ALIAS_H

#include "base/arena.h"

typedef struct {
    double probability, reward;
    uint32_t next;
    uint32_t threshold, alias; /* a 32-bit draw at or above the threshold takes edge `alias` */
    bool ends;
} td_edge;

/* Fills in the thresholds and aliases. `work` has room for `count` numbers. */
void td_build_alias(td_edge *edges, size_t count, double *work);

static inline const td_edge *td_draw_edge(const td_edge *edges, size_t count, uint64_t bits) {
    const size_t column = (size_t)((bits & UINT32_MAX) * count >> 32);
    const size_t alias = edges[column].alias;
    return &edges[bits >> 32 < edges[column].threshold ? column : alias];
}

#endif
