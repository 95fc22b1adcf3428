/* The steps and choices reports. */
#ifndef TD_IO_STEP_ROWS_H
#define TD_IO_STEP_ROWS_H

#include "io/table.h"
#include "model/model.h"

#include <tdpredict/learner.h>

/* Gives the present value of what a row learned about: a state or a key, as the caller has it. */
typedef td_status td_value_of(void *data, const void *learned, double *value, td_error *error);

typedef struct {
    td_value_of *value_of;
    void *data;
    size_t size; /* of `learned` */
} td_value_reader;

typedef struct {
    uint64_t episode;
    const char *state, *action, *next_state;
    double reward, td_error;
    td_ending ending;
} td_step_row;

/* A row shows the value after its update, so it is held for as long as that update waits. */
typedef struct td_step_rows td_step_rows;

/* `setting` is NULL where nothing is learned. */
td_status td_start_step_rows(td_table *table, const td_setting *setting, double gamma,
                             td_value_reader reader, td_step_rows **rows, td_error *error);
/* `learned` is NULL if the step gives nothing a value. */
td_status td_hold_step_row(td_step_rows *rows, td_step_row row, const void *learned,
                           td_error *error);
/* Prints the rows whose updates have been made; with `all`, when an episode or a run is over. */
td_status td_release_step_rows(td_step_rows *rows, bool all, td_error *error);

/* One of the choices at a step. */
typedef struct {
    uint64_t episode, step;
    td_label state, choice, next_state;
    double value;
    bool is_chosen;
} td_choice_row;

td_status td_start_choice_rows(td_table *table, td_error *error);
td_status td_put_choice_row(td_table *table, const td_choice_row *row, td_error *error);

#endif
