/* Episodes whose rows just stop. They may be over, or the record may have ended first. */
#ifndef TD_IO_STOPS_H
#define TD_IO_STOPS_H

#include "io/log.h"

#include <math.h>

/* Tallies rows whose endings are still to be settled. The row after each must have been read. */
td_status td_watch_stops(td_log *log, td_logged *rows, const td_logged *end, td_error *error);
/* Tallies steps whose endings are settled, for methods that need the next action. */
void td_watch_next_actions(td_log *log, td_logged *steps, const td_logged *end);
/* After the last row, asks where the rows cast doubt on how their stops were taken. If the endings
 * at the log's last time must be left out, it sets `must_be_read_again`. */
td_status td_judge_stops(td_log *log, td_error *error);
/* Whether several steps are censored, while the endings beside them still count. */
bool td_leans_to_endings(const td_log *log, td_need need);
/* What would show the steps that are censored, in words. */
const char *td_cure_for_censoring(const td_log *log, td_need need);

static inline bool td_has_horizon(const td_log *log) {
    return !isnan(log->horizons[TD_NEEDS_STATE]) || !isnan(log->horizons[TD_NEEDS_ACTION]);
}

/* By the method that leaves out the most. */
static inline uint64_t td_endings_left_out(const td_log *log) {
    const td_fate_tally *fates = log->tally.stops.fates;
    return td_most(fates[TD_NEEDS_STATE].left_out, fates[TD_NEEDS_ACTION].left_out);
}

/* Whether an episode has ended where its rows stop with no flag and no next state. By default,
 * numbered episodes with no column for endings are whole. */
static inline bool td_stops_are_endings(const td_log *log) {
    return log->stops ? log->stops == TD_STOPS_END : log->numbers_episodes && !log->marks_endings;
}

/* Whether, under --reward, episodes also end in states that others leave. */
static inline bool td_ends_anywhere(const td_log *log) {
    return log->rewards && log->stops == TD_STOPS_END;
}

#endif
