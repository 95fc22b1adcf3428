/* Spare columns: those that have no role. One is ignored if it cannot change the answer. If it
 * could fill a role that the file leaves open, the user is asked. Nothing here ever gives a column
 * a role. */
#ifndef TD_IO_SPARE_H
#define TD_IO_SPARE_H

#include "io/columns.h"
#include "io/logged.h"

typedef struct td_spares td_spares;

/* `spares` is NULL if no column needs watching. */
td_status td_start_spares(td_arena *arena, const td_columns *columns, bool is_table,
                          td_spares **spares, td_error *error);

td_status td_look_at_spares(td_spares *spares, const td_logged *row, td_error *error);

/* Call it for each row, in the file's order, while the row's fields are at hand. */
static inline td_status td_watch_spares(td_spares *spares, const td_logged *row, td_error *error) {
    return spares ? td_look_at_spares(spares, row, error) : TD_OK;
}

/* Where episodes are interleaved, says that the next rows are of this one. They are numbered from 0
 * as first seen. `is_in_order` is false if an episode's rows will have to be sorted. */
td_status td_resume_spares(td_spares *spares, size_t episode, bool is_in_order, td_error *error);

/* The headings that could tell episodes apart: a likely spare one, and those in use. */
td_typed td_episode_headings(const td_spares *spares, const td_columns *columns);

/* After the last row, fails with the question if there is one. `evidence` has an entry for each of
 * the `states`. */
td_status td_judge_spares(td_spares *spares, const td_names *states,
                          const td_state_evidence *evidence, td_error *error);

/* Before that: no spare column is to be asked about for this role. */
void td_rule_out_role(td_spares *spares, td_role role);
/* After that: the place of a column of times that has a horizon (see stops.c), or TD_NOT_FOUND. */
size_t td_find_spare_horizon(const td_spares *spares, bool needs_dates);
/* Fails with the question of which of these `roles` the column has. */
td_status td_ask_about_column(const td_columns *columns, size_t place, unsigned roles,
                              td_error *error);

#endif
