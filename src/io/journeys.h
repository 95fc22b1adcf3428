/* Logs with a whole episode's states together: on a line, or as a > b > c in a path column. */
#ifndef TD_IO_JOURNEYS_H
#define TD_IO_JOURNEYS_H

#include "io/log.h"

/* Sets the log's layout if its lines are plainly journeys, or `is_asked_for`. Otherwise the records
 * are left where they were. */
td_status td_try_journeys(td_log *log, bool is_asked_for, td_error *error);

/* Sets the layout of a log whose columns have a path. */
td_status td_open_paths(td_log *log, td_error *error);
/* After the last row, asks about a `path` heading whose cells were not journeys. */
td_status td_judge_paths(const td_log *log, td_error *error);

#endif
