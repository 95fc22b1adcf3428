/* Step sizes in lanes: a `real` is one value under four step sizes, which share their keys. */
#ifndef TD_VALUES_LANES_STEP_SIZES_H
#define TD_VALUES_LANES_STEP_SIZES_H

#include "values/lanes/quads.h"

#define LANE_USE TD_STEP_SIZES_IN_LANES
enum { PARTS = TD_PLAIN_STEP_SIZES / 4, LANES_IN_RUN = TD_PLAIN_STEP_SIZES }; /* if plain */

typedef double run_real;
typedef size_t key;

INLINE key place_of(key index, size_t lanes) { return index * lanes; }
INLINE real gather(const double *vector, key at) { return *(const real *)(vector + at); }
INLINE void scatter(double *vector, key at, real number) { *(real *)(vector + at) = number; }
INLINE run_real gather_for_run(const double *vector, key at) { return vector[at]; }

#endif
