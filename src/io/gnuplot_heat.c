/* Heat maps that come from a table's own rows. Each row has a place on two axes, and a colour.
 *
 * - States such as 13,2,ace: the axes are the two numbers, and the colour is the value or action.
 *   Each further part of the name has a panel.
 * - A policy by stages: the axes are the stage and the state, and the colour is the action.
 * - Any other policy: the axes are the state and its action, and the row is a point with no colour.
 */
#include "base/number.h"
#include "io/gnuplot.h"
#include "model/model.h"

#include <math.h>

/* An axis with more numbers than this is drawn to scale, and any other has a tic for each name. */
enum { MOST_UNSCALED = 12, MOST_CELLS_ALONG = 400, MOST_BANDS = 64 };

typedef struct {
    const char *label;
    td_names names;
    uint32_t *order;
    double *places; /* by name */
    bool is_to_scale;
    double low, high, step;
} axis;

enum { X, Y, ACTION, LAYER, AXES };

/* A row with tied actions has a mark for each. */
typedef struct {
    size_t row, names[AXES];
    uint32_t tie, ties;
} mark;

struct td_heat_map {
    td_arena *arena;
    const td_table *table;
    bool has_coordinates, is_points;
    axis axes[AXES];
    VECTOR(mark) marks;
    VECTOR(size_t) columns; /* of values; or the one of actions */
};

static const char *state_in(const td_table *table, size_t row) {
    return td_table_text(table, row, table->chart.has_stages);
}

static td_status name_on(td_heat_map *m, size_t which, const char *name, size_t length, mark *at,
                         td_error *error) {
    return td_intern(m->arena, &m->axes[which].names, name, length, &at->names[which], error);
}

static td_status number_on(td_heat_map *m, size_t which, double number, mark *at, td_error *error) {
    char text[32];
    return name_on(m, which, text, (size_t)snprintf(text, sizeof text, TD_NUMBER, number), at,
                   error);
}

static td_status place_row(td_heat_map *m, mark *at, td_error *error) {
    const td_table *table = m->table;
    const bool has_stages = table->chart.has_stages;
    const char *state = state_in(table, at->row);
    char layer[3 * TD_NAME_SIZE] = "", *end = layer;
    if (m->has_coordinates) {
        const td_split split = td_split_name(state);
        TRY(number_on(m, X, split.coordinates[0], at, error));
        TRY(number_on(m, Y, split.coordinates[1], at, error));
        if (has_stages)
            end += sprintf(end, "%s=%.0f ", td_table_heading(table, 0),
                           td_table_number(table, at->row, 0));
        if (*split.rest.text) end += sprintf(end, "%s ", split.rest.text);
        if (!has_stages && table->chart.label_columns > 1)
            end += sprintf(end, "action %s ", td_table_text(table, at->row, 1));
        end -= end > layer;
    } else {
        if (has_stages) TRY(number_on(m, X, td_table_number(table, at->row, 0), at, error));
        TRY(name_on(m, has_stages ? Y : X, state, strlen(state), at, error));
    }
    return name_on(m, LAYER, layer, (size_t)(end - layer), at, error);
}

static td_status mark_actions(td_heat_map *m, mark at, td_error *error) {
    const td_chart *chart = &m->table->chart;
    const char *actions = td_table_text(m->table, at.row, chart->action_column);
    if (!*actions) return TD_OK;
    for (const char *c = actions; *c; c++) at.ties += *c == *TD_BETWEEN_TIES;
    for (size_t length = 0; at.tie < at.ties; at.tie++, actions += length + 1) {
        length = strcspn(actions, TD_BETWEEN_TIES);
        TRY(name_on(m, ACTION, actions, length, &at, error));
        PUSH(m->arena, m->marks, at);
    }
    return TD_OK;
}

static td_status lay_out_axis(td_arena *arena, axis *a, td_error *error) {
    const size_t count = td_name_count(&a->names);
    TRY(td_natural_order(arena, &a->names, &a->order, error));
    ALLOCATE(arena, a->places, count);
    a->is_to_scale = count > MOST_UNSCALED;
    for (size_t i = 0; i < count; i++)
        a->is_to_scale = a->is_to_scale && td_read_number(td_name(&a->names, i), &a->places[i]);
    for (size_t i = 0; !a->is_to_scale && i < count; i++) a->places[a->order[i]] = (double)i;
    a->low = count ? a->places[*a->order] : 0;
    a->high = count ? a->places[a->order[count - 1]] : 0;
    a->step = fmax(a->high - a->low, a->is_to_scale ? 0 : 1);
    for (size_t i = 1; i < count; i++)
        a->step = fmin(a->step, a->places[a->order[i]] - a->places[a->order[i - 1]]);
    a->step = fmax(a->step, (a->high - a->low) / MOST_CELLS_ALONG);
    return TD_OK;
}

static bool has_coordinates(const td_table *table) {
    for (size_t row = 0; row < td_table_rows(table); row++)
        if (!state_in(table, row) || !td_split_name(state_in(table, row)).has_coordinates)
            return false;
    return true;
}

/* Colour cannot show a confidence interval, so a fit that has them stays a chart. */
static bool shows_intervals(const td_table *table) {
    for (size_t column = 0; table->chart.error_scale > 0 && column < table->columns.count; column++)
        if (table->columns.items[column].is_error) return true;
    return false;
}

td_status td_lay_out_heat_map(td_arena *arena, const td_table *table, bool in_characters,
                              td_heat_map **map, td_error *error) {
    const td_chart *chart = &table->chart;
    const bool is_policy = chart->action_column;
    if (chart->kind != TD_VALUES_CHART || chart->grid.panels.count || !td_table_rows(table) ||
        (!is_policy && (in_characters || shows_intervals(table) || !has_coordinates(table))))
        return TD_OK;
    td_heat_map *m = NULL;
    ALLOCATE(arena, m, 1);
    *m = (td_heat_map){arena, table, .has_coordinates = has_coordinates(table)};
    m->is_points = !m->has_coordinates && !chart->has_stages;
    for (size_t column = 0; column < td_table_columns(table); column++)
        if (is_policy ? column == chart->action_column : td_is_series(table, column))
            PUSH(arena, m->columns, column);
    for (size_t row = 0; row < td_table_rows(table); row++) {
        mark at = {row, .ties = 1};
        TRY(place_row(m, &at, error));
        if (is_policy)
            TRY(mark_actions(m, at, error));
        else
            PUSH(arena, m->marks, at);
    }
    for (size_t i = 0; i < AXES; i++) TRY(lay_out_axis(arena, &m->axes[i], error));
    const char *const *names = chart->coordinate_names;
    m->axes[X].label = !m->has_coordinates ? td_table_heading(table, 0)
                       : names[X]          ? names[X]
                                           : "first coordinate";
    m->axes[Y].label = !m->has_coordinates ? "state" : names[Y] ? names[Y] : "second coordinate";
    m->axes[ACTION].label = "action";
    *map = m;
    return TD_OK;
}

size_t td_count_heat_panels(const td_heat_map *m) {
    return m->columns.count * td_name_count(&m->axes[LAYER].names);
}

static double place_of(const td_heat_map *m, const mark *at, size_t which) {
    return m->axes[which].places[at->names[which]];
}

static double colour_of(const td_heat_map *m, const mark *at, size_t column) {
    const double colour = m->table->chart.action_column
                              ? place_of(m, at, ACTION)
                              : td_table_number(m->table, at->row, column);
    return td_is_plottable(colour) ? colour : NAN;
}

/* Tied actions share their cell in stripes. */
static void write_data(const td_script *script, const td_heat_map *m, size_t column, size_t layer) {
    fprintf(script->out, "# x, y, half the width, colour\n$heat%zu << END\n", script->block);
    for (size_t i = 0; i < m->marks.count; i++) {
        const mark *at = &m->marks.items[i];
        if (at->names[LAYER] != layer || isnan(colour_of(m, at, column))) continue;
        const double half = m->is_points ? 0 : m->axes[X].step / 2 / at->ties;
        td_gnuplot_number(place_of(m, at, X) + half * (2.0 * at->tie + 1 - at->ties), script->out);
        td_gnuplot_number(place_of(m, at, m->is_points ? ACTION : Y), script->out);
        td_gnuplot_number(half, script->out);
        td_gnuplot_number(colour_of(m, at, column), script->out);
        putc('\n', script->out);
    }
    fputs("NaN NaN 0 0\nEND\n", script->out); /* gnuplot refuses an empty block */
}

static void write_axis(const axis *a, const char *letters, FILE *out) {
    const size_t count = td_name_count(&a->names);
    fprintf(out, "set %srange [%.9g:%.9g]; set %slabel ", letters, a->low - a->step / 2,
            a->high + a->step / 2, letters);
    td_gnuplot_string(a->label, out);
    fprintf(out, "\nunset %stics; set %stics nomirror out %s", letters, letters,
            *letters == 'x' && !a->is_to_scale && count > MOST_UNSCALED ? "rotate by 45 right"
                                                                        : "norotate");
    fputs(a->is_to_scale || !count ? " autofreq" : " (", out);
    for (size_t i = 0; !a->is_to_scale && i < count; i += td_tic_spacing(count))
        td_gnuplot_tic(td_name(&a->names, a->order[i]), i, out);
    fputs(a->is_to_scale || !count ? "\n" : ")\n", out);
}

/* A flat band for each action, from blue through yellow to red. */
static void write_action_palette(size_t bands, FILE *out) {
    static const double ramp[][3] = {{0.26, 0.45, 0.72}, {0.96, 0.91, 0.65}, {0.87, 0.35, 0.22}};
    for (size_t edge = 0; edge < 2 * bands; edge++) {
        const size_t band = edge / 2, place = (edge + 1) / 2;
        const double along = bands > 1 ? 2 * (double)band / (double)(bands - 1) - 1 : 0;
        fprintf(out, "%s%zu", edge ? ", " : "set palette defined (", place);
        for (size_t i = 0; i < 3; i++)
            fprintf(out, " %.3f",
                    ramp[1][i] + fabs(along) * (ramp[along < 0 ? 0 : 2][i] - ramp[1][i]));
    }
    fputs(bands ? ")\n" : "", out);
}

static void write_colours(const td_heat_map *m, FILE *out) {
    double low = NAN, high = NAN;
    for (size_t c = 0; c < m->columns.count; c++)
        for (size_t i = 0; i < m->marks.count; i++) {
            low = fmin(low, colour_of(m, &m->marks.items[i], m->columns.items[c]));
            high = fmax(high, colour_of(m, &m->marks.items[i], m->columns.items[c]));
        }
    td_gnuplot_colours(low, high, out);
    td_gnuplot_label("set cblabel", m->table->chart.y_label, out);
    if (!m->table->chart.action_column) return;
    write_axis(&m->axes[ACTION], "cb", out);
    write_action_palette(td_least(td_name_count(&m->axes[ACTION].names), MOST_BANDS), out);
}

/* In characters, an action is drawn as a number, which the title explains. */
static td_status name_panel(td_arena *arena, const td_heat_map *m, size_t column, size_t layer,
                            bool in_characters, const char **name, td_error *error) {
    const axis *actions = &m->axes[ACTION];
    const char *rest = td_name(&m->axes[LAYER].names, layer),
               *heading = m->columns.count > 1 ? td_table_heading(m->table, column) : "";
    NEED(*name = td_format(arena, "%s%s%s", heading, *heading && *rest ? ", " : "", rest));
    for (size_t i = 0; in_characters && !m->is_points && !actions->is_to_scale &&
                       i < td_least(td_name_count(&actions->names), MOST_UNSCALED);
         i++)
        NEED(*name = td_format(arena, "%s %zu:%s", *name, i,
                               td_name(&actions->names, actions->order[i])));
    return TD_OK;
}

td_status td_gnuplot_heat_map(const td_script *script, const td_heat_map *m, size_t panel,
                              td_error *error) {
    SCOPED_ARENA(scratch);
    FILE *out = script->out;
    /* If there is no room for them all, those shown are spread from the first to the last. */
    const size_t count = td_count_heat_panels(m), layers = td_name_count(&m->axes[LAYER].names),
                 shown =
                     count > TD_MOST_PANELS ? panel * (count - 1) / (TD_MOST_PANELS - 1) : panel,
                 layer = shown % layers, column = m->columns.items[shown / layers];
    if (script->pass == TD_WRITE_DATA) {
        write_data(script, m, column, layer);
        return TD_OK;
    }
    const char *name = NULL;
    TRY(name_panel(&scratch, m, column, layer, script->in_characters, &name, error));
    td_gnuplot_titles(m->table->chart.title, name, out);
    write_axis(&m->axes[X], "x", out);
    write_axis(&m->axes[m->is_points ? ACTION : Y], "y", out);
    if (panel + 1 == TD_MOST_PANELS && count > TD_MOST_PANELS)
        fprintf(out, "set xlabel '(%zu more panels are left out)'\n", count - TD_MOST_PANELS);
    if (!m->is_points) write_colours(m, out);
    fprintf(out, "unset key; unset grid; set style fill solid noborder\nplot $heat%zu using ",
            script->block);
    if (m->is_points)
        fputs("1:2 with points linetype 1 pointsize 0.7\n", out);
    else if (script->in_characters)
        fputs("1:2:(sprintf('%g', $4)) with labels\n", out);
    else
        fprintf(out, "1:2:3:(%.9g):4 with boxxyerror linecolor palette\n", m->axes[Y].step / 2);
    return TD_OK;
}
