/* How good a fit is, against true values or held-out returns; and how good a policy is. */
#include "drive/log/scores.h"
#include "report/fit/reports.h"

/* A file of true values may list terminal states, which only the whole log reveals. Their share of
 * the squared error never changes, so it can be taken out now. */
static td_status leave_out_terminals(td_fitting *r, td_error *error) {
    double share = 0, terminals = 0;
    bool overlaps = false;
    for (size_t i = 0; i < r->measured.count; i++) {
        const size_t key = r->measured.items[i];
        overlaps |= r->visits.items[key] > 0;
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

static td_status take_curves(td_fitting *r, td_report kind, bool with_se, td_results *results,
                             double **times, td_error *error) {
    const size_t width = 1 + r->settings.count, rows = r->curve.count / width;
    double *curve = NULL, summary[TD_SUMMARY_LENGTH];
    td_moments *moments = NULL;
    TRY(leave_out_terminals(r, error));
    ALLOCATE(r->arena, *times, rows);
    ALLOCATE(r->arena, curve, rows);
    ALLOCATE(r->arena, moments, r->settings.count);
    results->moments = moments;
    for (size_t i = 0; i < r->settings.count; i++) {
        for (size_t row = 0; row < rows; row++) {
            (*times)[row] = r->curve.items[row * width];
            curve[row] = r->curve.items[row * width + 1 + i];
        }
        td_summarise(*times, curve, rows, summary);
        TRY(td_moments_start(r->arena, &moments[i],
                             kind == TD_REPORT_CURVE ? rows : TD_SUMMARY_LENGTH, with_se, error));
        td_moments_add(&moments[i], kind == TD_REPORT_CURVE ? curve : summary);
    }
    return TD_OK;
}

td_status td_report_fitted_error(const td_fit_report *p, td_report kind, td_error *error) {
    td_fitting *r = p->fitting;
    double *limits = NULL, *times = NULL;
    td_estimate *holdout = NULL;
    ALLOCATE(r->arena, limits, r->settings.count);
    td_results results = {p->asked, &r->settings, .limits = limits, .measure = TD_MEASURE_RMS,
                          .by_steps = !td_has_episodes(r->log)};
    if (r->curve.count) TRY(take_curves(r, kind, p->asked.se, &results, &times, error));
    if (r->holdout.share > 0) {
        ALLOCATE(r->arena, holdout, r->settings.count);
        TRY(td_score_holdout(r, holdout, error));
        results.holdout = holdout;
        p->table->chart.error_scale = TD_INTERVAL_ERRORS;
    }
    for (size_t i = 0; i < r->settings.count; i++) limits[i] = TD_DIVERGED * r->scale;
    return kind == TD_REPORT_CURVE ? td_report_curve(p->table, &results, times, error)
                                   : td_report_summary(p->table, &results, error);
}

td_status td_report_policy_scores(const td_fit_report *p, td_error *error) {
    static const char *const NAMES[TD_ESTIMATORS] = {"model", "ordinary", "weighted",
                                                     "per-decision", "doubly-robust"};
    td_table *table = p->table;
    td_policy_scores scores;
    TRY(td_score_policy(p->fitting, &scores, error));
    TRY(td_add_columns(table, (const char *[]){"estimator", "value", NULL}, error));
    TRY(td_add_error_column(table, "se", error));
    TRY(td_add_column(table, "effective_sample_size", error));
    for (td_estimator_kind kind = 0;
         kind < (p->fitting->log->reads_propensities ? TD_ESTIMATORS : 1); kind++) {
        TRY(td_put_text(table, NAMES[kind], error));
        TRY(td_put_number(table, scores.estimates[kind].value, error));
        TRY(td_put_number(table, scores.estimates[kind].se, error));
        TRY(td_put_number(table, kind == TD_BY_MODEL ? scores.episodes : scores.effective_episodes,
                          error));
    }
    table->chart.kind = TD_BAR_CHART;
    table->chart.label_columns = table->chart.y_column = 1;
    table->chart.y_label = "an episode's return under the policy";
    table->chart.error_scale = TD_INTERVAL_ERRORS;
    return TD_OK;
}
