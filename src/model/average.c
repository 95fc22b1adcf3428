/* A policy ends up in a recurrent class: a set of states that it never leaves. Its share of time in
 * each gives the average reward. One state of each class is then an anchor, whose value is fixed,
 * and that leaves an ordinary linear system for the rest. */
#include "model/average.h"

#include "base/number.h"
#include "base/sort.h"
#include "model/exact.h"
#include "model/system.h"

#include <float.h>
#include <math.h>

typedef struct {
    double time, reward, value; /* sums over its states; the last two are weighted by time */
    uint32_t anchor;
} recurrent_class;

typedef struct {
    td_arena *arena;
    const td_model *model;
    td_system chain;
    double *reward, *time; /* [states] */
    uint32_t *class_of;    /* [states], plus one; 0 if the state is transient */
    VECTOR(recurrent_class) classes;
} averager;

static td_status list_chain(averager *a, const double *policy, const bool *within,
                            td_error *error) {
    const td_model *model = a->model;
    TRY(td_start_system(a->arena, &a->chain, model->states, error));
    for (size_t state = 0; state < model->states; state++)
        *(within[state] ? &a->chain.reward[state] : &a->chain.leak[state]) = 1;
    for (size_t pair = 0; pair < model->pairs; pair++) {
        const uint32_t state = model->state_of[pair];
        if (!within[state] || !(policy[pair] > 0)) continue;
        a->reward[state] += policy[pair] * td_expect_reward(model, pair).mean;
        EACH_EDGE (e, model, pair)
            PUSH(a->arena, a->chain.links,
                 (td_link){state, e->next, policy[pair] * e->probability});
    }
    return TD_OK;
}

/* The most visited state that has no class yet is recurrent, unless it leads to a known class. The
 * states that it leads to are then its class. */
static td_status find_classes(averager *a, const double *policy, const bool *within,
                              td_error *error) {
    const td_model *model = a->model;
    uint32_t *order = NULL, *found = NULL;
    bool *is_seen = NULL;
    ALLOCATE(a->arena, order, model->states);
    ALLOCATE(a->arena, found, model->states);
    ALLOCATE(a->arena, is_seen, model->states);
    td_rank_by_value(a->time, model->states, order);
    for (const uint32_t *anchor = order; anchor < order + model->states; anchor++) {
        if (!within[*anchor] || is_seen[*anchor]) continue;
        const uint32_t number = (uint32_t)a->classes.count + 1;
        size_t count = 1;
        bool is_closed = true;
        found[0] = *anchor;
        is_seen[*anchor] = true;
        a->class_of[*anchor] = number;
        for (size_t i = 0; i < count; i++)
            for (size_t pair = model->first_pair[found[i]]; pair < model->first_pair[found[i] + 1];
                 pair++)
                for (const td_edge *e = td_edges_begin(model, pair);
                     policy[pair] > 0 && e < td_edges_end(model, pair); e++) {
                    is_closed &= !is_seen[e->next] || a->class_of[e->next] == number;
                    if (is_seen[e->next]) continue;
                    is_seen[found[count++] = e->next] = true;
                    a->class_of[e->next] = number;
                }
        for (size_t i = 0; !is_closed && i < count; i++) a->class_of[found[i]] = 0;
        if (is_closed) PUSH(a->arena, a->classes, (recurrent_class){.anchor = *anchor});
    }
    return TD_OK;
}

static td_status find_average(const averager *a, double *average, td_error *error) {
    recurrent_class *classes = a->classes.items;
    double scale = 0;
    for (size_t state = 0; state < a->model->states; state++) {
        if (!a->class_of[state]) continue;
        recurrent_class *c = &classes[a->class_of[state] - 1];
        c->time += a->time[state];
        c->reward += a->time[state] * a->reward[state];
        scale = fmax(scale, fabs(a->reward[state]));
    }
    for (const recurrent_class *c = classes; c < classes + a->classes.count; c++) {
        if (c == classes) *average = c->reward / c->time;
        if (fabs(c->reward / c->time - *average) <= 1e-10 * scale) continue;
        return td_fail(error,
                       "the average reward is " TD_NUMBER " from state '%s' and " TD_NUMBER
                       " from '%s'; start among states that reach one another, or use a --gamma",
                       *average, td_state_label(a->model->env, classes->anchor).text,
                       c->reward / c->time, td_state_label(a->model->env, c->anchor).text);
    }
    return TD_OK;
}

static td_status mixes_too_slowly(td_error *error) {
    return td_fail(error, "the problem mixes too slowly for its differential values to be found to "
                          "9 digits; use a --gamma");
}

/* Solves for the values when each step pays its state's `reward` (0 if that is NULL) minus
 * `offset`. Each anchor is fixed at minus its class's mean value from the solution before, or at
 * first 0, so a second solution has a mean of 0. */
static td_status solve_from_anchors(averager *a, const double *reward, double offset, double *v,
                                    td_error *error) {
    td_system *system = &a->chain;
    size_t endless = SIZE_MAX;
    for (size_t state = 0; state < system->size; state++)
        system->reward[state] = system->leak[state] > 0 ? 0 : (reward ? reward[state] : 0) - offset;
    for (size_t i = 0; i < a->classes.count; i++) {
        const recurrent_class *c = &a->classes.items[i];
        system->leak[c->anchor] = 1;
        system->reward[c->anchor] = -c->value / c->time;
    }
    for (size_t k = 0; k < system->links.count; k++)
        if (system->leak[system->links.items[k].from] > 0) system->links.items[k].weight = 0;
    const td_status status = td_solve_system(system, v, &endless, error);
    if (endless == SIZE_MAX) return status;
    return mixes_too_slowly(error);
}

td_status td_evaluate_average(const td_model *model, const double *policy, const bool *within,
                              double *v, double *average, td_error *error) {
    SCOPED_ARENA(arena);
    averager a = {&arena, .model = model};
    ALLOCATE(&arena, a.reward, model->states);
    ALLOCATE(&arena, a.time, model->states);
    ALLOCATE(&arena, a.class_of, model->states);
    TRY(list_chain(&a, policy, within, error));
    TRY(td_count_visits(&a.chain, a.time, error));
    TRY(find_classes(&a, policy, within, error));
    TRY(find_average(&a, average, error));
    TRY(solve_from_anchors(&a, NULL, -1, v, error)); /* the expected steps to an anchor */
    const double longest_way = td_largest_size(v, model->states),
                 scale = td_largest_size(a.reward, model->states);
    TRY(solve_from_anchors(&a, a.reward, *average, v, error));
    for (size_t state = 0; state < model->states; state++)
        if (a.class_of[state])
            a.classes.items[a.class_of[state] - 1].value += a.time[state] * v[state];
    TRY(solve_from_anchors(&a, a.reward, *average, v, error));
    /* The average's rounding error is paid at every step on the way to an anchor. */
    if (DBL_EPSILON * scale * longest_way > 1e-9 * fmax(td_largest_size(v, model->states), scale))
        return mixes_too_slowly(error);
    for (size_t state = 0; state < model->states; state++)
        if (!within[state]) v[state] = NAN;
    return TD_OK;
}

/* The Bellman optimality equation, which proves that no policy has a higher average. */
static bool is_optimal(const td_model *model, const double *v, double average) {
    double scale = 0, largest_gain = 0;
    for (size_t pair = 0; pair < model->pairs; pair++) {
        const double here = v[model->state_of[pair]];
        if (isnan(here)) continue;
        scale = fmax(scale, fabs(here) + td_expect_reward(model, pair).size);
        largest_gain = fmax(largest_gain, td_action_value(model, pair, 1, v) - average - here);
    }
    return largest_gain <= 1e-10 * scale;
}

/* With gamma near enough to 1, the best discounted policy also has the best average (Blackwell,
 * 1962). */
td_status td_find_best_average(const td_model *model, const bool *within, double *v, double *policy,
                               double *average, td_error *error) {
    static const double gammas[] = {1 - 1e-3, 1 - 1e-5, 1 - 1e-7, 1 - 1e-10};
    td_status status = TD_OK;
    for (size_t i = 0; i < COUNT_OF(gammas); i++) {
        TRY(td_find_optimal(model, gammas[i], within, v, policy, error));
        status = td_evaluate_average(model, policy, within, v, average, error);
        if (status == TD_OK && is_optimal(model, v, *average)) return TD_OK;
    }
    TRY(status);
    return mixes_too_slowly(error);
}
