#include "experiment/opponent.h"

#include "experiment/plan.h"
#include "experiment/problem.h"
#include "games/match.h"

#include <unistd.h>

static td_status choose_at_random(void *data, const td_choice *choice, size_t *chosen,
                                  td_error *error) {
    *chosen = td_random_below(choice->rng, choice->count);
    return TD_OK;
}

/* A built-in game is opened anew, as the saved learner may have been given other inputs. */
static td_status open_saved(td_arena *arena, const td_env *env, const char *path, td_player *player,
                            td_error *error) {
    for (size_t i = 0; env->settings && td_builtin(i); i++) {
        td_problem *problem = NULL;
        if (strcmp(td_builtin(i)->name, env->name) != 0) continue;
        TRY(td_open_problem_in(arena, env->name, NULL, path, &problem, error));
        if (td_problem_env(problem)->world.start == env->world.start) env = td_problem_env(problem);
    }
    td_plan *plan = NULL;
    ALLOCATE(arena, plan, 1);
    TRY(td_make_plan(arena, TD_PLAY, env, &(td_options){.load = path, .policy = TD_GREEDY}, plan,
                     error));
    return td_open_learned_player(arena, plan, player, error);
}

td_status td_open_opponent(td_arena *arena, const td_plan *plan, const td_player **opponent,
                           td_error *error) {
    const td_env *env = plan->task.env;
    *opponent = &plan->own_opponent;
    if ((*opponent)->choose) return TD_OK;

    const char *names[TD_MAX_REWARDS + 2] = {"random"}, *asked = plan->opponent;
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
