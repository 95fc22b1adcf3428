/* A number held as the sum of two doubles, for about 32 digits. A long double would not do: on
 * Apple's processors it is just a double, and on other Arm processors it is very slow. */
#ifndef TD_BASE_WIDE_H
#define TD_BASE_WIDE_H

#include <math.h>

typedef struct {
    double high, low;
} td_wide;

/* The rounding error of the sum is itself a double (Knuth's two-sum). */
static inline td_wide td_wide_plus(td_wide a, double b) {
    const double sum = a.high + b, from_b = sum - a.high;
    return (td_wide){sum, a.low + ((a.high - (sum - from_b)) + (b - from_b))};
}

static inline td_wide td_wide_sum(td_wide a, td_wide b) {
    return td_wide_plus((td_wide){a.high, a.low + b.low}, b.high);
}

static inline td_wide td_wide_times(td_wide a, double b) {
    const double product = a.high * b;
    return (td_wide){product, fma(a.high, b, -product) + a.low * b};
}

static inline double td_narrow(td_wide a) { return a.high + a.low; }
static inline td_wide td_wide_difference(td_wide a, td_wide b) {
    return td_wide_sum(a, (td_wide){-b.high, -b.low});
}

#endif
