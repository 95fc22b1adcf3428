/* Steps as the drivers hand them on. */
#ifndef TD_DRIVE_STEP_H
#define TD_DRIVE_STEP_H

#include "values/weights.h"

/* The episode has terminated just where `next` is TD_END. A step from TD_END changes nothing. */
typedef struct {
    uint32_t x, next;
    double reward;
} td_step;

/* What a step needs to be learnt off-policy: see `rho` and `pi` in methods/rule.h. */
typedef struct {
    double rho, pi;
} td_ratio;

/* A step's ratio, from those of the pairs. On action values the step's own action is given, so what
 * counts is the next one. */
static inline td_ratio td_ratio_of(const td_ratio *ratios, bool by_pair, size_t pair, size_t next) {
    return !by_pair ? ratios[pair] : next == TD_END ? (td_ratio){1, 1} : ratios[next - 1];
}

/* The keys of one state's actions, which are neighbours. */
typedef struct {
    uint32_t first, count;
} td_span;

/* What a target is taken over, for the methods that look at more than the next key: the next
 * state's actions, or the later states of a lambda-return. */
typedef struct {
    /* Of one step; none after an ending. With no `keys`, they count up from the step's `next`. */
    size_t count;
    const uint32_t *keys;
    const double *values; /* if they are not simply the keys' */
    const double *shares;
    double scale; /* multiplies those values; 0 leaves them as they are */
    bool coin;

    /* Or of any step under a fixed policy. These and `shares` are then indexed by key. */
    const td_span *actions_beside;
} td_successors;

#endif
