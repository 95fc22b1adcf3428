/* Weights in one lane: a `real` is a number, and a `key` an index.
 *
 * Each file in this folder gives values/linear.h the same few things for one use of the lanes. The
 * lanes are learnt in PARTS, each as many as a `real` holds.
 */
#ifndef TD_VALUES_LANES_ONE_H
#define TD_VALUES_LANES_ONE_H

#include "base/simd.h"
#include "values/weights.h"

#define LANE_USE TD_ONE_LANE
enum { PARTS = 1, LANES_IN_PART = 1, LANES_IN_RUN = 1 };

typedef double real;
typedef double run_real; /* a number for each run, such as a reward */
typedef bool flags;      /* what comparing reals gives */
typedef size_t key;

INLINE real pick(flags which, real if_set, real otherwise) { return which ? if_set : otherwise; }
INLINE real larger(real a, real b) { return a > b ? a : b; }
INLINE real root(real number) { return sqrt(number); }
INLINE double lane_of(real number, size_t lane) { return number; }
INLINE real raised(real base, double power) { return pow(base, power); }

/* Where a weight is in a vector, for the next two. A run has `lanes` lanes. */
INLINE key place_of(key index, size_t lanes) { return index; }
/* NOLINTBEGIN(clang-analyzer-core.NullDereference): it loses track of which vectors exist. */
INLINE real gather(const double *vector, key at) { return vector[at]; }
INLINE void scatter(double *vector, key at, real number) { vector[at] = number; }
/* NOLINTEND(clang-analyzer-core.NullDereference) */
INLINE run_real gather_for_run(const double *vector, key at) { return vector[at]; }

#endif
