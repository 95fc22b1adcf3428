/* Arithmetic on eight floats at a time. */
#ifndef TD_VALUES_NET_FLOATS_H
#define TD_VALUES_NET_FLOATS_H

#include "base/simd.h"

typedef float float8 __attribute__((vector_size(32), may_alias));
typedef int32_t ints8 __attribute__((vector_size(32)));
typedef uint32_t bits8 __attribute__((vector_size(32)));

INLINE float8 float8_within(float8 x, float limit) {
#ifdef TD_AVX2_KERNEL
    return _mm256_min_ps(_mm256_set1_ps(limit), _mm256_max_ps(_mm256_set1_ps(-limit), x));
#else
    for (int i = 0; i < 8; i++) x[i] = x[i] > limit ? limit : x[i] < -limit ? -limit : x[i];
    return x;
#endif
}

/* 1 + e^-x, to about seven digits, as a whole power of two times a polynomial. */
INLINE float8 float8_logistic_divisor(float8 x) {
    const float rounder = 0x1.8p23F + 127; /* adding it leaves a biased exponent in the low bits */
    const float8 power = float8_within(x * -1.44269504F, 60);
    const float8 rounded = power + rounder;
    const float8 f = power - (rounded - rounder);
    const float8 square = f * f;
    const float8 fraction =
        (1 + f * 0.69314697F) +
        square * ((0.2402212F + f * 0.05550713F) + square * (0.00967554F + f * 0.00132765F));
    return 1 + fraction * (float8)((bits8)rounded << 23);
}

INLINE float8 float8_kept_if(ints8 keeps, float8 x) { return (float8)((ints8)x & keeps); }

/* Subnormal numbers are slow, so what is decaying toward them becomes 0. */
INLINE float8 float8_flushed(float8 x) {
    return float8_kept_if(~((x < 1e-30F) & (x > -1e-30F)), x);
}

INLINE float8 float8_root(float8 x) {
#ifdef TD_AVX2_KERNEL
    return _mm256_sqrt_ps(x);
#else
    for (int i = 0; i < 8; i++) x[i] = __builtin_sqrtf(x[i]);
    return x;
#endif
}

/* Zeroes all but the first `count`. */
INLINE float8 float8_first(float8 x, int32_t count) {
    return (float8)((ints8)x & ((ints8){0, 1, 2, 3, 4, 5, 6, 7} < count));
}

/* 1 in one place and 0 in the others. */
INLINE float8 float8_one_at(int32_t place) {
    return (float8)((ints8)(1 + (float8){0}) & ((ints8){0, 1, 2, 3, 4, 5, 6, 7} == place));
}

typedef float float4 __attribute__((vector_size(16), may_alias));

/* The totals of four vectors. */
INLINE float4 float8_totals(const float8 parts[4]) {
#ifdef TD_AVX2_KERNEL
    const float8 halves =
        _mm256_hadd_ps(_mm256_hadd_ps(parts[0], parts[1]), _mm256_hadd_ps(parts[2], parts[3]));
    return _mm256_castps256_ps128(halves) + _mm256_extractf128_ps(halves, 1);
#else
    float4 totals;
    for (int i = 0; i < 4; i++) {
        const float8 x = parts[i];
        totals[i] = ((x[0] + x[4]) + (x[1] + x[5])) + ((x[2] + x[6]) + (x[3] + x[7]));
    }
    return totals;
#endif
}

/* Calls `body(..., at, count)` on each block of a row of `length` vectors. `count` is a constant in
 * each call, so that the compiler can keep the block in registers. */
enum { BLOCK = 8 };
#define IN_BLOCKS(length, body, ...)                                                               \
    for (size_t at = 0; at < (length); at += BLOCK) switch ((length)-at) {                         \
        case 1: body(__VA_ARGS__, at, 1); break;                                                   \
        case 2: body(__VA_ARGS__, at, 2); break;                                                   \
        case 3: body(__VA_ARGS__, at, 3); break;                                                   \
        case 4: body(__VA_ARGS__, at, 4); break;                                                   \
        case 5: body(__VA_ARGS__, at, 5); break;                                                   \
        case 6: body(__VA_ARGS__, at, 6); break;                                                   \
        case 7: body(__VA_ARGS__, at, 7); break;                                                   \
        default: body(__VA_ARGS__, at, BLOCK);                                                     \
        }

#endif
