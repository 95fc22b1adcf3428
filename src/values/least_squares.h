/* The batch fixed point of linear features, also known as least-squares TD. */
#ifndef TD_VALUES_LEAST_SQUARES_H
#define TD_VALUES_LEAST_SQUARES_H

#include "model/system.h"
#include "values/features.h"

/* Moves `weights` as little as it can to where the system's errors, each times its row's features,
 * sum to 0. */
td_status td_fit_weights(const td_system *system, const td_features *features, double *weights,
                         td_error *error);

#endif
