#include "io/table.h"

#include <errno.h>
#include <math.h>
#include <string.h>

enum { MOST_CELLS = 60000000 };

static void clear_table(void *table) { td_arena_clear(&((td_table *)table)->arena); }

td_status td_new_table(td_arena *arena, td_table **table, td_error *error) {
    ALLOCATE(arena, *table, 1);
    (*table)->chart.low = (*table)->chart.high = NAN;
    return td_on_clear(arena, clear_table, *table, error);
}

static void free_table(void *table) { td_table_free(table); }

td_status td_own_table(td_arena *arena, td_table *table, td_error *error) {
    return td_on_clear(arena, free_table, table, error);
}

td_status td_keep_table(td_table *table, td_table **kept, td_error *error) {
    TRY(td_flush_rows(table, true, error));
    ALLOCATE(&table->arena, *kept, 1);
    **kept = *table;
    table->arena = (td_arena){0};
    return TD_OK;
}

void td_table_free(td_table *table) {
    if (table) clear_table(table);
}

td_status td_add_column(td_table *table, const char *heading, td_error *error) {
    NEED(heading);
    const char *copy = td_format(&table->arena, "%s", heading);
    NEED(copy);
    PUSH(&table->arena, table->columns, (td_column){.heading = copy});
    return TD_OK;
}

td_status td_add_columns(td_table *table, const char *const *headings, td_error *error) {
    for (; *headings; headings++) TRY(td_add_column(table, *headings, error));
    return TD_OK;
}

td_status td_add_error_column(td_table *table, const char *heading, td_error *error) {
    TRY(td_add_column(table, heading, error));
    table->columns.items[table->columns.count - 1].is_error = true;
    return TD_OK;
}

td_status td_put_number(td_table *table, double number, td_error *error) {
    if (table->cells.count == MOST_CELLS)
        return td_fail(error, "the result has more than %d cells; ask for fewer rows or settings",
                       MOST_CELLS);
    /* Neither a NaN nor a 0 prints with a sign. */
    PUSH(&table->arena, table->cells, (td_cell){.number = isnan(number) ? NAN : number + 0.0});
    return TD_OK;
}

td_status td_put_text(td_table *table, const char *text, td_error *error) {
    NEED(text);
    const size_t size = strlen(text) + 1;
    RESERVE(&table->arena, table->text, table->text.count + size);
    TRY(td_put_number(table, NAN, error));
    table->cells.items[table->cells.count - 1].text = table->text.count + 1;
    memcpy(table->text.items + table->text.count, text, size);
    table->text.count += size;
    return TD_OK;
}

td_status td_append_text(td_table *table, const char *text, td_error *error) {
    const size_t length = strlen(text);
    RESERVE(&table->arena, table->text, table->text.count + length);
    memcpy(table->text.items + table->text.count - 1, text, length + 1);
    table->text.count += length;
    return TD_OK;
}

td_status td_name_coordinates(td_table *table, const char *const *names, td_error *error) {
    for (size_t i = 0; names && *names && i < COUNT_OF(table->chart.coordinate_names); i++)
        NEED(table->chart.coordinate_names[i] = td_format(&table->arena, "%s", names[i]));
    return TD_OK;
}

td_status td_add_note(td_table *table, const char *note, td_error *error) {
    NEED(note);
    NEED(table->note = table->note ? td_format(&table->arena, "%s; %s", table->note, note) : note);
    return TD_OK;
}

size_t td_table_rows(const td_table *table) {
    return table->columns.count ? table->cells.count / table->columns.count : 0;
}

size_t td_table_columns(const td_table *table) { return table->columns.count; }

const char *td_table_heading(const td_table *table, size_t column) {
    return table->columns.items[column].heading;
}

double td_table_number(const td_table *table, size_t row, size_t column) {
    return table->cells.items[row * table->columns.count + column].number;
}

const char *td_table_text(const td_table *table, size_t row, size_t column) {
    const size_t text = table->cells.items[row * table->columns.count + column].text;
    return text ? table->text.items + text - 1 : NULL;
}

const char *td_table_note(const td_table *table) { return table->note; }

td_status td_table_set_title(td_table *table, const char *title, td_error *error) {
    NEED(table->chart.title = td_format(&table->arena, "%s", title));
    return TD_OK;
}

void td_table_set_logscale(td_table *table, bool x, bool y) {
    table->chart.log_x = x;
    table->chart.log_y = y;
}

void td_table_set_range(td_table *table, double low, double high) {
    table->chart.low = low;
    table->chart.high = high;
}

td_status td_check_written(FILE *out, td_error *error) {
    if (fflush(out) == 0 && !ferror(out)) return TD_OK;
    return td_fail(error, "cannot write the result: %s", strerror(errno));
}
