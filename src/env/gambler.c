/* The gambler's problem (Example 4.3). A state is the capital, and action k stakes k + 1. */
#include "env/builtin.h"

typedef struct {
    size_t goal;
    double heads;
} game;

static size_t action_count(void *data, size_t capital) {
    return td_least(capital, ((const game *)data)->goal - capital);
}

static void outcomes(void *data, size_t capital, size_t action, td_list *list) {
    const game *g = data;
    const size_t stake = action + 1;
    td_add_outcome(
        list, (td_outcome){capital + stake, capital + stake == g->goal, .probability = g->heads});
    td_add_outcome(list, (td_outcome){capital - stake, .probability = 1 - g->heads});
}

static void action_name(void *data, size_t capital, size_t action, char *text) {
    td_count_from_one(data, action, text);
}

static td_status open_gambler(const td_argument *arguments, td_env *env, td_error *error) {
    const game g = {(size_t)arguments[0].number, arguments[1].number};
    *env = (td_env){.states = g.goal + 1,
                    .outcomes = outcomes,
                    .start_weight = td_start_anywhere,
                    .action_count = action_count,
                    .action_name = action_name};
    return td_keep_data(env, &g, sizeof g, error);
}

const td_env_type td_gambler = {
    TD_INTERFACE, "gambler", "stake on a coin until the goal or ruin (Example 4.3)",
    (const td_parameter[]){{"goal", TD_WHOLE, "100", "the capital that wins, and pays 1", 2, 5000},
                           {"heads", TD_REAL, "0.4", "the chance of winning a stake", 0, 1},
                           {0}},
    open_gambler};
