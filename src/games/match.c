#include "games/match.h"

#include "experiment/problem.h"

#include <unistd.h>

enum { LONGEST_GAME = 1000000 };

static td_status choose_at_random(void *data, const td_choice *choice, size_t *chosen,
                                  td_error *error) {
    *chosen = td_random_below(choice->rng, choice->count);
    return TD_OK;
}

typedef struct {
    td_options options;
    td_plan plan;
    td_agent agent;
} saved_player;

static td_status choose_as_saved(void *data, const td_choice *choice, size_t *chosen,
                                 td_error *error) {
    td_agent *agent = &((saved_player *)data)->agent;
    TRY(td_agent_consider(agent, choice->state, true, error));
    *chosen = td_choose(&agent->chooser, agent->values.items, agent->list.count,
                        td_random_bits(choice->rng), agent->work.items);
    return TD_OK;
}

/* A built-in game is opened anew, as the saved learner may have been given other inputs. */
static td_status open_saved(td_arena *arena, const td_env *env, const char *path, td_player *player,
                            td_error *error) {
    saved_player *s = NULL;
    ALLOCATE(arena, s, 1);
    for (size_t i = 0; env->settings && td_builtin(i); i++) {
        td_problem *problem = NULL;
        if (strcmp(td_builtin(i)->name, env->name) != 0) continue;
        TRY(td_open_problem_in(arena, env->name, NULL, path, &problem, error));
        if (td_problem_env(problem)->world.start == env->world.start) env = td_problem_env(problem);
    }
    s->options = (td_options){.load = path, .policy = TD_GREEDY};
    TRY(td_make_plan(arena, TD_PLAY, env, &s->options, &s->plan, error));
    TRY(td_agent_create(arena, &s->plan, 0, &s->agent, error));
    s->agent.chooser = td_make_chooser(TD_GREEDY, 0, 0);
    s->agent.estimator->type->start_run(s->agent.estimator, 0);
    *player = (td_player){.data = s, .choose = choose_as_saved};
    return TD_OK;
}

const char *td_opponent_name(const td_plan *plan) {
    const char *const *own = plan->task.env->world.opponents;
    if (plan->task.options->opponent) return plan->task.options->opponent;
    return own && *own && plan->command != TD_PLAY ? *own : "random";
}

td_status td_open_opponent(td_arena *arena, const td_plan *plan, const td_player **opponent,
                           td_error *error) {
    const td_env *env = plan->task.env;
    *opponent = &plan->task.options->own_opponent;
    if ((*opponent)->choose) return TD_OK;

    const char *names[TD_MAX_REWARDS + 2] = {"random"}, *asked = td_opponent_name(plan);
    for (size_t i = 0; env->world.opponents && i < TD_MAX_REWARDS && env->world.opponents[i]; i++)
        names[i + 1] = env->world.opponents[i];
    td_player *player = NULL;
    char *argument = td_format(arena, "%s", asked);
    NEED(argument);
    ALLOCATE(arena, player, 1);
    *opponent = player;
    size_t index = 0;
    if (td_look_up("opponent", strsep(&argument, ":"), names, &index, error) != TD_OK) {
        REFUSE_IF(!strpbrk(asked, "./") && access(asked, F_OK) != 0,
                  "%s, human, or a saved learner", error->message);
        return open_saved(arena, env, asked, player, error);
    }
    player->choose = choose_at_random;
    if (index)
        TRY(env->world.open_opponent(env->data, index - 1, argument ? argument : "", player,
                                     error));
    return td_on_clear(arena, player->close, player->data, error);
}

/* After a step, `next` holds the state before it and `next_pick` what was picked there. */
static void tell_move(const td_agent *a, const td_player *listener) {
    if (a->world->player(a->data, a->next) != a->side || !a->world->name_move) return;
    td_label move;
    char news[2 * TD_NAME_SIZE];
    a->world->name_move(a->data, a->next, a->next_pick->after, move.text);
    snprintf(news, sizeof news, "The other side plays %s.", move.text);
    listener->hear(listener->data, news);
}

static void tell_result(const td_agent *a, const td_player *listener, double score) {
    char news[TD_DRAWING_SIZE] = "";
    if (a->world->draw) a->world->draw(a->data, a->state, news);
    listener->hear(listener->data, news);
    snprintf(news, sizeof news, "Game over: %s (%+g). The summary is from the other side.",
             score > 0   ? "you win"
             : score < 0 ? "you lose"
                         : "a draw",
             score + 0.0);
    listener->hear(listener->data, news);
}

td_status td_play_episode(td_agent *a, td_rng rng, uint64_t number, double *record,
                          td_error *error) {
    const size_t statistics = a->plan->statistic_count;
    const td_player *listener = a->opponent && a->opponent->hear ? a->opponent : NULL;
    a->rng = rng;
    a->episode = number;
    a->side = a->opponent && number % 2 == !listener; /* a person has the first game's first move */
    td_adaptor_start_run(&a->adaptor, rng);
    do {
        TRY(td_agent_step(a, error));
        if (listener) tell_move(a, listener);
        if (a->opponent && a->length > LONGEST_GAME)
            return td_fail(error,
                           "a game has more than %d moves; cut it with a smaller --max-steps",
                           LONGEST_GAME);
    } while (a->in_episode);

    const double score = a->world->score ? a->world->score(a->data, a->state) : a->reward_sum;
    record[TD_PLAYED_RETURN] = a->side ? -score : score;
    record[TD_PLAYED_LENGTH] = (double)a->length;
    record[TD_PLAYED_CUT] = a->ending == TD_CUT;
    record[TD_PLAYED_WIN] = record[TD_PLAYED_RETURN] > 0;
    record[TD_PLAYED_LOSS] = record[TD_PLAYED_RETURN] < 0;
    if (listener) tell_result(a, listener, -record[TD_PLAYED_RETURN]);
    double tallied[TD_MAX_REWARDS] = {0};
    if (a->world->tally) a->world->tally(a->data, a->state, tallied);
    for (size_t i = 0; i < statistics; i++)
        record[TD_PLAYED_STATISTICS + i] =
            tallied[(i + (a->side ? statistics / 2 : 0)) % statistics];
    return TD_OK;
}
