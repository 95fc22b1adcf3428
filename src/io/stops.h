/* Episodes whose rows just stop. They may be over, or the record may have ended first. */
#ifndef TD_IO_STOPS_H
#define TD_IO_STOPS_H

#include "io/log.h"

/* Tallies rows whose endings are still to be settled. The row after each must have been read. */
td_status td_watch_stops(td_log *log, td_logged *rows, const td_logged *end, td_error *error);
/* After the last row, asks where the rows cast doubt on how their stops were taken. If the endings
 * at the log's last time must be left out, it sets `must_be_read_again`. */
td_status td_judge_stops(td_log *log, td_error *error);
/* Whether several steps are censored, while the endings beside them still count. */
bool td_leans_to_endings(const td_log *log);

/* Whether, under --reward, episodes also end in states that others leave. */
static inline bool td_ends_anywhere(const td_log *log) {
    return log->rewards && log->stops == TD_STOPS_END;
}

#endif
