#include "games/rows.h"

#include "io/step_rows.h"

#include <math.h>
#include <stdlib.h>

static td_status present_value(void *agent, const void *learned, double *value, td_error *error) {
    const td_agent *a = agent;
    double outputs[TD_MAX_REWARDS] = {NAN};
    if (a->estimator) TRY(a->estimator->type->evaluate(a->estimator, learned, 1, outputs, error));
    *value = td_agent_worth(a, outputs);
    return TD_OK;
}

td_status td_start_agent_rows(td_agent *a, td_table *table, td_error *error) {
    static const char *const choices[] = {"episode",    "step",  "state",  "choice",
                                          "next_state", "value", "chosen", NULL};
    a->rows = table;
    table->columns.count = 0; /* a long report is made in several parts */
    if (a->plan->report == TD_REPORT_CHOICES) return td_add_columns(table, choices, error);
    return td_start_step_rows(table, a->learning ? a->setting : NULL, a->plan->task.gamma,
                              (td_value_reader){present_value, a, a->world->state_size},
                              &a->step_rows, error);
}

static td_label state_label(const td_agent *a, const void *state) {
    td_label label = {"?"};
    if (a->world->name)
        a->world->name(a->data, state, label.text);
    else if (a->world->number)
        label = td_state_label(a->plan->task.env, a->world->number(a->data, state));
    return label;
}

static td_label move_label(const td_agent *a, const void *state, const void *after) {
    td_label label = {""};
    if (!a->world->name_move) return state_label(a, after);
    a->world->name_move(a->data, state, after, label.text);
    return label;
}

td_status td_show_step(td_agent *a, const void *learned, td_error *error) {
    const td_label state = state_label(a, a->state), next = state_label(a, a->next);
    td_label action = {""};
    if (!td_is_world(a->plan->task.env))
        action = move_label(a, a->state, a->next);
    else if (!a->pick->deferred)
        action = move_label(a, a->state, a->pick->after);
    return td_hold_step_row(a->step_rows,
                            (td_step_row){a->episode, state.text, action.text, next.text, a->reward,
                                          a->delta, a->ending},
                            learned, error);
}

static int best_first(const void *a, const void *b, void *values) {
    const size_t i = *(const size_t *)a, j = *(const size_t *)b;
    const double x = ((const double *)values)[i], y = ((const double *)values)[j];
    return x > y ? -1 : x < y ? 1 : (i > j) - (i < j);
}

/* Actions keep their order; the moves of a world are ranked. */
td_status td_show_choices(td_agent *a, const void *state, size_t chosen, td_error *error) {
    SCOPED_ARENA(scratch);
    const bool world = td_is_world(a->plan->task.env);
    size_t *order = NULL;
    ALLOCATE(&scratch, order, a->list.count);
    for (size_t i = 0; i < a->list.count; i++) order[i] = i;
    if (world) qsort_r(order, a->list.count, sizeof *order, best_first, a->values.items);
    for (size_t rank = 0; rank < a->list.count; rank++) {
        const void *after = td_agent_candidate(a, order[rank]);
        td_label next = state_label(a, after);
        if (!world) td_name_destination(&a->adaptor, after, next.text);
        TRY(td_put_number(a->rows, (double)a->episode, error));
        TRY(td_put_number(a->rows, (double)a->length + 1, error));
        TRY(td_put_text(a->rows, state_label(a, state).text, error));
        TRY(td_put_text(a->rows, move_label(a, state, after).text, error));
        TRY(td_put_text(a->rows, next.text, error));
        TRY(td_put_number(a->rows, a->estimator ? a->values.items[order[rank]] : NAN, error));
        TRY(td_put_number(a->rows, order[rank] == chosen, error));
    }
    return td_flush_rows(a->rows, false, error);
}
