/* Where episodes end, where they are cut, and where rows are independent samples. The part for
 * logs is declared in io/log.h. */
#ifndef TD_IO_ENDINGS_H
#define TD_IO_ENDINGS_H

#include "base/simd.h"
#include "io/columns.h"

extern const char *const td_ending_names[];

td_status td_read_ending_word(const td_columns *columns, td_ending *ending, td_error *error);

INLINE td_status td_read_flags(const td_columns *c, td_ending *ending, td_error *error) {
    if (td_has(c, TD_ENDING_COLUMN) && td_cell_at(c, TD_ENDING_COLUMN)->length)
        return td_read_ending_word(c, ending, error);
    bool done = false, terminated = false, truncated = false;
    TRY(td_row_flag(c, TD_DONE_COLUMN, &done, error));
    TRY(td_row_flag(c, TD_TERMINATED_COLUMN, &terminated, error));
    TRY(td_row_flag(c, TD_TRUNCATED_COLUMN, &truncated, error));
    /* Beside the other flags, `done` means either of them. */
    if (terminated || (done && !truncated && !td_has(c, TD_TERMINATED_COLUMN)))
        *ending = TD_TERMINATED;
    else if (done || truncated)
        *ending = TD_CUT;
    return TD_OK;
}

/* What a row of a log or a table says of its own ending. `lacks_next` is for a next state that has
 * a column and is left empty. */
INLINE td_status td_row_ending(const td_columns *c, bool lacks_next, td_ending *ending,
                               td_error *error) {
    TRY(td_read_flags(c, ending, error));
    if (!lacks_next || *ending != TD_RUNNING) return TD_OK;
    *ending = TD_TERMINATED;
    if (!(c->found & TD_TERMINAL_COLUMNS)) return TD_OK;
    return td_fail_at(
        c->records, error,
        "the next state is missing, but the episode is not done; fill in one or the other");
}

#endif
