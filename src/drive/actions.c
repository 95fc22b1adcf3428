/* The actor's loop: choose an action, take it, and learn from what follows. */
#include "drive/actor.h"

enum { DEFAULT_PLANNING = 10 };

/* What is known when the loop is compiled, so that plain control leaves out all that it does not
 * use: see `advance`. */
typedef struct {
    bool is_plain;    /* control by action values, in a table or features, with no extras */
    bool is_numbered; /* its states are not continuous */
} form;

static const form ANY_FORM = {false, false};

INLINE td_span pairs_of(const td_actor *a, size_t state, form f) {
    return f.is_numbered ? td_pairs_in_model(a->model, state) : td_pairs_of(a, state);
}

static void restart(td_agent *agent) {
    td_actor *a = (td_actor *)agent;
    a->walker = (td_walker){.rng = agent->rng};
    if (a->dyna) td_forget_steps(a->dyna);
}

static td_slot_origin origin_ahead(const td_actor *a) {
    return a->chain->origins[a->walker.ahead - a->chain->slots];
}

static td_status find_first_point(td_actor *a, size_t *first, td_error *error) {
    const td_env *env = a->model->env;
    td_free_slots(&a->points->slots);
    TRY(td_lend_slot(a->points, first, error));
    double *point =
        memset(td_point_in(a->points, *first), 0, a->points->dimensions * sizeof *point);
    env->space.start(env->data, point, &a->agent.rng);
    return td_describe_point(a->points, *first, error);
}

static td_status find_first_state(td_actor *a, size_t *first, td_error *error) {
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

static td_status start_episode(td_actor *a, td_error *error) {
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

static td_status ask_callback(td_actor *a, uint32_t state, const double *values, size_t *chosen,
                              td_error *error) {
    const size_t count = td_action_count(a->model, state);
    for (uint32_t i = 0; i < count; i++)
        a->choices[i] = (td_place){state, a->model->first_pair[state] + i};
    const td_choice choice = {
        &(td_place){state, TD_NO_PAIR}, a->choices, count, values, values, &a->agent.rng};
    return td_ask_player(&a->agent.plan->own_policy, choice, chosen, error);
}

/* `is_taken` is false for an action that SARSA chooses only to learn from. */
INLINE td_status choose(td_actor *a, uint32_t state, bool is_taken, form f, td_error *error) {
    td_agent *agent = &a->agent;
    const td_span pairs = pairs_of(a, state, f);
    const double *values = NULL;
    size_t chosen = 0;
    if (f.is_plain || !agent->setup->policy) {
        TRY(td_value_keys(a, 1 + pairs.first, pairs.count, &values, error));
        if (!f.is_plain && agent->plan->own_policy.choose)
            TRY(ask_callback(a, state, values, &chosen, error));
        else
            chosen = td_choose(f.is_plain ? &agent->chooser : td_chooser_in(a, state), values,
                               pairs.count, td_random_bits(&agent->rng), a->work);
        if (RARELY(!td_is_sane(agent, values[chosen]))) agent->diverged |= agent->learning;
    } else if (a->chain) {
        chosen = origin_ahead(a).pair - pairs.first;
    } else {
        const double *behavior = a->points ? a->points->behavior.items : agent->setup->behavior;
        chosen =
            td_draw_weighted(behavior + pairs.first, pairs.count, 1, td_random_bits(&agent->rng));
    }
    a->pair = pairs.first + (uint32_t)chosen;
    return !f.is_plain && agent->plan->report == TD_REPORT_CHOICES && is_taken
               ? td_show_actions(a, state, values, chosen, error)
               : TD_OK;
}

INLINE td_status move_point(td_actor *a, td_outcome *outcome, td_error *error) {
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

static td_status simulate(td_actor *a, td_outcome *outcome, td_error *error) {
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

INLINE td_status take_action(td_actor *a, td_outcome *outcome, form f, td_error *error) {
    if (!f.is_numbered && a->points) return move_point(a, outcome, error);
    if (!f.is_plain && !a->model->edges) return simulate(a, outcome, error);
    const bool walks = !f.is_plain && a->chain;
    const td_edge *edge = walks ? &a->model->edges[origin_ahead(a).edge]
                                : td_draw_outcome(a->model, a->pair, &a->agent.rng);
    if (walks) td_walk(a->chain, &a->walker);
    *outcome =
        (td_outcome){edge->next, edge->reward, .ending = edge->ends ? TD_TERMINATED : TD_RUNNING};
    return TD_OK;
}

INLINE bool toss_if_needed(td_agent *agent) {
    return agent->method->needs_coin && td_toss(td_random_bits(&agent->rng));
}

static td_status list_next_actions(td_actor *a, size_t state, td_span pairs, td_successors *actions,
                                   td_error *error) {
    const td_agent *agent = &a->agent;
    actions->count = pairs.count;
    TRY(td_value_keys(a, 1 + pairs.first, pairs.count, &actions->values, error));
    if (agent->setup->policy)
        actions->shares =
            (a->points ? a->points->policy.items : agent->setup->policy) + pairs.first;
    else if (agent->method->needs_probabilities)
        actions->shares =
            td_probabilities(td_chooser_in(a, state), actions->values, actions->count, a->work);
    return TD_OK;
}

INLINE td_status learn(td_actor *a, uint32_t key, uint32_t pair, uint32_t next_state, form f,
                       td_error *error) {
    td_agent *agent = &a->agent;
    td_estimator *e = agent->estimator;
    const bool goes_on = agent->ending != TD_TERMINATED,
               lists_actions = agent->method->target == TD_NEXT_ACTIONS;
    td_successors listed, *actions = lists_actions ? &listed : NULL;
    if (actions) listed = (td_successors){.coin = toss_if_needed(agent)};
    uint32_t next = TD_END;
    if (goes_on && lists_actions) {
        TRY(list_next_actions(a, next_state, pairs_of(a, next_state, f), actions, error));
        next = 1 + pairs_of(a, next_state, f).first;
    } else if (goes_on && (f.is_plain || a->by_pair)) {
        /* SARSA chooses before it updates, and then takes the action that it learned from. */
        TRY(choose(a, next_state, agent->ending == TD_RUNNING, f, error));
        a->has_pair = true;
        next = 1 + a->pair;
    } else if (goes_on) {
        next = 1 + next_state;
    }
    const td_ratio *ratios = f.is_plain || !agent->setup->ratios ? NULL
                             : a->points                         ? a->points->ratios.items
                                                                 : agent->setup->ratios;
    const td_ratio found = ratios ? td_ratio_of(ratios, a->by_pair, pair, next) : (td_ratio){0},
                   *ratio = ratios ? &found : NULL;
    const double reward = f.is_plain ? agent->reward : agent->reward - agent->average; /* (10.10) */
    agent->delta = 0;
    /* A table or features can be called directly. */
    if (f.is_plain || !e->wants_delta)
        return td_learn_step(e->learners, (td_step){key, next, reward}, ratio,
                             agent->ending == TD_CUT, actions, &agent->delta, error);
    const td_step_result result = {&reward, goes_on ? &next : NULL, actions,
                                   agent->ending != TD_RUNNING, ratio};
    TRY(e->type->learn(e, &result, &agent->delta, error));
    /* For a table on listed outcomes the report finds divergence, as it does for other drivers. */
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
static td_status plan_with_model(td_actor *a, uint32_t pair, td_outcome outcome, td_error *error) {
    td_agent *agent = &a->agent;
    const uint32_t next = outcome.ending == TD_TERMINATED ? TD_DYNA_END : (uint32_t)outcome.next;
    TRY(td_remember_step(a->dyna, (td_dyna_step){pair, next, outcome.reward}, error));
    for (size_t i = 0; i < a->planning; i++) {
        const td_dyna_step s = td_imagine_step(a->dyna, &agent->rng);
        td_step step = {1 + s.pair, TD_END, s.reward - agent->average};
        td_successors actions = {.coin = toss_if_needed(agent)};
        if (s.next != TD_DYNA_END) {
            const td_span pairs = td_pairs_in_model(a->model, s.next);
            step.next = 1 + pairs.first;
            TRY(list_next_actions(a, s.next, pairs, &actions, error));
        }
        TRY(td_learn_step(agent->estimator->learners, step, NULL, false, &actions, &(double){0},
                          error));
    }
    return TD_OK;
}

INLINE td_status step(td_agent *agent, form f, td_error *error) {
    td_actor *a = (td_actor *)agent;
    td_estimator *e = agent->estimator;
    if (!agent->in_episode) TRY(start_episode(a, error));
    if (!a->has_pair) TRY(choose(a, a->state, true, f, error));
    a->has_pair = false;
    const uint32_t pair = a->pair, key = 1 + (f.is_plain || a->by_pair ? pair : a->state);
    if (!f.is_plain && e && e->wants_delta)
        TRY(e->type->visit(e, &(uint32_t){key}, agent->learning, error));

    if (!f.is_plain && agent->state_visits.count) agent->state_visits.items[a->state]++;

    td_outcome outcome;
    TRY(take_action(a, &outcome, f, error));
    td_count_step(agent, outcome.reward, outcome.ending);
    agent->delta = NAN;
    if (f.is_plain || agent->learning) TRY(learn(a, key, pair, (uint32_t)outcome.next, f, error));
    if (!f.is_plain && agent->step_rows)
        TRY(td_show_action_step(a, key, pair, outcome.next, error));
    if (!f.is_plain && agent->learning && agent->plan->task.is_average)
        TRY(learn_average(agent, error));
    if (!f.is_plain && a->dyna) TRY(plan_with_model(a, pair, outcome, error));
    a->state = (uint32_t)outcome.next;
    if (!f.is_plain && agent->ending == TD_CUT) a->walker.ahead = NULL;
    return td_finish_step(agent, error);
}

static td_status any_step(td_agent *agent, td_error *error) { return step(agent, ANY_FORM, error); }
INLINE td_status step_in_model(td_agent *agent, td_error *error) {
    return step(agent, (form){.is_plain = true, .is_numbered = true}, error);
}
INLINE td_status step_in_space(td_agent *agent, td_error *error) {
    return step(agent, (form){.is_plain = true}, error);
}

static td_status advance(td_agent *agent, uint64_t until, td_error *error) {
    const td_plan *plan = agent->plan;
    if (!plan->follows_values || agent->estimator->wants_delta || plan->own_policy.choose ||
        td_shows_steps(plan) || td_needs_actor(plan, agent->job->first_setting))
        return td_advance_by_steps(agent, until, any_step, error);
    return ((td_actor *)agent)->points ? td_advance_by_steps(agent, until, step_in_space, error)
                                       : td_advance_by_steps(agent, until, step_in_model, error);
}

static td_status play(td_agent *agent, double *record, td_error *error) {
    const td_actor *a = (td_actor *)agent;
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

/* Sets up an epsilon that falls with visits, and Dyna's planning. */
static td_status ready_extras(td_arena *arena, td_actor *a, td_error *error) {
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
    td_actor a = {.model = &job->plan->task.model,
                  .points = td_is_continuous(job->plan->task.env) ? &points : NULL,
                  .by_pair = setup->values == TD_ACTION_VALUES,
                  .chain = setup->chain.slots ? &setup->chain : NULL};
    const td_agent_type type = {restart, advance, play, td_observer_for(job->plan)};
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
    return td_run_agent(&a.agent, td_present_value, error);
}
