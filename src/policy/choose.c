#include "policy/choose.h"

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

/* Exploring takes any choice, the best included. Ties are broken fairly. */
static size_t choose_egreedy(const td_chooser *chooser, const double *values, size_t count,
                             uint64_t bits) {
    const double bar = bits >> 32 < chooser->explore_below ? -INFINITY : best_of(values, count);
    size_t open = 0, chosen = 0;
    for (size_t i = 0; i < count; i++) open += values[i] >= bar;
    const size_t rank = (bits & UINT32_MAX) * open >> 32;
    for (size_t i = 0, passed = 0; i + 1 < count; i++)
        chosen += (passed += values[i] >= bar) <= rank;
    return chosen;
}

size_t td_choose(const td_chooser *chooser, const double *values, size_t count, uint64_t bits,
                 double *work) {
    if (chooser->policy == TD_EGREEDY) return choose_egreedy(chooser, values, count, bits);
    return td_draw_weighted(work, count, weigh(chooser, values, count, work), bits);
}

double td_expect(const td_chooser *chooser, const double *values, size_t count, double *work) {
    double sum = 0;
    if (chooser->policy == TD_EGREEDY) {
        for (size_t i = 0; i < count; i++) sum += values[i];
        return TD_EGREEDY_MEAN(chooser->epsilon, best_of(values, count), sum, (double)count);
    }
    const double total = weigh(chooser, values, count, work);
    for (size_t i = 0; i < count; i++) sum += work[i] * values[i];
    return sum / total;
}

double td_scheduled(td_numbers schedule, double time, double fallback) {
    if (!schedule.count) return fallback;
    const double *point = schedule.items, *last = point + schedule.count - 2;
    while (point < last && time >= point[2]) point += 2;
    if (point == last || time <= point[0]) return point[1];
    return point[1] + (point[3] - point[1]) * (time - point[0]) / (point[2] - point[0]);
}
