/* The Collision task of Ghiassian and Sutton (2021). A vehicle nears a wall. The target drives on
 * into it; the behavior may turn away in the last four states. */
#include "env/builtin.h"

enum { FORWARD, TURN };
enum { STATES = 8, FIRST_HALF = 4, FEATURES = 6, ACTIVE = 3 };

static void outcomes(void *data, size_t state, size_t action, td_list *list) {
    const bool collides = action == FORWARD && state == STATES - 1;
    td_add_outcome(list, (td_outcome){action == TURN ? STATES : state + 1, collides, 1,
                                      action == TURN || collides ? TD_TERMINATED : TD_RUNNING});
}

static double start_weight(void *data, size_t state) { return state < FIRST_HALF; }

/* Any three of the six are as likely as any other three. */
static void draw_features(void *data, size_t state, td_rng *rng, td_list *list) {
    for (size_t feature = 0, needed = ACTIVE; needed; feature++)
        if (td_random_below(rng, FEATURES - feature) < needed) {
            td_add_feature(list, feature, 1);
            needed--;
        }
}

static double target(void *data, size_t state, size_t action) { return action == FORWARD; }
static double behavior(void *data, size_t state, size_t action) {
    return state < FIRST_HALF ? action == FORWARD : 0.5;
}

static void action_name(void *data, size_t state, size_t action, char *text) {
    snprintf(text, TD_NAME_SIZE, "%s", action == TURN ? "turn" : "forward");
}

static td_status open_collision(const td_argument *arguments, td_env *env, td_error *error) {
    *env = (td_env){.states = STATES,
                    .actions = 2,
                    .gamma = 0.9,
                    .outcomes = outcomes,
                    .start_weight = start_weight,
                    .thread_safe = true,
                    .feature_count = FEATURES,
                    .state_name = td_count_from_one,
                    .action_name = action_name,
                    .draw_features = draw_features,
                    .basis = "features",
                    .policy = target,
                    .behavior = behavior};
    return TD_OK;
}

const td_env_type td_collision = {TD_INTERFACE, "collision",
                                  "an off-policy task whose features are drawn anew for each run",
                                  NULL, open_collision};
