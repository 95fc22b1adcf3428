#include "base/moments.h"

#include <math.h>

td_status td_moments_start(td_arena *arena, td_moments *moments, size_t length, bool with_spread,
                           td_error *error) {
    *moments = (td_moments){.length = length};
    ALLOCATE(arena, moments->first, length);
    ALLOCATE(arena, moments->sum, length);
    if (with_spread) ALLOCATE(arena, moments->sum_of_squares, length);
    return TD_OK;
}

void td_moments_add(td_moments *moments, const double *row) {
    double *restrict first = moments->first;
    double *restrict sum = moments->sum;
    double *restrict sum_of_squares = moments->sum_of_squares;
    if (moments->runs++ == 0)
        for (size_t i = 0; i < moments->length; i++) first[i] = isfinite(row[i]) ? row[i] : 0;
    for (size_t i = 0; i < moments->length; i++) sum[i] += row[i] - first[i];
    for (size_t i = 0; sum_of_squares && i < moments->length; i++)
        sum_of_squares[i] += (row[i] - first[i]) * (row[i] - first[i]);
}

double td_mean(const td_moments *moments, size_t index) {
    return moments->first[index] + moments->sum[index] / (double)moments->runs;
}

double td_standard_error(const td_moments *moments, size_t index) {
    const double runs = (double)moments->runs, sum = moments->sum[index];
    const double variance = (moments->sum_of_squares[index] - sum * sum / runs) / (runs - 1);
    return variance < 0 ? 0 : sqrt(variance / runs);
}

void td_summarise(const double *times, const double *curve, size_t length,
                  double summary[TD_SUMMARY_LENGTH]) {
    double sums[TD_SUMMARY_LENGTH] = {0};
    for (size_t i = 0; i < length; i++)
        td_add_to_summaries(sums, 1, !i, i ? times[i - 1] : 0, times[i], &curve[i]);
    td_finish_summary(sums, 1, 0, times[length - 1], curve[length - 1], summary);
}
