#include "io/crosstab.h"

#include "io/header.h"

#include <math.h>

/* How a line's fields would do as a header or a row. */
typedef struct {
    size_t count, filled; /* with and without the empty ones at the end */
    size_t numbers, words;
    bool is_blank_first, is_word_first, names_state[2];
} line_shape;

static bool is_empty(const td_field *cell) {
    return td_is_missing(cell) || strcmp(cell->text, "-") == 0;
}

static td_status read_shape(td_records *r, line_shape *shape, td_error *error) {
    TRY(td_read_data_record(r, error));
    *shape = (line_shape){r->fields.count,
                          .is_blank_first = r->fields.count && !r->fields.items->length};
    for (size_t i = 0; i < r->fields.count; i++) {
        const td_field *field = &r->fields.items[i];
        const bool is_number = td_is_number(*field);
        if (field->length) shape->filled = i + 1;
        shape->words += !is_number && !is_empty(field);
        if (!i) shape->is_word_first = shape->words;
        shape->numbers += is_number;
        if (i >= COUNT_OF(shape->names_state)) continue;
        const td_plain_heading plain = td_plain(field->text);
        shape->names_state[i] = td_claim_of(&plain, TD_STATE_COLUMN);
    }
    return TD_OK;
}

static td_status take_headings(td_crosstab *t, size_t first, size_t end, td_error *error) {
    td_records *r = t->records;
    t->width = end - first;
    for (size_t i = 0, number = 0; i < t->width; i++) {
        TRY(td_field_intern(r, &r->fields.items[first + i], "heading", &t->headings, &number,
                            error));
        if (number < i)
            return td_fail_at(r, error, "two columns are both '%.60s'; rename one",
                              td_name(&t->headings, number));
    }
    ALLOCATE(r->arena, t->numbers, t->width);
    return TD_OK;
}

static double sum_of_fields(td_records *r, size_t count) {
    double sum = 0, number = 0;
    for (size_t i = 0; i < count; i++)
        sum += td_field_number(r, &r->fields.items[i], "", &number, &(td_error){""}) == TD_OK
                   ? number
                   : NAN;
    return sum;
}

/* Leaves the width 0 if the line at `start` is no header under this separator. */
static td_status try_header(td_crosstab *t, td_position start, char separator, bool *is_data,
                            td_error *error) {
    td_records *r = t->records;
    line_shape header, row;
    r->next = start;
    r->separator = separator;
    TRY(read_shape(r, &header, error));
    TRY(read_shape(r, &row, error));
    *is_data |=
        separator != TD_BLANKS && header.numbers > 1 && header.words == header.is_word_first;
    /* A line that its numbers follow is no title, even if it will not do as their header. */
    *is_data |=
        separator != TD_BLANKS && header.filled > 2 && row.filled == header.filled && row.numbers;
    /* R writes no heading above its row names, and pandas an empty one, also above a mere index. */
    const bool lacks_corner = row.filled == header.filled + 1,
               has_index = header.is_blank_first && header.names_state[1];
    const size_t corner = lacks_corner ? 0
                          : has_index  ? 2
                                       : header.is_blank_first || header.names_state[0] ||
                                            row.is_word_first ||
                                            (header.is_word_first && header.words == 1);
    t->first_place = corner + lacks_corner;
    if (header.filled < corner + 2 || row.count < header.filled || row.filled > header.filled + 1 ||
        row.words > t->first_place + row.numbers / 2 || !row.numbers)
        return TD_OK;

    r->next = t->header = start;
    TRY(read_shape(r, &header, error));
    const double sum = t->first_place ? NAN : sum_of_fields(r, header.filled);
    t->is_numeric = fabs(sum - 1) < 0.01 || fabs(sum - 100) < 1;
    if (!t->is_numeric) return take_headings(t, corner, header.filled, error);
    /* The headings 0,1 also sum to 1, but have a square below them. */
    const td_position after = r->next;
    size_t rows = 0;
    for (; rows <= 2 && r->fields.count; rows += r->fields.count > 0)
        TRY(read_shape(r, &row, error));
    t->is_numeric = header.filled != 2 || rows != 2;
    t->width = header.filled;
    r->next = after;
    if (t->is_numeric) return TD_OK;
    r->next = start;
    TRY(read_shape(r, &header, error));
    return take_headings(t, 0, header.filled, error);
}

td_status td_find_crosstab(td_records *r, td_crosstab *t, td_error *error) {
    const td_position origin = r->next;
    bool is_data = false;
    *t = (td_crosstab){.records = r};
    for (size_t titles = 0; titles < TD_MOST_TITLE_LINES && !is_data; titles++) {
        const td_position start = r->next;
        for (const char *separator = TD_SEPARATORS; *separator; separator++) {
            TRY(try_header(t, start, *separator, &is_data, error));
            r->can_rewind = !t->width;
            if (t->width) return TD_OK;
        }
        r->next = start;
        TRY(td_read_filled_record(r, error));
        if (!r->fields.count) break;
    }
    r->next = origin;
    return TD_OK;
}

td_status td_number_crosstab(td_crosstab *t, td_error *error) {
    td_records *r = t->records;
    r->next = t->header;
    for (size_t i = 0; i < t->width; i++) {
        char name[TD_LONGEST_NUMBER];
        const int length = snprintf(name, sizeof name, "%zu", i + 1);
        TRY(td_intern(r->arena, &t->headings, name, (size_t)length, &(size_t){0}, error));
    }
    ALLOCATE(r->arena, t->numbers, t->width);
    return TD_OK;
}

td_status td_read_crosstab_row(td_crosstab *t, const char *what, td_error *error) {
    td_records *r = t->records;
    const size_t end = t->first_place + t->width;
    TRY(td_read_data_record(r, error));
    if (!r->fields.count) return TD_OK;
    size_t filled = r->fields.count;
    while (filled > end && !r->fields.items[filled - 1].length) filled--;
    if (filled != end)
        return td_fail_at(
            r, error,
            "the row has %zu fields and should have %zu; give it one for each column, "
            "or start it with '# '",
            filled, end);
    for (size_t i = 0; i < t->width; i++) {
        const td_field *cell = &r->fields.items[t->first_place + i];
        t->numbers[i] = NAN;
        if (!is_empty(cell)) TRY(td_field_number(r, cell, what, &t->numbers[i], error));
    }
    if (!t->first_place) return TD_OK;
    td_field label = r->fields.items[t->first_place - 1];
    TRY(td_field_name(r, &label, "state", error));
    memcpy(t->label, label.text, label.length + 1);
    return TD_OK;
}
