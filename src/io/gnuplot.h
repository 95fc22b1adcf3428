/* The parts of a gnuplot script. Users' text goes in only through td_gnuplot_string: never into
 * a datablock, a comment or a name. */
#ifndef TD_IO_GNUPLOT_H
#define TD_IO_GNUPLOT_H

#include "io/table.h"

#include <math.h>

enum { TD_USUAL_TERMINAL_WIDTH = 80 };

/* td_write_gnuplot, with the width of a picture that is drawn in characters. It tells `notes`, if
 * that is not NULL, of any panels that are left out. */
td_status td_write_gnuplot_within(size_t terminal_width, const td_table *const *tables,
                                  size_t count, td_picture picture, FILE *out, FILE *notes,
                                  td_error *error);

/* False for NaN, and for a number so large that an axis's arithmetic could overflow. */
static inline bool td_is_plottable(double number) { return fabs(number) < 1e100; }

/* Whether a column holds a series to draw: numbers, and neither labels nor standard errors. */
bool td_is_series(const td_table *table, size_t column);

void td_gnuplot_string(const char *text, FILE *out);
/* Writes `command 'text'` as a line. */
void td_gnuplot_label(const char *command, const char *text, FILE *out);
/* Writes a space and the number, or NaN for what gnuplot should skip. */
void td_gnuplot_number(double number, FILE *out);

/* One of a list of tics, at a whole number. */
void td_gnuplot_tic(const char *name, size_t place, FILE *out);
static inline size_t td_tic_spacing(size_t count) {
    return count > 40 ? td_divide_up(count, 20) : 1;
}
/* The colours of values from `low` to `high`, which are NaN if there are none. */
void td_gnuplot_colours(double low, double high, FILE *out);
/* The table's title, with a panel's below it. */
void td_gnuplot_titles(const char *title, const char *subtitle, FILE *out);

/* A chart is written in two passes: all the data comes before a multiplot begins. */
typedef enum { TD_WRITE_DATA, TD_WRITE_PLOT } td_pass;

typedef struct {
    FILE *out;
    td_pass pass;
    size_t block; /* numbers the datablock */
    bool in_characters;
} td_script;

td_status td_gnuplot_chart(const td_script *script, const td_table *table, td_error *error);
void td_gnuplot_grid(const td_script *script, const td_chart *chart, size_t panel);

/* States with two coordinates as a heat map, and any policy that is not on a grid. */
typedef struct td_heat_map td_heat_map;
/* Leaves `map` NULL if the table is better drawn as a chart. */
td_status td_lay_out_heat_map(td_arena *arena, const td_table *table, bool in_characters,
                              td_heat_map **map, td_error *error);
size_t td_count_heat_panels(const td_heat_map *map);
td_status td_gnuplot_heat_map(const td_script *script, const td_heat_map *map, size_t panel,
                              td_error *error);

#endif
