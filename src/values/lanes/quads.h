/* What the two uses of vector lanes have in common. */
#ifndef TD_VALUES_LANES_QUADS_H
#define TD_VALUES_LANES_QUADS_H

#include "base/simd.h"
#include "values/weights.h"

enum { LANES_IN_PART = 4 };

typedef quad real;
typedef quad_flags flags;

INLINE real pick(flags which, real if_set, real otherwise) {
    return quad_select(which, if_set, otherwise);
}
INLINE real larger(real a, real b) { return quad_larger(a, b); }
INLINE real root(real number) { return quad_root(number); }
INLINE double lane_of(real number, size_t lane) { return number[lane]; }

INLINE real raised(real base, double power) {
    for (int lane = 0; lane < LANES_IN_PART; lane++) base[lane] = pow(base[lane], power);
    return base;
}

#endif
