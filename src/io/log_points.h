/* States that are points: the numbers of the features columns. */
#ifndef TD_IO_LOG_POINTS_H
#define TD_IO_LOG_POINTS_H

#include "io/log.h"

/* Finds the dimensions and their names, from the first row, which must be at hand. */
td_status td_start_points(td_log *log, td_error *error);
/* Reads the state's or the next state's point. It lasts as long as its row. */
td_status td_read_log_point(td_log *log, td_role role, const double **point, td_error *error);

/* After the last row, asks about states that are measurements, as those are each seen once. */
td_status td_judge_measurements(const td_log *log, td_error *error);

#endif
