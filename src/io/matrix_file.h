/* Transition matrices: a row for each state, and a column for each next state. */
#ifndef TD_IO_MATRIX_FILE_H
#define TD_IO_MATRIX_FILE_H

#include "env/listed.h"
#include "io/records.h"

/* Lists the matrix's transitions, with no rewards. Unless it `is_asked_for`, a file that is no
 * matrix gives no rows, and leaves the records where they were and `error` as it was. So does one
 * whose first lines are faulty, if it `may_be_map`. */
td_status td_read_matrix(td_records *records, bool is_asked_for, bool may_be_map,
                         td_listing *listing, td_error *error);

#endif
