/* Row-by-row elimination solves chains and small systems whole. Of a larger system it leaves a
 * rest: one that is like a grid goes to fronts, and a densely linked one, which would fill the
 * matrix, goes to iteration. */
#include "model/direct.h"

#include "model/eliminate.h"

#include <math.h>

enum { FEWEST_FOR_FRONTS = 500 }; /* rows; fewer are faster one at a time */

/* Gives a row that is paid and never reaches a leak, or SIZE_MAX. A row that reaches no reward is
 * worth 0 even on a loop, so it is given a leak. */
static size_t find_endless(td_graph *g) {
    for (size_t i = 0; i < g->size; i++)
        g->rows[i].reaches[TD_SOME_REWARD] = g->rows[i].reward != 0;
    td_spread_back(g, TD_SOME_REWARD);
    for (size_t i = 0; i < g->size; i++) {
        if (!g->rows[i].reaches[TD_SOME_REWARD]) g->rows[i].leak = 1;
        g->rows[i].reaches[TD_SOME_LEAK] = g->rows[i].leak > 0;
    }
    td_spread_back(g, TD_SOME_LEAK);
    for (size_t i = 0; i < g->size; i++)
        if (!g->rows[i].reaches[TD_SOME_LEAK] && g->rows[i].reward != 0) return i;
    return SIZE_MAX;
}

/* The rows that can reach an endless loop get a leak and no reward, so that the system can still be
 * solved. No other row depends on them. */
static void set_aside_divergent(td_graph *g) {
    for (size_t i = 0; i < g->size; i++)
        g->rows[i].reaches[TD_ENDLESS_LOOP] = !g->rows[i].reaches[TD_SOME_LEAK];
    td_spread_back(g, TD_ENDLESS_LOOP);
    for (td_graph_row *r = g->rows; r < g->rows + g->size; r++)
        if (r->reaches[TD_ENDLESS_LOOP]) {
            r->reward = r->magnitude = 0;
            r->leak = 1;
        }
}

/* Solves for the rows that are not eliminated: in fronts, or else by iteration. */
static td_status solve_the_rest(const td_graph *g, bool in_fronts, double *x, bool *is_solved,
                                td_error *error) {
    SCOPED_ARENA(arena);
    td_matrix core;
    double *core_x = NULL, *magnitude = NULL;
    TRY(td_lay_out_the_rest(&arena, g, &core, error));
    ALLOCATE(&arena, core_x, core.size);
    ALLOCATE(&arena, magnitude, core.size);
    for (size_t i = 0; i < g->size; i++)
        if (!g->rows[i].gone) magnitude[g->scratch[i]] = g->rows[i].magnitude;
    TRY(in_fronts ? td_solve_in_fronts(&core, core_x, magnitude, is_solved, error)
                  : td_iterate(&core, TD_LAST_RESORT, core_x, is_solved, error));
    for (size_t i = 0; *is_solved && i < g->size; i++)
        if (!g->rows[i].gone) {
            x[i] = g->rows[i].reaches[TD_SOME_REWARD] ? core_x[g->scratch[i]] : 0;
            g->rows[i].magnitude = in_fronts ? magnitude[g->scratch[i]] : fabs(x[i]);
        }
    return TD_OK;
}

static td_status solve_rows(td_graph *g, double *x, td_error *error) {
    bool is_solved = false;
    td_start_queue(g);
    /* Only the rows that add no arcs go first, as more arcs would widen the fronts. */
    TRY(td_eliminate_up_to(g, 1, error));
    if (g->size - g->gone_count >= FEWEST_FOR_FRONTS)
        TRY(solve_the_rest(g, true, x, &is_solved, error));
    if (!is_solved) TRY(td_eliminate_while_sparse(g, error));
    if (is_solved || g->gone_count == g->size) return TD_OK;
    TRY(solve_the_rest(g, false, x, &is_solved, error));
    return is_solved ? TD_OK : td_too_long_to_solve(error);
}

static td_status substitute_back(const td_graph *g, double *x, td_error *error) {
    for (size_t k = g->gone_count; k-- > 0;) {
        td_graph_row *r = &g->rows[g->order[k]];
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

td_status td_solve_directly(const td_system *system, bool needs_all, double *x, size_t *endless,
                            td_error *error) {
    SCOPED_ARENA(arena);
    td_graph *g = NULL;
    *endless = SIZE_MAX;
    TRY(td_open_graph(&arena, system, &g, error));
    *endless = find_endless(g);
    if (*endless != SIZE_MAX) {
        if (needs_all) return TD_FAILED;
        set_aside_divergent(g);
    }
    TRY(solve_rows(g, x, error));
    TRY(substitute_back(g, x, error));
    for (size_t i = 0; *endless != SIZE_MAX && i < g->size; i++)
        if (g->rows[i].reaches[TD_ENDLESS_LOOP]) x[i] = NAN;
    return TD_OK;
}

struct td_factors {
    const td_graph *graph;
    td_matrix core;
};

td_status td_factorise(td_arena *arena, const td_system *system, const td_factors **factors,
                       td_error *error) {
    td_graph *g = NULL;
    td_factors *f = NULL;
    TRY(td_open_graph(arena, system, &g, error));
    ALLOCATE(arena, f, 1);
    *factors = f;
    f->graph = g;
    g->keeps_bypassed = true;
    for (td_graph_row *r = g->rows; r < g->rows + g->size; r++)
        r->reaches[TD_SOME_LEAK] = r->leak > 0;
    td_spread_back(g, TD_SOME_LEAK);
    for (td_graph_row *r = g->rows; r < g->rows + g->size; r++)
        if (!r->reaches[TD_SOME_LEAK]) r->leak = 1; /* a loop that pays nothing */
    td_start_queue(g);
    TRY(td_eliminate_while_sparse(g, error));
    return td_lay_out_the_rest(arena, g, &f->core, error);
}

td_status td_substitute(const td_factors *f, double *x, td_error *error) {
    SCOPED_ARENA(arena);
    const td_graph *g = f->graph;
    double *core_x = NULL;
    ALLOCATE(&arena, core_x, f->core.size);
    for (size_t k = 0; k < g->bypassed.count; k++)
        x[g->bypassed.items[k].from] += g->bypassed.items[k].weight * x[g->bypassed.items[k].to];
    for (size_t i = 0; i < g->size; i++)
        if (!g->rows[i].gone) core_x[g->scratch[i]] = x[i];
    if (f->core.size) TRY(td_iterate_roughly(&f->core, core_x, error));
    for (size_t i = 0; i < g->size; i++)
        x[i] = g->rows[i].gone ? x[i] / g->rows[i].total : core_x[g->scratch[i]];
    for (size_t k = g->gone_count; k-- > 0;) {
        const td_graph_row *r = &g->rows[g->order[k]];
        for (uint32_t a = 0; a < r->out_count; a++)
            x[g->order[k]] += r->out[a].weight * x[r->out[a].to];
    }
    return TD_OK;
}
