#include "policy/choose.h"

#include "base/arena.h"

#include <math.h>

/* Writes weights in proportion to the probabilities, and returns their sum. */
static double weigh(const td_chooser *chooser, const double *values, size_t count,
                    double *weights) {
    const double best = td_best_value(values, td_quads(count))[0];
    double total = 0;
    for (size_t i = 0; i < count; i++) {
        if (chooser->policy == TD_SOFTMAX) /* less the best, so that nothing overflows */
            weights[i] = values[i] == best ? 1 : exp((values[i] - best) / chooser->temperature);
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

size_t td_choose(const td_chooser *chooser, const double *values, size_t count, uint64_t bits,
                 double *work) {
    if (chooser->policy == TD_EGREEDY)
        return td_least(
            td_choose_egreedy(values, count, td_quads(count), chooser->explore_below, bits),
            count - 1);
    return td_draw_weighted(work, count, weigh(chooser, values, count, work), bits);
}

double td_expect(const td_chooser *chooser, const double *values, size_t count, double *work) {
    if (chooser->policy == TD_EGREEDY)
        return td_expect_egreedy(values, count, td_quads(count), chooser->epsilon);
    const double total = weigh(chooser, values, count, work);
    double sum = 0;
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
