/* Standard errors of batch fixed points.
 *
 * A fixed point solves A w = b. Each independent unit of the log has its own sum of updates g at
 * that point, and moves it by about A^-1 g. The variance is the sum of the squares of those moves:
 * the sandwich estimate. Solving for every unit would be slow, so many units are dealt into fewer
 * groups, each unit with a random sign. The cross terms then cancel on average.
 */
#ifndef TD_DRIVE_LOG_ERRORS_H
#define TD_DRIVE_LOG_ERRORS_H

#include "drive/log/fitting.h"

typedef struct td_errors td_errors;
typedef struct td_units td_units;

/* Reads the log again, and fills in the `errors` of each setting or of the model. */
td_status td_find_standard_errors(td_fitting *r, td_error *error);

/* From now on, the steps' TD errors are summed into that unit's group. */
void td_sum_into_unit(td_units *units, uint64_t unit, double weight);
/* Warms the cache for a step that is soon to be counted. */
void td_expect_unit(const td_units *units, size_t key);
/* Counts the unit at hand for each of the steps' keys. */
void td_count_units(td_units *units, const td_step *steps, size_t count);

/* Of a key's value; with no `features`, that is of a weight or a node. NaN if one unit is all that
 * shows it. */
double td_standard_error_of(const td_errors *errors, const td_features *features, size_t key);

#endif
