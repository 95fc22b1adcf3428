#include "io/columns.h"

#include "base/number.h"

#include <ctype.h>
#include <math.h>

/* As where two files have been put end to end. */
static bool repeats_header(const td_columns *c) {
    const td_field *fields = c->records->fields.items;
    if (!td_same_key(fields[*c->parts[TD_STATE_COLUMN].places].key, c->state_heading)) return false;
    for (td_role role = 0; role < TD_ROLES; role++) {
        const size_t place = *c->parts[role].places;
        if (td_has(c, role) &&
            strcmp(td_plain(fields[place].text).text, td_plain(c->headings[place]).text) != 0)
            return false;
    }
    return true;
}

/* Above rows that have R's row names, a header is one field short. */
static bool repeats_short_header(const td_columns *c) {
    const td_records *r = c->records;
    for (size_t i = 0; i < r->fields.count && r->fields.count + 1 == c->width; i++)
        if (strcmp(r->fields.items[i].text, c->headings[i + 1]) != 0) return false;
    return r->fields.count + 1 == c->width;
}

td_status td_read_odd_row(const td_columns *c, bool is_read, td_error *error) {
    td_records *r = c->records;
    for (size_t skipped = 0; skipped < TD_MOST_EMPTY_LINES; skipped++) {
        if (skipped || !is_read) TRY(td_read_record(r, error));
        const size_t count = r->fields.count;
        if (!count) return td_check_decimal_mark(r, error);
        if (r->is_comment) {
            const char *first = r->fields.items[0].text;
            const bool filled = r->separator != TD_BLANKS && count > 1 && r->fields.items[1].length;
            if (count == c->width && (first[1] ? first[1] != ' ' : filled))
                return td_fail_at(r, error,
                                  "'%.60s' could start a comment or a row; put a space after the # "
                                  "of a comment, or quote a name",
                                  first);
            continue;
        }
        if (repeats_short_header(c)) continue;
        if (count < c->least_width)
            return td_fail_at(
                r, error,
                "the row has %zu fields and the header %zu; fill it in, or start it with '# '",
                count, c->width);
        for (size_t i = c->width; i < count; i++)
            if (r->fields.items[i].length)
                return td_fail_at(r, error,
                                  "the row has %zu fields and the header %zu; quote any field that "
                                  "holds the separator",
                                  count, c->width);
        if (!repeats_header(c)) return TD_OK;
    }
    return td_fail_at(r, error, "more than %d lines in a row hold no data; remove them",
                      TD_MOST_EMPTY_LINES);
}

td_status td_read_columns_again(const td_columns *first, td_records *r, td_columns *c,
                                td_error *error) {
    TRY(td_open_second_reading(first->records, r, error));
    td_cell_use *uses = NULL;
    ALLOCATE(r->arena, uses, first->width);
    uses[first->place[TD_STATE_COLUMN]] = TD_KEYED_CELLS; /* which shows a repeated header */
    *c = *first;
    c->records = r;
    c->shared = 0;
    return td_start_ahead(r, c->width, c->width, uses, &c->ahead, error);
}

/* Punctuation does not count in a heading, so what a shell would read becomes an underscore. Where
 * that would not find the column, its number does. */
td_typed td_typed_heading(const td_columns *c, size_t place) {
    td_typed typed;
    snprintf(typed.text, sizeof typed.text, "%.40s", c->headings[place]);
    for (char *at = typed.text; *at; at++)
        if (!isalnum((unsigned char)*at) && !(*at & 0x80) && !strchr(".+-", *at)) *at = '_';
    const td_plain_heading plain = td_plain(typed.text);
    bool finds_it = *plain.text && strcmp(plain.text, "others") != 0;
    for (size_t i = 0; i < c->width; i++)
        finds_it &= (strcmp(plain.text, td_plain(c->headings[i]).text) == 0) == (i == place);
    if (!finds_it) snprintf(typed.text, sizeof typed.text, "%zu", place + 1);
    return typed;
}

td_typed td_typed_role(const td_columns *c, td_role role) {
    td_typed typed = {""};
    for (size_t i = 0, length = 0; i < c->parts[role].count && length < sizeof typed.text; i++)
        length +=
            (size_t)snprintf(typed.text + length, sizeof typed.text - length, "%s%s", i ? "," : "",
                             td_typed_heading(c, c->parts[role].places[i]).text);
    return typed;
}

td_status td_or_ignore(const td_columns *c, td_role role, td_status status, td_error *error) {
    if (status != TD_OK && !(c->named & TD_BIT(role)))
        td_set_message(error, "%s, or give --column ignore=%s", error->message,
                       td_typed_role(c, role).text);
    return status;
}

static bool is_named_after(const td_columns *c, size_t place, size_t other) {
    const td_plain_heading heading = td_plain(c->headings[place]),
                           root = td_plain(c->headings[other]);
    const size_t length = strlen(heading.text), part = strlen(root.text);
    return length >= part && (strncmp(heading.text, root.text, part) == 0 ||
                              strcmp(heading.text + length - part, root.text) == 0);
}

/* The next state's columns go by their order, which next_y,next_x beside x,y would belie. */
static td_status check_pairing(const td_columns *c, td_error *error) {
    const td_parts *state = &c->parts[TD_STATE_COLUMN], *next = &c->parts[TD_NEXT_COLUMN];
    for (size_t i = 0; i < next->count; i++)
        for (size_t k = 0; k < next->count && !is_named_after(c, next->places[i], state->places[i]);
             k++)
            REFUSE_IF(next->places[i] != state->places[k] &&
                          is_named_after(c, next->places[i], state->places[k]) &&
                          !is_named_after(c, next->places[k], state->places[k]),
                      "%s: column '%.40s' would follow '%.40s', and seems to follow '%.40s'; list "
                      "the next state's columns in the state's order",
                      c->records->name, c->headings[next->places[i]], c->headings[state->places[i]],
                      c->headings[state->places[k]]);
    return TD_OK;
}

td_status td_check_name_parts(const td_columns *c, td_error *error) {
    const size_t state = c->parts[TD_STATE_COLUMN].count, next = c->parts[TD_NEXT_COLUMN].count;
    if (state == next) return check_pairing(c, error);
    return td_fail(error,
                   "%s: the state has %zu columns and the next state %zu, so their names cannot "
                   "match; give as many with --column next_state=HEADING,HEADING",
                   c->records->name, state, next);
}

td_status td_row_weight(const td_columns *c, double *weight, td_error *error) {
    const td_role role = TD_WEIGHT_COLUMN;
    if (!td_has(c, role)) return TD_OK;
    td_status status = td_field_number(c->records, td_cell_at(c, role), "weight", weight, error);
    if (status == TD_OK && !(*weight >= 0 && *weight <= TD_LARGEST_WHOLE))
        status = td_fail_at(c->records, error, "the weight is %g; use 0 to %g", *weight,
                            TD_LARGEST_WHOLE);
    /* It could as well be in kilograms. */
    if (status == TD_OK && c->everyday & TD_BIT(role) && *weight != floor(*weight))
        status = td_fail_at(c->records, error,
                            "the weight %g is not a count of repeats; to weigh rows by it give "
                            "--column weight=%s",
                            *weight, td_typed_role(c, role).text);
    return td_or_ignore(c, role, status, error);
}

td_status td_field_gamma(td_records *r, const td_field *field, double *gamma, td_error *error) {
    const double before = *gamma;
    TRY(td_field_number(r, field, "gamma", gamma, error));
    if (*gamma >= 0 && *gamma <= 1 && (isnan(before) || *gamma == before)) return TD_OK;
    return td_fail_at(r, error, "gamma is %g; give the whole file one value from 0 to 1", *gamma);
}

td_status td_row_gamma(const td_columns *c, double *gamma, td_error *error) {
    const td_role role = TD_GAMMA_COLUMN;
    if (!td_has(c, role) || !td_cell_at(c, role)->length) return TD_OK;
    return td_or_ignore(c, role, td_field_gamma(c->records, td_cell_at(c, role), gamma, error),
                        error);
}
