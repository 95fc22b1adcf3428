#include "model/alias.h"

static const double FULL = 1 - 1e-12;

static size_t next_full(const double *share, size_t from, size_t count) {
    while (from < count && share[from] < FULL) from++;
    return from;
}

void td_build_alias(td_edge *edges, size_t count, double *work) {
    double *share = work;
    for (size_t i = 0; i < count; i++) {
        share[i] = edges[i].probability * (double)count;
        edges[i].alias = (uint32_t)i;
    }
    /* Each outcome has a column, which holds its probability times `count`. A column below 1 is
     * topped up from a full one, its alias. If that leaves the giver below 1, and the scan has
     * passed it already, it is topped up next. */
    size_t giver = next_full(share, 0, count);
    for (size_t scan = 0; scan < count; scan++)
        for (size_t taker = scan; taker <= scan && giver < count && share[taker] < FULL;) {
            edges[taker].threshold = share[taker] > 0 ? (uint32_t)(share[taker] * 0x1p32) : 0;
            edges[taker].alias = (uint32_t)giver;
            share[giver] -= 1 - share[taker];
            taker = giver;
            giver = next_full(share, giver, count);
        }
}
