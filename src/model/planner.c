#include "model/planner.h"

#include "base/threads.h"
#include "model/exact.h"

#include <math.h>
#include <stdatomic.h>

enum { MOST_POLICIES = 2000, MOST_SWEEPS = 64, QUIET_SWEEPS = 8, ROUNDS_PER_SHORT_CUT = 4 };

/* Modified policy iteration goes on while the spread of the change shrinks this much between
 * improvements, which are this many sweeps apart. */
enum { FAST_SHRINKAGE = 2, SWEEPS_PER_IMPROVEMENT = 4 };

td_status td_open_planner(td_arena *arena, const td_model *model, td_planner *p, td_error *error) {
    const size_t edges = model->first_edge[model->pairs];
    *p = (td_planner){.model = model};
    ALLOCATE(arena, p->next, edges);
    ALLOCATE(arena, p->chance, edges);
    for (size_t k = 0; k < edges; k++) {
        if (model->edges[k].ends) continue;
        p->next[k] = model->edges[k].next;
        p->chance[k] = model->edges[k].probability;
    }
    return td_find_entries(arena, model, &p->entries, error);
}

static inline double action_value(const td_planner *p, size_t pair) {
    double next = 0;
    for (size_t k = p->model->first_edge[pair], end = p->model->first_edge[pair + 1]; k < end; k++)
        next += p->chance[k] * p->v[p->next[k]];
    return p->reward[pair] + p->gamma * next;
}

/* A bound on what the errors in v and in rounding do to a pair's action value. */
static double noise(const td_planner *p, size_t pair) {
    double next = 0;
    for (size_t k = p->model->first_edge[pair], end = p->model->first_edge[pair + 1]; k < end; k++)
        next += p->chance[k] * fabs(p->v[p->next[k]]);
    return 1e-12 * (fabs(p->reward[pair]) + p->gamma * next) + 1e-300;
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

td_status td_start_trial(td_arena *arena, const td_planner *p, td_planner *trial, td_error *error) {
    *trial = *p;
    ALLOCATE(arena, trial->choice, p->model->states);
    ALLOCATE(arena, trial->v, p->model->states);
    memcpy(trial->choice, p->choice, p->model->states * sizeof *p->choice);
    return TD_OK;
}

td_status td_solve_choices(const td_planner *p, size_t *endless, td_error *error) {
    td_write_policy(p);
    return td_evaluate_rewards(p->model, p->policy, p->reward, p->gamma, p->planned, p->v, endless,
                               error);
}

td_status td_evaluate_choices(const td_planner *p, td_error *error) {
    SCOPED_ARENA(arena);
    const td_model *model = p->model;
    size_t endless = SIZE_MAX;
    TRY(td_solve_choices(p, &endless, error));
    if (endless == SIZE_MAX) return TD_OK;

    /* Improvement closes a loop only if it gains, so any state that can get there is worth +inf. */
    bool *unbounded = NULL;
    ALLOCATE(&arena, unbounded, model->states);
    for (size_t state = 0; state < model->states; state++) unbounded[state] = isnan(p->v[state]);
    TRY(td_mark_ancestors(model, &p->entries, unbounded, error));
    for (size_t state = 0; state < model->states; state++)
        if (unbounded[state]) p->planned[state] = false;
    TRY(td_check_finite(model, p->needed, p->v, endless, error));
    for (size_t state = 0; state < model->states; state++)
        if (unbounded[state]) p->v[state] = 0;
    return TD_OK;
}

/* Gives the state's new value. Its choice changes only for a sure gain. */
static double improve_state(const td_planner *p, size_t state, bool *changed) {
    const uint32_t chosen = p->choice[state];
    double best = action_value(p, chosen);
    for (uint32_t pair = p->model->first_pair[state]; pair < p->model->first_pair[state + 1];
         pair++) {
        if (pair == chosen || p->reward[pair] == -INFINITY) continue;
        const double q = action_value(p, pair);
        if (q > best && q - best > tolerance(p, pair)) {
            best = q;
            p->choice[state] = pair;
            *changed = true;
        }
    }
    return best;
}

/* Where rewards cancel, the rounding error that is left would look like a gain. */
static double zero_if_cancelled(const td_planner *p, size_t state, double value) {
    return fabs(value) > 8e-15 * fabs(p->reward[p->choice[state]]) ? value : 0;
}

/* A sweep from the values of the sweep before, which threads can share. */
typedef struct {
    const td_planner *planner;
    double *next;
    bool *has_changed;      /* [states], in this round; NULL to keep the choices */
    atomic_size_t *changes; /* of choice, in the last sweep */
} sweep;

/* Gives the sum of the changes, and of their squares. */
static td_two_numbers sweep_states(const void *data, size_t from, size_t to) {
    const sweep *s = data;
    const td_planner *p = s->planner;
    td_two_numbers sums = {0, 0};
    size_t changes = 0;
    for (size_t state = from; state < to; state++) {
        bool changed = false;
        s->next[state] = p->v[state];
        if (!p->planned[state]) continue;
        s->next[state] = zero_if_cancelled(p, state,
                                           s->has_changed ? improve_state(p, state, &changed)
                                                          : action_value(p, p->choice[state]));
        if (changed) s->has_changed[state] = true;
        changes += changed;
        const double change = s->next[state] - p->v[state];
        sums = (td_two_numbers){sums.first + change, sums.second + change * change};
    }
    *s->changes += changes;
    return sums;
}

/* Gives the spread of the change in value: its standard deviation. */
static double sweep_in_parallel(sweep s) {
    const size_t states = s.planner->model->states;
    size_t planned = 0;
    for (size_t state = 0; state < states; state++) planned += s.planner->planned[state];
    const double count = (double)planned;
    *s.changes = 0;
    const td_two_numbers sums = td_sum_blocks(states, sweep_states, &s);
    memcpy(s.planner->v, s.next, states * sizeof *s.next);
    return sqrt(fmax(sums.second - sums.first * sums.first / count, 0) / count);
}

/* Modified policy iteration (Puterman and Shin, 1978). In a well-mixed model all values soon change
 * alike, which leaves the choices as they are, however far the values have still to go. Gives
 * false as soon as the model shows that it is not like that. */
static bool settle_by_mixing(sweep s, double spread) {
    while (*s.changes) {
        for (int i = 1; i < SWEEPS_PER_IMPROVEMENT; i++)
            sweep_in_parallel((sweep){s.planner, s.next, NULL, s.changes});
        const double before = spread;
        spread = sweep_in_parallel(s);
        if (!(spread * FAST_SHRINKAGE < before)) return false;
    }
    return true;
}

static td_status start_sweeps(td_arena *arena, const td_planner *p, sweep *s, td_error *error) {
    *s = (sweep){.planner = p};
    ALLOCATE(arena, s->next, p->model->states);
    ALLOCATE(arena, s->has_changed, p->model->states);
    ALLOCATE(arena, s->changes, 1);
    return TD_OK;
}

td_status td_guess_choices(const td_planner *p, td_error *error) {
    SCOPED_ARENA(arena);
    td_planner trial;
    sweep s;
    TRY(td_start_trial(&arena, p, &trial, error));
    TRY(start_sweeps(&arena, &trial, &s, error));
    if (settle_by_mixing(s, sweep_in_parallel(s)))
        memcpy(p->choice, trial.choice, p->model->states * sizeof *p->choice);
    return TD_OK;
}

/* Value iteration in place, in alternate directions, so that one sweep carries a gain far. */
static void sweep_in_place(const td_planner *p, int most, bool *has_changed) {
    const size_t states = p->model->states;
    for (int count = 0, last_change = 0; count < most && count - last_change <= QUIET_SWEEPS;
         count++)
        for (size_t i = 0; i < states; i++) {
            const size_t state = count % 2 ? i : states - 1 - i;
            bool changed = false;
            if (p->planned[state])
                p->v[state] = zero_if_cancelled(p, state, improve_state(p, state, &changed));
            if (!changed) continue;
            has_changed[state] = true;
            last_change = count;
        }
}

/* Improvement can creep along a chain, a few states in each round, when the whole chain would do
 * best to head for the states that are improving. This evaluates the policy that does so, and takes
 * its choice wherever its value is higher. The mixture is at least as good as both policies (Chang,
 * Givan and Chong, 2004). */
static td_status try_short_cut(const td_planner *p, const bool *has_changed, td_error *error) {
    SCOPED_ARENA(arena);
    const td_model *model = p->model;
    bool *is_goal = NULL;
    double frontier = -INFINITY;
    ALLOCATE(&arena, is_goal, model->states);
    for (size_t state = 0; state < model->states; state++)
        if (has_changed[state]) frontier = fmax(frontier, p->v[state]);
    for (size_t state = 0; state < model->states; state++)
        is_goal[state] = p->planned[state] && p->v[state] >= frontier;
    td_planner trial;
    TRY(td_start_trial(&arena, p, &trial, error));
    double *allowed = p->policy;
    for (size_t pair = 0; pair < model->pairs; pair++) allowed[pair] = td_is_open(p, pair);
    TRY(td_find_ways_to(model, &p->entries, allowed, is_goal, trial.choice, error));

    /* A policy whose values cannot be found is just not taken. */
    const bool is_known = td_solve_choices(&trial, &(size_t){SIZE_MAX}, error) == TD_OK;
    bool is_taken = false;
    for (size_t state = 0; is_known && state < model->states; state++) {
        const uint32_t pair = trial.choice[state];
        if (!p->planned[state] || pair == p->choice[state] ||
            !(trial.v[state] - p->v[state] > tolerance(p, pair) + noise(&trial, pair)))
            continue;
        p->choice[state] = pair;
        is_taken = true;
    }
    if (is_taken) return td_evaluate_choices(p, error);
    td_write_policy(p);
    return TD_OK;
}

/* Sweeps between the exact evaluations make fewer of those needed. */
td_status td_iterate_policy(const td_planner *p, td_error *error) {
    SCOPED_ARENA(arena);
    const size_t states = p->model->states;
    sweep s;
    TRY(start_sweeps(&arena, p, &s, error));
    size_t last_changes = SIZE_MAX;
    bool creeps = false;
    for (int round = 1, sweeps = 2 * QUIET_SWEEPS; round <= MOST_POLICIES; round++) {
        TRY(td_evaluate_choices(p, error));
        if (creeps && round % ROUNDS_PER_SHORT_CUT == 0)
            TRY(try_short_cut(p, s.has_changed, error));
        memset(s.has_changed, 0, states * sizeof *s.has_changed);
        const double spread = sweep_in_parallel(s);
        if (!*s.changes) return TD_OK;
        creeps = *s.changes >= last_changes;
        last_changes = *s.changes;
        if (!settle_by_mixing(s, spread)) sweep_in_place(p, sweeps, s.has_changed);
        if (sweeps < MOST_SWEEPS) sweeps *= 2;
    }
    return td_fail(error, "the optimal policy did not settle in %d rounds; use a smaller --gamma",
                   MOST_POLICIES);
}
