/* Finding a file's header among its first lines. */
#ifndef TD_IO_HEADER_H
#define TD_IO_HEADER_H

#include "io/columns.h"

typedef struct {
    unsigned required, optional; /* sets of roles that are found by heading */
    const td_naming *naming;     /* NULL for a kind of file that --column does not apply to */
    const char *expected;        /* what the file should look like, for messages */
} td_header_rules;

/* Looks through the first lines for a header, and sets the separator. The records are left before
 * the first row, with that row's fields at hand.
 *
 * If there is none, `found` is 0, the records are back where they were, and `error` holds the
 * message for a caller that can make nothing else of the file. `is_near` then says whether some
 * line looks like a header that lacks a column. */
td_status td_find_header(td_records *records, td_header_rules rules, td_columns *columns,
                         bool *is_near, td_error *error);

#endif
