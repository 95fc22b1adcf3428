/* The rows of a file whose columns have been given roles. io/header.h gives them. */
#ifndef TD_IO_COLUMNS_H
#define TD_IO_COLUMNS_H

#include "io/fields.h"
#include "io/roles.h"

#include <tdpredict/world.h>

/* The columns that fill one role. */
typedef struct {
    size_t places[TD_MOST_PARTS], count;
    char *joined; /* the row's name, where there are several */
} td_parts;

typedef struct {
    td_records *records;
    /* Sets of roles: all that are filled, those that the user named, those that rest on an everyday
     * heading, and those of several columns. */
    unsigned found, named, everyday, shared;
    td_parts parts[TD_ROLES];
    size_t place[TD_ROLES]; /* of each role's cell; a joined cell stands after the row's own */
    size_t width;           /* of the header */
    size_t least_width;     /* to reach every column that has a role */
    const char **headings;  /* [width] */
    bool *is_spare;         /* [width]: it has no role, and the user has not said to ignore it */
    td_name_key state_heading;
} td_columns;

static inline bool td_has(const td_columns *columns, td_role role) {
    return columns->found & TD_BIT(role);
}

static inline const td_field *td_cell_at(const td_columns *columns, td_role role) {
    return &columns->records->fields.items[columns->place[role]];
}

static inline td_field td_cell_of(const td_columns *columns, td_role role) {
    return td_ended(td_cell_at(columns, role));
}

/* td_read_row for any row. With `is_read`, it starts from the record at hand. */
td_status td_read_odd_row(const td_columns *columns, bool is_read, td_error *error);
/* Makes one cell for each role that several columns share. */
td_status td_join_parts(const td_columns *columns, td_error *error);

/* Reads the next row. There are no fields at the end of the file. */
static inline td_status td_read_row(const td_columns *c, td_error *error) {
    const td_records *r = c->records;
    const bool is_read = td_read_plain_record(c->records);
    if (!is_read || r->fields.count != c->width ||
        td_same_key(r->fields.items[*c->parts[TD_STATE_COLUMN].places].key, c->state_heading))
        TRY(td_read_odd_row(c, is_read, error));
    return c->shared && r->fields.count ? td_join_parts(c, error) : TD_OK;
}

/* Fails unless the state and the next state are made of as many columns. */
td_status td_check_name_parts(const td_columns *columns, td_error *error);

/* Headings as they can be typed after --column ROLE=. */
typedef struct {
    char text[TD_NAME_SIZE];
} td_typed;
td_typed td_typed_heading(const td_columns *columns, size_t place);
td_typed td_typed_role(const td_columns *columns, td_role role);

/* Passes on a status. If reading the role's cell has failed, the column may mean something else,
 * so the message gains the option that ignores it. */
td_status td_or_ignore(const td_columns *columns, td_role role, td_status status, td_error *error);

/* These leave their result as it is if there is no such column, or for gamma no number in it. */
static inline td_status td_row_flag(const td_columns *c, td_role role, bool *flag,
                                    td_error *error) {
    if (!td_has(c, role) || td_is_flag(td_cell_at(c, role), flag)) return TD_OK;
    return td_or_ignore(
        c, role, td_field_flag(c->records, td_cell_at(c, role), td_role_name(role), flag, error),
        error);
}
td_status td_row_weight(const td_columns *columns, double *weight, td_error *error);
/* A file has one gamma, so `gamma` must be NaN or the same as the field's. */
td_status td_field_gamma(td_records *records, const td_field *field, double *gamma,
                         td_error *error);
td_status td_row_gamma(const td_columns *columns, double *gamma, td_error *error);

#endif
