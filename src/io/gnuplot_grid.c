/* A grid's values as a heat map, with the policy's arrows and its route. */
#include "io/gnuplot.h"

#include <math.h>

enum { MOST_ARROWED_CELLS = 2500, MOST_NUMBERED_CELLS = 150 };

static void write_data(const td_script *script, const td_grid_picture *grid, size_t panel) {
    FILE *out = script->out;
    const size_t cells = grid->rows * grid->columns;
    const td_panel *layer = &grid->panels.items[panel];
    fprintf(out,
            "# column, row, value, arrows, mark, whether the value is known\n$cells%zu << END\n",
            script->block);
    for (size_t cell = 0; cell < cells; cell++) {
        fprintf(out, "%zu %zu", cell % grid->columns, cell / grid->columns);
        const bool known = td_is_plottable(layer->values[cell]);
        td_gnuplot_number(known ? layer->values[cell] : 0, out);
        const unsigned char mark = (unsigned char)layer->marks[cell];
        fprintf(out, " %u %d %d\n", layer->arrows[cell], mark >= ' ' && mark <= '~' ? mark : '?',
                known);
    }
    fprintf(out, "END\n$route%zu << END\n", script->block);
    for (size_t i = 0; cells && i < grid->route.count; i++) {
        const size_t cell = grid->route.items[i] % cells;
        if (grid->route.items[i] / cells == panel ||
            (i && grid->route.items[i - 1] / cells == panel))
            fprintf(out, "%zu %zu\n", cell % grid->columns, cell / grid->columns);
    }
    fputs("END\n", out);
}

static void write_colour_range(const td_grid_picture *grid, FILE *out) {
    double low = NAN, high = NAN;
    for (size_t p = 0; p < grid->panels.count; p++)
        for (size_t cell = 0; cell < grid->rows * grid->columns; cell++) {
            const double value = grid->panels.items[p].values[cell];
            if (!td_is_plottable(value)) continue;
            low = fmin(low, value);
            high = fmax(high, value);
        }
    td_gnuplot_colours(low, high, out);
}

void td_gnuplot_grid(const td_script *script, const td_chart *chart, size_t panel) {
    const td_grid_picture *grid = &chart->grid;
    if (script->pass == TD_WRITE_DATA) {
        write_data(script, grid, panel);
        return;
    }
    FILE *out = script->out;
    const size_t cells = grid->rows * grid->columns, block = script->block;
    td_gnuplot_titles(chart->title, grid->panels.items[panel].title, out);
    td_gnuplot_label("set cblabel", chart->y_label, out);
    fprintf(out, "set xrange [-0.5:%zu.5]; set yrange [%zu.5:-0.5]\n", grid->columns - 1,
            grid->rows - 1);
    fprintf(out,
            "set xlabel 'column'; set ylabel 'row'; set xtics norotate 0,%zu; set ytics 0,%zu\n",
            1 + grid->columns / 20, 1 + grid->rows / 20);
    if (grid->omission && panel + 1 == grid->panels.count)
        fprintf(out, "set xlabel \"column\\n(%zu more panels are left out)\"\n", grid->left_out);
    fputs("set size ratio -1; unset key; unset grid; set style fill solid noborder\n", out);
    write_colour_range(grid, out);

    /* In the script, 46 is the mark '.', plain floor. */
    if (script->in_characters)
        fputs("plot NaN", out);
    else
        fprintf(out,
                "plot $cells%zu using 1:($5 == 46 ? NaN : $2):(0.5):(0.5) with boxxyerror "
                "linecolor '#cccccc', \\\n"
                " $cells%zu using 1:($6 > 0 ? $2 : NaN):(0.5):(0.5):3 with boxxyerror linecolor "
                "palette",
                block, block);
    for (size_t i = 0; i < grid->route.count; i++)
        if (grid->route.items[i] / cells == panel) {
            fprintf(out, ", \\\n $route%zu with lines linewidth 6 linecolor '#60ee7733'", block);
            break;
        }
    uint16_t moves = 0;
    for (size_t cell = 0; cells <= MOST_ARROWED_CELLS && cell < cells; cell++)
        moves |= grid->panels.items[panel].arrows[cell];
    for (int move = 0; move < 9; move++) {
        const int down = move / 3 - 1, right = move % 3 - 1;
        if (moves >> move & 1)
            fprintf(out,
                    ", \\\n $cells%zu using 1:(int($4) & %d ? $2 : NaN):(%.1f):(%.1f) with vectors "
                    "head size 0.12,30 fixed filled linecolor 'black'",
                    block, 1 << move, 0.3 * right, 0.3 * down);
    }
    if (cells <= MOST_ARROWED_CELLS)
        fprintf(out,
                ", \\\n $cells%zu using ($1 - 0.33):($2 - 0.33):($5 == 46 ? '' : sprintf('%%c', "
                "int($5))) with labels",
                block);
    if (cells <= MOST_NUMBERED_CELLS)
        fprintf(out,
                ", \\\n $cells%zu using 1:($2 + 0.39):($6 > 0 ? sprintf(abs($3) < 1000 ? '%%.3g' "
                ": '%%.0f', $3) : '') with labels font ',8'",
                block);
    fputs("\nset size noratio\n", out);
}
