/* Where episodes end, where they are cut, and where rows are independent samples. The part for
 * logs is declared in io/log.h. */
#ifndef TD_IO_ENDINGS_H
#define TD_IO_ENDINGS_H

#include "io/columns.h"

extern const char *const td_ending_names[];

/* What a row of a log or a table says of its own ending. `lacks_next` is for a next state that has
 * a column and is left empty. */
td_status td_row_ending(const td_columns *columns, bool lacks_next, td_ending *ending,
                        td_error *error);

#endif
