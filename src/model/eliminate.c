#include "model/eliminate.h"

#include <math.h>

enum { LONGEST_ROW = 4096, NONE = -1 };

/* Copies the first `used` bytes of a list to room for `bytes`. Gives NULL if there is no memory. */
static void *move_list(td_graph *g, const void *list, size_t used, size_t bytes) {
    bytes = td_divide_up(bytes, sizeof(td_arc)) * sizeof(td_arc);
    if (!g->spare || bytes > (size_t)(g->spare_end - g->spare)) {
        const size_t more = td_most(bytes, 2 * sizeof(td_arc) * g->size);
        if (!(g->spare = td_allocate(g->arena, more, 1))) return NULL;
        g->spare_end = g->spare + more;
    }
    char *moved = g->spare;
    g->spare += bytes;
    return used ? memcpy(moved, list, used) : moved;
}

static td_status add_arc(td_graph *g, uint32_t from, uint32_t to, double weight, td_error *error) {
    td_graph_row *source = &g->rows[from], *target = &g->rows[to];
    if (source->out_count == source->out_room) {
        source->out_room = source->out_room ? 2 * source->out_room : 4;
        NEED(source->out = move_list(g, source->out, source->out_count * sizeof(td_arc),
                                     source->out_room * sizeof(td_arc)));
    }
    if (target->in_count == target->in_room) {
        target->in_room = target->in_room ? 2 * target->in_room : 4;
        NEED(target->in = move_list(g, target->in, target->in_count * sizeof from,
                                    target->in_room * sizeof from));
    }
    source->out[source->out_count++] = (td_arc){to, weight};
    target->in[target->in_count++] = from;
    target->live_in++;
    g->live_arcs++;
    return TD_OK;
}

/* Turns the system's links into arcs. Repeated links are added up, and a row's links to itself are
 * dropped, as they stand on both sides of its equation. */
static td_status load(td_arena *arena, td_graph *g, const td_system *system, td_error *error) {
    uint32_t *latest = NULL, *earlier = NULL; /* linked lists by row; 0 ends a list */
    ALLOCATE(arena, latest, g->size);
    ALLOCATE(arena, earlier, system->links.count);
    for (uint32_t k = 0; k < system->links.count; k++) {
        earlier[k] = latest[system->links.items[k].from];
        latest[system->links.items[k].from] = k + 1;
    }
    for (uint32_t i = 0; i < g->size; i++) {
        td_graph_row *r = &g->rows[i];
        r->reward = system->reward[i];
        r->magnitude = fabs(r->reward);
        r->leak = system->leak[i];
        for (uint32_t k = latest[i]; k; k = earlier[k - 1]) {
            const td_link link = system->links.items[k - 1];
            if (link.to == i || !(link.weight > 0)) continue;
            if (g->place[link.to]) {
                r->out[g->place[link.to] - 1].weight += link.weight;
            } else {
                TRY(add_arc(g, i, link.to, link.weight, error));
                g->place[link.to] = r->out_count;
            }
        }
        for (uint32_t k = 0; k < r->out_count; k++) g->place[r->out[k].to] = 0;
    }
    return TD_OK;
}

void td_spread_back(td_graph *g, td_landmark landmark) {
    uint32_t *found = g->scratch;
    size_t count = 0;
    for (uint32_t i = 0; i < g->size; i++)
        if (g->rows[i].reaches[landmark]) found[count++] = i;
    for (size_t next = 0, level_end = count, depth = 0; next < count; next++) {
        if (next == level_end) {
            level_end = count;
            g->depth = td_most(g->depth, ++depth);
        }
        const td_graph_row *r = &g->rows[found[next]];
        for (uint32_t k = 0; k < r->in_count; k++)
            if (!g->rows[r->in[k]].reaches[landmark]) {
                g->rows[r->in[k]].reaches[landmark] = true;
                found[count++] = r->in[k];
            }
    }
}

static void dequeue(td_graph *g, uint32_t i) {
    td_graph_row *r = &g->rows[i];
    if (r->cost == NONE) return;
    *(r->previous == NONE ? &g->queue[r->cost] : &g->rows[r->previous].next) = r->next;
    if (r->next != NONE) g->rows[r->next].previous = r->previous;
    r->cost = NONE;
}

static void enqueue(td_graph *g, uint32_t i) {
    td_graph_row *r = &g->rows[i];
    dequeue(g, i);
    const double cost = sqrt((double)r->live_in * r->out_count);
    r->cost = cost < TD_COSTS ? (int32_t)cost : TD_COSTS - 1;
    r->previous = NONE;
    r->next = g->queue[r->cost];
    if (r->next != NONE) g->rows[r->next].previous = (int32_t)i;
    g->queue[r->cost] = (int32_t)i;
    if (r->cost < g->cheapest) g->cheapest = r->cost;
}

/* Scales the row's weights and leak to a total of 1. Returns the total before. */
static double normalise(td_graph_row *r) {
    double total = r->leak;
    for (uint32_t k = 0; k < r->out_count; k++) total += r->out[k].weight;
    total = td_divisor_or_nan(total);
    for (uint32_t k = 0; k < r->out_count; k++) r->out[k].weight /= total;
    r->leak /= total;
    r->reward /= total;
    r->magnitude /= total;
    return total;
}

/* Substitutes the pivot's equation into row i: its arc to the pivot becomes arcs to wherever the
 * pivot leads. g->scratch notes which of those the row has already. */
static td_status bypass(td_graph *g, uint32_t i, uint32_t pivot_index, td_error *error) {
    td_graph_row *r = &g->rows[i];
    const td_graph_row *pivot = &g->rows[pivot_index];
    td_arc *to_pivot = r->out;
    while (to_pivot->to != pivot_index) to_pivot++;
    const double share = to_pivot->weight;
    *to_pivot = r->out[--r->out_count];
    g->live_arcs--;
    if (g->keeps_bypassed)
        PUSH(g->arena, g->bypassed, (td_link){i, pivot_index, share / pivot->total});

    r->reward += share * pivot->reward;
    r->magnitude += share * pivot->magnitude;
    r->leak += share * pivot->leak;
    uint32_t matched = g->place[i] != 0;
    for (td_arc *a = r->out; a < r->out + r->out_count; a++) {
        const uint32_t place = g->place[a->to];
        if (!place) continue;
        a->weight += share * pivot->out[place - 1].weight;
        g->scratch[place - 1] = i;
        matched++;
    }
    for (uint32_t k = 0; matched < pivot->out_count; k++)
        if (g->scratch[k] != i && pivot->out[k].to != i) {
            TRY(add_arc(g, i, pivot->out[k].to, share * pivot->out[k].weight, error));
            matched++;
        }
    enqueue(g, i);
    return TD_OK;
}

static td_status eliminate(td_graph *g, uint32_t pivot_index, td_error *error) {
    td_graph_row *pivot = &g->rows[pivot_index];
    dequeue(g, pivot_index);
    /* A pivot that a very long row leads to is left: searching that row once for each of its arcs
     * would take quadratic time. */
    for (uint32_t k = 0; k < pivot->in_count; k++)
        if (!g->rows[pivot->in[k]].gone && g->rows[pivot->in[k]].out_count > LONGEST_ROW)
            return TD_OK;

    pivot->gone = true;
    g->order[g->gone_count++] = pivot_index;
    pivot->total = normalise(pivot);
    for (uint32_t k = 0; k < pivot->out_count; k++) {
        g->place[pivot->out[k].to] = k + 1;
        g->scratch[k] = pivot_index;
    }
    for (uint32_t k = 0; k < pivot->in_count; k++)
        if (!g->rows[pivot->in[k]].gone) TRY(bypass(g, pivot->in[k], pivot_index, error));
    for (uint32_t k = 0; k < pivot->out_count; k++) {
        g->place[pivot->out[k].to] = 0;
        g->rows[pivot->out[k].to].live_in--;
        enqueue(g, pivot->out[k].to);
    }
    g->live_arcs -= pivot->out_count;
    return TD_OK;
}

void td_start_queue(td_graph *g) {
    for (size_t cost = 0; cost < TD_COSTS; cost++) g->queue[cost] = NONE;
    for (uint32_t i = 0; i < g->size; i++) {
        g->rows[i].cost = NONE;
        enqueue(g, i);
    }
    /* Long chains add few arcs, and have tiny values that iteration cannot get right, so
     * elimination is given more room for them. */
    g->most_arcs =
        g->live_arcs + td_most(g->depth > TD_SHALLOW ? 100 * g->size : g->size, TD_SPARE_LINKS);
}

td_status td_eliminate_up_to(td_graph *g, int32_t cost, td_error *error) {
    while (g->gone_count < g->size && g->cheapest <= cost && g->live_arcs <= g->most_arcs) {
        if (g->queue[g->cheapest] == NONE)
            g->cheapest++;
        else
            TRY(eliminate(g, (uint32_t)g->queue[g->cheapest], error));
    }
    return TD_OK;
}

td_status td_eliminate_while_sparse(td_graph *g, td_error *error) {
    return td_eliminate_up_to(g, TD_COSTS - 2, error);
}

td_status td_lay_out_the_rest(td_arena *arena, const td_graph *g, td_matrix *matrix,
                              td_error *error) {
    SCOPED_ARENA(scratch);
    td_system core;
    TRY(td_start_system(&scratch, &core, g->size - g->gone_count, error));
    RESERVE(&scratch, core.links, g->live_arcs);
    uint32_t *number = g->scratch;
    for (uint32_t i = 0, count = 0; i < g->size; i++)
        if (!g->rows[i].gone) number[i] = count++;
    for (size_t i = 0; i < g->size; i++) {
        td_graph_row *r = &g->rows[i];
        if (r->gone) continue;
        core.reward[number[i]] = r->reward;
        core.leak[number[i]] = r->leak;
        for (uint32_t a = 0; a < r->out_count; a++)
            PUSH(&scratch, core.links,
                 (td_link){number[i], number[r->out[a].to], r->out[a].weight});
    }
    return td_lay_out_system(arena, &core, matrix, error);
}

td_status td_open_graph(td_arena *arena, const td_system *system, td_graph **opened,
                        td_error *error) {
    ALLOCATE(arena, *opened, 1);
    td_graph *g = *opened;
    g->size = system->size;
    ALLOCATE(arena, g->rows, g->size);
    ALLOCATE(arena, g->order, g->size);
    ALLOCATE(arena, g->place, g->size);
    ALLOCATE(arena, g->scratch, g->size);
    g->arena = arena;
    return load(arena, g, system, error);
}
