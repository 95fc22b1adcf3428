/* Baird's counterexample (Figure 11.1), on which off-policy TD diverges. Every reward is 0. */
#include "env/builtin.h"

enum { DASHED, SOLID };
enum { LOWER = 6, STATES, FEATURES }; /* the six upper states come before the lower one */

static void outcomes(void *data, size_t state, size_t action, td_list *list) {
    if (action == SOLID) td_add_outcome(list, (td_outcome){LOWER, .probability = 1});
    for (size_t upper = 0; action == DASHED && upper < LOWER; upper++)
        td_add_outcome(list, (td_outcome){upper, .probability = 1.0 / LOWER});
}

static void features(void *data, size_t state, td_list *list) {
    td_add_feature(list, state, state == LOWER ? 1 : 2);
    td_add_feature(list, FEATURES - 1, state == LOWER ? 2 : 1);
}

static double target(void *data, size_t state, size_t action) { return action == SOLID; }
static double behavior(void *data, size_t state, size_t action) {
    return action == SOLID ? 1.0 / 7 : 6.0 / 7;
}

static void action_name(void *data, size_t state, size_t action, char *text) {
    snprintf(text, TD_NAME_SIZE, "%s", action == SOLID ? "solid" : "dashed");
}

static td_status open_baird(const td_argument *arguments, td_env *env, td_error *error) {
    static const double weights[FEATURES] = {1, 1, 1, 1, 1, 1, 10, 1};
    *env = (td_env){.states = STATES,
                    .actions = 2,
                    .gamma = 0.99,
                    .outcomes = outcomes,
                    .start_weight = td_start_anywhere,
                    .thread_safe = true,
                    .feature_count = FEATURES,
                    .features = features,
                    .state_name = td_count_from_one,
                    .action_name = action_name,
                    .basis = "features",
                    .initial_weights = weights,
                    .policy = target,
                    .behavior = behavior};
    return TD_OK;
}

const td_env_type td_baird = {TD_INTERFACE, "baird",
                              "Baird's counterexample, where off-policy TD diverges (Figure 11.1)",
                              NULL, open_baird};
