/* What a user can say about a log or a table, where its headings do not. See docs/logs.md. */
#ifndef TDPREDICT_READING_H
#define TDPREDICT_READING_H

typedef enum {
    TD_DEFAULT_LAYOUT,
    TD_LAYOUT_COLUMNS,  /* a step or an outcome on each line */
    TD_LAYOUT_BOOK,     /* an episode on each line, as in A,0,B,1 */
    TD_LAYOUT_JOURNEYS, /* an episode's states on each line, as in A,B,C */
    TD_LAYOUT_MATRIX,   /* a state's chances of each next state on each line */
} td_file_layout;

/* What it means in a log when an episode's rows stop, and no flag says why. */
typedef enum {
    TD_DEFAULT_STOPS,
    TD_STOPS_END, /* the episode is over, and nothing more is paid */
    TD_STOPS_CUT, /* the episode goes on, unseen */
} td_stops;

/* All zero leaves everything to the file. */
typedef struct {
    const char *const *columns; /* NULL-ended, each "ROLE=HEADING[,HEADING]" as for --column */
    td_file_layout layout;
    const char *reward;   /* for a file that has none, as for --reward */
    const char *terminal; /* STATE,... in which episodes end */
    td_stops stops;       /* for a log only */
} td_reading;

#endif
