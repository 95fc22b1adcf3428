#include "report/reports.h"

#include <math.h>

static const char *const MEASURE_LABELS[] = {[TD_MEASURE_RMS] = "RMS error",
                                             [TD_MEASURE_RETURN] = "sum of rewards in the episode",
                                             [TD_MEASURE_LENGTH] = "steps in the episode",
                                             [TD_MEASURE_REWARD] = "reward per step",
                                             [TD_MEASURE_EPISODES] = "episodes finished",
                                             [TD_MEASURE_TD_ERROR] = "RMS TD error",
                                             [TD_MEASURE_RMSVE] = "RMS value error",
                                             [TD_MEASURE_RMSPBE] = "RMS projected Bellman error",
                                             [TD_MEASURE_AVERAGE_REWARD] =
                                                 "estimate of the average reward"};

td_status td_note_divergence(td_table *table, const td_settings *settings, const bool *diverged,
                             td_error *error) {
    size_t count = 0, first = 0;
    for (size_t i = settings->count; i-- > 0;)
        if (diverged[i]) {
            count++;
            first = i;
        }
    if (!count) return TD_OK;
    const td_setting *s = &settings->items[first];
    const td_method_type *method = td_method_of(s);
    const bool is_semi_gradient =
        method->target < TD_RETURN && !method->own[0].kind && !method->takes_followon;
    const char *who = count == 1 ? td_format(&table->arena, "'%s'", settings->names[first])
                                 : td_format(&table->arena, "'%s' and %zu more",
                                             settings->names[first], count - 1);
    NEED(who);
    NEED(table->note =
             s->update == TD_BATCH
                 ? td_format(&table->arena,
                             "%s had no fixed point where the result is nan; use more episodes, or "
                             "a smaller --gamma",
                             who)
                 : td_format(&table->arena,
                             "%s diverged, and print%s as inf or nan; use a smaller --alpha%s", who,
                             count == 1 ? "s" : "",
                             settings->has_deadly_triad && is_semi_gradient
                                 ? ", or tdc or emphatic, as off-policy TD can diverge at any"
                                 : ""));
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
    return !(fabs(td_mean(&r->moments[setting], index)) <= r->limits[setting]);
}

td_status td_put_mean(td_table *table, const td_results *r, size_t setting, size_t index,
                      bool known, td_error *error) {
    const double unknown =
        td_is_error(r->measure) && r->settings->items[setting].update != TD_BATCH ? INFINITY : NAN;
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
    if (td_is_error(r->measure) && ceiling > 0 && highest > ceiling) table->chart.high = ceiling;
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
            /* A fixed point is found anew at each row. */
            const bool is_known = !td_has_diverged(r, i, row) &&
                                  (!diverged[i] || r->settings->items[i].update == TD_BATCH);
            diverged[i] |= !is_known;
            peaks[i] = fmax(peaks[i], td_mean(&r->moments[i], row));
            TRY(td_put_mean(table, r, i, row, is_known, error));
        }
    }
    double lowest = INFINITY, highest = 0;
    for (size_t i = 0; i < settings; i++) {
        lowest = fmin(lowest, peaks[i]);
        highest = fmax(highest, peaks[i]);
    }
    start_chart(table, r, TD_CURVE_CHART, highest, 4 * lowest);
    table->chart.label_columns = 1;
    table->chart.starts_far_below = r->measure == TD_MEASURE_RETURN && settings > 1;
    return td_note_divergence(table, r->settings, diverged, error);
}

static size_t score_index(const td_results *r) {
    return r->asked.score == TD_SCORE_FINAL ? TD_SUMMARY_FINAL : TD_SUMMARY_MEAN;
}

static double score_of(const td_results *r, size_t setting) {
    return r->holdout ? r->holdout[setting].value : td_mean(&r->moments[setting], score_index(r));
}

static bool has_score(const td_results *r, size_t setting) {
    return fabs(score_of(r, setting)) <= r->limits[setting];
}

/* The best of the settings from `first` on that differ only in alpha and the tuned parameters.
 * `end` gets the setting after them. */
static size_t best_tuned(const td_results *r, size_t first, size_t *end) {
    const double sign = td_is_error(r->measure) || r->measure == TD_MEASURE_LENGTH ||
                                r->measure == TD_MEASURE_TD_ERROR
                            ? -1
                            : 1;
    size_t best = first, i = first;
    for (; i < r->settings->count && r->settings->combinations[i].tuning == first; i++)
        if (!has_score(r, best) || sign * score_of(r, i) > sign * score_of(r, best)) best = i;
    *end = i;
    return best;
}

static td_status put_alpha(td_table *table, const td_settings *lists, const td_setting *s,
                           td_error *error) {
    if (s->update == TD_BATCH || lists->anneals_alpha)
        return td_put_text(table, s->update == TD_BATCH ? "batch" : "annealed", error);
    if (lists->has_own_steps) return td_put_text(table, "auto", error);
    return s->alpha.averages ? td_put_text(table, td_alpha_label(s->alpha).text, error)
                             : td_put_number(table, s->alpha.size, error);
}

/* The columns that say which setting a row is, where ALPHA is one more list. With --best, those
 * that were tuned are results, and come last. */
enum { ALPHA = TD_LISTS };
typedef struct {
    size_t lists[TD_LISTS + 1], count, labels;
} summary_columns;

static summary_columns list_summary_columns(const td_results *r) {
    summary_columns columns = {0};
    for (int tuned = 0; tuned <= 1; tuned++) {
        columns.labels = columns.count;
        for (size_t i = 0; i <= TD_LISTS; i++) {
            const size_t list = i ? i - 1 : ALPHA;
            const bool is_tuned =
                r->asked.best && (list == ALPHA || td_is_tuned((td_method_parameter)list));
            if (is_tuned == tuned && (list == ALPHA || r->settings->shows[list]))
                columns.lists[columns.count++] = list;
        }
    }
    return columns;
}

static td_status put_summary_row(td_table *table, const td_results *r,
                                 const summary_columns *columns, size_t i, bool known,
                                 td_error *error) {
    const td_setting *s = &r->settings->items[i];
    const td_combination *c = &r->settings->combinations[i];
    TRY(td_put_text(table, td_method_names[s->method], error));
    for (const size_t *list = columns->lists; list < columns->lists + columns->count; list++)
        TRY(*list == ALPHA ? put_alpha(table, r->settings, s, error)
            : *list == TD_EPSILON_LIST && c->falling_epsilon.averages
                ? td_put_text(table, td_alpha_label(c->falling_epsilon).text, error)
            : *list == TD_BASIS_LIST ? td_put_text(table, c->basis, error)
                                     : td_put_number(table, c->numbers[*list], error));
    if (r->moments) {
        TRY(td_put_mean(table, r, i, TD_SUMMARY_MEAN, known, error));
        TRY(td_put_mean(
            table, r, i, TD_SUMMARY_FINAL,
            known || (s->update == TD_BATCH && !td_has_diverged(r, i, TD_SUMMARY_FINAL)), error));
    }
    if (!r->holdout) return TD_OK;
    TRY(td_put_number(table, has_score(r, i) ? r->holdout[i].value : INFINITY, error));
    return r->asked.se ? td_put_number(table, has_score(r, i) ? r->holdout[i].se : NAN, error)
                       : TD_OK;
}

td_status td_report_summary(td_table *table, const td_results *r, td_error *error) {
    SCOPED_ARENA(scratch);
    const summary_columns columns = list_summary_columns(r);
    bool *diverged = NULL;
    ALLOCATE(&scratch, diverged, r->settings->count);
    TRY(td_add_column(table, "method", error));
    for (size_t i = 0; i < columns.count; i++)
        TRY(td_add_column(
            table,
            td_format(&scratch, "%s%s", i < columns.labels ? "" : "best_",
                      columns.lists[i] == ALPHA ? "alpha" : td_list_names[columns.lists[i]]),
            error));
    table->chart.label_columns = 1 + columns.labels;
    table->chart.y_column = table->columns.count + score_index(r) * (1 + r->asked.se);
    if (r->moments) TRY(td_add_measured_column(table, r, "mean", error));
    if (r->moments) TRY(td_add_measured_column(table, r, "final", error));
    if (r->holdout) table->chart.y_column = table->columns.count;
    if (r->holdout) TRY(td_add_measured_column(table, r, "holdout_error", error));

    double lowest = INFINITY, highest = 0, first_error = 0;
    for (size_t next = 0; next < r->settings->count;) {
        const size_t i = r->asked.best ? best_tuned(r, next, &next) : next++;
        diverged[i] = r->moments ? td_has_diverged(r, i, TD_SUMMARY_MEAN) ||
                                       td_has_diverged(r, i, TD_SUMMARY_FINAL)
                                 : !has_score(r, i);
        lowest = fmin(lowest, score_of(r, i));
        highest = fmax(highest, score_of(r, i));
        if (r->moments) first_error = fmax(first_error, td_mean(&r->moments[i], TD_SUMMARY_FIRST));
        TRY(put_summary_row(table, r, &columns, i, !diverged[i], error));
    }
    start_chart(table, r, TD_SWEEP_CHART, highest, fmax(2 * first_error, 4 * lowest));
    NEED(table->chart.y_label = td_format(&table->arena, "%s %s",
                                          r->holdout                         ? "held-out"
                                          : r->asked.score == TD_SCORE_FINAL ? "final"
                                                                             : "mean",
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
