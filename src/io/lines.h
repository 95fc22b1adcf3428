/* Splitting many lines of one width at once. */
#ifndef TD_IO_LINES_H
#define TD_IO_LINES_H

#include "io/split.h"

/* As td_records.dropped counts them. */
typedef struct {
    uint64_t start, end;
} td_byte_range;

/* What is needed of a column. A long text's key is slow to find. */
typedef enum { TD_TEXT_CELLS, TD_KEYED_CELLS, TD_NUMBER_CELLS } td_cell_use;

typedef struct {
    size_t width;
    size_t stride;           /* from one row's fields to the next's */
    const td_cell_use *uses; /* [width] */
    size_t numeric_count;
    char separator;
} td_row_shape;

typedef struct {
    const char *bytes;   /* whole lines, */
    td_byte_range range; /* and less than 64 KiB of them */

    /* The lines that are rows: one whole record each, of the right width, and not all empty. */
    VECTOR(td_byte_range) rows;
    VECTOR(td_field) fields;
    VECTOR(char) text; /* a copy of the bytes, in which each field ends in a NUL */
    VECTOR(uint16_t) marks;
    VECTOR(td_field) spare_row;
} td_lines;

/* With `only_numeric`, it keeps just those fields, one after another. */
td_status td_split_lines(td_arena *arena, td_lines *lines, td_row_shape shape, bool only_numeric,
                         td_error *error);

#endif
