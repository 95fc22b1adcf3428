/* A slot machine. Each pull is an episode, and lever k of n pays 1 with probability k / (n + 1). */
#include "env/builtin.h"

static void outcomes(void *data, size_t state, size_t lever, td_list *list) {
    const double chance = (double)(lever + 1) / (double)(*(const size_t *)data + 1);
    td_add_outcome(list, (td_outcome){.reward = 1, .probability = chance, .ending = TD_TERMINATED});
    td_add_outcome(list,
                   (td_outcome){.reward = 0, .probability = 1 - chance, .ending = TD_TERMINATED});
}

static void action_name(void *data, size_t state, size_t lever, char *text) {
    snprintf(text, TD_NAME_SIZE, "%zu", lever + 1);
}

static td_status open_bandit(const td_argument *arguments, td_env *env, td_error *error) {
    const size_t arms = (size_t)arguments[0].number;
    *env = (td_env){.states = 1, .actions = arms, .outcomes = outcomes, .action_name = action_name};
    return td_keep_data(env, &arms, sizeof arms, error);
}

const td_env_type td_bandit = {
    TD_INTERFACE, "bandit", "a slot machine; lever k of n pays 1 with probability k/(n+1)",
    (const td_parameter[]){{"arms", TD_WHOLE, "10", "levers", 1, 1e6}, {0}}, open_bandit};
