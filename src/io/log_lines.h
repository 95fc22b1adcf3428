/* Logs with rewards and no header. Each call sets the log's layout if the file has it. */
#ifndef TD_IO_LOG_LINES_H
#define TD_IO_LOG_LINES_H

#include "io/log.h"

/* The book's notation, A,0,B,1. */
td_status td_try_book(td_log *log, bool is_asked_for, td_error *error);
/* CS747's. */
td_status td_try_trajectory(td_log *log, td_error *error);

#endif
