/* Choosing among values: the policies that learning improves. */
#ifndef TD_POLICY_CHOOSE_H
#define TD_POLICY_CHOOSE_H

#include <tdpredict/experiment.h>

/* A policy, with its parameters as they stand now. Greedy is epsilon-greedy at 0. */
typedef struct {
    td_policy policy;
    double epsilon, temperature;
    uint64_t explore_below; /* epsilon, on the scale of half a random word */
} td_chooser;

static inline td_chooser td_make_chooser(td_policy policy, double epsilon, double temperature) {
    if (policy == TD_UNIFORM) epsilon = 1;
    if (policy == TD_GREEDY) epsilon = 0;
    if (policy != TD_SOFTMAX && policy != TD_LINEAR) policy = TD_EGREEDY;
    return (td_chooser){policy, epsilon, temperature, (uint64_t)(epsilon * 0x1p32)};
}

/* Exploring takes any choice, the best included. Ties are broken fairly. The high half of `bits`
 * decides whether to explore, and the low half which of the open choices to take. */
static inline size_t td_choose_egreedy(const td_chooser *chooser, const double *values,
                                       size_t count, uint64_t bits) {
    if (bits >> 32 < chooser->explore_below) return (bits & UINT32_MAX) * count >> 32;
    double best = values[0];
    size_t chosen = 0, ties = 0;
    for (size_t i = 1; i < count; i++) {
        chosen = values[i] > best ? i : chosen;
        best = values[i] > best ? values[i] : best;
    }
    for (size_t i = 0; i < count; i++) ties += values[i] >= best;
    for (size_t rank = (bits & UINT32_MAX) * ties >> 32; rank > 0 && chosen + 1 < count;)
        rank -= values[++chosen] >= best;
    return chosen;
}

size_t td_choose_by_weight(const td_chooser *chooser, const double *values, size_t count,
                           uint64_t bits, double *work);

/* `work` has room for `count` numbers. */
static inline size_t td_choose(const td_chooser *chooser, const double *values, size_t count,
                               uint64_t bits, double *work) {
    return chooser->policy == TD_EGREEDY ? td_choose_egreedy(chooser, values, count, bits)
                                         : td_choose_by_weight(chooser, values, count, bits, work);
}

/* Writes each choice's probability under the policy to `shares`, and returns that array. */
const double *td_probabilities(const td_chooser *chooser, const double *values, size_t count,
                               double *shares);

static inline bool td_toss(uint64_t bits) { return bits >> 63; }

/* Draws an index in proportion to weights that sum to `total`. */
size_t td_draw_weighted(const double *weights, size_t count, double total, uint64_t bits);

/* A schedule is time, value, time, value ...: straight lines between the points, level outside
 * them, and `fallback` if it has none. */
double td_scheduled(td_numbers schedule, double time, double fallback);

#endif
