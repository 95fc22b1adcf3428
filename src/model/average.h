/* Exact average rewards and differential values (Sutton and Barto, 10.3), for tasks that never end.
 * The values are those of (10.13): over a long run of the policy, their mean is 0.
 *
 * The states `within` must be closed, as in model/exact.h, and all have the same average reward.
 * Other states get NaN. */
#ifndef TD_MODEL_AVERAGE_H
#define TD_MODEL_AVERAGE_H

#include "model/model.h"

td_status td_evaluate_average(const td_model *model, const double *policy, const bool *within,
                              double *v, double *average, td_error *error);

td_status td_find_best_average(const td_model *model, const bool *within, double *v, double *policy,
                               double *average, td_error *error);

#endif
