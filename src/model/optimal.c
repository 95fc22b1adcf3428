/* The optimal policy, in four stages: a first policy with finite values; policy iteration; a more
 * precise look at actions that nearly tie; and, of actions that do tie, the one that ends
 * soonest. */
#include "base/threads.h"
#include "base/wide.h"
#include "model/exact.h"
#include "model/planner.h"

#include <float.h>
#include <math.h>

enum { MOST_REFINEMENTS = 16 };

/* Steps to an ending are counted with a slight discount, so that no count is above this and the
 * solver keeps its digits. Never ending counts as half of it. */
static const double MOST_STEPS = 1e8;

/* Marks the states that can go on for ever at no cost, and chooses the actions that do. At gamma 1
 * improvement alone would not find these, as such a loop only ties with the way out. */
static td_status find_free_loops(const td_planner *p, bool *idle, td_error *error) {
    const td_model *model = p->model;
    double *is_free = p->policy;
    for (size_t pair = 0; pair < model->pairs; pair++) is_free[pair] = p->reward[pair] == 0;
    TRY(td_prune_dead_ends(model, &p->entries, is_free, error));
    for (size_t pair = model->pairs; pair-- > 0;)
        if (is_free[pair] > 0) {
            idle[model->state_of[pair]] = true;
            p->choice[model->state_of[pair]] = (uint32_t)pair;
        }
    return TD_OK;
}

/* A trap is a state that is not `safe`: no ending can be reached from it. This stops planning for
 * the states that cannot avoid a trap, and bars the pairs that risk one. A trap with a positive
 * reward may be worth entering, so the states that can reach it have no known value. */
static td_status avoid_traps(const td_planner *p, const bool *safe, td_error *error) {
    SCOPED_ARENA(arena);
    const td_model *model = p->model;
    double *allowed = p->policy;
    bool *may_gain = NULL;
    ALLOCATE(&arena, may_gain, model->states);
    for (size_t pair = 0; pair < model->pairs; pair++)
        if (!safe[model->state_of[pair]] && p->reward[pair] > 0)
            may_gain[model->state_of[pair]] = true;
    TRY(td_mark_ancestors(model, &p->entries, may_gain, error));
    for (size_t pair = 0; pair < model->pairs; pair++)
        allowed[pair] =
            allowed[pair] > 0 && safe[model->state_of[pair]] && !may_gain[model->state_of[pair]];
    TRY(td_prune_dead_ends(model, &p->entries, allowed, error));
    memset(p->planned, 0, model->states * sizeof *p->planned);
    for (size_t pair = 0; pair < model->pairs; pair++)
        if (allowed[pair] > 0) p->planned[model->state_of[pair]] = true;
    return TD_OK;
}

/* A first policy with finite values. Improving it only where the gain is real keeps them finite,
 * unless the optimal values are not. */
static td_status choose_first(const td_planner *p, td_error *error) {
    SCOPED_ARENA(arena);
    const td_model *model = p->model;
    bool *idle = NULL, *safe = NULL;
    ALLOCATE(&arena, idle, model->states);
    ALLOCATE(&arena, safe, model->states);
    memcpy(p->choice, model->first_pair, model->states * sizeof *p->choice);
    if (p->gamma == 1) TRY(find_free_loops(p, idle, error));
    double *allowed = p->policy;
    for (size_t pair = 0; pair < model->pairs; pair++)
        allowed[pair] = p->planned[model->state_of[pair]];
    while (true) {
        memcpy(safe, idle, model->states * sizeof *safe);
        TRY(td_find_ways_out(model, &p->entries, allowed, safe, p->choice, error));
        bool has_traps = false;
        for (size_t state = 0; p->gamma == 1 && state < model->states; state++) {
            if (!p->planned[state] || safe[state]) continue;
            if (p->needed[state])
                return td_fail(error,
                               "no ending can be reached from state '%s', so at gamma 1 it has no "
                               "value; give it a way out, or use a --gamma below 1",
                               td_state_label(model->env, state).text);
            has_traps = true;
        }
        if (!has_traps) break;
        TRY(avoid_traps(p, safe, error));
    }
    for (size_t pair = 0; pair < model->pairs; pair++)
        if (!(allowed[pair] > 0)) p->reward[pair] = -INFINITY;
    return TD_OK;
}

static td_two_numbers count_near_ties(const void *planner, size_t from, size_t to) {
    const td_planner *p = planner;
    td_two_numbers count = {0, 0};
    for (size_t pair = from; pair < to; pair++)
        count.first += td_is_open(p, pair) && !(p->policy[pair] > 0) && td_is_tied(p, pair);
    return count;
}

typedef struct {
    double value;
    double terms;  /* the size of what was added up */
    double others; /* the size of the other states' values that it depends on */
} advantage;

/* q(s, a) - v(s) = r + sum of p [gamma v(s') - v(s)]. It is added up in wide numbers, so that large
 * values cancel before anything is rounded. */
static advantage advantage_of(const td_planner *p, size_t pair) {
    const size_t state = p->model->state_of[pair];
    const double here = p->v[state];
    td_wide sum = {p->reward[pair], 0};
    double terms = fabs(sum.high), others = 0;
    EACH_EDGE (e, p->model, pair) {
        const double gamma = e->ends ? 0 : p->gamma, next = e->ends ? 0 : p->v[e->next];
        const td_wide change = td_wide_plus(td_wide_times((td_wide){next, 0}, gamma), -here);
        sum = td_wide_sum(sum, td_wide_times(change, e->probability));
        terms += e->probability * (gamma * fabs(next - here) + (1 - gamma) * fabs(here));
        if (e->next != state) others += e->probability * gamma * fabs(next);
    }
    return (advantage){td_narrow(sum), terms, others};
}

/* A gain too small to show in v can still add up over a long episode. So `fine` plans a second
 * problem, whose rewards are the advantages. Its best policy is the same (Ng, Harada and Russell,
 * 1999), and its values are the errors in v, which are so small that their own rounding error is
 * negligible. */
static td_status refine(const td_planner *p, const td_planner *fine, td_error *error) {
    const td_model *model = p->model;
    for (int pass = 0; pass < MOST_REFINEMENTS; pass++) {
        for (size_t pair = 0; pair < model->pairs; pair++) {
            fine->reward[pair] = -INFINITY;
            if (!td_is_open(p, pair)) continue;
            const advantage a = advantage_of(p, pair);
            /* Rounding the reward down keeps a loop of 0.1, 0.2 and -0.3 from paying for ever. */
            fine->reward[pair] = a.value - DBL_EPSILON * td_expect_reward(model, pair).size;
            fine->slack[pair] = DBL_EPSILON * a.terms + 1e-22 * a.others;
        }
        TRY(td_iterate_policy(fine, error));
        bool settled = true;
        for (size_t state = 0; settled && state < model->states; state++)
            settled =
                !p->planned[state] || fabs(fine->v[state]) <= 1e-11 * fabs(p->v[state]) + 1e-300;
        bool changed = false;
        for (size_t pair = 0; pair < model->pairs; pair++)
            changed = changed || fine->policy[pair] != p->policy[pair];
        if (settled || !changed) return TD_OK;
        TRY(td_evaluate_choices(p, error));
    }
    return td_fail(error, "the optimal values cannot be found to 9 digits, as actions nearly tie "
                          "and episodes are too long; use a smaller --gamma");
}

/* Of the `tied` pairs, chooses those with the fewest expected steps to an ending, and of those the
 * first. That is the best policy when every step costs 1. */
static td_status choose_soonest(const td_planner *p, const double *tied, uint32_t *choice,
                                td_error *error) {
    SCOPED_ARENA(arena);
    const td_model *model = p->model;
    td_planner steps = {model,
                        p->entries,
                        p->next,
                        p->chance,
                        .gamma = 1 - 1 / MOST_STEPS,
                        .choice = choice,
                        .policy = p->policy};
    ALLOCATE(&arena, steps.reward, model->pairs);
    ALLOCATE(&arena, steps.planned, model->states);
    ALLOCATE(&arena, steps.v, model->states);
    steps.needed = steps.planned;
    TRY(td_find_ways_out(model, &p->entries, tied, steps.planned, choice, error));
    for (size_t pair = 0; pair < model->pairs; pair++) {
        steps.reward[pair] = tied[pair] > 0 ? -1 : -INFINITY;
        EACH_EDGE (e, model, pair)
            if (!e->ends && !steps.planned[e->next])
                steps.reward[pair] -= e->probability * MOST_STEPS / 2;
    }
    TRY(td_iterate_policy(&steps, error));
    ALLOCATE(&arena, steps.slack, model->pairs);
    for (size_t pair = 0; pair < model->pairs; pair++) {
        const double count = steps.v[model->state_of[pair]];
        steps.slack[pair] = fmin(count * count / MOST_STEPS, 1e-3); /* what the discount distorts */
    }
    for (size_t state = 0; state < model->states; state++)
        for (uint32_t pair = model->first_pair[state]; pair < choice[state]; pair++)
            /* With no ending ahead, at gamma 1 the first may be a loop that never collects. */
            if (steps.planned[state] ? td_is_tied(&steps, pair) : tied[pair] > 0 && p->gamma < 1)
                choice[state] = pair;
    return TD_OK;
}

/* Takes the soonest of the `tied` pairs, unless their small losses add up to one that shows. */
static td_status try_soonest(const td_planner *p, const double *tied, bool *taken,
                             td_error *error) {
    SCOPED_ARENA(arena);
    const size_t states = p->model->states, bytes = states * sizeof *p->choice;
    td_planner trial;
    TRY(td_start_trial(&arena, p, &trial, error));
    TRY(choose_soonest(p, tied, trial.choice, error));
    *taken = memcmp(trial.choice, p->choice, bytes) == 0;
    if (*taken) return TD_OK;

    TRY(td_solve_choices(&trial, &(size_t){SIZE_MAX}, error));
    for (size_t state = 0; state < states; state++) {
        if (!p->planned[state]) continue;
        const advantage a = advantage_of(p, p->choice[state]);
        if (!(p->v[state] - trial.v[state] <= 1e-10 * fabs(p->v[state]) + 1e-14 * a.terms + 1e-300))
            return TD_OK;
    }
    memcpy(p->choice, trial.choice, bytes);
    *taken = true;
    return TD_OK;
}

/* 0.1 + 0.2 should tie with 0.3, so ties first allow for rounding in the model's own numbers. If
 * choosing among those ties loses value, they allow only for rounding in our arithmetic. */
static td_status break_ties(const td_planner *p, const td_planner *fine, td_error *error) {
    SCOPED_ARENA(arena);
    const td_model *model = p->model;
    double *tied = NULL;
    td_planner loose = *fine;
    ALLOCATE(&arena, tied, model->pairs);
    ALLOCATE(&arena, loose.slack, model->pairs);
    for (size_t pair = 0; pair < model->pairs; pair++) {
        if (!td_is_open(p, pair)) continue;
        const advantage a = advantage_of(p, pair),
                        best = advantage_of(p, p->choice[model->state_of[pair]]);
        loose.slack[pair] = 8 * DBL_EPSILON * (a.terms + a.others + best.terms + best.others);
    }
    const td_planner *const judges[] = {&loose, fine};
    bool taken = false;
    for (size_t i = 0; !taken && i < COUNT_OF(judges); i++) {
        for (size_t pair = 0; pair < model->pairs; pair++)
            tied[pair] = td_is_open(p, pair) && td_is_tied(judges[i], pair);
        TRY(try_soonest(p, tied, &taken, error));
    }
    return TD_OK;
}

static td_status settle_near_ties(const td_planner *p, td_error *error) {
    SCOPED_ARENA(arena);
    td_planner fine = *p;
    ALLOCATE(&arena, fine.reward, p->model->pairs);
    ALLOCATE(&arena, fine.slack, p->model->pairs);
    ALLOCATE(&arena, fine.policy, p->model->pairs);
    ALLOCATE(&arena, fine.v, p->model->states);
    TRY(refine(p, &fine, error));
    return break_ties(p, &fine, error);
}

td_status td_find_optimal(const td_model *model, double gamma, const bool *within, double *v,
                          double *policy, td_error *error) {
    SCOPED_ARENA(arena);
    td_planner p;
    TRY(td_open_planner(&arena, model, &p, error));
    p.gamma = gamma;
    p.policy = policy;
    p.v = v;
    ALLOCATE(&arena, p.reward, model->pairs);
    ALLOCATE(&arena, p.planned, model->states);
    ALLOCATE(&arena, p.choice, model->states);
    TRY(td_find_reachable(&arena, model, NULL, &p.needed, error));
    if (within) memcpy(p.needed, within, model->states * sizeof *within);
    for (size_t pair = 0; pair < model->pairs; pair++) {
        p.reward[pair] = td_expect_reward(model, pair).mean;
        p.planned[model->state_of[pair]] = !within || within[model->state_of[pair]];
    }
    TRY(choose_first(&p, error));
    if (gamma < 1) TRY(td_guess_choices(&p, error));
    TRY(td_iterate_policy(&p, error));
    if (td_sum_blocks(model->pairs, count_near_ties, &p).first > 0)
        TRY(settle_near_ties(&p, error));
    td_write_policy(&p);
    for (size_t state = 0; !within && state < model->states; state++)
        if (td_action_count(model, state) && !p.planned[state]) v[state] = NAN;
    return TD_OK;
}
