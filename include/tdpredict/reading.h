/* What a user can say about a log or a table, where its headings do not. See docs/formats.md. */
#ifndef TDPREDICT_READING_H
#define TDPREDICT_READING_H

typedef enum {
    TD_DEFAULT_LAYOUT,
    TD_LAYOUT_COLUMNS, /* a step or an outcome on each line */
    TD_LAYOUT_BOOK,    /* an episode on each line, as in A,0,B,1 */
} td_file_layout;

/* All zero leaves everything to the file. */
typedef struct {
    const char *const *columns; /* NULL-ended, each "ROLE=HEADING[,HEADING]" as for --column */
    td_file_layout layout;
} td_reading;

#endif
