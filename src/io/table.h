/* Building a result table, with what a plot of it needs to know. */
#ifndef TD_IO_TABLE_H
#define TD_IO_TABLE_H

#include "base/arena.h"

#include <tdpredict/table.h>

typedef enum {
    TD_NO_CHART,
    TD_CURVE_CHART,  /* a line for each column */
    TD_VALUES_CHART, /* the same, over states */
    TD_SWEEP_CHART,  /* one column against the parameter that varies */
    TD_BAR_CHART,    /* one column, a bar for each row */
} td_chart_kind;

enum { TD_MOST_PANELS = 36 };
#define TD_BETWEEN_TIES "|"

/* One layer of a grid. Arrow bit 3 * (rows + 1) + (columns + 1) is a move by that much. */
typedef struct {
    const char *title;
    double *values;   /* [cells], NaN where there is none */
    uint16_t *arrows; /* [cells] */
    char *marks;      /* [cells] */
} td_panel;

typedef struct {
    size_t rows, columns;
    VECTOR(td_panel) panels;
    VECTOR(uint32_t) route;                /* from the start, each as panel * cells + cell */
    const char *caption;                   /* of the route, if there is one */
    size_t left_out;                       /* panels that there was no room for */
    const char *first_left_out, *omission; /* the title of the first, and what to tell the user */
} td_grid_picture;

typedef struct {
    td_chart_kind kind;
    const char *title, *y_label;
    size_t label_columns; /* the leading columns, which say what a row is */
    size_t y_column;      /* of a sweep or bars; otherwise the last to plot, or 0 for all */
    double low, high;     /* NaN to leave it to gnuplot */
    bool log_x, log_y;
    /* The first rows may leave the plot, so that the rest can be told apart. */
    bool starts_far_below;
    bool has_loose_rows; /* named rows are in no order, so no line joins them */
    double error_scale; /* how many standard errors a band or a bar spans on each side; 0 for one */
    size_t action_column;            /* of a policy, which is drawn in place of its values; or 0 */
    bool has_stages;                 /* the first label is a stage, and the state comes after it */
    const char *coordinate_names[2]; /* optional, for states such as 13,2 */
    td_grid_picture grid;            /* drawn instead, if it has panels */
} td_chart;

typedef struct {
    const char *heading;
    bool is_error; /* the standard error of the column before it */
} td_column;

typedef struct {
    double number;
    size_t text; /* where it starts, plus one; 0 for a number */
} td_cell;

struct td_table {
    td_arena arena;
    VECTOR(td_column) columns;
    VECTOR(td_cell) cells; /* row by row */
    VECTOR(char) text;
    td_chart chart;
    const char *note;
    FILE *stream;
    bool streamed;
    size_t threads; /* that may write it; 0 is one */
};

/* Makes a table that `arena` frees, unless td_keep_table takes it first. */
td_status td_new_table(td_arena *arena, td_table **table, td_error *error);
td_status td_keep_table(td_table *table, td_table **kept, td_error *error);
/* Has `arena` free a table that a public call gave. */
td_status td_own_table(td_arena *arena, td_table *table, td_error *error);

td_status td_add_column(td_table *table, const char *heading, td_error *error);
td_status td_add_columns(td_table *table, const char *const *headings, td_error *error);
/* Adds the standard error of the last column. */
td_status td_add_error_column(td_table *table, const char *heading, td_error *error);
td_status td_put_number(td_table *table, double number, td_error *error);
td_status td_put_text(td_table *table, const char *text, td_error *error);

/* Adds to the text that was put last. */
td_status td_append_text(td_table *table, const char *text, td_error *error);
/* Copies two names for the chart, if there are any. */
td_status td_name_coordinates(td_table *table, const char *const *names, td_error *error);

/* Adds to what the user is told beside the table. */
td_status td_add_note(td_table *table, const char *note, td_error *error);

/* If the table has a stream, moves its rows there: always, or once there are many. */
td_status td_flush_rows(td_table *table, bool always, td_error *error);
/* Fails if anything written to `out` was lost. */
td_status td_check_written(FILE *out, td_error *error);

#endif
