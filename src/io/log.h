/* Logs of episodes or transitions, read as a stream of steps. */
#ifndef TD_IO_LOG_H
#define TD_IO_LOG_H

#include "io/columns.h"

#include <tdpredict/world.h>

/* States and actions are numbers in the log's names, or TD_NOT_FOUND where it does not say. */
typedef struct {
    size_t state, action, next_state, next_action;
    double reward;
    td_ending ending;
    size_t line;
    bool starts_episode; /* by the episode column */
    bool is_last_state;  /* a row with a state alone, which only tells where the one before led */
} td_logged;

typedef struct td_log td_log;

struct td_log {
    td_records records;
    td_columns columns;
    td_names states, actions;
    double gamma; /* NaN if the file has none */
    bool has_actions, marks_endings, has_episodes;
    uint64_t breaks; /* steps that the next one does not go on from, within an episode */

    td_status (*read)(td_log *log, td_logged *row, td_error *error);
    td_logged ahead;
    td_name_key arrived;  /* the last next state, which spares looking up most rows' states */
    size_t field;         /* how far into a line of the book's notation */
    VECTOR(char) episode; /* the last row's */
    bool was_running;     /* after the last row */
    td_names unfinished;  /* episodes that another followed before they ended */
};

td_status td_open_log(td_arena *arena, FILE *file, const char *name, td_log *log, td_error *error);
/* At the end of the log, the step's state is TD_NOT_FOUND. Names may be added before the first. */
td_status td_read_step(td_log *log, td_logged *step, td_error *error);

#endif
