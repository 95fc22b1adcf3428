/* Tables for people to read: aligned columns, or a grid of arrows. */
#include "base/number.h"
#include "io/table.h"

#include <string.h>

/* Cells are as wide as the most arrows that tie. */
static void write_panel(const td_grid_picture *grid, const td_panel *panel, const bool *on_route,
                        FILE *out) {
    static const char *const by_move[] = {"↖", "↑", "↗", "←", "o", "→", "↙", "↓", "↘"};
    const size_t cells = grid->rows * grid->columns;
    int width = 1;
    for (size_t cell = 0; cell < cells; cell++)
        if (__builtin_popcount(panel->arrows[cell]) > width)
            width = __builtin_popcount(panel->arrows[cell]);
    if (panel->title) fprintf(out, "%s\n", panel->title);
    for (size_t cell = 0; cell < cells; cell++) {
        const unsigned arrows = panel->arrows[cell];
        putc(on_route[cell] ? '[' : ' ', out);
        if (!arrows) putc(panel->marks[cell], out);
        for (unsigned left = arrows; left; left &= left - 1)
            fputs(by_move[__builtin_ctz(left)], out);
        fprintf(out, "%c%*s", on_route[cell] ? ']' : ' ',
                width - (arrows ? __builtin_popcount(arrows) : 1), "");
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
    TRY(grid->panels.count && table->chart.action_column ? write_grid(grid, out, error)
                                                         : write_columns(table, out, error));
    return td_check_written(out, error);
}
