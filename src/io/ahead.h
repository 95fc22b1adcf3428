/* Rows that are split, and their numbers read, ahead of the reader.
 *
 * The bytes to come are cut into chunks. Within a parallel region, other threads may read each
 * chunk's numbers, where that is the slowest part; the records must then outlast the region. The
 * reader takes a row only if it starts just where the last record ended, and reads any other line
 * itself. So what it reads never depends on the chunks or the threads.
 */
#ifndef TD_IO_AHEAD_H
#define TD_IO_AHEAD_H

#include "io/lines.h"
#include "io/records.h"

/* One thread takes the rows, and it cannot keep more than a few others busy. */
enum { TD_MOST_READING_THREADS = 8 };

typedef struct {
    td_records *records;
    size_t width;  /* rows of any other are left to the reader */
    size_t stride; /* from row to row, which leaves the reader room for more cells */

    /* The rest of the chunk at hand. */
    const td_byte_range *row, *rows_end;
    td_field *fields;

    struct td_batches *batches;
} td_ahead;

/* The records must have their separator, and must not rewind. It keeps the `uses`, by column.
 */
td_status td_start_ahead(td_records *records, size_t width, size_t stride, td_cell_use *uses,
                         td_ahead **ahead, td_error *error);

/* Moves on to the first split row that the reader has not passed. */
td_status td_catch_up(td_ahead *ahead, td_error *error);

static inline bool td_is_next_record(const td_ahead *a) {
    return a->row != a->rows_end && a->row->start == a->records->dropped + a->records->next.offset;
}

/* Makes the next record the one at hand, if it has been split. */
static inline td_status td_take_split_row(td_ahead *a, bool *is_taken, td_error *error) {
    td_records *r = a->records;
    *is_taken = td_is_next_record(a);
    if (!*is_taken) {
        TRY(td_catch_up(a, error));
        *is_taken = td_is_next_record(a);
        if (!*is_taken) return TD_OK;
    }
    r->fields.items = a->fields;
    r->fields.count = a->width;
    r->is_comment = false;
    r->next.offset = a->row->end - r->dropped;
    r->line = r->next.line++;
    a->fields += a->stride;
    a->row++;
    return TD_OK;
}

/* A large table is read at random, and waits that are asked for together overlap. So once in this
 * many rows, td_coming_rows gives the fields of as many that will soon be read; and otherwise NULL.
 */
enum { TD_COMING_ROWS = 8 };
static inline const td_field *td_coming_rows(const td_ahead *a) {
    const size_t left = (size_t)(a->rows_end - a->row);
    return left % TD_COMING_ROWS == 0 && left >= 2 * TD_COMING_ROWS
               ? a->fields + TD_COMING_ROWS * a->stride
               : NULL;
}

#endif
