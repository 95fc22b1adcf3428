/* Transition tables, as CSV or in CS747's keywords. */
#ifndef TD_IO_TRANSITIONS_H
#define TD_IO_TRANSITIONS_H

#include "env/listed.h"
#include "io/columns.h"

/* If the file is not a table, `found` is false, the records are back where they were, and
 * `columns` can say why. */
td_status td_read_transitions(td_records *records, td_columns *columns, td_listing *listing,
                              bool *found, td_error *error);

#endif
