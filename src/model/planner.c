#include "model/planner.h"

#include "model/exact.h"

#include <math.h>

enum { MOST_POLICIES = 2000, MOST_SWEEPS = 256, QUIET_SWEEPS = 16 };

static double action_value(const td_planner *p, size_t pair) {
    double next = 0;
    for (const td_edge *e = td_edges_begin(p->model, pair); e < td_edges_end(p->model, pair); e++)
        if (!e->ends) next += e->probability * p->v[e->next];
    return p->reward[pair] + p->gamma * next;
}

/* A bound on what the errors in v and in rounding do to a pair's action value. */
static double noise(const td_planner *p, size_t pair) {
    double size = fabs(p->reward[pair]);
    for (const td_edge *e = td_edges_begin(p->model, pair); e < td_edges_end(p->model, pair); e++)
        if (!e->ends) size += e->probability * p->gamma * fabs(p->v[e->next]);
    return 1e-12 * size + 1e-300;
}

/* How far a pair's action value must be from its state's choice to differ. */
static double tolerance(const td_planner *p, size_t pair) {
    return noise(p, pair) + noise(p, p->choice[p->model->state_of[pair]]) +
           (p->slack ? p->slack[pair] : 0);
}

bool td_is_tied(const td_planner *p, size_t pair) {
    const size_t chosen = p->choice[p->model->state_of[pair]];
    const double loss = action_value(p, chosen) - action_value(p, pair);
    return isfinite(loss) && loss <= tolerance(p, pair);
}

void td_write_policy(const td_planner *p) {
    for (size_t pair = 0; pair < p->model->pairs; pair++)
        p->policy[pair] = p->choice[p->model->state_of[pair]] == pair;
}

td_status td_evaluate_choices(const td_planner *p, td_error *error) {
    SCOPED_ARENA(arena);
    const td_model *model = p->model;
    size_t endless = SIZE_MAX;
    td_write_policy(p);
    TRY(td_evaluate_rewards(model, p->policy, p->reward, p->gamma, p->planned, p->v, &endless,
                            error));
    if (endless == SIZE_MAX) return TD_OK;

    /* Improvement closes a loop only if it gains, so any state that can get there is worth +inf. */
    bool *unbounded = NULL;
    ALLOCATE(&arena, unbounded, model->states);
    for (size_t state = 0; state < model->states; state++) unbounded[state] = isnan(p->v[state]);
    TRY(td_mark_ancestors(model, &p->entries, unbounded, error));
    for (size_t state = 0; state < model->states; state++)
        if (unbounded[state]) p->planned[state] = false;
    return td_check_finite(model, p->needed, p->v, endless, error);
}

/* One sweep of value iteration in place, which changes a choice only for a sure gain. */
static bool improve(const td_planner *p, bool backwards) {
    const td_model *model = p->model;
    bool changed = false;
    for (size_t i = 0; i < model->states; i++) {
        const size_t state = backwards ? model->states - 1 - i : i;
        if (!p->planned[state]) continue;
        double best = action_value(p, p->choice[state]);
        for (uint32_t pair = model->first_pair[state]; pair < model->first_pair[state + 1];
             pair++) {
            const double q = action_value(p, pair);
            if (q > best && q - best > tolerance(p, pair)) {
                best = q;
                p->choice[state] = pair;
                changed = true;
            }
        }
        /* What is left when rewards cancel would look like a gain. */
        p->v[state] = fabs(best) > 8e-15 * fabs(p->reward[p->choice[state]]) ? best : 0;
    }
    return changed;
}

/* Sweeps between the exact evaluations cut their number. */
td_status td_iterate_policy(const td_planner *p, td_error *error) {
    for (int round = 0, sweeps = QUIET_SWEEPS; round < MOST_POLICIES; round++) {
        TRY(td_evaluate_choices(p, error));
        if (!improve(p, false)) return TD_OK;
        for (int sweep = 1, last_change = 0; sweep < sweeps && sweep - last_change <= QUIET_SWEEPS;
             sweep++)
            if (improve(p, sweep % 2)) last_change = sweep;
        if (sweeps < MOST_SWEEPS) sweeps *= 2;
    }
    return td_fail(error, "the optimal policy did not settle in %d rounds; use a smaller --gamma",
                   MOST_POLICIES);
}
