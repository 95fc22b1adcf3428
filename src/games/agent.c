#include "games/agent.h"

#include "games/look_ahead.h"
#include "games/match.h"
#include "games/rows.h"
#include "games/successors.h"

static void clear_rewards(const td_world_agent *a, double *rewards) {
    rewards[0] = 0;
    if (a->outputs > 1) memset(rewards, 0, a->outputs * sizeof *rewards);
}

static td_ending arrive(const td_world_agent *a, const void *after, double *reward) {
    clear_rewards(a, reward);
    return a->world->arrive && !a->has_no_choice ? a->world->arrive(a->data, after, reward)
                                                 : TD_RUNNING;
}

/* A value may be large without diverging, if one of the choices pays a larger reward than any so
 * far. So those rewards are taken into the scale before the number is judged. */
static bool is_diverging(td_world_agent *a, double number) {
    for (size_t i = 0; !td_is_sane(&a->agent, number); i++) {
        if (i == a->list.count) return true;
        double reward[TD_MAX_REWARDS];
        arrive(a, td_choice_at(a, i), reward);
        for (size_t k = 0; k < a->outputs; k++)
            a->agent.scale = fmax(a->agent.scale, fabs(reward[k]));
    }
    return false;
}

static td_status make_pick(td_world_agent *a, const void *state, bool shown, td_pick *pick,
                           td_error *error) {
    td_agent *agent = &a->agent;
    const bool ours = !agent->opponent || td_player_at(a, state) == a->side;
    const td_player *player = !ours ? agent->opponent : a->own.choose ? &a->own : NULL;
    shown = shown && ours && agent->plan->report == TD_REPORT_CHOICES;
    TRY(td_list_choices(a, state, error));

    /* A network need not value a forced move. Of opponents, only a C caller's is told the
     * values. */
    const bool wants_values = ours ? player || a->list.count > 1 || !agent->setup->shape
                                   : player == &agent->plan->own_opponent;
    const bool is_valued = !a->has_no_choice && (shown || wants_values),
               is_known = is_valued && agent->estimator;
    size_t chosen = 0;
    if (is_valued) TRY(td_value_choices(a, state, error));
    if (is_valued && a->look_ahead) TRY(td_look_ahead_from(a, state, shown || player, error));
    if (player && !a->has_no_choice) {
        const td_choice choice = {state,
                                  a->list.items,
                                  a->list.count,
                                  is_known ? a->values.items : NULL,
                                  is_known ? a->estimates.items : NULL,
                                  &agent->rng};
        TRY(td_ask_player(player, choice, &chosen, error));
    } else if (!a->has_no_choice) {
        const uint64_t bits = td_random_bits(&agent->rng);
        if (is_valued)
            chosen =
                td_choose(&agent->chooser, a->values.items, a->list.count, bits, a->work.items);
    }
    agent->diverged |= is_valued && agent->learning && is_diverging(a, a->values.items[chosen]);
    if (shown && is_valued) TRY(td_show_choices(a, state, chosen, error));

    memcpy(pick->after, td_choice_at(a, chosen), a->world->state_size);
    pick->ending = arrive(a, pick->after, pick->reward);
    pick->has_no_choice = a->has_no_choice;
    pick->estimate = is_valued ? a->estimates.items + chosen * a->outputs : NULL;
    return TD_OK;
}

/* The next state's choices stand for its actions. Their values are the mover's, so `scale` turns
 * them back into player 0's rewards. */
static td_status list_next_actions(td_world_agent *a, td_successors *actions, td_error *error) {
    TRY(td_list_choices(a, a->next, error));
    TRY(td_value_choices(a, a->next, error));
    *actions =
        (td_successors){a->list.count, .values = a->values.items,
                        .scale = (td_player_at(a, a->next) ? -1 : 1) / td_utility(a, &(double){1})};
    if (a->agent.method->needs_probabilities)
        actions->shares =
            td_probabilities(&a->agent.chooser, a->values.items, a->list.count, a->work.items);
    return TD_OK;
}

/* `reward` is what the world's move paid. This adds what the agent's pick pays: the pick before
 * that move for state values, and the one after it for after-state values. */
static td_status learn(td_world_agent *a, double *reward, td_error *error) {
    td_agent *agent = &a->agent;
    td_estimator *e = agent->estimator;
    td_step_result result = {reward, agent->ending == TD_TERMINATED ? NULL : a->next,
                             .stops = agent->ending != TD_RUNNING};
    td_successors actions;
    if (!td_learns_afterstates(a)) {
        /* Where the world's half changes no input, the pick's estimate is the whole target. */
        const bool is_known =
            result.next && a->pick->estimate && a->world->moves_unseen && agent->setup->shape;
        for (size_t k = 0; k < a->outputs; k++)
            reward[k] += (is_known ? a->pick->estimate : a->pick->reward)[k];
        if (is_known) result.next = NULL;
    } else if (result.next && agent->method->target == TD_NEXT_ACTIONS) {
        TRY(list_next_actions(a, &actions, error));
        result.actions = &actions;
        result.next = NULL;
    } else if (result.next) {
        /* SARSA picks before it updates, and then takes the action that it learned from. */
        TRY(make_pick(a, a->next, !result.stops, a->next_pick, error));
        a->has_pick = true;
        for (size_t k = 0; k < a->outputs; k++) reward[k] += e->gamma[k] * a->next_pick->reward[k];
        result.next = a->next_pick->ending == TD_TERMINATED ? NULL : a->next_pick->after;
        result.stops |= a->next_pick->ending != TD_RUNNING;
    }
    agent->delta = 0;
    TRY(e->type->learn(e, &result, &agent->delta, error));
    agent->diverged |= is_diverging(a, agent->delta);
    return TD_OK;
}

/* The world's half of the step, and the bookkeeping for the whole. */
static td_status move(td_world_agent *a, double *reward, td_error *error) {
    td_agent *agent = &a->agent;
    td_ending ending = a->pick->ending;
    clear_rewards(a, reward);
    memcpy(a->next, a->pick->after, a->world->state_size);
    if (ending == TD_RUNNING && a->world->move)
        ending = a->world->move(a->data, a->next, &agent->rng, reward);
    for (size_t k = 0; k < a->outputs; k++) {
        const double size = fabs(reward[k]) + fabs(a->pick->reward[k]);
        if (!isfinite(size))
            return td_fail(error, "%s gives a reward of %g; it must be finite",
                           agent->plan->task.env->name, reward[k] + a->pick->reward[k]);
        agent->scale = size > agent->scale ? size : agent->scale;
    }
    td_count_step(agent, td_utility(a, a->pick->reward) + td_utility(a, reward), ending);
    return TD_OK;
}

static void move_on(td_world_agent *a) {
    void *old_state = a->state;
    a->state = a->next;
    a->next = old_state;
    td_pick *old_pick = a->pick;
    a->pick = a->next_pick;
    a->next_pick = old_pick;
}

td_status td_step_in_world(td_agent *agent, td_error *error) {
    td_world_agent *a = (td_world_agent *)agent;
    td_estimator *e = agent->estimator;
    if (!agent->in_episode) {
        a->world->start(a->data, a->state, &agent->rng);
        a->has_pick = false;
        td_begin_episode(agent);
    }
    const bool learning =
        agent->learning && (!a->world->learns || a->world->learns(a->data, a->state));
    if (agent->learning && !learning) TRY(e->type->cut(e, false, true, error));

    const bool by_afterstate = td_learns_afterstates(a);
    const void *learned = by_afterstate ? a->pick->after : a->state;
    if (e && !by_afterstate) TRY(e->type->visit(e, learned, learning, error));
    if (!a->has_pick) TRY(make_pick(a, a->state, true, a->pick, error));
    a->has_pick = false;
    /* An after-state that ends the episode has no value: the step before has learned from it. */
    const bool has_value = !by_afterstate || a->pick->ending == TD_RUNNING;
    if (e && by_afterstate && has_value) TRY(e->type->visit(e, learned, learning, error));

    double reward[TD_MAX_REWARDS];
    TRY(move(a, reward, error));
    agent->delta = NAN;
    if (learning && has_value) TRY(learn(a, reward, error));
    if (agent->step_rows) TRY(td_show_step(a, has_value ? learned : NULL, error));
    move_on(a);
    return td_finish_step(agent, error);
}

static td_status advance(td_agent *agent, uint64_t until, td_error *error) {
    return td_advance_by_steps(agent, until, td_step_in_world, error);
}

td_status td_open_world_agent(td_arena *arena, const td_job *job, td_world_agent *a,
                              td_error *error) {
    static const td_agent_type type = {NULL, advance, td_play_game, NULL};
    const td_plan *plan = job->plan;
    const td_env *env = plan->task.env;
    const td_world *world = td_is_world(env) ? &env->world : &td_successor_world;
    *a = (td_world_agent){.world = world,
                          .data = td_is_world(env) ? env->data : &a->numbered,
                          .numbered = {&plan->task.model, job->setup},
                          .outputs = td_most(world->rewards, 1),
                          .own = plan->own_policy,
                          .pick = &a->picks[0],
                          .next_pick = &a->picks[1]};
    if (!a->own.choose && !plan->policy)
        a->own = (td_player){.data = a->data, .choose = world->choose};
    void **states[] = {&a->state, &a->next, &a->pick->after, &a->next_pick->after};
    for (size_t i = 0; i < COUNT_OF(states); i++)
        NEED(*states[i] = td_allocate(arena, 1, world->state_size));
    const td_encoding encoding = {world->state_size,
                                  a->data,
                                  world->number,
                                  world->encode,
                                  world->encode_change,
                                  world->mirrored ? world->player : NULL,
                                  NULL};
    return td_open_agent(arena, job, &type, encoding, &a->agent, error);
}

td_status td_drive_afterstates(const td_job *job, td_error *error) {
    SCOPED_ARENA(arena);
    td_world_agent a;
    TRY(td_open_world_agent(&arena, job, &a, error));
    if (job->plan->ply) TRY(td_start_look_ahead(&arena, &a, error));
    return td_run_agent(&a.agent, td_present_utility, error);
}
