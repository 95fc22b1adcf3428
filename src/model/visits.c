/* The expected visits to each row of a chain: by elimination, or where that would fill the matrix,
 * by power iteration. */
#include "model/eliminate.h"

#include <math.h>

static const double MOST_WORK = 2e10, SETTLED = 1e-13;
/* This share of each row's mass stays where it is, or a periodic chain would never settle. */
static const double STAYS = 0.25;
/* Every row is given this leak, so that all visits are finite. */
static const double LEAST_LEAK = 1e-60;

/* What leaks starts again, so the chain keeps its mass and settles as fast as it mixes, however
 * long its episodes are. */
static td_status iterate_visits(const td_system *system, double *visits, td_error *error) {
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
    for (size_t i = 0; i < size; i++) visits[i] *= starts / (leaked + LEAST_LEAK);
    return TD_OK;
}

td_status td_count_visits(const td_system *system, double *visits, td_error *error) {
    SCOPED_ARENA(arena);
    td_graph *g = NULL;
    TRY(td_open_graph(&arena, system, &g, error));
    g->keeps_bypassed = true;
    for (td_graph_row *r = g->rows; r < g->rows + g->size; r++) {
        r->reaches[TD_SOME_REWARD] = r->reward > 0;
        r->leak += LEAST_LEAK;
    }
    td_spread_back(g, TD_SOME_REWARD); /* for the depth */
    td_start_queue(g);
    TRY(td_eliminate_while_sparse(g, error));
    if (g->gone_count < g->size) return iterate_visits(system, visits, error);

    /* Forwards, each pivot passes its starts on to the rows that were eliminated after it.
     * Backwards, it collects the visits that come from those rows. */
    memcpy(visits, system->reward, g->size * sizeof *visits);
    for (const uint32_t *i = g->order; i < g->order + g->size; i++) {
        const td_graph_row *r = &g->rows[*i];
        for (uint32_t k = 0; k < r->out_count; k++)
            visits[r->out[k].to] += visits[*i] * r->out[k].weight;
        visits[*i] /= r->total;
    }
    for (size_t k = g->bypassed.count; k-- > 0;) {
        const td_link link = g->bypassed.items[k];
        visits[link.to] += visits[link.from] * link.weight;
    }
    return TD_OK;
}
