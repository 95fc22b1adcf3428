/* Runs in lanes: a `real` is a value from each of four runs, and a `key` is a place in each run's
 * own table. One run alone would wait on its own last update; several hide each other's waits. */
#ifndef TD_VALUES_LANES_RUNS_H
#define TD_VALUES_LANES_RUNS_H

#include "values/lanes/quads.h"

#define LANE_USE TD_RUNS_IN_LANES
enum { PARTS = TD_RUN_LANES / 4, LANES_IN_RUN = 1 };

typedef quad run_real;
typedef struct {
    size_t of[4];
    bool is_end; /* in all four, which spares reading them */
} key;

INLINE key place_of(key index, size_t lanes) { return index; }

INLINE real gather(const double *vector, key at) {
    if (at.is_end) return (real){0};
    return (real){vector[at.of[0]], vector[at.of[1]], vector[at.of[2]], vector[at.of[3]]};
}

INLINE void scatter(double *vector, key at, real number) {
    UNROLL
    for (size_t i = 0; i < 4; i++) vector[at.of[i]] = number[i];
}

INLINE run_real gather_for_run(const double *vector, key at) { return gather(vector, at); }

#endif
