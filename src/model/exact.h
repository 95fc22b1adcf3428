/* Exact values by dynamic programming.
 *
 * `v` has a value for each state, and `policy` a probability for each pair. `within` marks the
 * states to solve for, which the policy must never leave; NULL means all. A state with no finite
 * value is an error, unless `within` is NULL and no episode can reach it: then it gets NaN. */
#ifndef TD_MODEL_EXACT_H
#define TD_MODEL_EXACT_H

#include "model/model.h"

#include <math.h>

/* The largest |number|, which sets the scale of rounding error. */
static inline double td_largest_size(const double *numbers, size_t count) {
    double largest = 0;
    for (size_t i = 0; i < count; i++) largest = fmax(largest, fabs(numbers[i]));
    return largest;
}

/* q(s, a) = sum of p(s', r | s, a) [r + gamma v(s')] */
static inline double td_action_value(const td_model *model, size_t pair, double gamma,
                                     const double *v) {
    double q = 0;
    EACH_EDGE (e, model, pair)
        q += e->probability * (e->reward + (e->ends ? 0 : gamma * v[e->next]));
    return q;
}

/* A pair's mean reward, and the mean of its size, which sets the scale of rounding error. Both are
 * 0 if the rewards cancel. */
typedef struct {
    double mean, size;
} td_expected_reward;

td_expected_reward td_expect_reward(const td_model *model, size_t pair);

/* The values of a policy when each pair pays `reward`. States that can reach a loop that pays for
 * ever get NaN, and `endless` is a state on such a loop, or SIZE_MAX. */
td_status td_evaluate_rewards(const td_model *model, const double *policy, const double *reward,
                              double gamma, const bool *within, double *v, size_t *endless,
                              td_error *error);

/* Fails if a `needed` state has NaN from such a loop. */
td_status td_check_finite(const td_model *model, const bool *needed, const double *v,
                          size_t endless, td_error *error);

td_status td_evaluate_policy(const td_model *model, const double *policy, double gamma,
                             const bool *within, double *v, td_error *error);

/* Finds v* and a deterministic optimal policy. Of equally good actions it takes the one with the
 * fewest expected steps to an ending, and then the first. */
td_status td_find_optimal(const td_model *model, double gamma, const bool *within, double *v,
                          double *policy, td_error *error);

/* One sweep of iterative policy evaluation (4.5), or with no policy of value iteration (4.10).
 * `updated` may be `v`, to sweep in place. */
void td_sweep_values(const td_model *model, const double *policy, double gamma, const double *v,
                     double *updated);

/* Marks each pair whose action value is its state's best, within rounding. */
void td_mark_best_actions(const td_model *model, double gamma, const double *v, bool *is_best);

/* Makes the policy greedy (4.9). A state keeps its action if that `is_best`, and otherwise takes
 * the first that is. Gives the number of states that change. */
size_t td_improve_policy(const td_model *model, const bool *is_best, double *policy);

#endif
