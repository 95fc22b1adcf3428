/* Boyan's chain (1999): states 0 to 12, of which the last is terminal. Four features fit its values
 * exactly, with the weights -24, -16, -8 and 0. */
#include "env/builtin.h"

#include <math.h>

enum { LAST = 12, FEATURES = 4, SPACING = 4 };

static void outcomes(void *data, size_t state, size_t action, td_list *list) {
    if (state == LAST - 1) td_add_outcome(list, (td_outcome){LAST, -2, .probability = 1});
    for (size_t ahead = 1; state < LAST - 1 && ahead <= 2; ahead++)
        td_add_outcome(list, (td_outcome){state + ahead, -3, .probability = 0.5});
}

static void features(void *data, size_t state, td_list *list) {
    for (size_t j = 0; j < FEATURES; j++) {
        const double nearness = 1 - fabs((double)state / SPACING - (double)j);
        if (nearness > 0) td_add_feature(list, j, nearness);
    }
}

static td_status open_boyan(const td_argument *arguments, td_env *env, td_error *error) {
    *env = (td_env){.states = LAST + 1,
                    .outcomes = outcomes,
                    .thread_safe = true,
                    .feature_count = FEATURES,
                    .features = features,
                    .basis = "features"};
    return TD_OK;
}

const td_env_type td_boyan = {TD_INTERFACE, "boyan",
                              "Boyan's chain, whose four features fit its values exactly", NULL,
                              open_boyan};
