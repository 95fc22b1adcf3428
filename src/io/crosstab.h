/* Files of numbers whose headings are themselves names: a column for each next state, or for each
 * action. */
#ifndef TD_IO_CROSSTAB_H
#define TD_IO_CROSSTAB_H

#include "io/records.h"

#include <tdpredict/world.h>

typedef struct {
    td_records *records;
    td_names headings;
    size_t width;       /* 0 if the file is no such table */
    size_t first_place; /* of the numbers. Unless it is 0, a row's label stands just before it. */
    td_position header; /* where that line starts */
    bool is_numeric;    /* the header could as well be a row of probabilities */

    /* The row at hand. */
    char label[TD_NAME_SIZE];
    double *numbers; /* [width]; NaN for an empty cell */
} td_crosstab;

/* Looks through the first lines for headings with numbers below them, and leaves the records before
 * the first row; or else where they were. */
td_status td_find_crosstab(td_records *records, td_crosstab *table, td_error *error);
/* Takes the header for the first row, and numbers the columns from 1. */
td_status td_number_crosstab(td_crosstab *table, td_error *error);

/* There are no fields at the end of the file. `what` names the numbers in messages. */
td_status td_read_crosstab_row(td_crosstab *table, const char *what, td_error *error);

#endif
