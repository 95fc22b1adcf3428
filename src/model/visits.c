/* Visits by power iteration. What leaks starts again, so the chain keeps its mass and settles as
 * fast as it mixes, however long its episodes are. */
#include "model/system.h"

#include <math.h>

static const double MOST_WORK = 2e10, SETTLED = 1e-13;
/* This share of each row's mass stays where it is, or a periodic chain would never settle. */
static const double STAYS = 0.25;

td_status td_iterate_visits(const td_system *system, double *visits, td_error *error) {
    SCOPED_ARENA(arena);
    const size_t size = system->size;
    double *next = NULL, starts = 0, leaked = 0, change = 1;
    ALLOCATE(&arena, next, size);
    for (size_t i = 0; i < size; i++) starts += system->reward[i];
    for (size_t i = 0; i < size; i++) visits[i] = system->reward[i] / starts;
    for (size_t round = 0; change > SETTLED; round++) {
        if ((double)round * (double)(size + system->links.count) > MOST_WORK)
            return td_fail(error, "the share of time in each state cannot be found to nine digits, "
                                  "as the problem mixes too slowly; use --measure rms");
        leaked = change = 0;
        for (size_t i = 0; i < size; i++) leaked += visits[i] * system->leak[i];
        for (size_t i = 0; i < size; i++) next[i] = leaked * system->reward[i] / starts;
        for (size_t k = 0; k < system->links.count; k++) {
            const td_link link = system->links.items[k];
            next[link.to] += visits[link.from] * link.weight;
        }
        for (size_t i = 0; i < size; i++) {
            change += fabs(next[i] - visits[i]);
            visits[i] = STAYS * visits[i] + (1 - STAYS) * next[i];
        }
    }
    for (size_t i = 0; i < size; i++) visits[i] *= starts / (leaked + TD_LEAST_LEAK);
    return TD_OK;
}
