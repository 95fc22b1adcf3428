/* The parts of a gnuplot script. Users' text goes in only through td_gnuplot_string: never into
 * a datablock, a comment or a name. */
#ifndef TD_IO_GNUPLOT_H
#define TD_IO_GNUPLOT_H

#include "io/table.h"

/* td_write_gnuplot, with the width of a picture that is drawn in characters. */
enum { TD_USUAL_TERMINAL_WIDTH = 80 };
td_status td_write_gnuplot_within(size_t terminal_width, const td_table *const *tables,
                                  size_t count, td_picture picture, FILE *out, td_error *error);

/* Takes the next character off `text`, as UTF-8 that gnuplot and XML allow, and gives the
 * number of bytes written. */
size_t td_take_character(const char **text, char character[static 4]);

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
