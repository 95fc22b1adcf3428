#include "model/exact.h"

#include "model/reach.h"
#include "model/system.h"

#include <math.h>

enum { MOST_POLICIES = 2000, MOST_SWEEPS = 256, QUIET_SWEEPS = 16 };

static double expected_reward(const td_model *model, size_t pair) {
    double sum = 0, magnitude = 0;
    for (const td_edge *e = td_edges_begin(model, pair); e < td_edges_end(model, pair); e++) {
        sum += e->probability * e->reward;
        magnitude += e->probability * fabs(e->reward);
    }
    return fabs(sum) > 1e-15 * magnitude ? sum : 0;
}

static td_status never_ends(const td_model *model, size_t state, td_error *error) {
    return td_fail(error,
                   "from state '%s' rewards can go on for ever, so at gamma 1 it has no value; use "
                   "a --gamma below 1",
                   td_state_label(model->env, state).text);
}

td_status td_evaluate_policy(const td_model *model, const double *policy, double gamma,
                             const bool *within, double *v, td_error *error) {
    SCOPED_ARENA(arena);
    td_system system;
    TRY(td_start_system(&arena, &system, model->states, error));
    for (size_t pair = 0; pair < model->pairs; pair++) {
        const uint32_t state = model->state_of[pair];
        if (!(policy[pair] > 0) || (within && !within[state])) continue;
        system.reward[state] += policy[pair] * expected_reward(model, pair);
        for (const td_edge *e = td_edges_begin(model, pair); e < td_edges_end(model, pair); e++) {
            const double chance = policy[pair] * e->probability;
            system.leak[state] += e->ends ? chance : chance * (1 - gamma);
            if (!e->ends) PUSH(&arena, system.links, (td_link){state, e->next, chance * gamma});
        }
    }
    size_t endless = SIZE_MAX;
    const td_status status = td_solve_system(&system, v, &endless, error);
    return endless == SIZE_MAX ? status : never_ends(model, endless, error);
}

void td_sweep_values(const td_model *model, const double *policy, double gamma, const double *v,
                     double *updated) {
    for (size_t state = 0; state < model->states; state++) {
        double mean = 0, best = -INFINITY;
        for (size_t pair = model->first_pair[state]; pair < model->first_pair[state + 1]; pair++) {
            const double q = td_action_value(model, pair, gamma, v);
            if (policy) mean += policy[pair] * q;
            best = fmax(best, q);
        }
        updated[state] = policy || !td_action_count(model, state) ? mean : best;
    }
}

/* Policy iteration, with sweeps between the exact evaluations to cut their number. */
typedef struct {
    const td_model *model;
    double gamma;
    const bool *within;
    double *v;
    uint32_t *choice; /* [states], a pair */
    td_entries entries;
} planner;

static bool is_planned(const planner *p, size_t state) {
    return td_action_count(p->model, state) && (!p->within || p->within[state]);
}

/* Differences smaller than this are rounding, and count as ties. */
static double tolerance(const planner *p, size_t pair) {
    double magnitude = 0;
    for (const td_edge *e = td_edges_begin(p->model, pair); e < td_edges_end(p->model, pair); e++)
        magnitude += e->probability * (fabs(e->reward) + (e->ends ? 0 : fabs(p->v[e->next])));
    return 1e-12 * magnitude + 1e-300;
}

/* Marks the states that can go on for ever at no cost, and chooses the actions that do. At gamma 1
 * improvement alone would not find these, as such a loop only ties with the way out. */
static td_status find_free_loops(const planner *p, bool *idle, td_error *error) {
    SCOPED_ARENA(arena);
    const td_model *model = p->model;
    bool *is_free = NULL;
    uint32_t *free_count = NULL, *dropped = NULL;
    ALLOCATE(&arena, is_free, model->pairs);
    ALLOCATE(&arena, free_count, model->states);
    ALLOCATE(&arena, dropped, model->states);
    for (size_t pair = 0; pair < model->pairs; pair++)
        free_count[model->state_of[pair]] += is_free[pair] = expected_reward(model, pair) == 0;
    size_t count = 0;
    for (uint32_t state = 0; state < model->states; state++)
        if (!free_count[state]) dropped[count++] = state;
    for (size_t i = 0; i < count; i++)
        for (size_t k = p->entries.first[dropped[i]]; k < p->entries.first[dropped[i] + 1]; k++) {
            const uint32_t pair = p->entries.pairs[k];
            if (is_free[pair] && --free_count[model->state_of[pair]] == 0)
                dropped[count++] = model->state_of[pair];
            is_free[pair] = false;
        }
    for (uint32_t pair = 0; pair < model->pairs; pair++)
        if (is_free[pair]) {
            idle[model->state_of[pair]] = true;
            p->choice[model->state_of[pair]] = pair;
        }
    return TD_OK;
}

/* A first policy with finite values. Improving it only where the gain is real keeps them finite,
 * unless the optimal values are not. */
static td_status choose_first(const planner *p, td_error *error) {
    SCOPED_ARENA(arena);
    bool *safe = NULL;
    ALLOCATE(&arena, safe, p->model->states);
    memcpy(p->choice, p->model->first_pair, p->model->states * sizeof *p->choice);
    if (p->gamma == 1) TRY(find_free_loops(p, safe, error));
    TRY(td_find_ways_out(p->model, &p->entries, NULL, safe, p->choice, error));
    for (size_t state = 0; p->gamma == 1 && state < p->model->states; state++)
        if (is_planned(p, state) && !safe[state])
            return td_fail(error,
                           "no ending can be reached from state '%s', so at gamma 1 it has no "
                           "value; give it a way out, or use a --gamma below 1",
                           td_state_label(p->model->env, state).text);
    return TD_OK;
}

static bool improve(const planner *p, bool backwards) {
    const td_model *model = p->model;
    bool changed = false;
    for (size_t i = 0; i < model->states; i++) {
        const size_t state = backwards ? model->states - 1 - i : i;
        if (!is_planned(p, state)) continue;
        double best = td_action_value(model, p->choice[state], p->gamma, p->v);
        for (uint32_t pair = model->first_pair[state]; pair < model->first_pair[state + 1];
             pair++) {
            const double q = td_action_value(model, pair, p->gamma, p->v);
            if (q > best && q > best + tolerance(p, pair)) {
                best = q;
                p->choice[state] = pair;
                changed = true;
            }
        }
        p->v[state] = best;
    }
    return changed;
}

static void write_policy(const planner *p, double *policy) {
    for (size_t pair = 0; pair < p->model->pairs; pair++)
        policy[pair] = p->choice[p->model->state_of[pair]] == pair;
}

static td_status break_ties(const planner *p, double *policy, td_error *error) {
    SCOPED_ARENA(arena);
    bool *safe = NULL;
    ALLOCATE(&arena, safe, p->model->states);
    double *is_best = policy;
    for (size_t pair = 0; pair < p->model->pairs; pair++)
        is_best[pair] = td_action_value(p->model, pair, p->gamma, p->v) >=
                        p->v[p->model->state_of[pair]] - tolerance(p, pair);
    TRY(td_find_ways_out(p->model, &p->entries, is_best, safe, p->choice, error));
    write_policy(p, policy);
    return TD_OK;
}

td_status td_find_optimal(const td_model *model, double gamma, const bool *within, double *v,
                          double *policy, td_error *error) {
    SCOPED_ARENA(arena);
    planner p = {.model = model, .gamma = gamma, .within = within, .v = v};
    ALLOCATE(&arena, p.choice, model->states);
    TRY(td_find_entries(&arena, model, &p.entries, error));
    TRY(choose_first(&p, error));
    for (int round = 0, sweeps = QUIET_SWEEPS; round < MOST_POLICIES; round++) {
        write_policy(&p, policy);
        TRY(td_evaluate_policy(model, policy, gamma, within, v, error));
        if (!improve(&p, false)) return break_ties(&p, policy, error);
        for (int sweep = 1, last_change = 0; sweep < sweeps && sweep - last_change <= QUIET_SWEEPS;
             sweep++)
            if (improve(&p, sweep % 2)) last_change = sweep;
        if (sweeps < MOST_SWEEPS) sweeps *= 2;
    }
    return td_fail(error, "the optimal policy did not settle in %d rounds; use a smaller --gamma",
                   MOST_POLICIES);
}
