/* State elimination after Grassmann, Taksar and Heyman (1985), cheapest state first. On chains and
 * small problems it runs to the end. Otherwise it leaves the rest to fronts, if that is like a
 * grid. A densely connected rest would fill the matrix, and goes to iteration, which is fast on
 * just those. */
#include "model/eliminate.h"

#include "model/matrix.h"

#include <math.h>

enum { COSTS = 2048, LONGEST_ROW = 4096, NONE = -1 };
enum { FEWEST_FOR_FRONTS = 500 }; /* rows; fewer are faster one at a time */

typedef struct {
    uint32_t to;
    double weight;
} arc;

typedef struct {
    arc *out;
    uint32_t *in; /* may still name rows that are gone */
    uint32_t out_count, out_room, in_count, in_room, live_in;
    double reward, leak;
    double magnitude;       /* the reward if none were negative: the scale of rounding error */
    double total;           /* of its weights and leak, when it was eliminated */
    int32_t cost, back, on; /* its place in the queue */
    bool gone, pays, leaks, diverges;
} row;

typedef struct {
    size_t size, live_arcs, most_arcs, gone_count;
    size_t depth; /* the longest of the shortest ways to a reward or a leak */
    row *rows;
    uint32_t *order;  /* of elimination */
    uint32_t *place;  /* [size], scratch that is left at 0 */
    uint32_t *shared; /* [size], scratch */
    int32_t cheapest, queue[COSTS];
    td_arena *arena;
    char *spare, *spare_end; /* room for the rows' lists, which are too many to allocate singly */

    /* For visits and other rewards: the arcs into each row as it was eliminated, in that order.
     * Their weights are divided by that row's total. */
    bool keeps_bypassed;
    VECTOR(td_link) bypassed;
} graph;

/* Gives a copy of a list with room for `bytes`; NULL if there is no memory. */
static void *move_list(graph *g, const void *list, size_t used, size_t bytes) {
    bytes = td_divide_up(bytes, sizeof(arc)) * sizeof(arc);
    if (!g->spare || bytes > (size_t)(g->spare_end - g->spare)) {
        const size_t more = td_most(bytes, 2 * sizeof(arc) * g->size);
        if (!(g->spare = td_allocate(g->arena, more, 1))) return NULL;
        g->spare_end = g->spare + more;
    }
    char *moved = g->spare;
    g->spare += bytes;
    return used ? memcpy(moved, list, used) : moved;
}

static td_status add_arc(graph *g, uint32_t from, uint32_t to, double weight, td_error *error) {
    row *source = &g->rows[from], *target = &g->rows[to];
    if (source->out_count == source->out_room) {
        source->out_room = source->out_room ? 2 * source->out_room : 4;
        NEED(source->out = move_list(g, source->out, source->out_count * sizeof(arc),
                                     source->out_room * sizeof(arc)));
    }
    if (target->in_count == target->in_room) {
        target->in_room = target->in_room ? 2 * target->in_room : 4;
        NEED(target->in = move_list(g, target->in, target->in_count * sizeof from,
                                    target->in_room * sizeof from));
    }
    source->out[source->out_count++] = (arc){to, weight};
    target->in[target->in_count++] = from;
    target->live_in++;
    g->live_arcs++;
    return TD_OK;
}

/* Adds up repeated links, and drops links to oneself, which cancel. */
static td_status load(td_arena *arena, graph *g, const td_system *system, td_error *error) {
    uint32_t *latest = NULL, *earlier = NULL; /* each row's links as a list; numbers are plus one */
    ALLOCATE(arena, latest, g->size);
    ALLOCATE(arena, earlier, system->links.count);
    for (uint32_t k = 0; k < system->links.count; k++) {
        earlier[k] = latest[system->links.items[k].from];
        latest[system->links.items[k].from] = k + 1;
    }
    for (uint32_t i = 0; i < g->size; i++) {
        row *r = &g->rows[i];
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

static bool *pays(row *r) { return &r->pays; }
static bool *leaks(row *r) { return &r->leaks; }
static bool *diverges(row *r) { return &r->diverges; }

/* Sets a flag on every row that can reach one that has it, and notes how far that can be. */
static void spread_back(graph *g, bool *(*flag)(row *)) {
    uint32_t *found = g->shared;
    size_t count = 0;
    for (uint32_t i = 0; i < g->size; i++)
        if (*flag(&g->rows[i])) found[count++] = i;
    for (size_t next = 0, ring_end = count, depth = 0; next < count; next++) {
        if (next == ring_end) {
            ring_end = count;
            g->depth = td_most(g->depth, ++depth);
        }
        const row *r = &g->rows[found[next]];
        for (uint32_t k = 0; k < r->in_count; k++)
            if (!*flag(&g->rows[r->in[k]])) {
                *flag(&g->rows[r->in[k]]) = true;
                found[count++] = r->in[k];
            }
    }
}

/* Where nothing more can be paid the value is 0, loops or not. Any other row must reach a leak. */
static size_t find_endless(graph *g) {
    for (size_t i = 0; i < g->size; i++) g->rows[i].pays = g->rows[i].reward != 0;
    spread_back(g, pays);
    for (size_t i = 0; i < g->size; i++) {
        if (!g->rows[i].pays) g->rows[i].leak = 1;
        g->rows[i].leaks = g->rows[i].leak > 0;
    }
    spread_back(g, leaks);
    for (size_t i = 0; i < g->size; i++)
        if (!g->rows[i].leaks && g->rows[i].reward != 0) return i;
    return SIZE_MAX;
}

/* Gives the rows that can reach an endless loop a harmless equation. No other row uses them. */
static void set_aside_divergent(graph *g) {
    for (size_t i = 0; i < g->size; i++) g->rows[i].diverges = !g->rows[i].leaks;
    spread_back(g, diverges);
    for (row *r = g->rows; r < g->rows + g->size; r++)
        if (r->diverges) {
            r->reward = r->magnitude = 0;
            r->leak = 1;
        }
}

static void dequeue(graph *g, uint32_t i) {
    row *r = &g->rows[i];
    if (r->cost == NONE) return;
    *(r->back == NONE ? &g->queue[r->cost] : &g->rows[r->back].on) = r->on;
    if (r->on != NONE) g->rows[r->on].back = r->back;
    r->cost = NONE;
}

static void enqueue(graph *g, uint32_t i) {
    row *r = &g->rows[i];
    dequeue(g, i);
    const double cost = sqrt((double)r->live_in * r->out_count);
    r->cost = cost < COSTS ? (int32_t)cost : COSTS - 1;
    r->back = NONE;
    r->on = g->queue[r->cost];
    if (r->on != NONE) g->rows[r->on].back = (int32_t)i;
    g->queue[r->cost] = (int32_t)i;
    if (r->cost < g->cheapest) g->cheapest = r->cost;
}

/* Returns what the row was divided by. */
static double normalise(row *r) {
    double total = r->leak;
    for (uint32_t k = 0; k < r->out_count; k++) total += r->out[k].weight;
    total = td_sound_total(total);
    for (uint32_t k = 0; k < r->out_count; k++) r->out[k].weight /= total;
    r->leak /= total;
    r->reward /= total;
    r->magnitude /= total;
    return total;
}

/* Replaces row i's arc to the pivot by the pivot's own arcs, whose places are in g->place. */
static td_status bypass(graph *g, uint32_t i, uint32_t pivot_index, td_error *error) {
    row *r = &g->rows[i];
    const row *pivot = &g->rows[pivot_index];
    arc *to_pivot = r->out;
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
    for (arc *a = r->out; a < r->out + r->out_count; a++) {
        const uint32_t place = g->place[a->to];
        if (!place) continue;
        a->weight += share * pivot->out[place - 1].weight;
        g->shared[place - 1] = i;
        matched++;
    }
    for (uint32_t k = 0; matched < pivot->out_count; k++)
        if (g->shared[k] != i && pivot->out[k].to != i) {
            TRY(add_arc(g, i, pivot->out[k].to, share * pivot->out[k].weight, error));
            matched++;
        }
    enqueue(g, i);
    return TD_OK;
}

static td_status eliminate(graph *g, uint32_t pivot_index, td_error *error) {
    row *pivot = &g->rows[pivot_index];
    dequeue(g, pivot_index);
    /* Searching a hub's row once for each of its arcs would take quadratic time. */
    for (uint32_t k = 0; k < pivot->in_count; k++)
        if (!g->rows[pivot->in[k]].gone && g->rows[pivot->in[k]].out_count > LONGEST_ROW)
            return TD_OK;

    pivot->gone = true;
    g->order[g->gone_count++] = pivot_index;
    pivot->total = normalise(pivot);
    for (uint32_t k = 0; k < pivot->out_count; k++) {
        g->place[pivot->out[k].to] = k + 1;
        g->shared[k] = pivot_index;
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

static void start_queue(graph *g) {
    for (size_t cost = 0; cost < COSTS; cost++) g->queue[cost] = NONE;
    for (uint32_t i = 0; i < g->size; i++) {
        g->rows[i].cost = NONE;
        enqueue(g, i);
    }
    /* A deep graph fills slowly, and has the tiny values that iteration cannot get right. */
    g->most_arcs =
        g->live_arcs + td_most(g->depth > TD_SHALLOW ? 100 * g->size : g->size, TD_SPARE_LINKS);
}

static td_status eliminate_up_to(graph *g, int32_t cost, td_error *error) {
    while (g->gone_count < g->size && g->cheapest <= cost && g->live_arcs <= g->most_arcs) {
        if (g->queue[g->cheapest] == NONE)
            g->cheapest++;
        else
            TRY(eliminate(g, (uint32_t)g->queue[g->cheapest], error));
    }
    return TD_OK;
}

static td_status eliminate_while_sparse(graph *g, td_error *error) {
    return eliminate_up_to(g, COSTS - 2, error);
}

/* The rows that are left. Their numbers among themselves are in g->shared. */
static td_status lay_out_the_rest(td_arena *arena, const graph *g, td_matrix *matrix,
                                  td_error *error) {
    SCOPED_ARENA(scratch);
    td_system core;
    TRY(td_start_system(&scratch, &core, g->size - g->gone_count, error));
    RESERVE(&scratch, core.links, g->live_arcs);
    uint32_t *number = g->shared;
    for (uint32_t i = 0, count = 0; i < g->size; i++)
        if (!g->rows[i].gone) number[i] = count++;
    for (size_t i = 0; i < g->size; i++) {
        row *r = &g->rows[i];
        if (r->gone) continue;
        core.reward[number[i]] = r->reward;
        core.leak[number[i]] = r->leak;
        for (uint32_t a = 0; a < r->out_count; a++)
            PUSH(&scratch, core.links,
                 (td_link){number[i], number[r->out[a].to], r->out[a].weight});
    }
    return td_lay_out_system(arena, &core, matrix, error);
}

/* In fronts, or else by iteration. */
static td_status solve_the_rest(const graph *g, bool in_fronts, double *x, bool *is_solved,
                                td_error *error) {
    SCOPED_ARENA(arena);
    td_matrix core;
    double *core_x = NULL, *magnitude = NULL;
    TRY(lay_out_the_rest(&arena, g, &core, error));
    ALLOCATE(&arena, core_x, core.size);
    ALLOCATE(&arena, magnitude, core.size);
    for (size_t i = 0; i < g->size; i++)
        if (!g->rows[i].gone) magnitude[g->shared[i]] = g->rows[i].magnitude;
    TRY(in_fronts ? td_solve_in_fronts(&core, core_x, magnitude, is_solved, error)
                  : td_iterate(&core, TD_LAST_RESORT, core_x, is_solved, error));
    for (size_t i = 0; *is_solved && i < g->size; i++)
        if (!g->rows[i].gone) {
            x[i] = g->rows[i].pays ? core_x[g->shared[i]] : 0;
            g->rows[i].magnitude = in_fronts ? magnitude[g->shared[i]] : fabs(x[i]);
        }
    return TD_OK;
}

static td_status solve_rows(graph *g, double *x, td_error *error) {
    bool is_solved = false;
    start_queue(g);
    /* Only the rows that add no arcs go first, as more arcs would widen the fronts. */
    TRY(eliminate_up_to(g, 1, error));
    if (g->size - g->gone_count >= FEWEST_FOR_FRONTS)
        TRY(solve_the_rest(g, true, x, &is_solved, error));
    if (!is_solved) TRY(eliminate_while_sparse(g, error));
    if (is_solved || g->gone_count == g->size) return TD_OK;
    TRY(solve_the_rest(g, false, x, &is_solved, error));
    return is_solved ? TD_OK : td_too_long_to_solve(error);
}

static td_status substitute_back(const graph *g, double *x, td_error *error) {
    for (size_t k = g->gone_count; k-- > 0;) {
        row *r = &g->rows[g->order[k]];
        double value = r->reward;
        for (uint32_t a = 0; a < r->out_count; a++) {
            value += r->out[a].weight * x[r->out[a].to];
            r->magnitude += r->out[a].weight * g->rows[r->out[a].to].magnitude;
        }
        x[g->order[k]] = td_unless_cancelled(value, r->magnitude);
    }
    for (size_t i = 0; i < g->size; i++)
        if (!isfinite(x[i]))
            return td_fail(error, "the exact values are beyond double precision; use a smaller "
                                  "--gamma or smaller rewards");
    return TD_OK;
}

static td_status open_graph(td_arena *arena, const td_system *system, graph **opened,
                            td_error *error) {
    ALLOCATE(arena, *opened, 1);
    graph *g = *opened;
    g->size = system->size;
    ALLOCATE(arena, g->rows, g->size);
    ALLOCATE(arena, g->order, g->size);
    ALLOCATE(arena, g->place, g->size);
    ALLOCATE(arena, g->shared, g->size);
    g->arena = arena;
    return load(arena, g, system, error);
}

td_status td_eliminate(const td_system *system, bool needs_all, double *x, size_t *endless,
                       td_error *error) {
    SCOPED_ARENA(arena);
    graph *g = NULL;
    *endless = SIZE_MAX;
    TRY(open_graph(&arena, system, &g, error));
    *endless = find_endless(g);
    if (*endless != SIZE_MAX) {
        if (needs_all) return TD_FAILED;
        set_aside_divergent(g);
    }
    TRY(solve_rows(g, x, error));
    TRY(substitute_back(g, x, error));
    for (size_t i = 0; *endless != SIZE_MAX && i < g->size; i++)
        if (g->rows[i].diverges) x[i] = NAN;
    return TD_OK;
}

struct td_factors {
    const graph *graph;
    td_matrix core;
};

td_status td_factorise(td_arena *arena, const td_system *system, const td_factors **factors,
                       td_error *error) {
    graph *g = NULL;
    td_factors *f = NULL;
    TRY(open_graph(arena, system, &g, error));
    ALLOCATE(arena, f, 1);
    *factors = f;
    f->graph = g;
    g->keeps_bypassed = true;
    for (row *r = g->rows; r < g->rows + g->size; r++) r->leaks = r->leak > 0;
    spread_back(g, leaks);
    for (row *r = g->rows; r < g->rows + g->size; r++)
        if (!r->leaks) r->leak = 1; /* a loop that pays nothing */
    start_queue(g);
    TRY(eliminate_while_sparse(g, error));
    return lay_out_the_rest(arena, g, &f->core, error);
}

td_status td_substitute(const td_factors *f, double *x, td_error *error) {
    SCOPED_ARENA(arena);
    const graph *g = f->graph;
    double *core_x = NULL;
    ALLOCATE(&arena, core_x, f->core.size);
    for (size_t k = 0; k < g->bypassed.count; k++)
        x[g->bypassed.items[k].from] += g->bypassed.items[k].weight * x[g->bypassed.items[k].to];
    for (size_t i = 0; i < g->size; i++)
        if (!g->rows[i].gone) core_x[g->shared[i]] = x[i];
    if (f->core.size) TRY(td_iterate_roughly(&f->core, core_x, error));
    for (size_t i = 0; i < g->size; i++)
        x[i] = g->rows[i].gone ? x[i] / g->rows[i].total : core_x[g->shared[i]];
    for (size_t k = g->gone_count; k-- > 0;) {
        const row *r = &g->rows[g->order[k]];
        for (uint32_t a = 0; a < r->out_count; a++)
            x[g->order[k]] += r->out[a].weight * x[r->out[a].to];
    }
    return TD_OK;
}

td_status td_count_visits(const td_system *system, double *visits, td_error *error) {
    SCOPED_ARENA(arena);
    graph *g = NULL;
    TRY(open_graph(&arena, system, &g, error));
    g->keeps_bypassed = true;
    for (row *r = g->rows; r < g->rows + g->size; r++) {
        r->pays = r->reward > 0;
        r->leak += TD_LEAST_LEAK;
    }
    spread_back(g, pays); /* for the depth */
    start_queue(g);
    TRY(eliminate_while_sparse(g, error));
    if (g->gone_count < g->size) return td_iterate_visits(system, visits, error);

    /* A row's starts are handed on to the rows that outlast it, and its visits come back from them.
     */
    memcpy(visits, system->reward, g->size * sizeof *visits);
    for (const uint32_t *i = g->order; i < g->order + g->size; i++) {
        const row *r = &g->rows[*i];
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
