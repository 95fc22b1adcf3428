#include "policy/fixed.h"

#include <math.h>

td_status td_soften_policy(td_arena *arena, const td_model *model, const double *base,
                           double epsilon, double **policy, td_error *error) {
    ALLOCATE(arena, *policy, model->pairs);
    for (size_t pair = 0; pair < model->pairs; pair++)
        (*policy)[pair] = td_soften(base ? base[pair] : 0, base ? epsilon : 1,
                                    td_action_count(model, model->state_of[pair]));
    return TD_OK;
}

bool td_is_distribution(double *probabilities, size_t count) {
    double total = 0;
    for (size_t i = 0; i < count; i++) total += probabilities[i] >= 0 ? probabilities[i] : NAN;
    for (size_t i = 0; i < count; i++) probabilities[i] /= total;
    return fabs(total - 1) <= TD_PROBABILITY_SLACK;
}
