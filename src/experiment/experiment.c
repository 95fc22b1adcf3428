/* predict, control and play: plan, run, report. */
#include "base/number.h"
#include "base/threads.h"
#include "experiment/jobs.h"
#include "experiment/options.h"
#include "experiment/plan.h"
#include "experiment/settings.h"
#include "report/policy_report.h"
#include "report/reports.h"

#include <inttypes.h>
#include <math.h>

typedef struct {
    td_plan plan;
    td_presentation presentation;
    td_moments *moments; /* [settings] */
    double *times;       /* [marks] */
    const char *measured_state;
    td_routes *routes; /* [settings] */
} experiment;

static td_status fold_route(experiment *x, size_t setting, const double *values, td_error *error) {
    SCOPED_ARENA(scratch);
    td_view view = {0};
    if (!isnan(values[1]))
        TRY(td_view_values(&scratch, &x->plan.task.model, x->plan.setup_of[setting], values, NULL,
                           &view, error));
    return td_count_routes(&x->routes[setting], &x->plan.task.model, view, error);
}

static td_status fold(void *data, size_t setting, const double *record, bool is_summary,
                      td_error *error) {
    experiment *x = data;
    double summary[TD_SUMMARY_LENGTH];
    if (x->plan.report == TD_REPORT_ROUTES) return fold_route(x, setting, record, error);
    if (td_summarises(&x->plan) && !is_summary) {
        td_summarise(x->times, record, x->plan.mark_count, summary);
        record = summary;
    }
    td_moments_add(&x->moments[setting], record);
    return TD_OK;
}

static td_status report_policy(const experiment *x, td_table *table, td_error *error) {
    SCOPED_ARENA(scratch);
    const td_plan *plan = &x->plan;
    td_view view;
    if (isnan(td_mean(x->moments, 1)))
        return td_fail(error, "'%s' diverged, so it has no policy; use a smaller --alpha",
                       plan->settings.names[0]);
    const double *values = x->moments->first;
    TRY(td_view_learned(&scratch, &plan->task, plan->setup_of[0], values,
                        plan->blanks_unvisited ? values + plan->setup_of[0]->keys : NULL, &view,
                        error));
    return td_report_policy(table, &plan->task.model, view, error);
}

/* Where the scale is not known in advance, the agent has watched it and left NaN. */
static double limit_of(const td_plan *plan, const td_setup *setup) {
    const double limit = TD_DIVERGED * setup->scale, none = 1e300;
    if (!td_lists_outcomes(&plan->task) || plan->measure == TD_MEASURE_ACTION ||
        (plan->measure && !td_is_of_values(plan->measure) && plan->measure != TD_MEASURE_TD_ERROR))
        return none;
    return plan->measure == TD_MEASURE_MSE ? fmin(limit * limit, none) : limit;
}

static td_status report(const experiment *x, td_table *table, td_error *error) {
    const td_plan *plan = &x->plan;
    SCOPED_ARENA(scratch);
    double *limits = NULL;
    ALLOCATE(&scratch, limits, plan->settings.count);
    td_results results = {x->presentation, &plan->settings, x->moments,
                          limits,          plan->measure,   .by_steps = plan->by_steps};
    for (size_t i = 0; i < plan->settings.count; i++) limits[i] = limit_of(plan, plan->setup_of[i]);
    if (x->measured_state)
        NEED(results.y_label =
                 td_format(&table->arena, "%s %s",
                           plan->measure == TD_MEASURE_ACTION ? "chance of"
                           : plan->measure == TD_MEASURE_MSE  ? "mean squared error of state"
                                                              : "value of state",
                           x->measured_state));
    if (plan->measure == TD_MEASURE_STRENGTH)
        NEED(results.y_label =
                 td_format(&table->arena, "points per game against %s", plan->opponent));

    if (td_plays_episodes(plan) && td_mean(x->moments, TD_PLAYED_CUT) > 0 &&
        plan->cuts_by_default && !plan->task.is_average)
        NEED(table->note = td_format(&table->arena,
                                     "%.0f of %" PRIu64 " episodes were cut after %" PRIu64
                                     " steps; the policy may loop, or need a larger --max-steps",
                                     td_mean(x->moments, TD_PLAYED_CUT) * (double)plan->runs,
                                     plan->runs, plan->max_steps));
    switch (plan->report) {
    case TD_REPORT_CURVE: return td_report_curve(table, &results, x->times, error);
    case TD_REPORT_VALUES: return td_report_values(table, plan, &results, error);
    case TD_REPORT_WEIGHTS: return td_report_weights(table, plan, &results, error);
    case TD_REPORT_SUMMARY:
        return plan->measure ? td_report_summary(table, &results, error)
                             : td_report_match(table, plan, x->moments, error);
    case TD_REPORT_POLICY: return report_policy(x, table, error);
    case TD_REPORT_ROUTES:
        return td_report_routes(table, x->routes, plan->settings.names, plan->settings.count,
                                error);
    default: return TD_OK;
    }
}

static td_status run(td_command command, const td_env *env, const td_options *options,
                     td_table **result, td_error *error) {
    USE_C_LOCALE;
    SCOPED_ARENA(arena);
    experiment x = {.presentation = {options->se, options->best, options->score},
                    .measured_state = options->measured_state};
    const td_plan *plan = &x.plan;
    td_table *table = NULL;
    *result = NULL;
    TRY(td_check_options(command, options, error));
    TRY(td_make_plan(&arena, command, env, options, &x.plan, error));
    TRY(td_new_table(&arena, &table, error));
    table->threads = td_count_threads(options->threads);
    if (td_shows_steps(plan)) table->stream = options->stream;
    ALLOCATE(&arena, x.times, plan->mark_count);
    for (size_t mark = 0; mark < plan->mark_count; mark++)
        x.times[mark] = (double)td_mark(plan, mark);
    ALLOCATE(&arena, x.moments, plan->settings.count);
    ALLOCATE(&arena, x.routes, plan->settings.count);
    for (size_t i = 0; i < plan->settings.count; i++) x.routes[i].arena = &arena;
    const size_t length = td_summarises(plan) ? TD_SUMMARY_LENGTH : plan->record_length;
    for (size_t i = 0; i < plan->settings.count; i++)
        TRY(td_moments_start(&arena, &x.moments[i], length, options->se || command == TD_PLAY,
                             error));

    TRY(td_run_jobs(plan, table, fold, &x, error));
    for (size_t mark = 0; mark < plan->mark_count; mark++) x.times[mark] += (double)plan->trained;
    TRY(report(&x, table, error));
    TRY(td_name_coordinates(table, env->coordinate_names, error));
    const char *title =
        plan->runs > 1 && command != TD_PLAY && plan->report != TD_REPORT_ROUTES
            ? td_format(&arena, "%s, mean of %" PRIu64 " runs", plan->task.env->name, plan->runs)
            : plan->task.env->name;
    NEED(title);
    TRY(td_table_set_title(table, title, error));
    return td_keep_table(table, result, error);
}

td_status td_predict(const td_env *env, const td_options *options, td_table **table,
                     td_error *error) {
    return run(TD_PREDICT, env, options, table, error);
}

td_status td_control(const td_env *env, const td_options *options, td_table **table,
                     td_error *error) {
    return run(TD_CONTROL, env, options, table, error);
}

td_status td_play(const td_env *env, const td_options *options, td_table **table, td_error *error) {
    return run(TD_PLAY, env, options, table, error);
}
