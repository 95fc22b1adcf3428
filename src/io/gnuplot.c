/* A whole gnuplot script: the terminal, and a panel for each chart. */
#include "io/gnuplot.h"

#include "base/number.h"

#include <math.h>

enum { TALLEST_WINDOW = 1000, MOST_PANELS_IN_TWO_COLUMNS = 12 };

/* The length of the well-formed UTF-8 character at `c`, or 0. */
static size_t utf8_length(const unsigned char *c, uint32_t *code) {
    static const uint32_t least[] = {[2] = 0x80, 0x800, 0x10000};
    const size_t length = *c >= 0xf8   ? 0
                          : *c >= 0xf0 ? 4
                          : *c >= 0xe0 ? 3
                          : *c >= 0xc0 ? 2
                                       : *c < 0x80;
    *code = length > 1 ? *c & 0x7fU >> length : *c;
    for (size_t i = 1; i < length; i++) {
        if ((c[i] & 0xc0) != 0x80) return 0;
        *code = *code << 6 | (c[i] & 0x3fU);
    }
    const bool is_surrogate = *code >= 0xd800 && *code <= 0xdfff;
    return *code < least[length] || *code > 0x10ffff || is_surrogate ? 0 : length;
}

/* Takes the next character off `text`, as UTF-8 that gnuplot and XML allow. Gives the number of
 * bytes written. */
static size_t take_character(const char **text, char character[static 4]) {
    const unsigned char *c = (const unsigned char *)*text;
    uint32_t code = 0;
    const size_t length = utf8_length(c, &code);
    *text += td_most(length, 1);
    if (!length) code = *c; /* a byte that is not UTF-8 is taken for Latin-1 */
    if (code < ' ' || (code >= 0x7f && code < 0xa0) || code == 0xfffe || code == 0xffff) {
        *character = code < ' ' ? ' ' : '?';
        return 1;
    }
    /* gnuplot's scanner for backquotes and macros misreads a backslash before a quote, and its SVG
     * leaves "]]>" unescaped, which XML forbids. A space after the backslash or bracket avoids
     * both. */
    if ((code == '\\' && (!c[1] || c[1] == '\'' || c[1] == '"')) ||
        strncmp((const char *)c, "]>", 2) == 0) {
        character[0] = (char)code;
        character[1] = ' ';
        return 2;
    }
    if (length) {
        memcpy(character, c, length);
        return length;
    }
    character[0] = (char)(0xc0 | code >> 6);
    character[1] = (char)(0x80 | (code & 0x3f));
    return 2;
}

/* Between single quotes gnuplot expands nothing, and a doubled quote stands for one. */
void td_gnuplot_string(const char *text, FILE *out) {
    putc('\'', out);
    while (*text) {
        char character[4];
        const size_t length = take_character(&text, character);
        if (*character == '\'') putc('\'', out);
        fwrite(character, 1, length, out);
    }
    putc('\'', out);
}

void td_gnuplot_label(const char *command, const char *text, FILE *out) {
    fprintf(out, "%s ", command);
    td_gnuplot_string(text ? text : "", out);
    putc('\n', out);
}

void td_gnuplot_number(double number, FILE *out) {
    if (td_is_plottable(number))
        fprintf(out, " " TD_NUMBER, number);
    else
        fputs(" NaN", out);
}

/* In bytes. gnuplot cuts a tic's label at 49, even in the middle of a character. */
enum { LONGEST_TIC = 48 };

/* A tic's label is a format, in which %% stands for %. */
void td_gnuplot_tic(const char *name, size_t place, FILE *out) {
    char label[2 * LONGEST_TIC + 1], *end = label;
    for (size_t shown = 0; *name;) {
        char character[4];
        const size_t length = take_character(&name, character);
        if ((shown += length) > LONGEST_TIC) break;
        if (*character == '%') *end++ = '%';
        memcpy(end, character, length);
        end += length;
    }
    *end = '\0';
    fputs(place ? ", " : "", out);
    td_gnuplot_string(label, out);
    fprintf(out, " %zu", place);
}

void td_gnuplot_colours(double low, double high, FILE *out) {
    if (isnan(low)) low = high = 0;
    const double margin = high - low > 1e-6 * fabs(high) ? 0 : 0.5 + fabs(high) / 10;
    fprintf(out,
            "set cbrange [%.9g:%.9g]; unset cbtics; set cbtics autofreq\n"
            "set palette defined (0 '#ffe9a8', 1 '#a8dbb5', 2 '#4ba3d1')\n",
            low - margin, high + margin);
}

void td_gnuplot_titles(const char *title, const char *subtitle, FILE *out) {
    fputs("unset xtics; unset ytics; set title ", out);
    td_gnuplot_string(title ? title : "", out);
    td_gnuplot_label(title && subtitle && *subtitle ? " . \"\\n\" ." : " .", subtitle, out);
}

bool td_is_series(const td_table *table, size_t column) {
    const td_chart *chart = &table->chart;
    return column >= chart->label_columns && (!chart->y_column || column <= chart->y_column) &&
           !table->columns.items[column].is_error && !td_table_text(table, 0, column);
}

static size_t panels_of(const td_table *table, const td_heat_map *map) {
    if (map) return td_least(td_count_heat_panels(map), TD_MOST_PANELS);
    if (table->chart.grid.panels.count) return table->chart.grid.panels.count;
    return table->chart.kind != TD_NO_CHART;
}

/* Undoes ~/.gnuplot, except that a window's script keeps the user's terminal and output. The
 * commands after `reset` cover what gnuplot's manual says that `reset` leaves alone. */
static void write_defaults(td_picture picture, FILE *out) {
    /* Paul Tol's colours, which suit colour-blind readers, and then darker ones. */
    static const char *const colours[] = {"0077bb", "ee7733", "009988", "aa3377", "33bbee",
                                          "999933", "cc3311", "332288", "777777", "663300"};
    fputs("reset\nset encoding utf8\nunset decimalsign\n", out);
    if (picture != TD_WINDOW) fputs("set output\n", out);
    fputs("unset for [i=1:999] linetype i\n", out);
    for (size_t i = 0; i < COUNT_OF(colours); i++)
        fprintf(out, "set linetype %zu linecolor '#%s' pointtype 7\n", i + 1, colours[i]);
    fprintf(out, "set linetype cycle %zu\n", COUNT_OF(colours));
}

static void write_terminal(td_picture picture, size_t terminal_width, size_t rows, size_t columns,
                           FILE *out) {
    const size_t width = columns > 1 ? 680 * columns : 860, height = rows > 1 ? 440 * rows : 520;
    switch (picture) {
    case TD_WINDOW:
        fprintf(out,
                "if (strstrt(' qt wxt x11 ', ' ' . GPVAL_TERM . ' ')) { eval 'set terminal ' . "
                "GPVAL_TERM . ' size %zu,%zu' }\n",
                width, td_least(height, TALLEST_WINDOW));
        /* A gnuplot built without windows would draw nothing. */
        fprintf(out,
                "if (GPVAL_TERM eq 'unknown') { set output; set terminal dumb size %zu,%zu }\n",
                terminal_width, 30 * rows);
        break;
    case TD_CHARACTERS:
        fprintf(out, "set terminal dumb size %zu,%zu\n", terminal_width, 30 * rows);
        break;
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

static td_status write_pass(td_script script, const td_table *const *tables,
                            td_heat_map *const *maps, size_t count, td_error *error) {
    for (size_t t = 0; t < count; t++)
        for (size_t panel = 0; panel < panels_of(tables[t], maps[t]); panel++, script.block++) {
            if (maps[t])
                TRY(td_gnuplot_heat_map(&script, maps[t], panel, error));
            else if (tables[t]->chart.grid.panels.count)
                td_gnuplot_grid(&script, &tables[t]->chart, panel);
            else
                TRY(td_gnuplot_chart(&script, tables[t], error));
        }
    return TD_OK;
}

static void note_omission(const td_table *table, const td_heat_map *map, FILE *notes) {
    const size_t panels = map ? td_count_heat_panels(map) : 0;
    if (table->chart.grid.omission) fprintf(notes, "tdpredict: %s\n", table->chart.grid.omission);
    if (panels > TD_MOST_PANELS)
        fprintf(
            notes,
            "tdpredict: %zu of %zu panels are left out; a picture holds %d, and --format csv has "
            "every value\n",
            panels - TD_MOST_PANELS, panels, TD_MOST_PANELS);
}

td_status td_write_gnuplot_within(size_t terminal_width, const td_table *const *tables,
                                  size_t count, td_picture picture, FILE *out, FILE *notes,
                                  td_error *error) {
    USE_C_LOCALE;
    SCOPED_ARENA(arena);
    const bool in_characters = picture == TD_CHARACTERS;
    td_heat_map **maps = NULL;
    size_t panels = 0;
    NEED(maps = td_allocate(&arena, count, sizeof(td_heat_map *)));
    for (size_t t = 0; t < count; t++) {
        TRY(td_lay_out_heat_map(&arena, tables[t], in_characters, &maps[t], error));
        if (notes) note_omission(tables[t], maps[t], notes);
        if (!panels_of(tables[t], maps[t]))
            return td_misuse(
                error,
                "this result has no plot; use another --report, or one setting in place of a list");
        panels += panels_of(tables[t], maps[t]);
    }
    if (!panels) return td_misuse(error, "there are no tables to plot");

    const size_t columns = panels == 1 || in_characters           ? 1
                           : panels <= MOST_PANELS_IN_TWO_COLUMNS ? 2
                                                                  : 4,
                 rows = td_divide_up(panels, columns);
    write_defaults(picture, out);
    write_terminal(picture, terminal_width, rows, columns, out);
    fputs("set termoption noenhanced\n", out);

    TRY(write_pass((td_script){out, TD_WRITE_DATA, 1, in_characters}, tables, maps, count, error));
    if (panels > 1) fprintf(out, "set multiplot layout %zu,%zu\n", rows, columns);
    TRY(write_pass((td_script){out, TD_WRITE_PLOT, 1, in_characters}, tables, maps, count, error));
    if (panels > 1) fputs("unset multiplot\n", out);
    return td_check_written(out, error);
}

td_status td_write_gnuplot(const td_table *const *tables, size_t count, td_picture picture,
                           FILE *out, td_error *error) {
    return td_write_gnuplot_within(TD_USUAL_TERMINAL_WIDTH, tables, count, picture, out, NULL,
                                   error);
}
