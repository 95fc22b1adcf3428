/* Tables as CSV. */
#include "base/number.h"
#include "io/table.h"
#include "model/model.h"

#include <stdlib.h>
#include <string.h>

enum { CELLS_PER_FLUSH = 8192, CELLS_WORTH_THREADS = 50000 };

/* A number, or a point such as -0.5,0. */
static bool is_numeric(const char *text) {
    double point[TD_MAX_DIMENSIONS];
    if (text[1] && !text[1 + strspn(text + 1, "0123456789.")] && strchr("+-", *text))
        return true; /* most are so plain */
    return !strpbrk(text, " ()[]") && td_read_point(text, point);
}

/* A spreadsheet would run text that starts like a formula, so that gets an apostrophe, as does
 * text that already starts with one. The record reader takes it off again. */
static void write_text(const char *text, bool always_quoted, FILE *out) {
    const bool guarded = *text && strchr("=+-@\t\r'", *text) && !is_numeric(text);
    const bool quoted = always_quoted || guarded || strpbrk(text, ",;\"#\t\r\n ");
    if (quoted) putc_unlocked('"', out);
    if (guarded) putc_unlocked('\'', out);
    for (; *text; text++) {
        if (*text == '"') putc_unlocked('"', out);
        putc_unlocked(*text, out);
    }
    if (quoted) putc_unlocked('"', out);
}

static void write_rows(const td_table *table, size_t from, size_t to, FILE *out) {
    USE_C_LOCALE;
    const size_t columns = td_table_columns(table);
    flockfile(out);
    for (size_t row = from; row < to && !ferror(out); row++)
        for (size_t column = 0; column < columns; column++) {
            const char *text = td_table_text(table, row, column);
            /* A line that starts with a bare e would end gnuplot's inline data. */
            if (text)
                write_text(text, !column && (*text | ' ') == 'e', out);
            else
                td_print_number(td_table_number(table, row, column), out);
            putc_unlocked(column + 1 < columns ? ',' : '\n', out);
        }
    funlockfile(out);
}

/* Printing numbers is slow, so each thread prints a block of rows to memory. */
static td_status write_blocks(const td_table *table, FILE *out, td_error *error) {
    const size_t rows = td_table_rows(table),
                 block = td_divide_up(CELLS_PER_FLUSH, td_table_columns(table));
    bool has_memory = true;
#pragma omp parallel for ordered schedule(static, 1) num_threads((int)table->threads)
    for (size_t from = 0; from < rows; from += block) {
        char *text = NULL;
        size_t size = 0;
        FILE *memory = open_memstream(&text, &size);
        if (memory) write_rows(table, from, td_least(from + block, rows), memory);
        const bool is_whole = memory && !(ferror(memory) | fclose(memory));
#pragma omp ordered
        if ((has_memory = has_memory && is_whole)) fwrite(text, 1, size, out);
        free(text);
    }
    NEED(has_memory);
    return TD_OK;
}

td_status td_write_csv(const td_table *table, FILE *out, td_error *error) {
    USE_C_LOCALE;
    const size_t columns = td_table_columns(table);
    flockfile(out);
    for (size_t column = 0; !table->streamed && column < columns; column++) {
        write_text(td_table_heading(table, column), true, out);
        putc_unlocked(column + 1 < columns ? ',' : '\n', out);
    }
    funlockfile(out);
    if (table->threads > 1 && table->cells.count > CELLS_WORTH_THREADS)
        TRY(write_blocks(table, out, error));
    else
        write_rows(table, 0, td_table_rows(table), out);
    return td_check_written(out, error);
}

td_status td_flush_rows(td_table *table, bool always, td_error *error) {
    if (!table->stream || (!always && table->cells.count < CELLS_PER_FLUSH)) return TD_OK;
    TRY(td_write_csv(table, table->stream, error));
    table->streamed = true;
    table->cells.count = table->text.count = 0;
    return TD_OK;
}
