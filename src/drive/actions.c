/* An agent on numbered or continuous states, which takes one action at a time. It learns action
 * values, or under a fixed policy state values too. */
#include "drive/agent.h"
#include "drive/dyna.h"
#include "drive/inputs.h"
#include "drive/points.h"

enum { DEFAULT_PLANNING = 10 };

typedef struct {
    td_agent agent;
    const td_model *model;
    td_points *points; /* if states are continuous; a state is then the slot of a point */
    bool by_pair;
    const td_weights *weights; /* of a table or features */
    uint32_t *keys;            /* [most actions], as inputs for a network */
    double *values, *work;     /* [most actions] */
    td_place *choices;         /* [most actions], for a callback */

    uint32_t state, pair;
    bool has_pair; /* SARSA has chosen it already */

    /* A fixed policy on listed outcomes draws each action with its outcome, from the chain. */
    const td_chain *chain;
    td_walker walker;

    td_alpha falling_epsilon; /* if the agent counts its visits to states */
    td_dyna *dyna;            /* if it plans */
    size_t planning;
} actor;

/* The loop is compiled once for each of these, so that plain control leaves out all that it does
 * not use: see `advance`. */
typedef enum { ANYTHING, CONTROL_IN_MODEL, CONTROL_IN_SPACE } form;

INLINE const td_points *points_of(const actor *a, form f) {
    return f == CONTROL_IN_MODEL ? NULL : a->points;
}

INLINE td_span pairs_of(const actor *a, size_t state, form f) {
    const td_points *points = points_of(a, f);
    if (points) return (td_span){(uint32_t)(state * points->actions), (uint32_t)points->actions};
    return (td_span){a->model->first_pair[state], (uint32_t)td_action_count(a->model, state)};
}

static td_label state_label(const actor *a, size_t state) {
    return a->points ? td_point_label(&a->model->env->space, td_point_in(a->points, state))
                     : td_next_state_label(a->model->env, state);
}

static td_label action_label(const actor *a, size_t state, size_t pair) {
    return a->points ? td_action_label(a->model->env, 0, pair % a->points->actions)
                     : td_action_label(a->model->env, state, a->model->action_of[pair]);
}

static void restart(td_agent *agent) {
    actor *a = (actor *)agent;
    a->walker = (td_walker){.rng = agent->rng};
    if (a->dyna) td_forget_steps(a->dyna);
}

static td_slot_origin origin_ahead(const actor *a) {
    return a->chain->origins[a->walker.ahead - a->chain->slots];
}

static td_status find_first_point(actor *a, size_t *first, td_error *error) {
    const td_env *env = a->model->env;
    td_free_slots(&a->points->slots);
    TRY(td_lend_slot(a->points, first, error));
    double *point =
        memset(td_point_in(a->points, *first), 0, a->points->dimensions * sizeof *point);
    env->space.start(env->data, point, &a->agent.rng);
    return td_describe_point(a->points, *first, error);
}

static td_status find_first_state(actor *a, size_t *first, td_error *error) {
    const td_env *env = a->model->env;
    if (a->chain) {
        /* After a termination, the walk has already started afresh. */
        if (!a->walker.ahead) td_walk_afresh(a->chain, &a->walker);
        *first = a->model->state_of[origin_ahead(a).pair];
    } else {
        *first = a->model->edges ? td_draw_start(a->model, &a->agent.rng)
                 : env->reset    ? env->reset(env->data, &a->agent.rng)
                                 : env->start;
    }
    if (*first < env->states && td_action_count(a->model, *first)) return TD_OK;
    return td_fail(error,
                   "%s: the start state %zu is terminal or out of range; states are 0 to %zu",
                   env->name, *first, env->states - 1);
}

static td_status start_episode(actor *a, td_error *error) {
    size_t first = 0;
    a->has_pair = a->model->starts_anywhere;
    if (a->has_pair) {
        a->pair = (uint32_t)td_random_below(&a->agent.rng, a->model->pairs);
        first = a->model->state_of[a->pair];
    } else {
        TRY((a->points ? find_first_point : find_first_state)(a, &first, error));
    }
    a->state = (uint32_t)first;
    td_begin_episode(&a->agent);
    return TD_OK;
}

/* The values of `count` keys from `first` on. */
INLINE td_status value_keys(actor *a, uint32_t first, uint32_t count, const double **values,
                            td_error *error) {
    td_estimator *e = a->agent.estimator;
    *values = a->weights ? td_values_from(a->weights, first, count, a->values) : a->values;
    if (a->weights) return TD_OK;
    for (uint32_t i = 0; i < count; i++) a->keys[i] = first + i;
    return e->type->evaluate(e, a->keys, count, a->values, error);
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
    const td_span pairs = pairs_of(a, state, ANYTHING);
    for (size_t i = 0; i < pairs.count; i++) {
        const td_choice_row row = {a->agent.episode,
                                   a->agent.length + 1,
                                   state_label(a, state),
                                   action_label(a, state, pairs.first + i),
                                   destination_label(a->model, pairs.first + i),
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

/* The policy for the next visit to a state, which counts as its n-th. */
INLINE const td_chooser *chooser_in(actor *a, size_t state, form f) {
    td_agent *agent = &a->agent;
    if (f || !agent->state_visits.count) return &agent->chooser;
    const td_alpha e = a->falling_epsilon;
    const double n = agent->state_visits.items[state] + 1 + e.prior;
    agent->chooser =
        td_make_chooser(TD_EGREEDY, fmin(e.numerator / (e.power == 1 ? n : pow(n, e.power)), 1), 0);
    return &agent->chooser;
}

/* `is_taken` is false for an action that SARSA chooses only to learn from. */
INLINE td_status choose(actor *a, uint32_t state, bool is_taken, form f, td_error *error) {
    td_agent *agent = &a->agent;
    const td_span pairs = pairs_of(a, state, f);
    const double *values = NULL;
    size_t chosen = 0;
    if (f || !agent->setup->policy) {
        TRY(value_keys(a, 1 + pairs.first, pairs.count, &values, error));
        if (!f && agent->plan->own_policy.choose)
            TRY(ask_callback(a, state, values, &chosen, error));
        else
            chosen = td_choose(chooser_in(a, state, f), values, pairs.count,
                               td_random_bits(&agent->rng), a->work);
        if (RARELY(!td_is_sane(agent, values[chosen]))) agent->diverged |= agent->learning;
    } else if (a->chain) {
        chosen = origin_ahead(a).pair - pairs.first;
    } else {
        const double *behavior = a->points ? a->points->behavior.items : agent->setup->behavior;
        chosen =
            td_draw_weighted(behavior + pairs.first, pairs.count, 1, td_random_bits(&agent->rng));
    }
    a->pair = pairs.first + (uint32_t)chosen;
    return !f && agent->plan->report == TD_REPORT_CHOICES && is_taken
               ? show_choices(a, state, values, chosen, error)
               : TD_OK;
}

INLINE td_status move_point(actor *a, td_outcome *outcome, td_error *error) {
    const td_env *env = a->model->env;
    td_points *points = a->points;
    TRY(td_lend_slot(points, &outcome->next, error));
    double *point = td_point_in(points, outcome->next), reward = 0;
    const double *from = td_point_in(points, a->state);
    for (size_t d = 0, count = points->dimensions; d < count; d++) {
        point[d] = from[d];
        KEEP_ORDER; /* a point is too short for vectors to pay */
    }
    outcome->ending = env->space.step(env->data, point, a->pair - a->state * points->actions,
                                      &a->agent.rng, &reward);
    outcome->reward = reward;
    if (RARELY(!(fabs(reward) <= a->agent.scale))) {
        if (!isfinite(reward))
            return td_fail(error, "%s gives a reward of %g; it must be finite", env->name, reward);
        a->agent.scale = fabs(reward);
    }
    return td_describe_point(points, outcome->next, error);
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

INLINE td_status take_action(actor *a, td_outcome *outcome, form f, td_error *error) {
    if (points_of(a, f)) return move_point(a, outcome, error);
    if (!f && !a->model->edges) return simulate(a, outcome, error);
    const bool walks = !f && a->chain;
    const td_edge *edge = walks ? &a->model->edges[origin_ahead(a).edge]
                                : td_draw_outcome(a->model, a->pair, &a->agent.rng);
    if (walks) td_walk(a->chain, &a->walker);
    *outcome =
        (td_outcome){edge->next, edge->reward, .ending = edge->ends ? TD_TERMINATED : TD_RUNNING};
    return TD_OK;
}

static td_status list_next_actions(actor *a, size_t state, td_span pairs, td_successors *actions,
                                   td_error *error) {
    const td_agent *agent = &a->agent;
    actions->count = pairs.count;
    TRY(value_keys(a, 1 + pairs.first, pairs.count, &actions->values, error));
    if (agent->setup->policy)
        actions->shares =
            (a->points ? a->points->policy.items : agent->setup->policy) + pairs.first;
    else if (agent->method->needs_probabilities)
        actions->shares = td_probabilities(chooser_in(a, state, ANYTHING), actions->values,
                                           actions->count, a->work);
    return TD_OK;
}

INLINE td_status learn(actor *a, uint32_t key, uint32_t pair, uint32_t next_state, form f,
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
        TRY(list_next_actions(a, next_state, pairs_of(a, next_state, f), actions, error));
        next = 1 + pairs_of(a, next_state, f).first;
    } else if (goes_on && (f || a->by_pair)) {
        /* SARSA chooses before it updates, and then takes the action that it learned from. */
        TRY(choose(a, next_state, agent->ending == TD_RUNNING, f, error));
        a->has_pair = true;
        next = 1 + a->pair;
    } else if (goes_on) {
        next = 1 + next_state;
    }
    const td_ratio *ratios = f || !agent->setup->ratios ? NULL
                             : a->points                ? a->points->ratios.items
                                                        : agent->setup->ratios;
    const td_ratio found = ratios ? td_ratio_of(ratios, a->by_pair, pair, next) : (td_ratio){0},
                   *ratio = ratios ? &found : NULL;
    const double reward = f ? agent->reward : agent->reward - agent->average; /* (10.10) */
    agent->delta = 0;
    if (f || !e->wants_delta) /* so it is no network, and no visit needs noting */
        return td_learn_step(e->learners, (td_step){key, next, reward}, ratio,
                             agent->ending == TD_CUT, actions, &agent->delta, error);
    const td_sequel sequel = {&reward, goes_on ? &next : NULL, actions, agent->ending != TD_RUNNING,
                              ratio};
    TRY(e->type->learn(e, &sequel, &agent->delta, error));
    /* A table of listed outcomes is judged in the report, as it is after the other drivers. */
    if (!a->weights || !a->model->edges) agent->diverged |= !td_is_sane(agent, agent->delta);
    return TD_OK;
}

static td_status learn_average(td_agent *agent, td_error *error) {
    agent->average += agent->plan->beta * agent->delta;
    REFUSE_IF(agent->ending == TD_TERMINATED,
              "--average is for tasks that never end, and an episode of %s has; use a --gamma",
              agent->plan->task.env->name);
    return TD_OK;
}

/* Dyna's steps (e) and (f): add the real step to the model, and learn from imagined ones. */
static td_status plan(actor *a, uint32_t pair, td_outcome outcome, td_error *error) {
    td_agent *agent = &a->agent;
    const uint32_t next = outcome.ending == TD_TERMINATED ? TD_DYNA_END : (uint32_t)outcome.next;
    TRY(td_remember_step(a->dyna, (td_dyna_step){pair, next, outcome.reward}, error));
    for (size_t i = 0; i < a->planning; i++) {
        const td_dyna_step s = td_imagine_step(a->dyna, &agent->rng);
        td_step step = {1 + s.pair, TD_END, s.reward - agent->average};
        td_successors actions = {0};
        if (s.next != TD_DYNA_END) {
            const td_span pairs = pairs_of(a, s.next, CONTROL_IN_MODEL);
            step.next = 1 + pairs.first;
            actions.count = pairs.count;
            TRY(value_keys(a, step.next, pairs.count, &actions.values, error));
        }
        TRY(td_learn_step(agent->estimator->learners, step, NULL, false, &actions, &(double){0},
                          error));
    }
    return TD_OK;
}

static td_status show_step(const actor *a, uint32_t key, uint32_t pair, size_t next,
                           td_error *error) {
    const td_agent *agent = &a->agent;
    const td_label state = state_label(a, a->state), action = action_label(a, a->state, pair),
                   next_state = state_label(a, next);
    return td_hold_step_row(agent->step_rows,
                            (td_step_row){agent->episode, state.text, action.text, next_state.text,
                                          agent->reward, agent->delta, agent->ending},
                            agent->estimator ? &key : NULL, error);
}

INLINE td_status step(td_agent *agent, form f, td_error *error) {
    actor *a = (actor *)agent;
    td_estimator *e = agent->estimator;
    if (!agent->in_episode) TRY(start_episode(a, error));
    if (!a->has_pair) TRY(choose(a, a->state, true, f, error));
    a->has_pair = false;
    const uint32_t pair = a->pair, key = 1 + (f || a->by_pair ? pair : a->state);
    if (!f && e && e->wants_delta) TRY(e->type->visit(e, &(uint32_t){key}, agent->learning, error));

    if (!f && agent->state_visits.count) agent->state_visits.items[a->state]++;

    td_outcome outcome;
    TRY(take_action(a, &outcome, f, error));
    td_count_step(agent, outcome.reward, outcome.ending);
    agent->delta = NAN;
    if (f || agent->learning) TRY(learn(a, key, pair, (uint32_t)outcome.next, f, error));
    if (!f && agent->step_rows) TRY(show_step(a, key, pair, outcome.next, error));
    if (!f && agent->learning && agent->plan->task.is_average) TRY(learn_average(agent, error));
    if (!f && a->dyna) TRY(plan(a, pair, outcome, error));
    a->state = (uint32_t)outcome.next;
    if (!f && agent->ending == TD_CUT) a->walker.ahead = NULL;
    return td_finish_step(agent, error);
}

static td_status any_step(td_agent *agent, td_error *error) { return step(agent, ANYTHING, error); }
INLINE td_status step_in_model(td_agent *agent, td_error *error) {
    return step(agent, CONTROL_IN_MODEL, error);
}
INLINE td_status step_in_space(td_agent *agent, td_error *error) {
    return step(agent, CONTROL_IN_SPACE, error);
}

static td_status advance(td_agent *agent, uint64_t until, td_error *error) {
    const td_plan *plan = agent->plan;
    if (!plan->follows_values || agent->estimator->wants_delta || plan->own_policy.choose ||
        td_shows_steps(plan) || td_needs_actor(plan, agent->job->first_setting))
        return td_advance_by_steps(agent, until, any_step, error);
    return ((actor *)agent)->points ? td_advance_by_steps(agent, until, step_in_space, error)
                                    : td_advance_by_steps(agent, until, step_in_model, error);
}

static td_status play(td_agent *agent, double *record, td_error *error) {
    const actor *a = (actor *)agent;
    const td_env *env = a->model->env;
    double statistics[TD_MAX_REWARDS] = {0};
    do TRY(any_step(agent, error));
    while (agent->in_episode);
    record[TD_PLAYED_RETURN] = agent->reward_sum;
    if (env->tally && !a->points && a->state < env->states)
        env->tally(env->data, a->state, statistics);
    memcpy(record + TD_PLAYED_STATISTICS, statistics,
           agent->plan->statistic_count * sizeof *record);
    return TD_OK;
}

static td_status present_value(void *agent, const void *key, double *value, td_error *error) {
    td_estimator *e = ((td_agent *)agent)->estimator;
    return e->type->evaluate(e, key, 1, value, error);
}

/* Continuous states have no keys of their own, so each point that is asked about takes the spare
 * slot in turn: those of the lattice, or the one that is measured. */
static td_status observe_points(td_agent *agent, double *out, td_error *error) {
    actor *a = (actor *)agent;
    td_points *points = a->points;
    const uint32_t keys = (uint32_t)points->slots.features.actions;
    const bool measures = agent->plan->measure;
    const double *values = NULL;
    if (points->learners) TRY(td_solve_what_can_be(points->learners, error));
    const bool is_unsolved = points->learners && points->learners->methods.items->is_unsolved;
    for (size_t i = 0; is_unsolved && i < (measures ? 1 : agent->setup->keys); i++) out[i] = NAN;
    if (is_unsolved) return TD_OK;
    for (size_t state = 0; state < (measures ? 1 : a->model->states); state++) {
        double *point = td_point_in(points, TD_SPARE_SLOT);
        if (measures)
            memcpy(point, agent->setup->measured_point, points->dimensions * sizeof *point);
        else
            td_lattice_point(&points->env->space, state, point);
        TRY(td_describe_point(points, TD_SPARE_SLOT, error));
        TRY(value_keys(a, 1, keys, &values, error));
        if (!measures) memcpy(out + 1 + state * keys, values, keys * sizeof *out);
    }
    const td_gauge gauge = {.count = 1,
                            .kind = agent->setup->policy ? TD_MEAN_VALUE : TD_BEST_VALUE,
                            .shares = keys > 1 ? points->policy.items : NULL};
    *out = measures ? td_begin_reading(&gauge) : 0;
    for (size_t i = 0; measures && values && i < keys; i++)
        *out = td_add_to_reading(&gauge, *out, i, values[i]);
    return TD_OK;
}

static td_status observe_choice(td_agent *agent, double *out, td_error *error) {
    actor *a = (actor *)agent;
    const size_t pair = agent->setup->measured_pair, state = a->model->state_of[pair];
    const td_span pairs = pairs_of(a, state, ANYTHING);
    const double *values = NULL;
    TRY(value_keys(a, 1 + pairs.first, pairs.count, &values, error));
    *out = td_probabilities(chooser_in(a, state, ANYTHING), values, pairs.count,
                            a->work)[pair - pairs.first];
    return TD_OK;
}

/* Differential values are fixed only up to a constant, so their mean error does not count. */
static td_status observe_spread(td_agent *agent, double *out, td_error *error) {
    const td_gauge *g = &agent->setup->gauge;
    double offset = 0, sum = 0, value = 0;
    for (const uint32_t *key = g->keys; key < g->keys + g->count; key++) {
        TRY(present_value(agent, key, &value, error));
        offset += (value - g->exact[*key]) * (g->shares ? g->shares[*key] : 1 / (double)g->count);
    }
    for (const uint32_t *key = g->keys; key < g->keys + g->count; key++) {
        TRY(present_value(agent, key, &value, error));
        sum = td_add_to_reading(g, sum, *key, value - offset);
    }
    *out = td_finish_reading(g, sum);
    return TD_OK;
}

static td_status ready_extras(td_arena *arena, actor *a, td_error *error) {
    td_agent *agent = &a->agent;
    const td_combination *c = &agent->plan->settings.combinations[agent->job->first_setting];
    const double planning = c->numbers[TD_PLANNING_LIST];
    a->falling_epsilon = c->falling_epsilon;
    if (a->falling_epsilon.averages)
        ALLOCATE(arena, agent->state_visits.items, agent->state_visits.count = a->model->states);
    a->planning = isnan(planning) ? DEFAULT_PLANNING : (size_t)planning;
    agent->steps_per_tick =
        td_divide_up(agent->steps_per_tick, agent->method->plans ? 1 + a->planning : 1);
    return agent->method->plans ? td_create_dyna(arena, a->model, &a->dyna, error) : TD_OK;
}

td_status td_drive_actions(const td_job *job, td_error *error) {
    SCOPED_ARENA(arena);
    const td_setup *setup = job->setup;
    td_points points;
    actor a = {.model = &job->plan->task.model,
               .points = td_is_continuous(job->plan->task.env) ? &points : NULL,
               .by_pair = setup->values == TD_ACTION_VALUES,
               .chain = setup->chain.slots ? &setup->chain : NULL};
    const td_measure measure = job->plan->measure;
    const td_agent_type type = {restart, advance, play,
                                a.points                       ? observe_points
                                : measure == TD_MEASURE_ACTION ? observe_choice
                                : job->plan->task.is_average && td_is_error(measure)
                                    ? observe_spread
                                    : NULL};
    td_numbered numbered = {a.model, setup};
    if (a.points) TRY(td_open_points(&arena, job, &points, error));
    TRY(td_open_agent(&arena, job, &type,
                      a.points ? td_encode_points(&points) : td_encode_keys(&numbered), &a.agent,
                      error));
    ALLOCATE(&arena, a.values, a.model->most_actions + TD_VALUES_SLACK);
    ALLOCATE(&arena, a.work, a.model->most_actions);
    ALLOCATE(&arena, a.keys, a.model->most_actions);
    ALLOCATE(&arena, a.choices, a.model->most_actions);
    points.learners = a.agent.estimator ? a.agent.estimator->learners : NULL;
    if (points.learners) a.weights = points.learners->methods.items->weights;
    TRY(ready_extras(&arena, &a, error));
    return td_run_agent(&a.agent, present_value, error);
}
