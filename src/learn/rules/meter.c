/* The RMS error. Its sum of squares is kept up to date from the keys that changed, so that a row
 * of a curve costs no more in a large table than in a small one. */
#include "learn/rules/values.h"

#include <math.h>

INLINE lanes squared_error_of(const learner *l, const td_truth *truth, size_t key) {
    lanes error = value(l, key);
    EACH_LANE (k) error.in[k] = TD_SQUARED_ERROR(error.in[k], truth->exact[key]);
    return error;
}

INLINE lanes count_all(const learner *l, const td_member *member) {
    const td_truth truth = *member->truth;
    lanes *counted = (lanes *)member->counted;
    lanes sum = in_all_lanes(0);
    for (size_t i = 0; i < truth.count; i++) {
        const lanes error = squared_error_of(l, &truth, truth.keys[i]);
        EACH_LANE (k) sum.in[k] += error.in[k];
        if (counted) counted[truth.keys[i]] = error;
    }
    return sum;
}

INLINE void count_changes(const learner *l, td_member *member, const uint32_t *changed,
                          size_t count) {
    lanes *counted = (lanes *)member->counted;
    lanes sum = load_lanes(member->squared_error);
    for (size_t i = 0; i < count; i++) {
        if (isnan(member->truth->exact[changed[i]])) continue;
        const lanes error = squared_error_of(l, member->truth, changed[i]);
        EACH_LANE (k) sum.in[k] += error.in[k] - counted[changed[i]].in[k];
        counted[changed[i]] = error;
    }
    store_lanes(member->squared_error, sum);
}

/* Each lane is recounted only on its own account, so that it does not depend on its neighbours. */
INLINE void recount_worn_lanes(const learner *l, td_member *member) {
    for (size_t lane = 0; lane < member->settings; lane++) {
        double *sum = &member->squared_error[lane], *peak = &member->peak[lane];
        if (RARELY(*sum < TD_WORN_OUT * *peak)) {
            double fresh[LANES];
            store_lanes(fresh, count_all(l, member));
            *peak = *sum = fresh[lane];
        }
        *peak = *sum > *peak ? *sum : *peak;
    }
}

void KERNEL(td_measure)(td_member *member, const uint32_t *changed, size_t count, double *rms) {
    const learner l = open_for_reading(member);
    if (changed && (member->measures_each_step || member->counted)) {
        if (!member->measures_each_step) count_changes(&l, member, changed, count);
        recount_worn_lanes(&l, member);
    } else {
        const lanes sum = count_all(&l, member);
        store_lanes(member->squared_error, sum);
        store_lanes(member->peak, sum);
    }
    const double share = 1 / (double)member->truth->count;
    double sums[LANES];
    store_lanes(sums, load_lanes(member->squared_error));
#pragma omp simd
    for (size_t lane = 0; lane < LANES; lane++) rms[lane] = sqrt(sums[lane] * share);
}
