/* A role's cell, where that is made from several columns or from a bin. */
#include "base/number.h"
#include "io/columns.h"

#include <math.h>

enum { BIN_NAMES = 256 };

/* Printing a number is slow, and a column has few bins. */
typedef struct td_bin_name {
    double edge;
    uint32_t length; /* 0 if it is unused */
    char text[28];
} bin_name;

static bool is_binned(const td_columns *c, size_t place) { return c->bin_widths[place] > 0; }

static bool holds_points(const td_columns *c, td_role role) {
    return c->state_kind == TD_POINTS && (role == TD_STATE_COLUMN || role == TD_NEXT_COLUMN);
}

/* The next state's name must be made as the state's is. */
static td_status share_bins(const td_columns *c, td_error *error) {
    const td_parts *state = &c->parts[TD_STATE_COLUMN], *next = &c->parts[TD_NEXT_COLUMN];
    for (size_t i = 0; i < state->count && state->count == next->count; i++) {
        double *width = &c->bin_widths[state->places[i]],
               *next_width = &c->bin_widths[next->places[i]];
        REFUSE_IF(
            *width != *next_width && !isnan(*width + *next_width),
            "--column: the state has bins of %g and the next state of %g; give them one width",
            *width, *next_width);
        *width = *next_width = fmax(*width, *next_width);
    }
    return TD_OK;
}

td_status td_place_cells(td_columns *c, td_error *error) {
    td_records *r = c->records;
    td_cell_use *uses = NULL;
    ALLOCATE(r->arena, uses, c->width);
    for (size_t place = 0; place < c->width; place++)
        uses[place] = c->is_spare[place] ? TD_KEYED_CELLS : TD_TEXT_CELLS;
    size_t cells = c->width;
    ALLOCATE(r->arena, c->bin_names, BIN_NAMES);
    TRY(share_bins(c, error));
    for (td_role role = 0; role < TD_ROLES; role++) {
        const td_parts *parts = &c->parts[role];
        const bool has_numbers = TD_NUMBER_COLUMNS & TD_BIT(role) || holds_points(c, role);
        bool is_shared = parts->count > 1 && !has_numbers && role != TD_STEP_COLUMN;
        c->place[role] = c->cell[role] = *parts->places;
        for (const uint32_t *place = parts->places;
             td_has(c, role) && place < parts->places + parts->count; place++) {
            const bool has_bins =
                TD_NAME_COLUMNS & TD_BIT(role) && !has_numbers && is_binned(c, *place);
            if (uses[*place] != TD_NUMBER_CELLS)
                uses[*place] = has_numbers || has_bins ? TD_NUMBER_CELLS : TD_KEYED_CELLS;
            is_shared |= has_bins;
        }
        if (!is_shared) continue;
        c->shared |= TD_BIT(role);
        c->cell[role] = cells++;
        ALLOCATE(r->arena, c->joined[role], TD_NAME_SIZE + TD_NAME_PADDING);
    }
    RESERVE(r->arena, r->own_fields, cells);
    r->fields.items = r->own_fields.items;
    return td_start_ahead(r, c->width, cells, uses, &c->ahead, error);
}

static td_status join_flags(const td_columns *c, td_role role, size_t *length, td_error *error) {
    const td_parts *parts = &c->parts[role];
    bool is_any_set = false;
    for (size_t i = 0; i < parts->count; i++) {
        bool flag = false;
        TRY(td_field_flag(c->records, &c->records->fields.items[parts->places[i]],
                          td_role_name(role), &flag, error));
        is_any_set |= flag;
    }
    c->joined[role][(*length)++] = is_any_set ? '1' : '0';
    return TD_OK;
}

/* A bin is named by its lower edge, which belongs to it even where 0.3 / 0.1 rounds down. */
static td_status name_bin(const td_columns *c, size_t place, td_field *part, td_error *error) {
    double number = 0;
    TRY(td_field_number(c->records, part, c->headings[place], &number, error));
    const double width = c->bin_widths[place], bin = floor(number / width + 1e-9),
                 edge = bin * width + 0.0;
    if (!(fabs(bin) < 1e12))
        return td_fail_at(c->records, error, "%g is too large for bins of %g; use wider ones",
                          number, width);
    bin_name *name = &c->bin_names[((uint64_t)(int64_t)bin + 61 * place) % BIN_NAMES];
    if (!name->length || name->edge != edge) {
        name->edge = edge;
        name->length = (uint32_t)snprintf(name->text, sizeof name->text, "%.15g", edge);
    }
    part->text = name->text;
    part->length = name->length;
    return TD_OK;
}

static td_status name_part(const td_columns *c, size_t place, td_field *part, td_error *error) {
    static char unknown[] = "NA";
    if (!part->length || (is_binned(c, place) && td_is_missing(part))) {
        *part = (td_field){unknown, .length = sizeof unknown - 1};
        return TD_OK;
    }
    return is_binned(c, place) ? name_bin(c, place, part, error)
                               : td_field_name(c->records, part, c->headings[place], error);
}

/* Such as 13,2. The name is empty if all of its parts are missing. */
static td_status join_names(const td_columns *c, td_role role, size_t *length, td_error *error) {
    const td_parts *parts = &c->parts[role];
    const td_field *fields = c->records->fields.items;
    char *name = c->joined[role];
    size_t missing = 0;
    while (missing < parts->count && td_is_missing(&fields[parts->places[missing]])) missing++;
    for (size_t i = 0; i < parts->count && missing < parts->count; i++) {
        td_field part = fields[parts->places[i]];
        TRY(name_part(c, parts->places[i], &part, error));
        const bool is_quoted =
            memchr(part.text, ',', part.length); /* or two names could join alike */
        if (*length + (i > 0) + part.length + (is_quoted ? 2 : 0) >= TD_NAME_SIZE)
            return td_fail_at(c->records, error,
                              "the %s is longer than %d bytes; use fewer columns",
                              td_role_name(role), TD_NAME_SIZE - 1);
        if (i) name[(*length)++] = ',';
        if (is_quoted) name[(*length)++] = '"';
        memcpy(name + *length, part.text, part.length);
        *length += part.length;
        if (is_quoted) name[(*length)++] = '"';
    }
    return TD_OK;
}

td_status td_join_parts(const td_columns *c, td_error *error) {
    for (unsigned left = c->shared; left; left &= left - 1) {
        const td_role role = (td_role)__builtin_ctz(left);
        size_t length = 0;
        TRY((TD_FLAG_COLUMNS & TD_BIT(role) ? join_flags : join_names)(c, role, &length, error));
        c->joined[role][length] = '\0';
        td_field *cell = &c->records->fields.items[c->cell[role]];
        td_set_field(cell, c->joined[role], length);
        cell->is_tidy = true;
    }
    return TD_OK;
}
