/* Files whose columns are found by name, in any order. */
#ifndef TD_IO_COLUMNS_H
#define TD_IO_COLUMNS_H

#include "io/fields.h"

#include <tdpredict/world.h>

typedef enum {
    TD_STATE_COLUMN,
    TD_ACTION_COLUMN,
    TD_REWARD_COLUMN,
    TD_NEXT_COLUMN,
    TD_PROBABILITY_COLUMN,
    TD_DONE_COLUMN,
    TD_TERMINATED_COLUMN,
    TD_TRUNCATED_COLUMN,
    TD_ENDING_COLUMN,
    TD_EPISODE_COLUMN,
    TD_VALUE_COLUMN,
    TD_GAMMA_COLUMN,
    TD_COLUMN_KINDS,
} td_column_kind;

#define TD_BIT(kind) (1U << (kind))

typedef struct {
    td_records *records;
    unsigned found; /* a set of TD_BIT(kind) */
    size_t place[TD_COLUMN_KINDS];
    size_t width;       /* of the header */
    size_t least_width; /* to reach every column found */
    td_name_key state_heading;
    /* If there is no header: the line that came nearest, and what it lacks. */
    size_t nearest_line;
    const char *lacking;
} td_columns;

/* Looks through the first lines for a header with the `required` columns, and sets the separator.
 * If there is none, `found` is 0 and the records are back where they were. */
td_status td_find_header(td_records *records, unsigned required, unsigned optional,
                         td_columns *columns, td_error *error);
/* The message for that case. `expected` says what the file should look like. */
td_status td_no_header(const td_columns *columns, const char *expected, td_error *error);

static inline bool td_has(const td_columns *columns, td_column_kind kind) {
    return columns->found & TD_BIT(kind);
}

static inline const td_field *td_cell_at(const td_columns *columns, td_column_kind kind) {
    return &columns->records->fields.items[columns->place[kind]];
}

static inline td_field td_cell_of(const td_columns *columns, td_column_kind kind) {
    return td_ended(td_cell_at(columns, kind));
}

/* td_read_row for any row. With `is_read`, it starts from the record at hand. */
td_status td_read_odd_row(const td_columns *columns, bool is_read, td_error *error);

/* Reads the next row. There are no fields at the end of the file. */
static inline td_status td_read_row(const td_columns *columns, td_error *error) {
    const bool is_read = td_read_plain_record(columns->records);
    if (is_read && columns->records->fields.count == columns->width &&
        !td_same_key(td_cell_at(columns, TD_STATE_COLUMN)->key, columns->state_heading))
        return TD_OK;
    return td_read_odd_row(columns, is_read, error);
}

/* False if there is no such column. */
static inline td_status td_row_flag(const td_columns *columns, td_column_kind kind, bool *flag,
                                    td_error *error) {
    *flag = false;
    const char *what = kind == TD_DONE_COLUMN        ? "done"
                       : kind == TD_TRUNCATED_COLUMN ? "truncated"
                                                     : "terminated";
    return td_has(columns, kind)
               ? td_field_flag(columns->records, td_cell_at(columns, kind), what, flag, error)
               : TD_OK;
}

enum {
    TD_ENDING_COLUMNS = TD_BIT(TD_DONE_COLUMN) | TD_BIT(TD_TERMINATED_COLUMN) |
                        TD_BIT(TD_TRUNCATED_COLUMN) | TD_BIT(TD_ENDING_COLUMN)
};

extern const char *const td_ending_names[];

/* Leaves `ending` as it is if the row has none. */
td_status td_row_ending(const td_columns *c, td_ending *ending, td_error *error);

#endif
