/* The rows of a file whose columns have been given roles. io/header.h gives them. */
#ifndef TD_IO_COLUMNS_H
#define TD_IO_COLUMNS_H

#include "base/simd.h"
#include "io/ahead.h"
#include "io/fields.h"
#include "io/roles.h"

#include <tdpredict/world.h>

/* The columns that fill one role. */
typedef struct {
    uint32_t places[TD_MOST_PARTS], count;
} td_parts;

typedef struct {
    td_records *records;
    /* Sets of roles: all that are filled, those that the user named, those that rest on an everyday
     * heading, and those whose cell is made from several columns or a bin. */
    unsigned found, named, everyday, shared;
    td_parts parts[TD_ROLES];
    size_t place[TD_ROLES]; /* of each role's first column */
    size_t cell[TD_ROLES];  /* of its cell; a shared role's stands after the row's own */
    char *joined[TD_ROLES]; /* the text of those */
    size_t width;           /* of the header */
    size_t least_width;     /* to reach every column that has a role */
    const char **headings;  /* [width] */
    bool *is_spare;         /* [width]: it has no role, and the user has not said to ignore it */
    double *bin_widths;     /* [width]: NaN if none was given, and 0 for no bins */
    struct td_bin_name *bin_names; /* those lately written */
    td_state_kind state_kind;
    bool has_costs;    /* the reward is minus its cell */
    bool has_constant; /* a last feature that is always 1 */
    td_name_key state_heading;
    td_ahead *ahead;
} td_columns;

static inline bool td_has(const td_columns *columns, td_role role) {
    return columns->found & TD_BIT(role);
}

static inline const td_field *td_cell_at(const td_columns *columns, td_role role) {
    return &columns->records->fields.items[columns->cell[role]];
}

static inline td_field td_cell_of(const td_columns *columns, td_role role) {
    return *td_cell_at(columns, role);
}

/* The slow path of td_read_row, for comments, repeated headers and rows of another width. With
 * `is_read`, it starts from the record at hand. */
td_status td_read_odd_row(const td_columns *columns, bool is_read, td_error *error);
/* Readies the cells of the roles that have been filled, and the reading of rows. */
td_status td_place_cells(td_columns *columns, td_error *error);
/* Makes the cell of each role that is shared. */
td_status td_join_parts(const td_columns *columns, td_error *error);

/* Reads the next row. There are no fields at the end of the file. */
static inline td_status td_read_row(const td_columns *c, td_error *error) {
    const td_records *r = c->records;
    bool is_read = false;
    TRY(td_take_split_row(c->ahead, &is_read, error));
    if (!is_read || td_same_key(r->fields.items[c->place[TD_STATE_COLUMN]].key, c->state_heading))
        TRY(td_read_odd_row(c, is_read, error));
    return c->shared && r->fields.count ? td_join_parts(c, error) : TD_OK;
}

/* Warms the cache for the states of the rows to come. It must be inlined, or GCC drops a call that
 * only prefetches. */
INLINE void td_expect_states(const td_columns *c, const td_names *states) {
    enum { NAMES_IN_CACHE = 1000 };
    if (td_name_count(states) <= NAMES_IN_CACHE || c->shared & TD_BIT(TD_STATE_COLUMN)) return;
    const td_field *row = td_coming_rows(c->ahead);
    for (size_t i = 0; row && i < TD_COMING_ROWS; i++, row += c->ahead->stride) {
        td_prefetch_name(states, row[c->place[TD_STATE_COLUMN]].key);
        if (td_has(c, TD_NEXT_COLUMN)) td_prefetch_name(states, row[c->place[TD_NEXT_COLUMN]].key);
    }
}

/* Opens the same rows for a second reader, with their cells as they are. See
 * td_open_second_reading. */
td_status td_read_columns_again(const td_columns *first, td_records *records, td_columns *second,
                                td_error *error);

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

static inline td_status td_row_reward(const td_columns *c, double *reward, td_error *error) {
    TRY(td_field_number(c->records, td_cell_at(c, TD_REWARD_COLUMN), "reward", reward, error));
    if (RARELY(c->has_costs)) *reward = 0 - *reward;
    return TD_OK;
}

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
