/* Transition tables, as CSV or in CS747's keywords. */
#ifndef TD_IO_TRANSITIONS_H
#define TD_IO_TRANSITIONS_H

#include "env/listed.h"
#include "io/records.h"

#include <tdpredict/reading.h>

typedef enum { TD_TABLE, TD_FAULTY_TABLE, TD_NO_TABLE } td_table_verdict;

/* Unless the verdict is TD_TABLE, the records are back where they were, and `error` holds the
 * message for a caller that can make nothing else of the file. */
td_status td_read_transitions(td_records *records, td_reading reading, td_listing *listing,
                              td_table_verdict *verdict, td_error *error);

#endif
