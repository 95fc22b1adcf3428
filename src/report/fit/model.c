/* The model that a log shows, as a transition table that solve reads. */
#include "drive/log/model.h"
#include "report/fit/reports.h"

/* Counted or sampled rows do not show where episodes start. */
static bool shows_starts(const td_log *log) {
    return !td_holds_samples(log) && !log->tally.weight_change;
}

static td_status put_outcome(const td_fit_report *p, const td_listed *row, td_error *error) {
    const td_fitting *r = p->fitting;
    td_table *table = p->table;
    TRY(td_put_text(table, td_name(&r->log->states, row->state), error));
    if (r->by_pair) TRY(td_put_text(table, td_name(&r->log->actions, row->action), error));
    TRY(td_put_text(table, row->next == TD_NOWHERE ? "" : td_name(&r->log->states, row->next),
                    error));
    const double numbers[] = {row->probability / r->visits.items[row->line], row->reward,
                              row->terminated, row->probability};
    for (size_t i = 0; i < COUNT_OF(numbers); i++) TRY(td_put_number(table, numbers[i], error));
    if (shows_starts(r->log))
        TRY(td_put_number(table, td_link_slot(&r->model->starts, 1, row->state + 1)->weight,
                          error));
    return r->gamma < 1 ? td_put_number(table, r->gamma, error) : TD_OK;
}

td_status td_report_model(const td_fit_report *p, td_error *error) {
    const td_fitting *r = p->fitting;
    td_listing listing;
    TRY(td_list_model(r->arena, r, &listing, error));
    TRY(td_add_columns(p->table, (const char *[]){"state", r->by_pair ? "action" : NULL, NULL},
                       error));
    TRY(td_add_columns(p->table,
                       (const char *[]){"next_state", "probability", "reward", "terminated",
                                        "visits", shows_starts(r->log) ? "start" : NULL, NULL},
                       error));
    TRY(td_add_columns(p->table, (const char *[]){r->gamma < 1 ? "gamma" : NULL, NULL}, error));
    for (size_t i = 0; i < listing.rows.count; i++)
        TRY(put_outcome(p, &listing.rows.items[i], error));
    return TD_OK;
}
