/* The rows report: the input, with each row's value and TD error.
 *
 * Steps come in the order of their episodes, and a second reading of the file gives the rows in its
 * own. A step's results wait only if they come before their row is due. */
#include "report/fit/reports.h"

typedef struct {
    td_estimate estimate;
    double td_error;
    bool is_ready;
} result;

typedef struct {
    const td_fit_report *report;
    td_records records;
    td_columns columns;   /* unused unless each row of the file is a step */
    VECTOR(result) early; /* by line */
    bool is_open, diverged;
} row_writer;

static td_status put_result(row_writer *w, result found, td_error *error) {
    td_table *table = w->report->table;
    TRY(td_put_number(table, found.estimate.value, error));
    if (w->report->asked.se) TRY(td_put_number(table, found.estimate.se, error));
    TRY(td_put_number(table, found.td_error, error));
    return td_flush_rows(table, false, error);
}

static td_status put_input_row(row_writer *w, result found, td_error *error) {
    const td_records *r = &w->records;
    for (size_t i = 0; i < w->columns.width; i++)
        TRY(td_put_text(w->report->table,
                        i < r->fields.count ? td_unguarded(r->fields.items[i].text) : "", error));
    TRY(put_result(w, found, error));
    return td_read_row(&w->columns, error);
}

static td_status put_in_file_order(row_writer *w, size_t line, result found, td_error *error) {
    const td_fitting *r = w->report->fitting;
    if (!w->is_open) {
        TRY(td_read_columns_again(&r->log->columns, &w->records, &w->columns, error));
        TRY(td_read_row(&w->columns, error));
        w->is_open = true;
    }
    if (line != w->records.line) {
        RESERVE(r->arena, w->early, line + 1);
        w->early.items[line] = found;
        return TD_OK;
    }
    do {
        TRY(put_input_row(w, found, error));
        found = w->records.fields.count && w->records.line < w->early.room
                    ? w->early.items[w->records.line]
                    : (result){0};
    } while (found.is_ready);
    return TD_OK;
}

/* Where a line is a whole episode, each of its steps gets a row. */
static td_status put_step(row_writer *w, const td_logged *step, result found, td_error *error) {
    const td_log *log = w->report->fitting->log;
    td_table *table = w->report->table;
    TRY(td_put_number(table, (double)step->line, error));
    TRY(td_put_text(table, td_name(&log->states, step->state), error));
    if (log->has_actions)
        TRY(td_put_text(table,
                        step->action == TD_NOT_FOUND ? "" : td_name(&log->actions, step->action),
                        error));
    TRY(td_put_number(table, step->is_last_state ? NAN : step->reward, error));
    return put_result(w, found, error);
}

static td_status score_row(void *data, const td_logged *step, td_error *error) {
    row_writer *w = data;
    td_fitting *r = w->report->fitting;
    result found = {.is_ready = true};
    double next = NAN;
    TRY(td_estimate_at(r, 0, td_location_of(step, w->report->shows_pairs), &found.estimate, error));
    if (!step->is_last_state) TRY(td_value_after(r, 0, step, &next, error));
    if (!isnan(found.estimate.value) && !td_is_within_scale(found.estimate.value, r->scale)) {
        w->diverged = true;
        found.estimate.value = NAN;
    }
    found.td_error = step->reward + r->gamma * next - found.estimate.value;
    return td_has_rows_of_steps(r->log) ? put_in_file_order(w, step->line, found, error)
                                        : put_step(w, step, found, error);
}

/* A heading that the input has already gets a word before it. */
static const char *new_heading(td_table *table, const char *heading) {
    for (size_t i = 0; heading && i < table->columns.count; i++)
        if (strcmp(td_plain(table->columns.items[i].heading).text, td_plain(heading).text) == 0)
            return td_format(&table->arena, "fitted_%s", heading);
    return heading;
}

td_status td_report_rows(const td_fit_report *p, td_error *error) {
    td_fitting *r = p->fitting;
    const td_log *log = r->log;
    row_writer *w = NULL; /* its records must outlast the threads */
    ALLOCATE(r->arena, w, 1);
    w->report = p;
    for (size_t i = 0; td_has_rows_of_steps(log) && i < log->columns.width; i++)
        TRY(td_add_column(p->table, td_unguarded(log->columns.headings[i]), error));
    if (!td_has_rows_of_steps(log))
        TRY(td_add_columns(p->table,
                           log->has_actions
                               ? (const char *[]){"line", "state", "action", "reward", NULL}
                               : (const char *[]){"line", "state", "reward", NULL},
                           error));
    TRY(td_add_column(p->table, new_heading(p->table, "value"), error));
    if (p->asked.se) TRY(td_add_error_column(p->table, new_heading(p->table, "se"), error));
    TRY(td_add_column(p->table, new_heading(p->table, "td_error"), error));
    TRY(td_visit_steps(r, score_row, w, error));
    if (w->is_open && w->records.fields.count)
        return td_fail(error, "%s changed while it was being read; run the command again",
                       log->records.name);
    return td_note_divergence(p->table, &r->settings, &w->diverged, error);
}
