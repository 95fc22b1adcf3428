/* Rows that are split, and their numbers read, ahead of the reader.
 *
 * The bytes to come are cut into chunks, and each chunk is an OpenMP task. Within a parallel region
 * other threads take those up, and otherwise they run at once. The reader takes a row only if it
 * starts just where the last record ended, and reads any other line itself. So what it reads never
 * depends on the chunks or the threads. The records must outlast the parallel region.
 */
#ifndef TD_IO_AHEAD_H
#define TD_IO_AHEAD_H

#include "io/records.h"

/* As counted by td_records.dropped. */
typedef struct {
    uint64_t start, end;
} td_byte_range;

typedef struct {
    td_records *records;
    size_t width;           /* rows of any other are left to the reader */
    const bool *is_numeric; /* [width] */

    /* The rest of the chunk at hand. */
    const td_byte_range *row, *rows_end;
    td_field *fields;

    struct td_batches *batches;
} td_ahead;

/* The records must have their separator, and must not rewind. */
td_status td_start_ahead(td_records *records, size_t width, const bool *is_numeric,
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
    a->fields += a->width;
    a->row++;
    return TD_OK;
}

/* The fields of a row that will soon be read, or NULL. It is a guess, for warming the cache. */
static inline const td_field *td_coming_row(const td_ahead *a) {
    enum { DISTANCE = 8 };
    return a->rows_end - a->row > DISTANCE ? a->fields + DISTANCE * a->width : NULL;
}

#endif
