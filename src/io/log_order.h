/* Which episode each row of a log belongs to, and in what order. */
#ifndef TD_IO_LOG_ORDER_H
#define TD_IO_LOG_ORDER_H

#include "io/log.h"

td_status td_start_order(td_log *log, td_error *error);
/* Reads the next row in order, and says whether it starts an episode. If the file turns out not to
 * be in order, it gives no row and sets `must_be_read_again`. */
td_status td_read_ordered_row(td_log *log, td_logged *row, td_error *error);
/* Goes back to the first row. Returns whether the rows are in memory, so that the file is not
 * needed again. */
bool td_restart_order(td_log *log);

#endif
