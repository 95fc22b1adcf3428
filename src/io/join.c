/* Several results as one table. */
#include "io/table.h"

#include <math.h>
#include <string.h>

static td_status copy_cells(td_table *to, const td_table *from, size_t row, size_t first,
                            size_t end, td_error *error) {
    for (size_t column = first; column < end; column++) {
        const char *text = td_table_text(from, row, column);
        TRY(text ? td_put_text(to, text, error)
                 : td_put_number(to, td_table_number(from, row, column), error));
    }
    return TD_OK;
}

static td_status copy_heading(td_table *to, const td_column *column, const char *label,
                              td_error *error) {
    const char *heading =
        label ? td_format(&to->arena, "%s %s", label, column->heading) : column->heading;
    return column->is_error ? td_add_error_column(to, heading, error)
                            : td_add_column(to, heading, error);
}

/* The first column that a later table adds: not what says which row it is, nor `exact` again. */
static size_t first_new_column(const td_table *const *tables, size_t i) {
    const size_t labels = tables[i]->chart.label_columns;
    return i ? labels + (strcmp(td_table_heading(tables[i], labels), "exact") == 0) : 0;
}

static td_status join_side_by_side(const td_table *const *tables, const char *const *labels,
                                   size_t count, td_table *joined, td_error *error) {
    for (size_t i = 0; i < count; i++) {
        if (td_table_rows(tables[i]) != td_table_rows(*tables))
            return td_misuse(error, "results of different lengths cannot be joined");
        for (size_t column = first_new_column(tables, i); column < td_table_columns(tables[i]);
             column++)
            TRY(copy_heading(joined, &tables[i]->columns.items[column],
                             column < tables[i]->chart.label_columns ? NULL : labels[i], error));
    }
    for (size_t row = 0; row < td_table_rows(*tables); row++)
        for (size_t i = 0; i < count; i++)
            TRY(copy_cells(joined, tables[i], row, first_new_column(tables, i),
                           td_table_columns(tables[i]), error));
    return TD_OK;
}

static td_status stack(const td_table *const *tables, const char *const *labels, size_t count,
                       td_table *joined, td_error *error) {
    const size_t columns = td_table_columns(*tables);
    joined->chart.label_columns++;
    joined->chart.y_column++;
    TRY(td_add_column(joined, "series", error));
    for (size_t column = 0; column < columns; column++)
        TRY(copy_heading(joined, &tables[0]->columns.items[column], NULL, error));
    for (size_t i = 0; i < count; i++) {
        if (td_table_columns(tables[i]) != columns)
            return td_misuse(error, "results with different columns cannot be joined");
        for (size_t row = 0; row < td_table_rows(tables[i]); row++) {
            TRY(td_put_text(joined, labels[i] ? labels[i] : "", error));
            TRY(copy_cells(joined, tables[i], row, 0, columns, error));
        }
    }
    return TD_OK;
}

td_status td_table_join(const td_table *const *tables, const char *const *labels, size_t count,
                        td_table **joined, td_error *error) {
    SCOPED_ARENA(arena);
    td_table *table = NULL;
    const td_chart *chart = &tables[0]->chart;
    TRY(td_new_table(&arena, &table, error));
    table->chart = (td_chart){.kind = chart->kind,
                              .label_columns = chart->label_columns,
                              .y_column = chart->y_column,
                              .low = NAN,
                              .high = NAN,
                              .log_x = chart->log_x,
                              .log_y = chart->log_y};
    table->chart.has_stages = chart->has_stages;
    TRY(td_name_coordinates(table, chart->coordinate_names, error));
    if (chart->y_label) NEED(table->chart.y_label = td_format(&table->arena, "%s", chart->y_label));
    for (size_t i = 0; i < count; i++) {
        if (tables[i]->chart.kind != chart->kind)
            return td_misuse(error, "results of different reports cannot be joined");
        if (tables[i]->note && !table->note)
            NEED(table->note = td_format(&table->arena, "%s", tables[i]->note));
        table->chart.low = fmin(table->chart.low, tables[i]->chart.low);
        table->chart.high = fmax(table->chart.high, tables[i]->chart.high);
    }
    const bool shares_rows = chart->kind == TD_CURVE_CHART || chart->kind == TD_VALUES_CHART;
    for (size_t i = 0; i < count; i++)
        if (!chart->y_label || !tables[i]->chart.y_label ||
            strcmp(tables[i]->chart.y_label, chart->y_label) != 0)
            table->chart.y_label = NULL;
    if (shares_rows) table->chart.y_column = 0;
    if (chart->action_column) table->chart.kind = TD_NO_CHART; /* a picture holds one policy */
    TRY((shares_rows ? join_side_by_side : stack)(tables, labels, count, table, error));
    return td_keep_table(table, joined, error);
}
