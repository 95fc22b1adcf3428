/* Arithmetic on eight floats at a time. */
#ifndef TD_NET_OCTET_H
#define TD_NET_OCTET_H

#include "base/simd.h"

typedef float octet __attribute__((vector_size(32), may_alias));
typedef int32_t octet_ints __attribute__((vector_size(32)));
typedef uint32_t octet_bits __attribute__((vector_size(32)));

INLINE octet octet_within(octet x, float limit) {
#ifdef TD_AVX2_KERNEL
    return _mm256_min_ps(_mm256_set1_ps(limit), _mm256_max_ps(_mm256_set1_ps(-limit), x));
#else
    for (int i = 0; i < 8; i++) x[i] = x[i] > limit ? limit : x[i] < -limit ? -limit : x[i];
    return x;
#endif
}

/* 1 + e^-x, to about seven digits, as a whole power of two times a polynomial. */
INLINE octet octet_logistic_divisor(octet x) {
    const float rounder = 0x1.8p23F + 127; /* adding it leaves a biased exponent in the low bits */
    const octet power = octet_within(x * -1.44269504F, 60);
    const octet rounded = power + rounder;
    const octet f = power - (rounded - rounder);
    const octet square = f * f;
    const octet fraction =
        (1 + f * 0.69314697F) +
        square * ((0.2402212F + f * 0.05550713F) + square * (0.00967554F + f * 0.00132765F));
    return 1 + fraction * (octet)((octet_bits)rounded << 23);
}

/* Zeroes all but the first `count`. */
INLINE octet octet_first(octet x, int32_t count) {
    return (octet)((octet_ints)x & ((octet_ints){0, 1, 2, 3, 4, 5, 6, 7} < count));
}

/* 1 in one place and 0 in the others. */
INLINE octet octet_one_at(int32_t place) {
    return (octet)((octet_ints)(1 + (octet){0}) & ((octet_ints){0, 1, 2, 3, 4, 5, 6, 7} == place));
}

typedef float half_octet __attribute__((vector_size(16), may_alias));

/* The totals of four octets. */
INLINE half_octet octet_totals(const octet parts[4]) {
#ifdef TD_AVX2_KERNEL
    const octet halves =
        _mm256_hadd_ps(_mm256_hadd_ps(parts[0], parts[1]), _mm256_hadd_ps(parts[2], parts[3]));
    return _mm256_castps256_ps128(halves) + _mm256_extractf128_ps(halves, 1);
#else
    half_octet totals;
    for (int i = 0; i < 4; i++) {
        const octet x = parts[i];
        totals[i] = ((x[0] + x[4]) + (x[1] + x[5])) + ((x[2] + x[6]) + (x[3] + x[7]));
    }
    return totals;
#endif
}

/* Runs `body(..., at, count)` over a row of `octets` in blocks, with `count` a constant each time,
 * so that a block stays in registers. */
enum { BLOCK = 8 };
#define IN_BLOCKS(octets, body, ...)                                                               \
    for (size_t at = 0; at < (octets); at += BLOCK) switch ((octets)-at) {                         \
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
