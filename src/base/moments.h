/* The mean and standard error of each of a row of numbers, over runs. */
#ifndef TD_BASE_MOMENTS_H
#define TD_BASE_MOMENTS_H

#include "base/arena.h"

typedef struct {
    double value, se; /* NaN where they are unknown */
} td_estimate;

/* Sums are of the differences from the first run, which keeps a small spread accurate. */
typedef struct {
    size_t length;
    uint64_t runs;
    double *first, *sum, *sum_of_squares; /* [length] */
} td_moments;

td_status td_moments_start(td_arena *arena, td_moments *moments, size_t length, bool with_spread,
                           td_error *error);
void td_moments_add(td_moments *moments, const double *row);
double td_mean(const td_moments *moments, size_t index);
/* Needs `with_spread`. NaN for a single run. */
double td_standard_error(const td_moments *moments, size_t index);

/* A curve's summary: its mean over time, its last point, and its first. */
enum { TD_SUMMARY_MEAN, TD_SUMMARY_FINAL, TD_SUMMARY_FIRST, TD_SUMMARY_LENGTH };

/* Adds the next point of each of `count` curves. `summaries` is [TD_SUMMARY_LENGTH][count], and
 * `before` is the time of the previous point, or 0. */
static inline void td_add_to_summaries(double *restrict summaries, size_t count, bool is_first,
                                       double before, double time, const double *restrict points) {
    double *sums = summaries + TD_SUMMARY_MEAN * count;
    for (size_t i = 0; is_first && i < count; i++) {
        sums[i] = 0;
        summaries[TD_SUMMARY_FIRST * count + i] = points[i];
    }
    for (size_t i = 0; i < count; i++) sums[i] += (time - before) * points[i];
}

/* Writes one curve's summary, given its last point and that point's time. */
static inline void td_finish_summary(const double *summaries, size_t count, size_t curve,
                                     double time, double point, double summary[TD_SUMMARY_LENGTH]) {
    summary[TD_SUMMARY_MEAN] = summaries[TD_SUMMARY_MEAN * count + curve] / time;
    summary[TD_SUMMARY_FIRST] = summaries[TD_SUMMARY_FIRST * count + curve];
    summary[TD_SUMMARY_FINAL] = point;
}

/* The summary of one whole curve. */
void td_summarise(const double *times, const double *curve, size_t length,
                  double summary[TD_SUMMARY_LENGTH]);

#endif
