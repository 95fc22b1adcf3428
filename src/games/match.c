#include "games/match.h"

enum { LONGEST_GAME = 1000000 };

typedef struct {
    td_job job;
    td_world_agent agent;
} learned_player;

static td_status choose_as_learned(void *data, const td_choice *choice, size_t *chosen,
                                   td_error *error) {
    td_world_agent *a = &((learned_player *)data)->agent;
    TRY(td_list_choices(a, choice->state, error));
    TRY(td_value_choices(a, choice->state, error));
    *chosen = td_choose(&a->agent.chooser, a->values.items, a->list.count,
                        td_random_bits(choice->rng), a->work.items);
    return TD_OK;
}

td_status td_open_learned_player(td_arena *arena, const td_plan *plan, td_player *player,
                                 td_error *error) {
    learned_player *p = NULL;
    ALLOCATE(arena, p, 1);
    p->job = (td_job){plan, plan->setup_of[0], .settings = 1};
    TRY(td_open_world_agent(arena, &p->job, &p->agent, error));
    td_estimator *e = p->agent.agent.estimator;
    TRY(e->type->start_run(e, 0, error));
    *player = (td_player){.data = p, .choose = choose_as_learned};
    return TD_OK;
}

/* After a step, `next` holds the state before it and `next_pick` what was picked there. */
static void tell_move(const td_world_agent *a, const td_player *listener) {
    if (a->world->player(a->data, a->next) != a->side || !a->world->name_move) return;
    td_label move;
    char news[2 * TD_NAME_SIZE];
    a->world->name_move(a->data, a->next, a->next_pick->after, move.text);
    snprintf(news, sizeof news, "The other side plays %s.", move.text);
    listener->hear(listener->data, news);
}

static void tell_result(const td_world_agent *a, const td_player *listener, double score) {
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

td_status td_play_game(td_agent *agent, double *record, td_error *error) {
    td_world_agent *a = (td_world_agent *)agent;
    const size_t statistics = agent->plan->statistic_count;
    const td_player *listener = agent->opponent && agent->opponent->hear ? agent->opponent : NULL;
    /* Sides alternate, and a person has the first game's first move. */
    a->side = agent->opponent && agent->episode % 2 == !listener;
    do {
        TRY(td_step_in_world(agent, error));
        if (listener) tell_move(a, listener);
        if (agent->opponent && agent->length > LONGEST_GAME)
            return td_fail(error,
                           "a game has more than %d moves; cut it with a smaller --max-steps",
                           LONGEST_GAME);
    } while (agent->in_episode);

    const double score = a->world->score ? a->world->score(a->data, a->state) : agent->reward_sum;
    record[TD_PLAYED_RETURN] = a->side ? -score : score;
    if (listener) tell_result(a, listener, -record[TD_PLAYED_RETURN]);
    double tallied[TD_MAX_REWARDS] = {0};
    if (a->world->tally) a->world->tally(a->data, a->state, tallied);
    for (size_t i = 0; i < statistics; i++)
        record[TD_PLAYED_STATISTICS + i] =
            tallied[(i + (a->side ? statistics / 2 : 0)) % statistics];
    return TD_OK;
}
