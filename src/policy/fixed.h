/* Fixed policies, as a probability for each pair. */
#ifndef TD_POLICY_FIXED_H
#define TD_POLICY_FIXED_H

#include "model/model.h"

/* With probability epsilon, any of the state's actions; otherwise as `base`. A NULL base gives the
 * uniform policy. */
td_status td_soften_policy(td_arena *arena, const td_model *model, const double *base,
                           double epsilon, double **policy, td_error *error);

/* The same for one action of `count`. */
static inline double td_soften(double probability, double epsilon, size_t count) {
    return (1 - epsilon) * probability + epsilon * (1 / (double)count);
}

/* Checks what an environment's own policy gave for one state, and scales it to sum to 1. */
bool td_is_distribution(double *probabilities, size_t count);

#endif
