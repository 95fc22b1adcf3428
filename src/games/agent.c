#include "games/agent.h"

#include "games/rows.h"
#include "learn/update.h"

#include <math.h>

td_status td_agent_create(td_arena *arena, const td_plan *plan, size_t setting, td_agent *a,
                          td_error *error) {
    const td_env *env = plan->task.env;
    *a = (td_agent){.arena = arena,
                    .plan = plan,
                    .setting = &plan->settings.items[setting],
                    .setup = plan->setup_of[setting],
                    .world = &env->world,
                    .data = env->data,
                    .learning = plan->command != TD_PLAY,
                    .own = plan->task.options->own_policy};
    if (!td_is_world(env)) {
        td_adapt(plan, a->setup, &a->adaptor);
        a->world = &a->adaptor.world;
        a->data = &a->adaptor;
    }
    if (!a->own.choose && (!plan->policy || a->setup->policy))
        a->own = (td_player){.data = a->data, .choose = a->world->choose};
    a->outputs = td_most(a->world->rewards, 1);
    a->pick = &a->picks[0];
    a->next_pick = &a->picks[1];
    void **states[] = {&a->state, &a->next, &a->pick->after, &a->next_pick->after};
    for (size_t i = 0; i < COUNT_OF(states); i++)
        NEED(*states[i] = td_allocate(arena, 1, a->world->state_size));
    if (!a->setup->weight_count) return TD_OK;

    const td_estimator base = {.arena = arena,
                               .plan = plan,
                               .setup = a->setup,
                               .setting = a->setting,
                               .world = a->world,
                               .data = a->data,
                               .wants_delta = plan->report == TD_REPORT_STEPS ||
                                              plan->measure == TD_MEASURE_TD_ERROR ||
                                              !td_lists_outcomes(&plan->task)};
    return (a->setup->shape ? td_net_estimator : td_table_estimator)(base, &a->estimator, error);
}

double td_agent_worth(const td_agent *a, const double *rewards) {
    if (!a->world->utility) return rewards[0];
    double worth = 0;
    for (size_t k = 0; k < a->outputs; k++) worth += a->world->utility[k] * rewards[k];
    return worth;
}

static int player_at(const td_agent *a, const void *state) {
    return a->world->player ? a->world->player(a->data, state) : 0;
}

static bool learns_after_states(const td_agent *a) { return a->setup->values != TD_STATE_VALUES; }

static void clear_rewards(const td_agent *a, double *rewards) {
    rewards[0] = 0;
    if (a->outputs > 1) memset(rewards, 0, a->outputs * sizeof *rewards);
}

/* A numbered environment's states are small enough to be worth copying without a call. */
static void copy_state(const td_agent *a, void *to, const void *from) {
    if (a->world->state_size == sizeof(td_place))
        memcpy(to, from, sizeof(td_place));
    else
        memcpy(to, from, a->world->state_size);
}

static td_ending arrive(const td_agent *a, const void *after, double *reward) {
    clear_rewards(a, reward);
    return a->world->arrive && !a->deferred ? a->world->arrive(a->data, after, reward) : TD_RUNNING;
}

/* Adds to each estimate what picking that after-state pays at once. */
static td_status add_arrivals(td_agent *a, td_error *error) {
    const size_t count = a->list.count, outputs = a->outputs;
    double *rewards = memset(a->work.items, 0, count * outputs * sizeof *rewards),
           *estimates = a->estimates.items;
    for (size_t first = 0, i = 0; i <= count; i++) {
        if (i < count &&
            (!a->world->arrive || a->world->arrive(a->data, td_agent_candidate(a, i),
                                                   rewards + i * outputs) != TD_TERMINATED))
            continue;
        /* Nothing is asked of the estimator about an after-state that ends the episode. */
        TRY(a->estimator->type->evaluate(a->estimator, td_agent_candidate(a, first), i - first,
                                         estimates + first * outputs, error));
        if (i < count) memset(estimates + i * outputs, 0, outputs * sizeof *estimates);
        first = i + 1;
    }
    for (size_t k = 0; k < outputs; k++) {
        const double gamma = learns_after_states(a) ? 1 : a->estimator->gamma[k];
        for (size_t at = k; at < count * outputs; at += outputs)
            estimates[at] = TD_TARGET(rewards[at], gamma, estimates[at]);
    }
    return TD_OK;
}

static td_status score(td_agent *a, const void *state, td_error *error) {
    const size_t count = a->list.count;
    RESERVE(a->arena, a->estimates, count * a->outputs);
    RESERVE(a->arena, a->work, count * a->outputs);
    RESERVE(a->arena, a->values, count);
    if (!a->estimator)
        memset(a->estimates.items, 0, count * a->outputs * sizeof(double));
    else if ((a->world->arrive || !learns_after_states(a)) && !a->deferred)
        TRY(add_arrivals(a, error));
    else
        TRY(a->estimator->type->evaluate(a->estimator, a->list.items, count, a->estimates.items,
                                         error));

    const double sign = player_at(a, state) ? -1 : 1;
    const double *utility = a->world->utility, *estimates = a->estimates.items;
    double *restrict values = a->values.items;
    for (size_t k = 0, outputs = a->outputs; k < (utility ? outputs : 1); k++) {
        const double worth = utility ? sign * utility[k] : sign;
        for (size_t i = 0; i < count; i++)
            values[i] = (k ? values[i] : 0) + worth * estimates[i * outputs + k];
    }
    return TD_OK;
}

td_status td_agent_consider(td_agent *a, const void *state, bool scored, td_error *error) {
    const size_t size = a->world->state_size;
    a->list.count = 0;
    if (a->world->next_states)
        FILL_LIST(a->arena, a->list, size, a->world->next_states(a->data, state, &a->list));
    a->deferred = !a->list.count;
    if (a->deferred && !a->world->move)
        return td_fail(
            error,
            "%s lists no next states, has no move, and has not ended; end the episode in arrive",
            a->plan->task.env->name);
    if (a->deferred) FILL_LIST(a->arena, a->list, size, td_add(&a->list, state, size));
    return scored ? score(a, state, error) : TD_OK;
}

/* A number can also be large because of a reward that is on offer and has not been paid yet. */
static bool is_diverging(td_agent *a, double number) {
    for (size_t i = 0; !(fabs(number) <= TD_DIVERGED * a->scale); i++) {
        if (i == a->list.count) return true;
        double reward[TD_MAX_REWARDS];
        arrive(a, td_agent_candidate(a, i), reward);
        for (size_t k = 0; k < a->outputs; k++) a->scale = fmax(a->scale, fabs(reward[k]));
    }
    return false;
}

static td_status ask(td_agent *a, const td_player *player, const void *state, bool scored,
                     size_t *chosen, td_error *error) {
    const bool known = scored && a->estimator;
    const td_choice choice = {state,
                              a->list.items,
                              a->list.count,
                              known ? a->values.items : NULL,
                              known ? a->estimates.items : NULL,
                              &a->rng};
    TRY(player->choose(player->data, &choice, chosen, error));
    if (*chosen < choice.count) return TD_OK;
    return td_fail(error, "a callback chose %zu of %zu choices; choose below the count", *chosen,
                   choice.count);
}

static td_status make_pick(td_agent *a, const void *state, bool shown, td_pick *pick,
                           td_error *error) {
    const bool ours = !a->opponent || player_at(a, state) == a->side;
    const td_player *player = !ours ? a->opponent : a->own.choose ? &a->own : NULL;
    shown = shown && ours && a->plan->report == TD_REPORT_CHOICES;
    TRY(td_agent_consider(a, state, false, error));

    size_t chosen = 0;
    const bool ignores_values =
        ours ? a->setup->policy != NULL : player != &a->plan->task.options->own_opponent;
    const bool scored =
        !a->deferred &&
        (shown || (!ignores_values && (player || a->list.count > 1 || !a->setup->shape)));
    if (scored) TRY(score(a, state, error));
    if (player && !a->deferred)
        TRY(ask(a, player, state, scored, &chosen, error));
    else if (scored)
        chosen = td_choose(&a->chooser, a->values.items, a->list.count, td_random_bits(&a->rng),
                           a->work.items);
    else if (!a->deferred)
        td_random_bits(&a->rng); /* a forced move draws too, as it does in lockstep */
    a->diverged |= scored && a->learning && is_diverging(a, a->values.items[chosen]);
    if (shown && scored) TRY(td_show_choices(a, state, chosen, error));

    copy_state(a, pick->after, td_agent_candidate(a, chosen));
    pick->ending = arrive(a, pick->after, pick->reward);
    pick->deferred = a->deferred;
    pick->estimate = scored ? a->estimates.items + chosen * a->outputs : NULL;
    return TD_OK;
}

/* The value of the next state to Q-learning (6.8) or to Expected SARSA (6.9). */
static td_status look_at_all_actions(td_agent *a, double *value, td_error *error) {
    TRY(td_agent_consider(a, a->next, true, error));
    if (a->setup->policy) {
        const double *policy = a->setup->policy + ((const td_place *)a->list.items)->pair;
        for (size_t i = 0; i < a->list.count; i++) *value += policy[i] * a->values.items[i];
        return TD_OK;
    }
    const td_chooser chooser =
        a->setting->method == TD_Q_LEARNING ? td_make_chooser(TD_GREEDY, 0, 0) : a->chooser;
    const double unit = td_agent_worth(a, &(double){1});
    *value = td_expect(&chooser, a->values.items, a->list.count, a->work.items) /
             (player_at(a, a->next) ? -unit : unit);
    return TD_OK;
}

/* `reward` is the world's half, and becomes all of the target but the next estimate. */
static td_status learn(td_agent *a, double *reward, td_error *error) {
    td_estimator *e = a->estimator;
    const void *next = a->ending == TD_TERMINATED ? NULL : a->next;
    bool ended = a->ending != TD_RUNNING;
    if (!learns_after_states(a)) {
        const bool is_known =
            next && a->pick->estimate && a->world->moves_unseen && a->setup->shape;
        for (size_t k = 0; k < a->outputs; k++)
            reward[k] += (is_known ? a->pick->estimate : a->pick->reward)[k];
        if (is_known) next = NULL;
    } else if (next && td_methods[a->setting->method].looks_at_all_actions) {
        double next_value = 0;
        TRY(look_at_all_actions(a, &next_value, error));
        reward[0] = TD_TARGET(reward[0], e->gamma[0], next_value);
        next = NULL;
    } else if (next) {
        /* SARSA picks before it updates, and then takes the action that it learned from. */
        TRY(make_pick(a, next, !ended, a->next_pick, error));
        a->has_pick = true;
        for (size_t k = 0; k < a->outputs; k++)
            reward[k] = TD_TARGET(reward[k], e->gamma[k], a->next_pick->reward[k]);
        next = a->next_pick->ending == TD_TERMINATED ? NULL : a->next_pick->after;
        ended = ended || a->next_pick->ending != TD_RUNNING;
    }
    TRY(e->type->learn(e, reward, next, ended, &a->delta, error));
    a->diverged |= is_diverging(a, a->delta);
    return TD_OK;
}

/* The world's half of the step, and the bookkeeping for the whole. */
static td_status move(td_agent *a, double *reward, td_error *error) {
    clear_rewards(a, reward);
    copy_state(a, a->next, a->pick->after);
    a->ending = a->pick->ending;
    if (a->ending == TD_RUNNING && a->world->move)
        a->ending = a->world->move(a->data, a->next, &a->rng, reward);
    if (++a->length == a->plan->max_steps && a->ending == TD_RUNNING) a->ending = TD_CUT;
    for (size_t k = 0; k < a->outputs; k++) {
        const double size = fabs(reward[k]) + fabs(a->pick->reward[k]);
        if (!isfinite(size))
            return td_fail(error, "%s gives a reward of %g; it must be finite",
                           a->plan->task.env->name, reward[k] + a->pick->reward[k]);
        a->scale = size > a->scale ? size : a->scale;
    }
    a->reward = td_agent_worth(a, a->pick->reward) + td_agent_worth(a, reward);
    a->reward_sum += a->reward;
    return TD_OK;
}

static td_status check_adaptor(const td_agent *a, td_error *error) {
    if (a->adaptor.status != TD_OK) *error = a->adaptor.error;
    return a->adaptor.status;
}

static void finish_step(td_agent *a) {
    void *old_state = a->state;
    a->state = a->next;
    a->next = old_state;
    td_pick *old_pick = a->pick;
    a->pick = a->next_pick;
    a->next_pick = old_pick;
    if (a->ending == TD_RUNNING) return;
    a->in_episode = a->has_pick = false;
    if (a->ending == TD_CUT) a->adaptor.ahead = NULL;
    if (a->estimator) a->estimator->type->cut(a->estimator, true, a->learning);
}

td_status td_agent_step(td_agent *a, td_error *error) {
    td_estimator *e = a->estimator;
    if (!a->in_episode) {
        a->world->start(a->data, a->state, &a->rng);
        TRY(check_adaptor(a, error));
        a->in_episode = true;
        a->episode++;
        a->length = 0;
        a->reward_sum = 0;
    }
    const bool learning = a->learning && (!a->world->learns || a->world->learns(a->data, a->state));
    if (a->learning && !learning) e->type->cut(e, false, true);

    const void *learned = learns_after_states(a) ? a->pick->after : a->state;
    if (e && !learns_after_states(a)) TRY(e->type->visit(e, learned, learning, error));
    if (!a->has_pick) TRY(make_pick(a, a->state, true, a->pick, error));
    a->has_pick = false;
    /* An after-state that ends the episode has no value: the step before has learned from it. */
    const bool has_value = !learns_after_states(a) || a->pick->ending == TD_RUNNING;
    if (e && learns_after_states(a) && has_value) TRY(e->type->visit(e, learned, learning, error));

    double reward[TD_MAX_REWARDS];
    TRY(move(a, reward, error));
    TRY(check_adaptor(a, error));
    a->delta = 0;
    if (learning && has_value)
        TRY(learn(a, reward, error));
    else
        a->delta = NAN;
    if (a->plan->report == TD_REPORT_STEPS) TRY(td_show_step(a, has_value ? learned : NULL, error));
    finish_step(a);
    return a->step_rows ? td_release_step_rows(a->step_rows, !a->in_episode, error) : TD_OK;
}
