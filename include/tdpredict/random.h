/* Random numbers: Wang Yi's wyrand. All inline, so a plug-in links against nothing. */
#ifndef TDPREDICT_RANDOM_H
#define TDPREDICT_RANDOM_H

#include <stddef.h>
#include <stdint.h>

typedef struct {
    uint64_t counter;
} td_rng;

__extension__ typedef unsigned __int128 td_uint128;

static inline uint64_t td_random_bits(td_rng *rng) {
    rng->counter += 0xa0761d6478bd642fU;
    const td_uint128 product = (td_uint128)rng->counter * (rng->counter ^ 0xe7037ed1a0b428dbU);
    return (uint64_t)(product >> 64) ^ (uint64_t)product;
}

/* Uniform on [0, 1). */
static inline double td_random_unit(td_rng *rng) {
    return (double)(td_random_bits(rng) >> 11) / (double)(UINT64_C(1) << 53);
}

/* Uniform on 0 .. count - 1. */
static inline size_t td_random_below(td_rng *rng, size_t count) {
    return (size_t)((td_uint128)td_random_bits(rng) * count >> 64);
}

/* One of a seed's independent streams. Run k uses stream k. */
static inline td_rng td_random_stream(uint64_t seed, uint64_t stream) {
    td_rng rng = {seed};
    rng.counter = td_random_bits(&rng) + stream;
    rng.counter = td_random_bits(&rng);
    return rng;
}

#endif
