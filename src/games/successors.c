#include "games/successors.h"

#include <stdio.h>

static bool has_chain(const td_adaptor *a) { return a->setup->chain.slots; }

static td_slot_origin origin_ahead(const td_adaptor *a) {
    return a->setup->chain.origins[a->ahead - a->setup->chain.slots];
}

void td_adaptor_start_run(td_adaptor *a, td_rng rng) {
    a->walker = (td_walker){.rng = rng};
    a->ahead = NULL;
}

static void start(void *data, void *state, td_rng *rng) {
    td_adaptor *a = data;
    const td_env *env = a->model->env;
    size_t first = 0;
    if (has_chain(a)) {
        if (!a->ahead) { /* after a termination, the walk has already started afresh */
            a->walker.row = a->setup->chain.start;
            a->ahead = td_walk(&a->setup->chain, &a->walker);
        }
        first = a->ahead->from - 1;
    } else {
        first = a->model->edges ? td_draw_start(a->model, rng)
                : env->reset    ? env->reset(env->data, rng)
                                : env->start;
    }
    if (first >= env->states || !td_action_count(a->model, first))
        a->status = td_fail(
            &a->error, "%s: the start state %zu is terminal or out of range; states are 0 to %zu",
            env->name, first, env->states - 1);
    *(td_place *)state = (td_place){(uint32_t)first, TD_NO_PAIR};
}

static void list_actions(void *data, const void *state, td_list *list) {
    const td_model *model = ((const td_adaptor *)data)->model;
    const uint32_t here = ((const td_place *)state)->state;
    for (uint32_t pair = model->first_pair[here]; pair < model->first_pair[here + 1]; pair++)
        td_add(list, &(td_place){here, pair}, sizeof(td_place));
}

static void list_successors(void *data, const void *state, td_list *list) {
    const td_model *model = ((const td_adaptor *)data)->model;
    const uint32_t here = ((const td_place *)state)->state;
    for (uint32_t pair = model->first_pair[here]; pair < model->first_pair[here + 1]; pair++)
        td_add(list, &(td_place){model->edges[pair].next, pair}, sizeof(td_place));
}

static td_ending arrive(void *data, const void *after, double *reward) {
    const td_edge *edge =
        &((const td_adaptor *)data)->model->edges[((const td_place *)after)->pair];
    *reward = edge->reward;
    return edge->ends ? TD_TERMINATED : TD_RUNNING;
}

static uint32_t draw_fixed_pair(const td_adaptor *a, size_t state, td_rng *rng) {
    if (has_chain(a)) return origin_ahead(a).pair;
    const uint32_t first = a->model->first_pair[state];
    return first + (uint32_t)td_draw_weighted(a->setup->policy + first,
                                              td_action_count(a->model, state), 1,
                                              td_random_bits(rng));
}

static td_status choose_fixed(void *data, const td_choice *choice, size_t *chosen,
                              td_error *error) {
    const td_adaptor *a = data;
    const size_t state = ((const td_place *)choice->state)->state;
    *chosen = draw_fixed_pair(a, state, choice->rng) - a->model->first_pair[state];
    return TD_OK;
}

static td_outcome simulate(td_adaptor *a, const td_place *place, td_rng *rng) {
    const td_model *model = a->model;
    td_outcome outcome =
        model->env->step(model->env->data, place->state, model->action_of[place->pair], rng);
    a->status =
        td_check_outcome(model, place->state, model->action_of[place->pair], outcome, &a->error);
    if (a->status != TD_OK || outcome.next >= model->states)
        return (td_outcome){model->states, a->status == TD_OK ? outcome.reward : 0,
                            .ending = TD_TERMINATED};
    if (!td_action_count(model, outcome.next)) outcome.ending = TD_TERMINATED;
    return outcome;
}

static td_ending move(void *data, void *state, td_rng *rng, double *reward) {
    td_adaptor *a = data;
    td_place *place = state;
    if (!a->world.next_states) place->pair = draw_fixed_pair(a, place->state, rng);
    td_outcome outcome;
    if (a->model->edges) {
        const td_edge *edge = has_chain(a) ? &a->model->edges[origin_ahead(a).edge]
                                           : td_draw_outcome(a->model, place->pair, rng);
        if (has_chain(a)) a->ahead = td_walk(&a->setup->chain, &a->walker);
        outcome = (td_outcome){edge->next, edge->reward,
                               .ending = edge->ends ? TD_TERMINATED : TD_RUNNING};
    } else {
        outcome = simulate(a, place, rng);
    }
    *place = (td_place){(uint32_t)outcome.next, place->pair}; /* the pair stays, to name the move */
    *reward = outcome.reward;
    return outcome.ending;
}

static size_t number(void *data, const void *state) {
    const td_place *place = state;
    return ((const td_adaptor *)data)->setup->values == TD_ACTION_VALUES ? place->pair
                                                                         : place->state;
}

td_place td_place_of_key(const td_adaptor *a, size_t key) {
    return (td_place){(uint32_t)td_state_of_key(a->model, a->setup->values, key),
                      (uint32_t)key - 1};
}

/* The state's features or else one input for each state, and then one for each action. */
static void encode(void *data, const void *state, td_list *features) {
    const td_adaptor *a = data;
    const td_env *env = a->model->env;
    const td_place *place = state;
    if (env->features)
        env->features(env->data, place->state, features);
    else
        td_add_feature(features, place->state, 1);
    if (a->setup->values == TD_ACTION_VALUES)
        td_add_feature(features, a->setup->state_inputs + a->model->action_of[place->pair], 1);
}

static void name_state(const td_env *env, size_t state, char *text) {
    snprintf(text, TD_NAME_SIZE, "%s", state < env->states ? td_state_label(env, state).text : "");
}

static void name(void *data, const void *state, char *text) {
    name_state(((const td_adaptor *)data)->model->env, ((const td_place *)state)->state, text);
}

static void name_move(void *data, const void *state, const void *after, char *text) {
    const td_model *model = ((const td_adaptor *)data)->model;
    const size_t pair = ((const td_place *)after)->pair;
    snprintf(text, TD_NAME_SIZE, "%s",
             td_action_label(model->env, model->state_of[pair], model->action_of[pair]).text);
}

void td_name_destination(const td_adaptor *a, const td_place *after, char *text) {
    const td_model *model = a->model;
    const bool certain =
        model->edges && td_edges_begin(model, after->pair) + 1 == td_edges_end(model, after->pair);
    name_state(model->env, certain ? td_edges_begin(model, after->pair)->next : SIZE_MAX, text);
}

static void tally(void *data, const void *last_state, double *statistics) {
    const td_env *env = ((const td_adaptor *)data)->model->env;
    const size_t state = ((const td_place *)last_state)->state;
    if (env->tally && state < env->states) env->tally(env->data, state, statistics);
}

void td_adapt(const td_plan *plan, const td_setup *setup, td_adaptor *a) {
    *a = (td_adaptor){.model = &plan->task.model,
                      .setup = setup,
                      .world = {.state_size = sizeof(td_place),
                                .start = start,
                                .move = move,
                                .number = number,
                                .encode = encode,
                                .tally = tally,
                                .name = name,
                                .name_move = name_move}};
    if (setup->values == TD_ACTION_VALUES || plan->report == TD_REPORT_CHOICES)
        a->world.next_states = list_actions;
    if (!plan->follows_values) {
        a->world.choose = choose_fixed;
    } else if (setup->values != TD_ACTION_VALUES) {
        a->world.next_states = list_successors;
        a->world.arrive = arrive;
        a->world.move = NULL;
    }
}
