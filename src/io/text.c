/* Tables for people to read: aligned columns, or a grid of arrows. */
#include "base/number.h"
#include "io/table.h"

#include <string.h>

static const char *arrow_of(uint16_t arrows) {
    static const char *const by_move[] = {"↖", "↑", "↗", "←", "o", "→", "↙", "↓", "↘"};
    return by_move[__builtin_ctz(arrows)];
}

static void write_panel(const td_grid_picture *grid, const td_panel *panel, const bool *on_route,
                        FILE *out) {
    if (panel->title) fprintf(out, "%s\n", panel->title);
    for (size_t cell = 0; cell < grid->rows * grid->columns; cell++) {
        const char mark[] = {panel->marks[cell], '\0'};
        const uint16_t arrows = panel->arrows[cell];
        fprintf(out, on_route[cell] ? "[%s]" : " %s ", arrows ? arrow_of(arrows) : mark);
        if ((cell + 1) % grid->columns == 0) putc('\n', out);
    }
}

static td_status write_grid(const td_grid_picture *grid, FILE *out, td_error *error) {
    SCOPED_ARENA(arena);
    const size_t cells = grid->rows * grid->columns;
    bool *on_route = NULL;
    ALLOCATE(&arena, on_route, cells * grid->panels.count);
    for (size_t i = 0; i < grid->route.count; i++) on_route[grid->route.items[i]] = true;
    for (size_t p = 0; p < grid->panels.count; p++)
        write_panel(grid, &grid->panels.items[p], on_route + p * cells, out);
    if (grid->caption) fprintf(out, "%s\n", grid->caption);
    if (grid->omission) fprintf(out, "%s\n", grid->omission);
    return TD_OK;
}

/* Row 0 is the headings. */
static const char *cell_text(const td_table *table, size_t row, size_t column, char (*buffer)[32]) {
    const char *text =
        row ? td_table_text(table, row - 1, column) : td_table_heading(table, column);
    if (text) return text;
    snprintf(*buffer, sizeof *buffer, TD_NUMBER, td_table_number(table, row - 1, column));
    return *buffer;
}

static td_status write_columns(const td_table *table, FILE *out, td_error *error) {
    SCOPED_ARENA(arena);
    const size_t columns = td_table_columns(table);
    size_t *widths = NULL;
    char buffer[32];
    ALLOCATE(&arena, widths, columns);
    for (size_t row = 0; row <= td_table_rows(table); row++)
        for (size_t column = 0; column + 1 < columns; column++)
            widths[column] =
                td_most(widths[column], strlen(cell_text(table, row, column, &buffer)) + 2);
    for (size_t row = 0; row <= td_table_rows(table); row++) {
        for (size_t column = 0; column < columns; column++)
            fprintf(out, "%-*s", (int)widths[column], cell_text(table, row, column, &buffer));
        putc('\n', out);
    }
    return TD_OK;
}

td_status td_write_text(const td_table *table, FILE *out, td_error *error) {
    USE_C_LOCALE;
    const td_grid_picture *grid = &table->chart.grid;
    TRY(grid->caption ? write_grid(grid, out, error) : write_columns(table, out, error));
    return td_check_written(out, error);
}
