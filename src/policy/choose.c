#include "policy/choose.h"

#include "base/simd.h"

#include <math.h>

static double best_of(const double *values, size_t count) {
    double best = values[0];
    for (size_t i = 1; i < count; i++) best = values[i] > best ? values[i] : best;
    return best;
}

/* Writes weights in proportion to the probabilities, and returns their sum. */
static double weigh(const td_chooser *chooser, const double *values, size_t count,
                    double *weights) {
    const double best = best_of(values, count), coldness = 1 / chooser->temperature;
    double total = 0;
    for (size_t i = 0; i < count; i++) {
        if (chooser->policy == TD_SOFTMAX) /* less the best, so that nothing overflows */
            weights[i] = exp((values[i] - best) * coldness);
        else /* in proportion to value; evenly if none is above 0 */
            weights[i] = best > 0 ? (values[i] > 0 ? values[i] : 0) : 1;
        total += weights[i];
    }
    return total;
}

size_t td_draw_weighted(const double *weights, size_t count, double total, uint64_t bits) {
    const double point = (double)(int64_t)(bits >> 11) * 0x1p-53 * total;
    double passed = 0;
    size_t chosen = 0;
    for (size_t i = 0; i + 1 < count; i++) chosen += (passed += weights[i]) <= point;
    return chosen;
}

size_t td_choose_by_weight(const td_chooser *chooser, const double *values, size_t count,
                           uint64_t bits, double *work) {
    return td_draw_weighted(work, count, weigh(chooser, values, count, work), bits);
}

const double *td_probabilities(const td_chooser *chooser, const double *values, size_t count,
                               double *shares) {
    if (chooser->policy != TD_EGREEDY) {
        const double total = weigh(chooser, values, count, shares);
        for (size_t i = 0; i < count; i++) shares[i] /= total;
        return shares;
    }
    const double best = best_of(values, count);
    double ties = 0;
    for (size_t i = 0; i < count; i++) ties += values[i] >= best;
    const double exploring = chooser->epsilon / (double)count,
                 greedy = (1 - chooser->epsilon) / ties;
    for (size_t i = 0; i < count; i++) shares[i] = exploring + kept_if(values[i] >= best, greedy);
    return shares;
}

double td_scheduled(td_numbers schedule, double time, double fallback) {
    if (!schedule.count) return fallback;
    const double *point = schedule.items, *last = point + schedule.count - 2;
    while (point < last && time >= point[2]) point += 2;
    if (point == last || time <= point[0]) return point[1];
    return point[1] + (point[3] - point[1]) * (time - point[0]) / (point[2] - point[0]);
}
