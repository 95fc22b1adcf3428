/* The sums of least-squares TD, and the weights that they give. Section 9.8. */
#ifndef TD_VALUES_LEAST_SQUARES_H
#define TD_VALUES_LEAST_SQUARES_H

#include "values/weights.h"

enum { TD_MAX_LEAST_SQUARES_WEIGHTS = 2000 };

/* The sums are the columns of A, then b, and then the largest size that each feature has had. */
static inline size_t td_sum_count(size_t weights) { return weights * (weights + 2); }

/* With no `sums`, to 0. */
void td_reset_sums(td_weights *weights, const double *sums);

/* A += scale z x(key)' */
void td_add_to_a(td_weights *weights, size_t key, double scale);
/* b += scale z */
void td_add_to_b(td_weights *weights, double scale);

/* Sets the weights to where A w = b, as near to those that the run began with as it can. With no
 * such weights it leaves those, and `is_solved` is false. */
td_status td_solve_sums(td_weights *weights, bool *is_solved, td_error *error);
/* Solves A x = b for each of `count` other vectors b, in their place. */
td_status td_solve_sums_for_each(const td_weights *weights, double *sides, size_t count,
                                 td_error *error);

#endif
