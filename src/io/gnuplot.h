/* The parts of a gnuplot script. Users' text goes in only through td_gnuplot_string: never into
 * a datablock, a comment or a name. */
#ifndef TD_IO_GNUPLOT_H
#define TD_IO_GNUPLOT_H

#include "io/table.h"

void td_gnuplot_string(const char *text, FILE *out);
/* Writes `command 'text'` as a line. */
void td_gnuplot_label(const char *command, const char *text, FILE *out);
/* Writes a space and the number, or NaN for what gnuplot should skip. */
void td_gnuplot_number(double number, FILE *out);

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

#endif
