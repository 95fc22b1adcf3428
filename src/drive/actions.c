/* An agent on numbered states, which takes one action at a time. It learns action values, or under
 * a fixed policy state values too. */
#include "drive/agent.h"
#include "drive/inputs.h"

typedef struct {
    td_agent agent;
    const td_model *model;
    bool by_pair;
    const td_weights *weights; /* of a table or features */
    uint32_t *keys;            /* each key, in order, as inputs for a network */
    double *values, *work;     /* [most actions] */
    td_place *choices;         /* [most actions], for a callback */

    uint32_t state, pair;
    bool has_pair; /* SARSA has chosen it already */

    /* A fixed policy on listed outcomes draws each action with its outcome, from the chain. */
    const td_chain *chain;
    td_walker walker;
} actor;

static void restart(td_agent *agent) {
    actor *a = (actor *)agent;
    a->walker = (td_walker){.rng = agent->rng};
}

static td_slot_origin origin_ahead(const actor *a) {
    return a->chain->origins[a->walker.ahead - a->chain->slots];
}

static td_status start_episode(actor *a, td_error *error) {
    const td_env *env = a->model->env;
    size_t first = 0;
    if (a->chain) {
        /* After a termination, the walk has already started afresh. */
        if (!a->walker.ahead) td_walk_afresh(a->chain, &a->walker);
        first = a->model->state_of[origin_ahead(a).pair];
    } else {
        first = a->model->edges ? td_draw_start(a->model, &a->agent.rng)
                : env->reset    ? env->reset(env->data, &a->agent.rng)
                                : env->start;
    }
    if (first >= env->states || !td_action_count(a->model, first))
        return td_fail(error,
                       "%s: the start state %zu is terminal or out of range; states are 0 to %zu",
                       env->name, first, env->states - 1);
    a->state = (uint32_t)first;
    a->has_pair = false;
    td_begin_episode(&a->agent);
    return TD_OK;
}

INLINE td_status value_actions(actor *a, size_t state, const double **values, td_error *error) {
    td_estimator *e = a->agent.estimator;
    const size_t first = 1 + a->model->first_pair[state];
    const size_t count = td_action_count(a->model, state);
    *values = a->weights ? td_values_from(a->weights, first, count, a->values) : a->values;
    return a->weights ? TD_OK : e->type->evaluate(e, a->keys + first, count, a->values, error);
}

/* Empty if the pair leaves its next state to chance. */
static td_label destination_label(const td_model *model, size_t pair) {
    const bool is_certain =
        model->edges && td_edges_begin(model, pair) + 1 == td_edges_end(model, pair);
    return td_next_state_label(model->env,
                               is_certain ? td_edges_begin(model, pair)->next : SIZE_MAX);
}

static td_status show_choices(const actor *a, size_t state, const double *values, size_t chosen,
                              td_error *error) {
    const td_model *model = a->model;
    for (size_t i = 0; i < td_action_count(model, state); i++) {
        const size_t pair = model->first_pair[state] + i;
        const td_choice_row row = {a->agent.episode,
                                   a->agent.length + 1,
                                   td_state_label(model->env, state),
                                   td_action_label(model->env, state, model->action_of[pair]),
                                   destination_label(model, pair),
                                   values ? values[i] : NAN,
                                   i == chosen};
        TRY(td_put_choice_row(a->agent.job->rows, &row, error));
    }
    return TD_OK;
}

static td_status ask_callback(actor *a, uint32_t state, const double *values, size_t *chosen,
                              td_error *error) {
    const size_t count = td_action_count(a->model, state);
    for (uint32_t i = 0; i < count; i++)
        a->choices[i] = (td_place){state, a->model->first_pair[state] + i};
    const td_choice choice = {
        &(td_place){state, TD_NO_PAIR}, a->choices, count, values, values, &a->agent.rng};
    return td_ask_player(&a->agent.plan->own_policy, choice, chosen, error);
}

/* `is_taken` is false for an action that SARSA chooses only to learn from. */
INLINE td_status choose(actor *a, uint32_t state, bool is_taken, bool is_usual, td_error *error) {
    td_agent *agent = &a->agent;
    const uint32_t first = a->model->first_pair[state];
    const size_t count = td_action_count(a->model, state);
    const double *values = NULL;
    size_t chosen = 0;
    if (is_usual || !agent->setup->policy) {
        TRY(value_actions(a, state, &values, error));
        if (!is_usual && agent->plan->own_policy.choose)
            TRY(ask_callback(a, state, values, &chosen, error));
        else
            chosen =
                td_choose(&agent->chooser, values, count, td_random_bits(&agent->rng), a->work);
        if (RARELY(!td_is_sane(agent, values[chosen]))) agent->diverged |= agent->learning;
    } else if (a->chain) {
        chosen = origin_ahead(a).pair - first;
    } else {
        chosen =
            td_draw_weighted(agent->setup->policy + first, count, 1, td_random_bits(&agent->rng));
    }
    a->pair = first + (uint32_t)chosen;
    return !is_usual && agent->plan->report == TD_REPORT_CHOICES && is_taken
               ? show_choices(a, state, values, chosen, error)
               : TD_OK;
}

static td_status simulate(actor *a, td_outcome *outcome, td_error *error) {
    const td_model *model = a->model;
    const size_t action = model->action_of[a->pair];
    *outcome = model->env->step(model->env->data, a->state, action, &a->agent.rng);
    TRY(td_check_outcome(model, a->state, action, *outcome, error));
    outcome->next = td_least(outcome->next, model->states);
    if (outcome->next == model->states || !td_action_count(model, outcome->next))
        outcome->ending = TD_TERMINATED;
    a->agent.scale = fmax(a->agent.scale, fabs(outcome->reward));
    return TD_OK;
}

INLINE td_status take_action(actor *a, td_outcome *outcome, bool is_usual, td_error *error) {
    if (!is_usual && !a->model->edges) return simulate(a, outcome, error);
    const bool walks = !is_usual && a->chain;
    const td_edge *edge = walks ? &a->model->edges[origin_ahead(a).edge]
                                : td_draw_outcome(a->model, a->pair, &a->agent.rng);
    if (walks) td_walk(a->chain, &a->walker);
    *outcome =
        (td_outcome){edge->next, edge->reward, .ending = edge->ends ? TD_TERMINATED : TD_RUNNING};
    return TD_OK;
}

static td_status list_next_actions(actor *a, size_t state, td_successors *actions,
                                   td_error *error) {
    const td_agent *agent = &a->agent;
    actions->count = td_action_count(a->model, state);
    TRY(value_actions(a, state, &actions->values, error));
    if (agent->setup->policy)
        actions->shares = agent->setup->policy + a->model->first_pair[state];
    else if (agent->method->needs_probabilities)
        actions->shares =
            td_probabilities(&agent->chooser, actions->values, actions->count, a->work);
    return TD_OK;
}

INLINE td_status learn(actor *a, uint32_t key, uint32_t next_state, bool is_usual,
                       td_error *error) {
    td_agent *agent = &a->agent;
    td_estimator *e = agent->estimator;
    const bool goes_on = agent->ending != TD_TERMINATED,
               lists_actions = agent->method->target == TD_NEXT_ACTIONS;
    td_successors listed, *actions = lists_actions ? &listed : NULL;
    if (actions)
        listed = (td_successors){.coin = agent->method->needs_coin &&
                                         td_toss(td_random_bits(&agent->rng))};
    uint32_t next = TD_END;
    if (goes_on && lists_actions) {
        TRY(list_next_actions(a, next_state, actions, error));
        next = 1 + a->model->first_pair[next_state];
    } else if (goes_on && (is_usual || a->by_pair)) {
        /* SARSA chooses before it updates, and then takes the action that it learned from. */
        TRY(choose(a, next_state, agent->ending == TD_RUNNING, is_usual, error));
        a->has_pair = true;
        next = 1 + a->pair;
    } else if (goes_on) {
        next = 1 + next_state;
    }
    agent->delta = 0;
    if (is_usual || !e->wants_delta) /* so it is no network, and no visit needs noting */
        return td_learn_step(e->learners, (td_step){key, next, agent->reward},
                             agent->ending == TD_CUT, actions, &agent->delta, error);
    const td_sequel sequel = {&agent->reward, goes_on ? &next : NULL, actions,
                              agent->ending != TD_RUNNING};
    TRY(e->type->learn(e, &sequel, &agent->delta, error));
    /* A table of listed outcomes is judged in the report, as it is after the other drivers. */
    if (!a->weights || !a->model->edges) agent->diverged |= !td_is_sane(agent, agent->delta);
    return TD_OK;
}

static td_status show_step(const actor *a, uint32_t key, uint32_t pair, size_t next,
                           td_error *error) {
    const td_agent *agent = &a->agent;
    const td_env *env = a->model->env;
    const td_label state = td_state_label(env, a->state),
                   action = td_action_label(env, a->state, a->model->action_of[pair]),
                   next_state = td_next_state_label(env, next);
    return td_hold_step_row(agent->step_rows,
                            (td_step_row){agent->episode, state.text, action.text, next_state.text,
                                          agent->reward, agent->delta, agent->ending},
                            agent->estimator ? &key : NULL, error);
}

/* `is_usual` is a constant, which leaves out of the loop all that control in a table does not use:
 * see `advance`. */
INLINE td_status step(td_agent *agent, bool is_usual, td_error *error) {
    actor *a = (actor *)agent;
    td_estimator *e = agent->estimator;
    if (!agent->in_episode) TRY(start_episode(a, error));
    if (!a->has_pair) TRY(choose(a, a->state, true, is_usual, error));
    a->has_pair = false;
    const uint32_t pair = a->pair, key = 1 + (is_usual || a->by_pair ? pair : a->state);
    if (!is_usual && e && e->wants_delta)
        TRY(e->type->visit(e, &(uint32_t){key}, agent->learning, error));

    td_outcome outcome;
    TRY(take_action(a, &outcome, is_usual, error));
    td_count_step(agent, outcome.reward, outcome.ending);
    agent->delta = NAN;
    if (is_usual || agent->learning) TRY(learn(a, key, (uint32_t)outcome.next, is_usual, error));
    if (!is_usual && agent->step_rows) TRY(show_step(a, key, pair, outcome.next, error));
    a->state = (uint32_t)outcome.next;
    if (!is_usual && agent->ending == TD_CUT) a->walker.ahead = NULL;
    return td_finish_step(agent, error);
}

static td_status any_step(td_agent *agent, td_error *error) { return step(agent, false, error); }
INLINE td_status usual_step(td_agent *agent, td_error *error) { return step(agent, true, error); }

static td_status advance(td_agent *agent, uint64_t until, td_error *error) {
    const td_plan *plan = agent->plan;
    const bool is_usual = plan->follows_values && !agent->estimator->wants_delta &&
                          !plan->own_policy.choose && !td_shows_steps(plan);
    return is_usual ? td_advance_by_steps(agent, until, usual_step, error)
                    : td_advance_by_steps(agent, until, any_step, error);
}

static td_status play(td_agent *agent, double *record, td_error *error) {
    const actor *a = (actor *)agent;
    const td_env *env = a->model->env;
    double statistics[TD_MAX_REWARDS] = {0};
    do TRY(any_step(agent, error));
    while (agent->in_episode);
    record[TD_PLAYED_RETURN] = agent->reward_sum;
    if (env->tally && a->state < env->states) env->tally(env->data, a->state, statistics);
    memcpy(record + TD_PLAYED_STATISTICS, statistics,
           agent->plan->statistic_count * sizeof *record);
    return TD_OK;
}

static td_status present_value(void *agent, const void *key, double *value, td_error *error) {
    td_estimator *e = ((td_agent *)agent)->estimator;
    return e->type->evaluate(e, key, 1, value, error);
}

td_status td_drive_actions(const td_job *job, td_error *error) {
    static const td_agent_type type = {restart, advance, play};
    SCOPED_ARENA(arena);
    const td_setup *setup = job->setup;
    actor a = {.model = &job->plan->task.model,
               .by_pair = setup->values == TD_ACTION_VALUES,
               .chain = setup->chain.slots ? &setup->chain : NULL};
    td_numbered numbered = {a.model, setup};
    TRY(td_open_agent(&arena, job, &type, td_encode_keys(&numbered), &a.agent, error));
    ALLOCATE(&arena, a.values, a.model->most_actions);
    ALLOCATE(&arena, a.work, a.model->most_actions);
    ALLOCATE(&arena, a.choices, a.model->most_actions);
    const td_learners *learners = a.agent.estimator ? a.agent.estimator->learners : NULL;
    if (learners) a.weights = learners->methods.items->weights;
    if (!a.weights) ALLOCATE(&arena, a.keys, setup->keys);
    for (uint32_t key = 0; a.keys && key < setup->keys; key++) a.keys[key] = key;
    return td_run_agent(&a.agent, present_value, error);
}
