/* Choosing among values: the policies that learning improves. */
#ifndef TD_POLICY_CHOOSE_H
#define TD_POLICY_CHOOSE_H

#include "base/simd.h"

#include <tdpredict/experiment.h>

/* A policy, with its parameters as they stand now. Greedy is epsilon-greedy at 0. */
typedef struct {
    td_policy policy;
    double epsilon, temperature;
    uint64_t explore_below; /* epsilon, on the scale of a 32-bit draw */
} td_chooser;

static inline td_chooser td_make_chooser(td_policy policy, double epsilon, double temperature) {
    if (policy == TD_UNIFORM) epsilon = 1;
    if (policy == TD_GREEDY) epsilon = 0;
    if (policy != TD_SOFTMAX && policy != TD_LINEAR) policy = TD_EGREEDY;
    return (td_chooser){policy, epsilon, temperature, (uint64_t)(epsilon * 0x1p32)};
}

/* In all that follows, `values` is padded with -infinity to `quads` groups of four. */

static inline size_t td_quads(size_t count) { return (count + 3) / 4; }

INLINE quad td_best_value(const double *values, size_t quads) {
    quad best = quad_load(values);
    for (size_t q = 1; q < quads; q++) best = quad_larger(best, quad_load(values + 4 * q));
    return quad_largest(best);
}

INLINE size_t td_count_ties(const double *values, size_t quads, quad best) {
    size_t ties = 0;
    for (size_t q = 0; q < quads; q++)
        ties += (size_t)__builtin_popcount(quad_equal(quad_load(values + 4 * q), best));
    return ties;
}

/* Explores among all the choices, the best included, and breaks ties fairly. It has no branches
 * that depend on the draw. If the values are not finite, the result may lie in the padding. */
INLINE size_t td_choose_egreedy(const double *values, size_t count, size_t quads,
                                uint64_t explore_below, uint64_t bits) {
    static const uint8_t nth_set_bit[16][4] = {
        {0}, {0},    {1},    {0, 1},    {2},    {0, 2},    {1, 2},    {0, 1, 2},
        {3}, {0, 3}, {1, 3}, {0, 1, 3}, {2, 3}, {0, 2, 3}, {1, 2, 3}, {0, 1, 2, 3}};
    const uint64_t draw = bits & UINT32_MAX;
    const quad best = td_best_value(values, quads);
    size_t rank = draw * td_count_ties(values, quads, best) >> 32, greedy = 0;
    for (size_t q = 0; q < quads; q++) {
        const unsigned ties = quad_equal(quad_load(values + 4 * q), best);
        const size_t here = (size_t)__builtin_popcount(ties);
        if (quads == 1 || rank < here) greedy = 4 * q + nth_set_bit[ties][rank];
        rank -= here; /* wraps round once the choice is made */
    }
    const size_t exploring = -(size_t)(bits >> 32 < explore_below);
    return greedy ^ ((greedy ^ (draw * count >> 32)) & exploring);
}

/* The mean of the values under an epsilon-greedy policy. */
INLINE double td_expect_egreedy(const double *values, size_t count, size_t quads, double epsilon) {
    double sum = 0;
    for (size_t i = 0; i < count; i++) sum += values[i];
    return (1 - epsilon) * td_best_value(values, quads)[0] + epsilon / (double)count * sum;
}

/* These work for every policy. `work` has room for `count` numbers. */
size_t td_choose(const td_chooser *chooser, const double *values, size_t count, uint64_t bits,
                 double *work);
double td_expect(const td_chooser *chooser, const double *values, size_t count, double *work);

/* Draws an index in proportion to weights that sum to `total`. */
size_t td_draw_weighted(const double *weights, size_t count, double total, uint64_t bits);

/* A schedule is time, value, time, value ...: straight lines between the points, level outside
 * them, and `fallback` if it has none. */
double td_scheduled(td_numbers schedule, double time, double fallback);

#endif
