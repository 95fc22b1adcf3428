/* The steps and choices reports. */
#ifndef TD_RUN_STEP_ROWS_H
#define TD_RUN_STEP_ROWS_H

#include "run/agent.h"

td_status td_start_step_rows(td_table *table, td_report report, td_error *error);

typedef struct {
    uint64_t episode;
    const char *state, *action, *next_state;
    double reward, td_error, value;
    td_ending ending;
} td_step_row;

td_status td_put_step_row(td_table *table, td_step_row row, td_error *error);

/* After a step: `learned` is what it gave a value to, or NULL. */
td_status td_show_step(td_agent *agent, const void *learned, td_error *error);
td_status td_show_choices(td_agent *agent, const void *state, size_t chosen, td_error *error);

#endif
