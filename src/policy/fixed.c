#include "policy/fixed.h"

td_status td_soften_policy(td_arena *arena, const td_model *model, const double *base,
                           double epsilon, double **policy, td_error *error) {
    ALLOCATE(arena, *policy, model->pairs);
    for (size_t pair = 0; pair < model->pairs; pair++) {
        const double uniform = 1 / (double)td_action_count(model, model->state_of[pair]);
        (*policy)[pair] = base ? (1 - epsilon) * base[pair] + epsilon * uniform : uniform;
    }
    return TD_OK;
}
