/* A whole gnuplot script: the terminal, and a panel for each chart. */
#include "io/gnuplot.h"

#include "base/number.h"

#include <math.h>

enum { MOST_GRID_PANELS = 4, TALLEST_WINDOW = 1000 };

/* Between single quotes gnuplot expands nothing, and a doubled quote stands for one. Its scanner
 * for backquotes and macros takes a backslash before a quote differently, so none is left there. */
void td_gnuplot_string(const char *text, FILE *out) {
    putc('\'', out);
    for (; *text; text++) {
        if (*text == '\'') putc('\'', out);
        putc((unsigned char)*text < ' ' ? ' ' : *text, out);
        if (*text == '\\' && (!text[1] || text[1] == '\'' || text[1] == '"')) putc(' ', out);
    }
    putc('\'', out);
}

void td_gnuplot_label(const char *command, const char *text, FILE *out) {
    fprintf(out, "%s ", command);
    td_gnuplot_string(text ? text : "", out);
    putc('\n', out);
}

void td_gnuplot_number(double number, FILE *out) {
    if (fabs(number) < 1e100)
        fprintf(out, " " TD_NUMBER, number);
    else
        fputs(" NaN", out);
}

static size_t panels_of(const td_table *table) {
    if (table->chart.grid.panels.count)
        return td_least(table->chart.grid.panels.count, MOST_GRID_PANELS);
    return table->chart.kind != TD_NO_CHART;
}

static void write_terminal(td_picture picture, size_t rows, size_t columns, FILE *out) {
    const size_t width = columns > 1 ? 680 * columns : 860, height = rows > 1 ? 440 * rows : 520;
    switch (picture) {
    case TD_WINDOW:
        fprintf(out,
                "if (strstrt(' qt wxt x11 ', ' ' . GPVAL_TERM . ' ')) { eval 'set terminal ' . "
                "GPVAL_TERM . ' size %zu,%zu' }\n",
                width, td_least(height, TALLEST_WINDOW));
        /* A gnuplot built without windows would draw nothing. */
        fprintf(out, "if (GPVAL_TERM eq 'unknown') { set terminal dumb size 100,%zu }\n",
                30 * rows);
        break;
    case TD_CHARACTERS: fprintf(out, "set terminal dumb size 100,%zu\n", 30 * rows); break;
    case TD_PNG:
        fprintf(out, "set terminal pngcairo size %zu,%zu font ',11'\n", width, height);
        break;
    case TD_SVG:
        fprintf(out, "set terminal svg size %zu,%zu background 'white'\n", width, height);
        break;
    case TD_PDF:
        fprintf(out, "set terminal pdfcairo size %.1f,%.1f\n", (double)width / 120,
                (double)height / 120);
        break;
    }
}

static td_status write_pass(td_script script, const td_table *const *tables, size_t count,
                            td_error *error) {
    for (size_t t = 0; t < count; t++)
        for (size_t panel = 0; panel < panels_of(tables[t]); panel++, script.block++) {
            if (tables[t]->chart.grid.panels.count)
                td_gnuplot_grid(&script, &tables[t]->chart, panel);
            else
                TRY(td_gnuplot_chart(&script, tables[t], error));
        }
    return TD_OK;
}

td_status td_write_gnuplot(const td_table *const *tables, size_t count, td_picture picture,
                           FILE *out, td_error *error) {
    USE_C_LOCALE;
    /* Paul Tol's colours, which suit colour-blind readers, and then darker ones. */
    static const char *const colours[] = {"0077bb", "ee7733", "009988", "aa3377", "33bbee",
                                          "999933", "cc3311", "332288", "777777", "663300"};
    size_t panels = 0;
    for (size_t t = 0; t < count; t++) panels += panels_of(tables[t]);
    if (!panels)
        return td_misuse(error, "this report has no plot; use --report curve, values or summary");

    const bool in_characters = picture == TD_CHARACTERS;
    const size_t columns = panels > 1 && !in_characters ? 2 : 1,
                 rows = td_divide_up(panels, columns);
    fputs("set encoding utf8\n", out);
    write_terminal(picture, rows, columns, out);
    fputs("set termoption noenhanced\n", out);
    for (size_t i = 0; i < COUNT_OF(colours); i++)
        fprintf(out, "set linetype %zu linecolor '#%s' pointtype 7\n", i + 1, colours[i]);
    fprintf(out, "set linetype cycle %zu\n", COUNT_OF(colours));

    TRY(write_pass((td_script){out, TD_WRITE_DATA, 1, in_characters}, tables, count, error));
    if (panels > 1) fprintf(out, "set multiplot layout %zu,%zu\n", rows, columns);
    TRY(write_pass((td_script){out, TD_WRITE_PLOT, 1, in_characters}, tables, count, error));
    if (panels > 1) fputs("unset multiplot\n", out);
    return td_check_written(out, error);
}
