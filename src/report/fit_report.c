#include "report/fit_report.h"

#include <math.h>
#include <stdlib.h>

/* A state that is never left has no actions to show. */
static td_status put_unknown_state(const td_fitting *r, td_table *table, size_t state,
                                   td_error *error) {
    TRY(td_put_text(table, td_name(&r->log->states, state), error));
    TRY(td_put_text(table, "", error));
    for (size_t i = 0; i < r->settings.count; i++) TRY(td_put_number(table, NAN, error));
    return td_put_number(table, 0, error);
}

static td_status put_value_row(const td_fitting *r, td_table *table, size_t key, bool *diverged,
                               td_error *error) {
    const td_key_facts *facts = &r->keys.items[key];
    TRY(td_put_text(table, td_name(&r->log->states, facts->state), error));
    if (r->by_pair) TRY(td_put_text(table, td_name(&r->log->actions, facts->action), error));
    for (size_t i = 0; i < r->settings.count; i++) {
        const double value = td_first_value(&r->learners[i], key);
        const bool sane = td_is_within_scale(value, r->scale);
        diverged[i] |= !sane;
        TRY(td_put_number(table, facts->visits > 0 && sane ? value : NAN, error));
    }
    return td_put_number(table, facts->visits, error);
}

td_status td_report_fitted_values(td_fitting *r, td_table *table, td_error *error) {
    bool *diverged = NULL;
    uint32_t *order = NULL, *action_order = NULL, *action_rank = NULL;
    uint64_t *keys = NULL; /* with the rank of the action in the high half */
    ALLOCATE(r->arena, diverged, r->settings.count);
    ALLOCATE(r->arena, keys, td_name_count(&r->log->actions) + 1);
    TRY(td_natural_order(r->arena, &r->log->states, &order, error));
    TRY(td_rank_names(r->arena, &r->log->actions, &action_order, &action_rank, error));
    TRY(td_start_value_rows(table, r->by_pair, error));
    for (size_t i = 0; i < r->settings.count; i++) {
        TRY(td_solve_batches(&r->learners[i], error));
        TRY(td_add_column(table, r->settings.count > 1 ? r->settings.names[i] : "value", error));
    }
    table->chart.y_column = table->columns.count - 1;
    TRY(td_add_column(table, "visits", error));
    RESERVE(&table->arena, table->cells, r->keys.count * table->columns.count);

    for (size_t i = 0; i < r->states.count; i++) {
        size_t count = 0;
        if (!r->by_pair && !td_is_terminal(r->log, order[i])) keys[count++] = order[i] + 1;
        for (uint32_t key = r->states.items[order[i]].last_key; key;
             key = r->keys.items[key].earlier_key)
            keys[count++] = (uint64_t)action_rank[r->keys.items[key].action] << 32 | key;
        if (!count && !td_is_terminal(r->log, order[i]))
            TRY(put_unknown_state(r, table, order[i], error));
        qsort(keys, count, sizeof *keys, td_compare_words);
        for (size_t k = 0; k < count; k++)
            TRY(put_value_row(r, table, (uint32_t)keys[k], diverged, error));
    }
    return td_note_divergence(table, &r->settings, diverged, error);
}

/* A file of true values may list terminal states, which only the whole log reveals. Their share of
 * the squared error never changes, so it can be taken out now. */
static td_status leave_out_terminals(td_fitting *r, td_error *error) {
    double share = 0, terminals = 0;
    bool overlaps = false;
    for (size_t i = 0; i < r->measured.count; i++) {
        const size_t key = r->measured.items[i];
        overlaps |= r->keys.items[key].visits > 0;
        if (!td_is_terminal(r->log, r->keys.items[key].state)) continue;
        share += TD_SQUARED_ERROR(r->initial.items[key], r->exact.items[key]);
        terminals++;
    }
    if (!overlaps)
        return td_fail(error,
                       "%s and the true values have no state in common; use the same names in both",
                       r->log->records.name);
    const double count = (double)r->measured.count;
    for (size_t i = 0; terminals > 0 && i < r->curve.count; i++) {
        double *rms = &r->curve.items[i];
        if (i % (1 + r->settings.count) && isfinite(*rms))
            *rms = sqrt(fmax(0, *rms * *rms * count - share) / (count - terminals));
    }
    return TD_OK;
}

td_status td_report_fitted_error(td_fitting *r, td_report report, td_presentation asked,
                                 td_table *table, td_error *error) {
    const size_t width = 1 + r->settings.count, rows = r->curve.count / width;
    double *limits = NULL, *times = NULL, *curve = NULL, summary[TD_SUMMARY_LENGTH];
    td_moments *moments = NULL;
    TRY(leave_out_terminals(r, error));
    ALLOCATE(r->arena, limits, r->settings.count);
    ALLOCATE(r->arena, times, rows);
    ALLOCATE(r->arena, curve, rows);
    ALLOCATE(r->arena, moments, r->settings.count);
    for (size_t i = 0; i < r->settings.count; i++) {
        for (size_t row = 0; row < rows; row++) {
            times[row] = r->curve.items[row * width];
            curve[row] = r->curve.items[row * width + 1 + i];
        }
        limits[i] = TD_DIVERGED * r->scale;
        td_summarise(times, curve, rows, summary);
        TRY(td_moments_start(r->arena, &moments[i],
                             report == TD_REPORT_CURVE ? rows : TD_SUMMARY_LENGTH, asked.se,
                             error));
        td_moments_add(&moments[i], report == TD_REPORT_CURVE ? curve : summary);
    }
    const td_results results = {asked,          &r->settings, moments,    limits,
                                TD_MEASURE_RMS, NULL,         r->by_steps};
    return report == TD_REPORT_CURVE ? td_report_curve(table, &results, times, error)
                                     : td_report_summary(table, &results, error);
}
