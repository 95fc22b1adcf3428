#include "model/model.h"

#include "base/number.h"

#include <math.h>
#include <stdio.h>

td_label td_state_label(const td_env *env, size_t state) {
    td_label label;
    label.text[0] = '\0';
    if (td_is_continuous(env)) {
        double point[TD_MAX_DIMENSIONS];
        td_lattice_point(&env->space, state, point);
        return td_point_label(&env->space, point);
    }
    if (env->state_name)
        env->state_name(env->data, state, label.text);
    else
        snprintf(label.text, sizeof label.text, "%zu", state);
    return label;
}

td_label td_action_label(const td_env *env, size_t state, size_t action) {
    td_label label;
    label.text[0] = '\0';
    if (env->action_name)
        env->action_name(env->data, state, action, label.text);
    else
        snprintf(label.text, sizeof label.text, "%zu", action);
    return label;
}

size_t td_count_action_numbers(const td_model *model) {
    size_t count = 1;
    for (size_t pair = 0; pair < model->pairs; pair++)
        count = td_most(count, model->action_of[pair] + 1);
    return count;
}

td_status td_grow_list(td_arena *arena, td_list *list, size_t item_size, td_error *error) {
    if (list->count > TD_MAX_OUTCOMES)
        return td_fail(error, "the environment lists more than %d items at once; make it smaller",
                       TD_MAX_OUTCOMES);
    list->items = td_enlarge(arena, list->items, &list->room, list->count, item_size);
    NEED(list->room >= list->count);
    return TD_OK;
}

static td_status blame(const td_model *model, size_t state, size_t action, td_error *error) {
    return td_fail(error, "%s: state '%s', action '%s': %s", model->env->name,
                   td_state_label(model->env, state).text,
                   td_action_label(model->env, state, action).text, error->message);
}

td_status td_check_outcome(const td_model *model, size_t state, size_t action, td_outcome outcome,
                           td_error *error) {
    if (outcome.next >= model->states && outcome.ending != TD_TERMINATED)
        td_set_message(error, "next state %zu is out of range; states are 0 to %zu", outcome.next,
                       model->states - 1);
    else if (!isfinite(outcome.reward))
        td_set_message(error, "the reward is %g; it must be finite", outcome.reward);
    else
        return TD_OK;
    return blame(model, state, action, error);
}

typedef struct {
    td_arena *arena;
    td_model *model;
    VECTOR(uint32_t) state_of, action_of, first_edge;
    VECTOR(td_edge) edges;
} builder;

/* Scales the last `count` edges, whose probabilities sum to `total`, into a distribution. */
static void normalise_last(builder *b, size_t count, double total) {
    td_edge *edges = b->edges.items + b->edges.count - count;
    for (size_t i = 0; total != 1 && i < count; i++) edges[i].probability /= total;
}

static td_status add_edges(builder *b, size_t state, size_t action, const td_list *list,
                           td_error *error) {
    const size_t first = b->edges.count;
    double total = 0;
    for (size_t i = 0; i < list->count; i++) {
        const td_outcome outcome = ((const td_outcome *)list->items)[i];
        TRY(td_check_outcome(b->model, state, action, outcome, error));
        if (!(outcome.probability >= 0) || outcome.ending == TD_CUT) {
            td_set_message(error,
                           "a listed outcome needs a probability from 0 to 1, and cannot be a cut");
            return blame(b->model, state, action, error);
        }
        total += outcome.probability;
        if (outcome.probability > 0)
            PUSH(b->arena, b->edges,
                 (td_edge){.probability = outcome.probability,
                           .reward = outcome.reward,
                           .next = (uint32_t)td_least(outcome.next, b->model->states),
                           .ends = outcome.ending == TD_TERMINATED});
    }
    if (!(fabs(total - 1) <= TD_PROBABILITY_SLACK)) {
        td_set_message(error, "probabilities sum to " TD_NUMBER "; they must sum to 1", total);
        return blame(b->model, state, action, error);
    }
    PUSH(b->arena, b->first_edge, (uint32_t)b->edges.count);
    normalise_last(b, b->edges.count - first, total);
    return TD_OK;
}

static td_status add_pairs(builder *b, size_t state, td_list *list, td_error *error) {
    const td_env *env = b->model->env;
    const size_t actions =
        env->action_count ? env->action_count(env->data, state) : td_most(env->actions, 1);
    for (size_t action = 0; action < actions; action++) {
        if (td_most(actions, td_most(b->edges.count, b->state_of.count)) > TD_MAX_OUTCOMES)
            return td_fail(error, "%s has more than %d outcomes; make it smaller", env->name,
                           TD_MAX_OUTCOMES);
        if (env->outcomes) {
            FILL_LIST(b->arena, *list, sizeof(td_outcome),
                      env->outcomes(env->data, state, action, list));
            if (!list->count) continue;
            TRY(add_edges(b, state, action, list, error));
        }
        PUSH(b->arena, b->state_of, (uint32_t)state);
        PUSH(b->arena, b->action_of, (uint32_t)action);
    }
    return TD_OK;
}

/* The start distribution follows the last pair's edges. */
static td_status add_starts(builder *b, td_error *error) {
    td_model *model = b->model;
    const td_env *env = model->env;
    double total = 0;
    for (size_t state = 0; state < model->states; state++) {
        const double weight =
            env->start_weight ? env->start_weight(env->data, state) : state == env->start;
        if (!(weight > 0) || !td_action_count(model, state)) continue;
        PUSH(b->arena, b->edges, (td_edge){.probability = weight, .next = (uint32_t)state});
        total += weight;
        model->start_count++;
    }
    if (!model->start_count || !isfinite(total))
        return td_fail(
            error, "%s: the start is terminal or out of range; start in a state that has actions",
            env->name);
    normalise_last(b, model->start_count, total);
    return TD_OK;
}

td_status td_build_model(td_arena *arena, const td_env *env, td_model *model, td_error *error) {
    if (!env->outcomes && !env->step && !td_is_continuous(env))
        return td_fail(error, "%s has no callbacks; give it outcomes, step, space.step or a world",
                       env->name);
    if (env->states < 1 || env->states > TD_MAX_STATES)
        return td_fail(error, "%s has %zu states; use 1 to %d", env->name, env->states,
                       TD_MAX_STATES);

    *model = (td_model){.env = env, .states = env->states};
    builder b = {.arena = arena, .model = model};
    td_list list = {0};
    bool has_terminals = false;
    ALLOCATE(arena, model->first_pair, model->states + 1);
    PUSH(arena, b.first_edge, 0);
    for (size_t state = 0; state < model->states; state++) {
        TRY(add_pairs(&b, state, &list, error));
        model->first_pair[state + 1] = (uint32_t)b.state_of.count;
        has_terminals |= !td_action_count(model, state);
        model->most_actions = td_most(model->most_actions, td_action_count(model, state));
    }
    model->pairs = b.state_of.count;
    model->state_of = b.state_of.items;
    model->action_of = b.action_of.items;
    if (!env->outcomes) return TD_OK;

    const size_t edge_count = b.edges.count;
    TRY(add_starts(&b, error));
    for (td_edge *edge = b.edges.items; has_terminals && edge < b.edges.items + edge_count; edge++)
        edge->ends = edge->ends || !td_action_count(model, edge->next);
    model->first_edge = b.first_edge.items;
    model->edges = b.edges.items;
    model->starts = model->edges + edge_count;
    model->deterministic = edge_count == model->pairs;
    return TD_OK;
}

td_status td_ready_draws(const td_model *model, td_error *error) {
    SCOPED_ARENA(scratch);
    VECTOR(double) work = {0};
    for (size_t pair = 0; model->edges && pair <= model->pairs; pair++) {
        const size_t first = model->first_edge[pair],
                     count = pair < model->pairs ? model->first_edge[pair + 1] - first
                                                 : model->start_count;
        RESERVE(&scratch, work, count);
        td_build_alias(model->edges + first, count, work.items);
    }
    return TD_OK;
}
