/* Vector instructions, picked at run time.
 *
 * The build compiles each kernel file twice: for any processor, and on x86-64 for AVX2 as well.
 * A kernel exports VARIANT(name), and its caller takes FASTEST(name).
 */
#ifndef TD_BASE_SIMD_H
#define TD_BASE_SIMD_H

#include <stdint.h>
#include <string.h>

#ifdef TD_AVX2_KERNEL
#include <immintrin.h>
#define VARIANT(name) name##_avx2
#else
#define VARIANT(name) name##_portable
#endif

#ifdef TD_HAS_AVX2_KERNELS
#define FASTEST(name)                                                                              \
    (__builtin_cpu_supports("avx2") && __builtin_cpu_supports("fma") &&                            \
             __builtin_cpu_supports("bmi2")                                                        \
         ? name##_avx2                                                                             \
         : name##_portable)
#else
#define FASTEST(name) name##_portable
#endif

#define INLINE static inline __attribute__((always_inline))
#define RARELY(condition) __builtin_expect(!!(condition), 0)
#define UNROLL _Pragma("GCC unroll 8")

typedef double quad __attribute__((vector_size(32)));
typedef uint64_t quad_bits __attribute__((vector_size(32)));

INLINE quad quad_load(const double *four) {
    quad loaded;
    memcpy(&loaded, four, sizeof loaded);
    return loaded;
}

/* Loads two doubles from each of four places, as a quad of the firsts and one of the seconds. */
INLINE void quad_gather(const void *const places[4], quad *firsts, quad *seconds) {
#ifdef TD_AVX2_KERNEL
    const quad even = _mm256_loadu2_m128d(places[2], places[0]);
    const quad odd = _mm256_loadu2_m128d(places[3], places[1]);
    *firsts = _mm256_unpacklo_pd(even, odd);
    *seconds = _mm256_unpackhi_pd(even, odd);
#else
    double pairs[4][2];
    for (int i = 0; i < 4; i++) memcpy(pairs[i], places[i], sizeof pairs[i]);
    *firsts = (quad){pairs[0][0], pairs[1][0], pairs[2][0], pairs[3][0]};
    *seconds = (quad){pairs[0][1], pairs[1][1], pairs[2][1], pairs[3][1]};
#endif
}

INLINE quad quad_larger(quad a, quad b) {
#ifdef TD_AVX2_KERNEL
    return _mm256_max_pd(a, b);
#else
    for (int i = 0; i < 4; i++) a[i] = a[i] > b[i] ? a[i] : b[i];
    return a;
#endif
}

/* The largest of the four, in every place. */
INLINE quad quad_largest(quad x) {
    x = quad_larger(x, (quad){x[1], x[0], x[3], x[2]});
    return quad_larger(x, (quad){x[2], x[3], x[0], x[1]});
}

/* Bit i says whether a[i] == b[i]. */
INLINE unsigned quad_equal(quad a, quad b) {
#ifdef TD_AVX2_KERNEL
    return (unsigned)_mm256_movemask_pd((quad)(a == b));
#else
    unsigned bits = 0;
    for (int i = 0; i < 4; i++) bits |= (unsigned)(a[i] == b[i]) << i;
    return bits;
#endif
}

#endif
