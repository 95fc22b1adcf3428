/* A log's step column, which may hold numbers, dates or times of day. */
#ifndef TD_IO_LOG_TIMES_H
#define TD_IO_LOG_TIMES_H

#include "io/log.h"

/* Reads the row at hand. It may go through the whole file to learn how its dates are written, and
 * then sets `must_be_read_again`. */
td_status td_read_step_time(td_log *log, double *time, td_error *error);

#endif
