#include "base/moments.h"

#include <math.h>

td_status td_moments_start(td_arena *arena, td_moments *moments, size_t length, td_error *error) {
    *moments = (td_moments){.length = length};
    ALLOCATE(arena, moments->first, 3 * length);
    moments->sum = moments->first + length;
    moments->sum_of_squares = moments->sum + length;
    return TD_OK;
}

void td_moments_add(td_moments *moments, const double *row) {
    double *restrict first = moments->first;
    double *restrict sum = moments->sum;
    double *restrict sum_of_squares = moments->sum_of_squares;
    if (moments->runs++ == 0)
        for (size_t i = 0; i < moments->length; i++) first[i] = isfinite(row[i]) ? row[i] : 0;
    for (size_t i = 0; i < moments->length; i++) {
        const double difference = row[i] - first[i];
        sum[i] += difference;
        sum_of_squares[i] += difference * difference;
    }
}

double td_mean(const td_moments *moments, size_t index) {
    return moments->first[index] + moments->sum[index] / (double)moments->runs;
}

double td_standard_error(const td_moments *moments, size_t index) {
    const double runs = (double)moments->runs, sum = moments->sum[index];
    const double variance = (moments->sum_of_squares[index] - sum * sum / runs) / (runs - 1);
    return variance < 0 ? 0 : sqrt(variance / runs);
}
