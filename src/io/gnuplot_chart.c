/* Curves, values, sweeps and bars. Each is some series, and each series a datablock of x, y and
 * y's standard error. */
#include "base/names.h"
#include "base/number.h"
#include "io/gnuplot.h"

#include <math.h>
#include <string.h>

enum { MOST_WHOLE_TICS = 20, MOST_POINTS_MARKED = 40 };

/* More series than this are told apart by a colour bar, if their names end in numbers. */
enum { MOST_KEYED_SERIES = 20 };
/* A longer line is thinned to its highest and lowest point in each of this many columns. */
enum { LINE_COLUMNS = 1000 };

typedef struct {
    const char *name;
    size_t column;
} series;

typedef struct {
    td_arena *arena;
    const td_table *table;
    size_t rows;
    size_t x_column;   /* TD_NOT_FOUND if rows are categories */
    size_t *series_of; /* [rows] in a sweep; otherwise each series has every row */
    VECTOR(series) series;
    const char *shade_name; /* of the number that ends their names, where a colour bar shows it */
} chart;

static const char *cell_text(const chart *c, size_t row, size_t column) {
    const char *text = td_table_text(c->table, row, column);
    return text ? text
                : td_format(c->arena, "%s=" TD_NUMBER, td_table_heading(c->table, column),
                            td_table_number(c->table, row, column));
}

static double cell_number(const chart *c, size_t row, size_t column) {
    double number = td_table_number(c->table, row, column);
    const char *text = td_table_text(c->table, row, column);
    return !text || td_read_number(text, &number) ? number : NAN;
}

static bool is_numeric(const chart *c, size_t column) {
    for (size_t row = 0; row < c->rows; row++)
        if (isnan(cell_number(c, row, column))) return false;
    return true;
}

static bool varies(const chart *c, size_t column) {
    for (size_t row = 1; row < c->rows; row++) {
        const char *a = td_table_text(c->table, 0, column),
                   *b = td_table_text(c->table, row, column);
        if (a && b ? strcmp(a, b) != 0
                   : td_table_number(c->table, 0, column) != td_table_number(c->table, row, column))
            return true;
    }
    return false;
}

/* A row's labels, of those columns that `shown` has a bit for. */
static td_status name_row(const chart *c, size_t row, unsigned shown, const char **name,
                          td_error *error) {
    *name = "";
    for (size_t column = 0; column < c->table->chart.label_columns; column++) {
        if (!(shown >> column & 1) || (!td_table_text(c->table, row, column) &&
                                       isnan(td_table_number(c->table, row, column))))
            continue;
        const char *text = cell_text(c, row, column);
        NEED(text);
        NEED(*name = td_format(c->arena, "%s%s%s", *name, **name ? " " : "", text));
    }
    return TD_OK;
}

static td_status split_sweep(chart *c, td_error *error) {
    unsigned varying = 0;
    for (size_t column = 0; column < c->table->chart.label_columns; column++) {
        if (!varies(c, column)) continue;
        varying |= 1U << column;
        if (c->x_column == TD_NOT_FOUND && is_numeric(c, column)) c->x_column = column;
    }
    if (c->x_column == TD_NOT_FOUND) return TD_OK;
    td_names names = {0};
    ALLOCATE(c->arena, c->series_of, c->rows);
    for (size_t row = 0; row < c->rows; row++) {
        const char *name = NULL;
        TRY(name_row(c, row, varying & ~(1U << c->x_column), &name, error));
        TRY(td_intern(c->arena, &names, name, strlen(name), &c->series_of[row], error));
        if (c->series_of[row] == c->series.count)
            PUSH(c->arena, c->series, (series){name, c->table->chart.y_column});
    }
    if (c->series.count == c->rows) /* lone points are better drawn as bars */
        *c = (chart){c->arena, c->table, c->rows, .x_column = TD_NOT_FOUND};
    return TD_OK;
}

static td_status find_series(chart *c, td_error *error) {
    const td_chart *hints = &c->table->chart;
    if (hints->kind == TD_SWEEP_CHART) TRY(split_sweep(c, error));
    if (hints->kind == TD_SWEEP_CHART || hints->kind == TD_BAR_CHART) {
        if (!c->series.count) PUSH(c->arena, c->series, (series){"", hints->y_column});
        return TD_OK;
    }
    if (hints->label_columns == 1 && is_numeric(c, 0)) c->x_column = 0;
    for (size_t column = 0; column < td_table_columns(c->table); column++)
        if (td_is_series(c->table, column))
            PUSH(c->arena, c->series, (series){td_table_heading(c->table, column), column});
    return TD_OK;
}

static bool is_exact(const series *s) { return strncmp(s->name, "exact", strlen("exact")) == 0; }

/* The number that ends a name such as "td alpha=0.1 episode=25", or NaN. */
static double shade_of(const series *s) {
    const char *equals = strrchr(s->name, '=');
    double number = NAN;
    return equals && !is_exact(s) && td_read_number(equals + 1, &number) ? number : NAN;
}

static td_status choose_shading(chart *c, td_error *error) {
    const char *common = NULL;
    size_t length = 0;
    for (size_t s = 0; c->series.count > MOST_KEYED_SERIES && s < c->series.count; s++) {
        const series *one = &c->series.items[s];
        if (is_exact(one) || (!s && isnan(shade_of(one)))) continue; /* exact values get no shade */
        if (isnan(shade_of(one))) return TD_OK;
        if (!common) length = (size_t)(strrchr(common = one->name, '=') - one->name);
        if (strncmp(one->name, common, length + 1) != 0) return TD_OK;
    }
    if (common) NEED(c->shade_name = td_format(c->arena, "%.*s", (int)length, common));
    return TD_OK;
}

static bool has_errors(const chart *c, size_t column) {
    const bool has_column = !c->shade_name && column + 1 < td_table_columns(c->table) &&
                            c->table->columns.items[column + 1].is_error;
    for (size_t row = 0; has_column && row < c->rows; row++)
        if (!isnan(td_table_number(c->table, row, column + 1))) return true;
    return false;
}

/* How far a band or a bar reaches on each side. */
static double error_at(const chart *c, size_t row, size_t column) {
    return fmax(c->table->chart.error_scale, 1) * td_table_number(c->table, row, column + 1);
}

static double x_of(const chart *c, size_t row) {
    return c->x_column != TD_NOT_FOUND ? cell_number(c, row, c->x_column) : (double)row;
}

static bool has_unjoined_points(const chart *c) {
    const td_chart *hints = &c->table->chart;
    return hints->kind == TD_VALUES_CHART &&
           (hints->label_columns > 1 || (hints->has_loose_rows && c->x_column == TD_NOT_FOUND));
}

/* A row's points stand side by side, so that none hides another of the same value. */
static double shift_of(const chart *c, size_t s) {
    const double count = (double)c->series.count;
    return has_unjoined_points(c) ? ((double)s - (count - 1) / 2) * fmin(0.1, 0.6 / count) : 0;
}

static void write_point(const chart *c, size_t row, size_t s, bool with_errors, FILE *out) {
    const size_t column = c->series.items[s].column;
    if (c->x_column != TD_NOT_FOUND && c->table->chart.log_x && x_of(c, row) <= 0) return;
    td_gnuplot_number(x_of(c, row) + shift_of(c, s), out);
    /* A point very far off the plot would be drawn as a stripe across it. */
    const double y = td_table_number(c->table, row, column), high = c->table->chart.high,
                 far = high + 100 * fabs(high);
    td_gnuplot_number(y > far && far > high && isfinite(y) ? far : y, out);
    if (with_errors) td_gnuplot_number(y > high ? 0 : error_at(c, row, column), out);
    putc('\n', out);
}

/* How many rows from this one on fall in one column of the picture. */
static size_t rows_in_column(const chart *c, size_t row) {
    if (c->series_of || c->rows <= 4 * (size_t)LINE_COLUMNS || !row || row + 1 == c->rows) return 1;
    const double width =
        c->table->chart.log_x ? (double)row * log((double)c->rows) : (double)c->rows;
    return td_least(1 + (size_t)(width / LINE_COLUMNS), c->rows - 1 - row);
}

static void write_data(const td_script *script, const chart *c) {
    for (size_t s = 0; s < c->series.count; s++) {
        const size_t column = c->series.items[s].column;
        const bool with_errors = has_errors(c, column);
        fprintf(script->out, "$series%zu_%zu << END\n", script->block, s + 1);
        for (size_t row = 0, end = 0; row < c->rows; row = end) {
            size_t lowest = row, highest = row;
            for (end = row + rows_in_column(c, row); row < end; row++) {
                const double y = td_table_number(c->table, row, column);
                if (isnan(y)) continue;
                if (!(y >= td_table_number(c->table, lowest, column))) lowest = row;
                if (!(y <= td_table_number(c->table, highest, column))) highest = row;
            }
            if (c->series_of && c->series_of[lowest] != s) continue;
            write_point(c, td_least(lowest, highest), s, with_errors, script->out);
            if (lowest != highest)
                write_point(c, td_most(lowest, highest), s, with_errors, script->out);
        }
        fputs("END\n", script->out);
    }
}

/* The axis that tells the rows apart: x, or y for bars. */
static td_status write_row_axis(const chart *c, bool bars, FILE *out, td_error *error) {
    const td_chart *hints = &c->table->chart;
    if (c->x_column != TD_NOT_FOUND) {
        const bool few_whole =
            hints->kind != TD_SWEEP_CHART && c->rows <= MOST_WHOLE_TICS &&
            cell_number(c, c->rows - 1, 0) - cell_number(c, 0, 0) == (double)c->rows - 1;
        td_gnuplot_label("set xlabel", td_table_heading(c->table, c->x_column), out);
        fprintf(out, "set xrange [*:*]; set autoscale xfix; set %s\n",
                hints->log_x ? "logscale x"
                : few_whole  ? "xtics 1"
                             : "xtics autofreq");
        return TD_OK;
    }
    td_gnuplot_label(bars ? "set ylabel" : "set xlabel",
                     bars                       ? ""
                     : hints->label_columns > 1 ? "state and action"
                                                : td_table_heading(c->table, 0),
                     out);
    fputs(bars          ? "set ytics scale 0 ("
          : c->rows > 6 ? "set xtics rotate by 45 right ("
                        : "set xtics (",
          out);
    for (size_t row = 0; row < c->rows; row += td_tic_spacing(c->rows)) {
        const char *name = NULL;
        TRY(name_row(c, row, ~0U, &name, error));
        td_gnuplot_tic(name, row, out);
    }
    fprintf(out, bars ? ")\nset yrange [%g:-0.6]\n" : ")\nset xrange [-0.6:%g]\n",
            (double)c->rows - 0.4);
    return TD_OK;
}

/* gnuplot labels only the powers of ten, and a short axis has too few of those. */
static void write_log_range(double low, double high, FILE *out) {
    fprintf(out, "set yrange [%.9g:%.9g]; set logscale y\n", low, high);
    for (int power = (int)floor(log10(low)); high < 100 * low && pow(10, power) < high; power++)
        fprintf(out, "set ytics add (%g, %g, %g)\n", 2 * pow(10, power), 3 * pow(10, power),
                5 * pow(10, power));
}

/* How low the plot need go to show all but the first tenth of the rows, with room to spare. */
static double floor_after_start(const chart *c) {
    enum { FEWEST_ROWS = 100 };
    double low = NAN, high = NAN;
    for (size_t s = 0; s < c->series.count && c->rows >= FEWEST_ROWS; s++)
        for (size_t row = c->rows / 10; row < c->rows; row++) {
            low = fmin(low, td_table_number(c->table, row, c->series.items[s].column));
            high = fmax(high, td_table_number(c->table, row, c->series.items[s].column));
        }
    return low < 0 ? low - fmax(high - low, -low) : -INFINITY;
}

static void write_value_axis(const chart *c, bool bars, FILE *out) {
    const td_chart *hints = &c->table->chart;
    double low = INFINITY, high = -INFINITY;
    bool has_intervals = false;
    for (size_t s = 0; s < c->series.count; s++) {
        const size_t column = c->series.items[s].column;
        const bool has_interval = hints->error_scale > 0 && has_errors(c, column);
        has_intervals |= has_interval;
        for (size_t row = 0; row < c->rows; row++) {
            const double y = td_table_number(c->table, row, column),
                         reach = has_interval ? fmax(error_at(c, row, column), 0) : 0;
            if (!td_is_plottable(y) || (hints->log_y && y <= 0)) continue;
            low = fmin(low, hints->log_y ? y : y - reach);
            high = fmax(high, y + reach);
        }
    }
    char label[sizeof(td_error)];
    snprintf(label, sizeof label, "%s%s", hints->y_label ? hints->y_label : "",
             has_intervals ? ", with 95% intervals" : "");
    if (low > high) low = high = 0;
    if (hints->starts_far_below) low = fmax(low, floor_after_start(c));
    if (bars) {
        low = fmin(low, 0);
        high = fmax(high, 0);
    }
    if (!isnan(hints->high)) high = hints->high;
    const double margin = high > low ? (high - low) / 20 : 0.5 + fabs(high) / 10;
    td_gnuplot_label(bars ? "set xlabel" : "set ylabel", label, out);
    if (hints->log_y && !bars && high > 0) {
        write_log_range(hints->low > 0 ? hints->low : fmin(low, high) / 1.1,
                        isnan(hints->high) ? high * 1.1 : high, out);
        return;
    }
    fprintf(out, "set %crange [%.9g:%.9g]\n", bars ? 'x' : 'y',
            isnan(hints->low) ? (low < 0 ? low - margin : fmax(0, low - margin)) : hints->low,
            isnan(hints->high) ? high + margin : high);
}

static void write_bars(const td_script *script, const chart *c, size_t s) {
    fprintf(script->out,
            "$series%zu_1 using ($2/2):1:($2/2):(0.35) with boxxyerror linetype 1 fill transparent "
            "solid 0.6 notitle",
            script->block);
    if (has_errors(c, c->series.items[s].column))
        fprintf(script->out, ", \\\n $series%zu_1 using 2:1:3 with xerrorbars linetype 1 notitle",
                script->block);
    putc('\n', script->out);
}

static bool is_off_the_plot(const chart *c, size_t s) {
    for (size_t row = 0; row < c->rows; row++) {
        const double y = td_table_number(c->table, row, c->series.items[s].column);
        if ((!c->series_of || c->series_of[row] == s) && td_is_plottable(y) &&
            !(y < c->table->chart.low || y > c->table->chart.high))
            return false;
    }
    return true;
}

static void write_series(const td_script *script, const chart *c, size_t s) {
    FILE *out = script->out;
    const series *one = &c->series.items[s];
    const bool exact = is_exact(one);
    const size_t points = c->series_of ? c->rows / c->series.count : c->rows;
    const bool marked =
        !exact &&
        (points == 1 || (c->table->chart.kind != TD_CURVE_CHART && points <= MOST_POINTS_MARKED));
    const bool are_apart = has_unjoined_points(c);
    if (c->shade_name && !isnan(shade_of(one))) {
        fprintf(out,
                "$series%zu_%zu using 1:2 with %s linecolor palette cb " TD_NUMBER " notitle%s",
                script->block, s + 1, are_apart ? "points pointtype 7" : "lines", shade_of(one),
                s + 1 < c->series.count ? ", \\\n " : "\n");
        return;
    }
    if (has_errors(c, one->column) && !script->in_characters)
        fprintf(out, "$series%zu_%zu %s linetype %zu notitle, \\\n ", script->block, s + 1,
                are_apart ? "with yerrorbars pointsize 0"
                          : "using 1:($2-$3):($2+$3) with filledcurves",
                s + 1);
    fprintf(out, "$series%zu_%zu using 1:2 with %s linetype %zu linewidth 2%s title ",
            script->block, s + 1,
            are_apart ? "points pointsize 0.8"
            : marked  ? "linespoints pointsize 0.6"
                      : "lines",
            s + 1, exact ? " linecolor 'black' dashtype 2" : "");
    td_gnuplot_string(one->name, out);
    if (is_off_the_plot(c, s)) fputs(" . ' (off the plot)'", out);
    fputs(s + 1 < c->series.count ? ", \\\n " : "\n", out);
}

static void write_colour_bar(const chart *c, FILE *out) {
    double low = NAN, high = NAN;
    for (size_t s = 0; s < c->series.count; s++) {
        low = fmin(low, shade_of(&c->series.items[s]));
        high = fmax(high, shade_of(&c->series.items[s]));
    }
    td_gnuplot_colours(low, high, out);
    fputs("set palette defined (0 '#f0c23c', 1 '#35a779', 2 '#2a4a9b')\n"
          "set style fill solid\n",
          out);
    td_gnuplot_label("set cblabel", c->shade_name, out);
}

static bool has_positive_value(const chart *c) {
    for (size_t s = 0; s < c->series.count; s++)
        for (size_t row = 0; row < c->rows; row++)
            if (td_table_number(c->table, row, c->series.items[s].column) > 0) return true;
    return false;
}

td_status td_gnuplot_chart(const td_script *script, const td_table *table, td_error *error) {
    SCOPED_ARENA(arena);
    chart c = {
        .arena = &arena, .table = table, .rows = td_table_rows(table), .x_column = TD_NOT_FOUND};
    if (!c.rows) return td_fail(error, "there are no rows to plot");
    TRY(find_series(&c, error));
    TRY(choose_shading(&c, error));
    REFUSE_IF(
        table->chart.log_y && !has_positive_value(&c),
        "no value is above 0, so a logarithmic axis would show nothing; leave out --logscale");
    if (script->pass == TD_WRITE_DATA) {
        write_data(script, &c);
        return TD_OK;
    }
    FILE *out = script->out;
    const bool bars = c.x_column == TD_NOT_FOUND && table->chart.kind != TD_VALUES_CHART;
    fputs("unset xtics; unset ytics; set xtics in nomirror; set ytics in nomirror autofreq\n", out);
    td_gnuplot_label("set title", table->chart.title, out);
    /* In characters there is no room for the y label at the side. */
    if (script->in_characters) td_gnuplot_label("set title", table->chart.y_label, out);
    TRY(write_row_axis(&c, bars, out, error));
    write_value_axis(&c, bars, out);
    fputs("set key below Left reverse samplen 2 width 1 height 1\n"
          "set style fill transparent solid 0.2 noborder\n",
          out);
    if (c.shade_name) write_colour_bar(&c, out);
    if (!c.shade_name && c.series.count > 3 * (size_t)MOST_KEYED_SERIES) fputs("unset key\n", out);
    fputs("if (GPVAL_TERM ne 'dumb') { set grid linecolor '#dddddd' linetype 1 }\n", out);
    /* The last tic's label is centred on the plot's edge, and a wide one would be cut off. */
    const bool needs_margin = !c.shade_name && x_of(&c, c.rows - 1) >= 1e4;
    if (needs_margin) fputs("set rmargin 5\n", out);
    fputs("plot ", out);
    for (size_t s = 0; s < c.series.count; s++) (bars ? write_bars : write_series)(script, &c, s);
    if (table->chart.log_x || table->chart.log_y) fputs("unset logscale\n", out);
    if (needs_margin) fputs("unset rmargin\n", out);
    return TD_OK;
}
