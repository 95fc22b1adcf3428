/* Fixed policies, as a probability for each pair. */
#ifndef TD_POLICY_FIXED_H
#define TD_POLICY_FIXED_H

#include "model/model.h"

/* With probability epsilon, any of the state's actions; otherwise as `base`. A NULL base gives the
 * uniform policy. */
td_status td_soften_policy(td_arena *arena, const td_model *model, const double *base,
                           double epsilon, double **policy, td_error *error);

#endif
