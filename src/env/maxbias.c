/* Maximization bias (Example 6.7). From A, right ends the episode and left leads to B. Each of B's
 * actions ends it with a normal reward of variance 1, which is listed in steps of 1/16. */
#include "env/builtin.h"

#include <math.h>

enum { A, B };
enum { LEFT, RIGHT };
enum { STEPS_PER_UNIT = 16, FURTHEST_STEP = 7 * STEPS_PER_UNIT };

typedef struct {
    size_t actions;
    double mean;
} gamble;

static size_t action_count(void *data, size_t state) {
    return state == A ? 2 : ((const gamble *)data)->actions;
}

static void outcomes(void *data, size_t state, size_t action, td_list *list) {
    if (state == A)
        td_add_outcome(list, action == LEFT ? (td_outcome){B, 0, 1, TD_RUNNING}
                                            : (td_outcome){B + 1, 0, 1, TD_TERMINATED});
    for (int step = -FURTHEST_STEP; state == B && step <= FURTHEST_STEP; step++) {
        const double z = (double)step / STEPS_PER_UNIT, density = exp(-z * z / 2) / sqrt(2 * M_PI);
        td_add_outcome(list, (td_outcome){B + 1, ((const gamble *)data)->mean + z,
                                          density / STEPS_PER_UNIT, TD_TERMINATED});
    }
}

static void state_name(void *data, size_t state, char *text) {
    snprintf(text, TD_NAME_SIZE, "%s", state == A ? "A" : "B");
}

static void action_name(void *data, size_t state, size_t action, char *text) {
    if (state == A)
        snprintf(text, TD_NAME_SIZE, "%s", action == LEFT ? "left" : "right");
    else
        td_count_from_one(data, action, text);
}

static td_status open_maxbias(const td_argument *arguments, td_env *env, td_error *error) {
    const gamble g = {(size_t)arguments[0].number, arguments[1].number};
    *env = (td_env){.states = 2,
                    .outcomes = outcomes,
                    .action_count = action_count,
                    .state_name = state_name,
                    .action_name = action_name};
    return td_keep_data(env, &g, sizeof g, error);
}

const td_env_type td_maxbias = {
    TD_INTERFACE, "maxbias", "noisy actions that Q-learning overrates (Example 6.7)",
    (const td_parameter[]){{"actions", TD_WHOLE, "10", "in state B", 1, 10000},
                           {"mean", TD_REAL, "-0.1", "of their rewards", -1e6, 1e6},
                           {0}},
    open_maxbias};
