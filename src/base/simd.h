/* Vector instructions, picked at run time.
 *
 * The build compiles each kernel file twice: for any processor, and on x86-64 for AVX2 as well.
 * A kernel exports VARIANT(name), and its caller takes FASTEST(name).
 */
#ifndef TD_BASE_SIMD_H
#define TD_BASE_SIMD_H

#include <stdbool.h>
#include <stdint.h>
#include <string.h>

#ifdef __SSE2__
#include <emmintrin.h>
#endif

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

#ifdef __SANITIZE_ADDRESS__
/* Checks on every inlined copy of a kernel would take minutes to compile. */
#define INLINE static inline
#else
#define INLINE static inline __attribute__((always_inline))
#endif
#define RARELY(condition) __builtin_expect(!!(condition), 0)
#define UNROLL _Pragma("GCC unroll 8")

/* Stops the compiler from moving reads and writes across it, where that makes slower code. */
#define KEEP_ORDER __asm__ volatile("" ::: "memory")

/* The number if `keeps`, and otherwise 0, with no branch to mispredict. */
INLINE double kept_if(bool keeps, double number) {
    uint64_t bits = 0;
    memcpy(&bits, &number, sizeof bits);
    bits &= -(uint64_t)keeps;
    memcpy(&number, &bits, sizeof bits);
    return number;
}

/* Tests the bits, which is cheaper than == 0, as that must also allow for -0 and NaN. */
INLINE bool is_plus_zero(const double *number) {
    uint64_t bits = 0;
    memcpy(&bits, number, sizeof bits);
    return !bits;
}

/* The high or low 32 bits of a word, read straight from memory. */
INLINE uint32_t half_word(const uint64_t *word, bool high) {
    uint32_t half = 0;
    memcpy(&half,
           (const char *)word + (high == (__BYTE_ORDER__ == __ORDER_LITTLE_ENDIAN__) ? 4 : 0),
           sizeof half);
    return half;
}

typedef double quad __attribute__((vector_size(32)));
typedef uint64_t quad_bits __attribute__((vector_size(32)));
typedef int64_t quad_flags __attribute__((vector_size(32))); /* a comparison gives -1 or 0 */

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

INLINE quad quad_select(quad_flags which, quad if_set, quad otherwise) {
#ifdef TD_AVX2_KERNEL
    return _mm256_blendv_pd(otherwise, if_set, (quad)which);
#else
    return (quad)(((quad_flags)if_set & which) | ((quad_flags)otherwise & ~which));
#endif
}

INLINE quad quad_larger(quad a, quad b) {
#ifdef TD_AVX2_KERNEL
    return _mm256_max_pd(a, b);
#else
    return quad_select(a > b, a, b);
#endif
}

INLINE quad quad_root(quad x) {
#ifdef TD_AVX2_KERNEL
    return _mm256_sqrt_pd(x);
#else
    return (quad){__builtin_sqrt(x[0]), __builtin_sqrt(x[1]), __builtin_sqrt(x[2]),
                  __builtin_sqrt(x[3])};
#endif
}

/* Turns the low half of each random word into a number below its count. */
INLINE quad_bits quad_scale_draw(quad_bits words, quad_bits counts) {
#ifdef TD_AVX2_KERNEL
    return (quad_bits)_mm256_mul_epu32((__m256i)words, (__m256i)counts) >> 32;
#else
    return (words & UINT32_MAX) * counts >> 32;
#endif
}

/* The place of the lowest bit that is set, or 64. */
INLINE size_t lowest_bit(uint64_t word) {
#ifdef TD_AVX2_KERNEL
    return _tzcnt_u64(word);
#else
    return word ? (size_t)__builtin_ctzll(word) : 64;
#endif
}

typedef int8_t sixteen_bytes __attribute__((vector_size(16)));

INLINE sixteen_bytes load_bytes(const void *bytes) {
    sixteen_bytes loaded;
    memcpy(&loaded, bytes, sizeof loaded);
    return loaded;
}

/* Bit i is the result of comparing byte i. */
INLINE unsigned byte_flags(sixteen_bytes comparison) {
#ifdef __SSE2__
    return (unsigned)_mm_movemask_epi8((__m128i)comparison);
#else
    unsigned bits = 0;
    for (int i = 0; i < 16; i++) bits |= (unsigned)(comparison[i] < 0) << i;
    return bits;
#endif
}

/* Bit i is the top bit of x[i]. */
INLINE unsigned quad_signs(quad_bits x) {
#ifdef TD_AVX2_KERNEL
    return (unsigned)_mm256_movemask_pd((quad)x);
#else
    return (unsigned)(x[0] >> 63 | x[1] >> 63 << 1 | x[2] >> 63 << 2 | x[3] >> 63 << 3);
#endif
}

#endif
