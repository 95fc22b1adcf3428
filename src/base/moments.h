/* The mean and standard error of each of a row of numbers, over runs. */
#ifndef TD_BASE_MOMENTS_H
#define TD_BASE_MOMENTS_H

#include "base/arena.h"

/* Sums are of the differences from the first run, which keeps a small spread accurate. */
typedef struct {
    size_t length;
    uint64_t runs;
    double *first, *sum, *sum_of_squares; /* [length] */
} td_moments;

td_status td_moments_start(td_arena *arena, td_moments *moments, size_t length, bool with_spread,
                           td_error *error);
void td_moments_add(td_moments *moments, const double *row);
double td_mean(const td_moments *moments, size_t index);
/* Needs `with_spread`. NaN for a single run. */
double td_standard_error(const td_moments *moments, size_t index);

#endif
