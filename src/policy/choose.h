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

/* The mean value under an epsilon-greedy policy, for numbers and vectors alike. */
#define TD_EGREEDY_MEAN(epsilon, best, sum, count)                                                 \
    ((1 - (epsilon)) * (best) + (epsilon) / (count) * (sum))

/* `work` has room for `count` numbers. */
size_t td_choose(const td_chooser *chooser, const double *values, size_t count, uint64_t bits,
                 double *work);
/* The mean of the values under the policy. */
double td_expect(const td_chooser *chooser, const double *values, size_t count, double *work);

/* Draws an index in proportion to weights that sum to `total`. */
size_t td_draw_weighted(const double *weights, size_t count, double total, uint64_t bits);

/* A schedule is time, value, time, value ...: straight lines between the points, level outside
 * them, and `fallback` if it has none. */
double td_scheduled(td_numbers schedule, double time, double fallback);

#endif
