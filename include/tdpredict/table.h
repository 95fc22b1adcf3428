/* The result of a command, and the ways to write it. */
#ifndef TDPREDICT_TABLE_H
#define TDPREDICT_TABLE_H

#include <stdbool.h>
#include <stddef.h>
#include <stdio.h>
#include <tdpredict/status.h>

TD_BEGIN_PUBLIC

typedef struct td_table td_table;

size_t td_table_rows(const td_table *table);
size_t td_table_columns(const td_table *table);
const char *td_table_heading(const td_table *table, size_t column);
/* NaN where the value is unknown or the cell holds text. */
double td_table_number(const td_table *table, size_t row, size_t column);
/* NULL where the cell holds a number. */
const char *td_table_text(const td_table *table, size_t row, size_t column);
/* What a user should be told beside the result, such as a setting that diverged; or NULL. */
const char *td_table_note(const td_table *table);
/* For plots. */
td_status td_table_set_title(td_table *table, const char *title, td_error *error);
void td_table_set_range(td_table *table, double low, double high);
void td_table_set_logscale(td_table *table, bool x, bool y);
/* Makes one table from results of the same report: curves and values side by side, and other
 * reports one below the other. Each label, if not NULL, tells its table's series apart. */
td_status td_table_join(const td_table *const *tables, const char *const *labels, size_t count,
                        td_table **joined, td_error *error);
void td_table_free(td_table *table);

td_status td_write_csv(const td_table *table, FILE *out, td_error *error);
/* Aligned columns, or a grid's policy as arrows. */
td_status td_write_text(const td_table *table, FILE *out, td_error *error);

typedef enum { TD_WINDOW, TD_CHARACTERS, TD_PNG, TD_SVG, TD_PDF } td_picture;

/* A whole gnuplot script with its data, a panel for each table. All pictures but the window go to
 * gnuplot's standard output. */
td_status td_write_gnuplot(const td_table *const *tables, size_t count, td_picture picture,
                           FILE *out, td_error *error);

TD_END_PUBLIC

#endif
