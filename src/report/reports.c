#include "report/reports.h"

#include <math.h>

static const char *const MEASURE_LABELS[] = {[TD_MEASURE_RMS] = "RMS error",
                                             [TD_MEASURE_RETURN] = "sum of rewards in the episode",
                                             [TD_MEASURE_LENGTH] = "steps in the episode",
                                             [TD_MEASURE_REWARD] = "reward per step",
                                             [TD_MEASURE_EPISODES] = "episodes finished",
                                             [TD_MEASURE_TD_ERROR] = "RMS TD error"};

td_status td_note_divergence(td_table *table, const td_settings *settings, const bool *diverged,
                             td_error *error) {
    size_t count = 0, first = 0;
    for (size_t i = settings->count; i-- > 0;)
        if (diverged[i]) {
            count++;
            first = i;
        }
    if (count == 1)
        NEED(table->note = td_format(
                 &table->arena, "'%s' diverged, and prints as inf or nan; use a smaller --alpha",
                 settings->names[first]));
    if (count > 1)
        NEED(table->note = td_format(
                 &table->arena,
                 "'%s' and %zu more diverged, and print as inf or nan; use a smaller --alpha",
                 settings->names[first], count - 1));
    return TD_OK;
}

td_status td_add_measured_column(td_table *table, const td_results *r, const char *heading,
                                 td_error *error) {
    TRY(td_add_column(table, heading, error));
    return r->asked.se
               ? td_add_error_column(table, td_format(&table->arena, "%s se", heading), error)
               : TD_OK;
}

bool td_has_diverged(const td_results *r, size_t setting, size_t index) {
    return !(fabs(td_mean(&r->moments[setting], index)) <= r->limit);
}

td_status td_put_mean(td_table *table, const td_results *r, size_t setting, size_t index,
                      bool known, td_error *error) {
    const double unknown = r->measure == TD_MEASURE_RMS ? INFINITY : NAN;
    TRY(td_put_number(table, known ? td_mean(&r->moments[setting], index) : unknown, error));
    return r->asked.se
               ? td_put_number(table, known ? td_standard_error(&r->moments[setting], index) : NAN,
                               error)
               : TD_OK;
}

/* One setting on its way to infinity would flatten the others, so the plot stops at `ceiling`. */
static void start_chart(td_table *table, const td_results *r, td_chart_kind kind, double highest,
                        double ceiling) {
    table->chart.kind = kind;
    table->chart.y_label = r->y_label ? r->y_label : MEASURE_LABELS[r->measure];
    if (r->measure == TD_MEASURE_RMS && ceiling > 0 && highest > ceiling)
        table->chart.high = ceiling;
}

td_status td_report_curve(td_table *table, const td_results *r, const double *times,
                          td_error *error) {
    SCOPED_ARENA(scratch);
    const size_t settings = r->settings->count;
    bool *diverged = NULL;
    double *peaks = NULL;
    ALLOCATE(&scratch, diverged, settings);
    ALLOCATE(&scratch, peaks, settings);
    TRY(td_add_column(table, r->by_steps ? "step" : "episode", error));
    for (size_t i = 0; i < settings; i++)
        TRY(td_add_measured_column(table, r, r->settings->names[i], error));
    RESERVE(&table->arena, table->cells, r->moments->length * table->columns.count);
    for (size_t row = 0; row < r->moments->length; row++) {
        TRY(td_put_number(table, times[row], error));
        for (size_t i = 0; i < settings; i++) {
            diverged[i] = diverged[i] || td_has_diverged(r, i, row);
            peaks[i] = fmax(peaks[i], td_mean(&r->moments[i], row));
            TRY(td_put_mean(table, r, i, row, !diverged[i], error));
        }
    }
    double lowest = INFINITY, highest = 0;
    for (size_t i = 0; i < settings; i++) {
        lowest = fmin(lowest, peaks[i]);
        highest = fmax(highest, peaks[i]);
    }
    start_chart(table, r, TD_CURVE_CHART, highest, 4 * lowest);
    table->chart.label_columns = 1;
    return td_note_divergence(table, r->settings, diverged, error);
}

void td_summarise(const double *times, const double *curve, size_t count,
                  double summary[TD_SUMMARY_LENGTH]) {
    double sum = 0, before = 0;
    for (size_t i = 0; i < count; i++) {
        sum += (times[i] - before) * curve[i];
        before = times[i];
    }
    summary[TD_SUMMARY_MEAN] = sum / before;
    summary[TD_SUMMARY_FINAL] = curve[count - 1];
}

static size_t score_index(const td_results *r) {
    return r->asked.score == TD_SCORE_FINAL ? TD_SUMMARY_FINAL : TD_SUMMARY_MEAN;
}

/* Of a setting's neighbours that differ only in alpha. */
static size_t best_alpha(const td_results *r, size_t setting) {
    const size_t alphas = td_most(r->settings->alphas, 1), first = setting - setting % alphas;
    const double sign = r->measure == TD_MEASURE_RMS || r->measure == TD_MEASURE_LENGTH ||
                                r->measure == TD_MEASURE_TD_ERROR
                            ? -1
                            : 1;
    size_t best = first;
    for (size_t i = first; i < first + alphas; i++)
        if (td_has_diverged(r, best, score_index(r)) ||
            sign * td_mean(&r->moments[i], score_index(r)) >
                sign * td_mean(&r->moments[best], score_index(r)))
            best = i;
    return best;
}

static td_status put_alpha(td_table *table, const td_settings *lists, const td_setting *s,
                           td_error *error) {
    if (s->update == TD_BATCH || lists->anneals_alpha)
        return td_put_text(table, s->update == TD_BATCH ? "batch" : "annealed", error);
    return s->alpha.averages ? td_put_text(table, td_alpha_label(s->alpha).text, error)
                             : td_put_number(table, s->alpha.size, error);
}

static td_status put_summary_row(td_table *table, const td_results *r, size_t i, bool known,
                                 td_error *error) {
    const td_settings *lists = r->settings;
    const td_setting *s = &r->settings->items[i];
    TRY(td_put_text(table, td_method_names[s->method], error));
    if (!r->asked.best) TRY(put_alpha(table, lists, s, error));
    if (lists->lambdas) TRY(td_put_number(table, s->lambda, error));
    if (lists->n_steps) TRY(td_put_number(table, (double)s->n_step, error));
    if (lists->epsilons) TRY(td_put_number(table, s->epsilon, error));
    if (r->asked.best) TRY(put_alpha(table, lists, s, error));
    TRY(td_put_mean(table, r, i, TD_SUMMARY_MEAN, known, error));
    return td_put_mean(table, r, i, TD_SUMMARY_FINAL, known, error);
}

td_status td_report_summary(td_table *table, const td_results *r, td_error *error) {
    SCOPED_ARENA(scratch);
    const td_settings *lists = r->settings;
    bool *diverged = NULL;
    ALLOCATE(&scratch, diverged, r->settings->count);
    const char *const parameters[] = {"method", r->asked.best ? NULL : "alpha",
                                      lists->lambdas ? "lambda" : NULL, lists->n_steps ? "n" : NULL,
                                      lists->epsilons ? "epsilon" : NULL};
    for (size_t i = 0; i < COUNT_OF(parameters); i++)
        if (parameters[i]) TRY(td_add_column(table, parameters[i], error));
    table->chart.label_columns = table->columns.count;
    if (r->asked.best) TRY(td_add_column(table, "best_alpha", error));
    table->chart.y_column = table->columns.count + score_index(r) * (1 + r->asked.se);
    TRY(td_add_measured_column(table, r, "mean", error));
    TRY(td_add_measured_column(table, r, "final", error));

    double lowest = INFINITY, highest = 0;
    for (size_t i = 0; i < r->settings->count; i++) {
        if (r->asked.best && best_alpha(r, i) != i) continue;
        diverged[i] =
            td_has_diverged(r, i, TD_SUMMARY_MEAN) || td_has_diverged(r, i, TD_SUMMARY_FINAL);
        lowest = fmin(lowest, td_mean(&r->moments[i], score_index(r)));
        highest = fmax(highest, td_mean(&r->moments[i], score_index(r)));
        TRY(put_summary_row(table, r, i, !diverged[i], error));
    }
    start_chart(table, r, TD_SWEEP_CHART, highest, fmax(2 * r->first_error, 4 * lowest));
    NEED(table->chart.y_label =
             td_format(&table->arena, "%s %s", r->asked.score == TD_SCORE_FINAL ? "final" : "mean",
                       table->chart.y_label));
    return td_note_divergence(table, r->settings, diverged, error);
}

td_status td_report_match(td_table *table, const td_plan *plan, const td_moments *moments,
                          td_error *error) {
    const td_env *env = plan->task.env;
    TRY(td_add_columns(table, (const char *[]){"episodes", "mean_return", NULL}, error));
    TRY(td_add_error_column(table, "se", error));
    TRY(td_put_number(table, (double)moments->runs, error));
    TRY(td_put_number(table, td_mean(moments, TD_PLAYED_RETURN), error));
    TRY(td_put_number(table, td_standard_error(moments, TD_PLAYED_RETURN), error));
    for (size_t i = td_is_game(env) ? TD_PLAYED_WIN : TD_PLAYED_STATISTICS; i < moments->length;
         i++) {
        TRY(td_add_column(table,
                          i == TD_PLAYED_WIN    ? "win_rate"
                          : i == TD_PLAYED_LOSS ? "loss_rate"
                                                : env->statistics[i - TD_PLAYED_STATISTICS],
                          error));
        TRY(td_put_number(table, td_mean(moments, i), error));
    }
    TRY(td_add_columns(table, (const char *[]){"mean_length", "cut_rate", NULL}, error));
    TRY(td_put_number(table, td_mean(moments, TD_PLAYED_LENGTH), error));
    TRY(td_put_number(table, td_mean(moments, TD_PLAYED_CUT), error));
    table->chart.kind = TD_BAR_CHART;
    table->chart.label_columns = table->chart.y_column = 1;
    table->chart.y_label = "mean return";
    return TD_OK;
}
