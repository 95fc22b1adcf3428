/* fit: values from a log. */
#include "base/number.h"
#include "base/threads.h"
#include "drive/log/errors.h"
#include "drive/log/features.h"
#include "drive/log/model.h"
#include "drive/log/network.h"
#include "drive/log/replay.h"
#include "experiment/fit/saved_fit.h"
#include "experiment/network.h"
#include "experiment/options.h"
#include "experiment/settings.h"
#include "io/linear_files.h"
#include "report/fit/reports.h"
#include "values/least_squares.h"

/* Without --every. Each row of a batch curve solves the whole system anew. */
enum { MOST_ROWS = 2000, MOST_SOLVED_ROWS = 200 };

static td_status start_features(const td_fit_request *q, td_fitting *r, size_t i, td_error *error) {
    const td_options *o = &q->options;
    td_setting *s = &r->settings.items[i];
    TRY(td_start_log_features(r, td_basis_of(r, i), s, &r->fitted[i].features, error));
    const td_log_features *f = r->fitted[i].features;
    const size_t count = td_weight_count(&f->slots.features);
    REFUSE_IF(s->update == TD_BATCH && count > TD_MAX_LEAST_SQUARES_WEIGHTS + 1,
              "least squares take at most %d weights, and here there are %zu; use fewer features, "
              "or learn online with --alpha",
              TD_MAX_LEAST_SQUARES_WEIGHTS, count - 1);
    if (!o->alpha_count) s->alpha.size /= td_longest_log_row(r, f);
    for (size_t k = 1; k < count; k++) f->initial[k] = r->initial_value;
    if (o->init && !td_read_typed_number(o->init, &(double){0}))
        TRY(td_read_weights(o->init, &f->slots.features, f->initial, error));
    for (size_t k = 1; k < count; k++) r->scale = fmax(r->scale, fabs(f->initial[k]));
    return TD_OK;
}

static td_status start_networks(const td_fit_request *q, td_fitting *r, td_error *error) {
    const td_options *o = &q->options;
    const size_t actions = !r->by_pair ? 0
                           : r->saved  ? r->saved->actions.count
                                       : td_name_count(&r->log->actions);
    REFUSE_IF(o->update == TD_PER_EPISODE && td_is_stream(r),
              "%s is a stream, with no endings to update at; leave out --update",
              r->log->records.name);
    td_shape *shape = NULL;
    bool is_misfit = false;
    ALLOCATE(r->arena, shape, 1);
    /* On a few columns of numbers Adam settles much sooner, and costs little more. */
    td_options layers = *o;
    if (!layers.optimizer) layers.optimizer = TD_ADAM;
    TRY(td_shape_net(
        r->arena, &layers, r->saved,
        (td_net_ends){r->log->feature_names.count + actions, .outputs = 1, .settles = true}, shape,
        &is_misfit, error));
    if (r->saved) TRY(td_check_saved_shape(q, r, is_misfit ? NULL : shape, error));
    const td_net_step step = td_default_net_step(shape);
    r->settings.has_own_steps = !o->alpha_count && step.is_own;
    for (size_t i = 0; i < r->settings.count && !o->alpha_count; i++)
        r->settings.items[i].alpha.size = step.alpha;
    return td_start_log_networks(r, shape, error);
}

static td_status learn(const td_fit_request *q, td_fitting *r, td_error *error) {
    if (q->has_network) TRY(start_networks(q, r, error));
    for (size_t i = 0; i < r->settings.count && !q->has_network; i++)
        if (td_has_features(r, i)) TRY(start_features(q, r, i, error));
    if (q->has_features) TRY(td_name_settings(r->arena, &r->settings, error));
    if (r->saved && !q->has_network) TRY(td_check_saved_shape(q, r, NULL, error));
    if (q->options.save) TRY(td_save_fit(q, r, true, error));
    TRY(td_start_learners(r, error));
    if (r->saved) TRY(td_restore_sums(q, r, error));
    if (q->only_scores) return TD_OK;
    return (q->has_network && !q->options.alpha_count ? td_settle_networks : td_learn_log)(r,
                                                                                           error);
}

static void clear_arena(void *arena) { td_arena_clear(arena); }

static td_status start_afresh(const td_fit_request *q, td_fitting *r, td_error *error) {
    ALLOCATE(r->arena, r->learners_arena, 1);
    TRY(td_on_clear(r->arena, clear_arena, r->learners_arena, error));
    ALLOCATE(r->arena, r->fitted, r->settings.count);
    if (q->uses_model) {
        ALLOCATE(r->arena, r->model, 1);
        r->model->arena = r->learners_arena;
    }
    if (q->options.load) TRY(td_restore_keys(q, r, error));
    TRY(td_give_fit_values(r, &q->initial, false, error));
    return td_give_fit_values(r, &q->truth, true, error);
}

/* A later row may show that earlier ones were misjudged, and then all starts afresh. Steps are
 * printed as they are learnt, so they wait for a reading that is right. */
static td_status read_and_learn(const td_fit_request *q, td_fitting *r, td_arena *arena,
                                td_error *error) {
    const bool surveys = q->has_features || q->options.holdout.count || q->only_scores ||
                         (r->rows && r->log->may_be_read_again);
    if (surveys || q->options.se || q->report == TD_REPORT_ROWS || q->values_policy)
        TRY(td_keep_log(r->log, error));
    td_fitting fresh = *r;
    fresh.arena = arena;
    do {
        td_arena_clear(arena);
        *r = fresh;
        fresh.is_read = true;
        TRY(start_afresh(q, r, error));
        TRY(surveys ? td_survey_log(r, error) : learn(q, r, error));
        TRY(td_judge_log(r->log, error));
    } while (r->log->must_be_read_again);
    TRY(td_check_log_serves(q, r, error));
    if (q->options.holdout.count) {
        r->holdout.share = q->options.holdout.items[0];
        if (td_is_stream(r))
            r->holdout.first_step = (uint64_t)ceil((1 - r->holdout.share) * (double)r->steps);
    }
    return surveys ? learn(q, r, error) : TD_OK;
}

static td_status solve(const td_fit_request *q, td_fitting *r, td_error *error) {
    const td_options *o = &q->options;
    if (!r->steps && !q->only_scores)
        return td_fail(error,
                       "%s has too few episodes to hold out %g of them; use a smaller --holdout",
                       r->log->records.name, r->holdout.share);
    if (q->has_features && !r->saved && r->unusable == r->steps)
        return td_fail(error,
                       "no row of %s shows what came next, so there is nothing to learn; check its "
                       "episodes and endings",
                       r->log->records.name);
    if (!r->model) return td_solve_fitted(r, error);
    if (q->report == TD_REPORT_MODEL) return TD_OK;
    return td_value_in_model(
        r,
        (td_policy_to_value){o->policy, q->policy.source ? &q->policy : NULL,
                             q->values_policy && !o->init ? NAN : r->initial_value},
        error);
}

static td_status report(const td_fit_request *q, td_fitting *r, td_table *table, td_error *error) {
    const td_options *o = &q->options;
    const td_fit_report asked = {r, table, {o->se, o->best, o->score}, q->shows_pairs};
    switch (q->report) {
    case TD_REPORT_VALUES: return td_report_fitted_values(&asked, error);
    case TD_REPORT_WEIGHTS: return td_report_fitted_weights(&asked, error);
    case TD_REPORT_POLICY: return td_report_fitted_policy(&asked, error);
    case TD_REPORT_ROWS: return td_report_rows(&asked, error);
    case TD_REPORT_MODEL: return td_report_model(&asked, error);
    case TD_REPORT_STEPS: table->stream = o->stream; return TD_OK;
    default:
        return q->values_policy ? td_report_policy_scores(&asked, error)
                                : td_report_fitted_error(&asked, q->report, error);
    }
}

static td_status open_table(const td_fit_request *q, td_fitting *r, td_table **table,
                            td_error *error) {
    const td_options *o = &q->options;
    if (!o->every && r->settings.items->update == TD_BATCH)
        r->most_rows = MOST_SOLVED_ROWS;
    else if (!o->every && q->report == TD_REPORT_CURVE)
        r->most_rows = MOST_ROWS;
    if (q->has_truth && (q->report == TD_REPORT_CURVE || q->report == TD_REPORT_SUMMARY))
        r->every = td_most(o->every, 1);
    TRY(td_new_table(r->arena, table, error));
    const td_columns *c = &r->log->columns;
    const td_parts *state = &c->parts[TD_STATE_COLUMN];
    if (state->count == 2)
        TRY(td_name_coordinates(
            *table, (const char *[]){c->headings[state->places[0]], c->headings[state->places[1]]},
            error));
    (*table)->threads = td_count_threads(o->threads);
    /* A reader such as head may end the program, so nothing is printed before a fit is saved. */
    if (q->report == TD_REPORT_ROWS || (q->report == TD_REPORT_STEPS && !o->save))
        (*table)->stream = o->stream;
    return q->report == TD_REPORT_STEPS
               ? td_start_step_rows(*table, r->settings.items, r->gamma,
                                    (td_value_reader){td_fitted_value, r, sizeof(size_t)}, &r->rows,
                                    error)
               : TD_OK;
}

td_status td_fit(FILE *file, const char *name, const td_options *options, td_table **result,
                 td_error *error) {
    USE_C_LOCALE;
    SCOPED_ARENA(arena);
    SCOPED_ARENA(learners);
    td_fit_request q = {.options = *options};
    const td_options *o = &q.options;
    td_log log;
    td_fitting r = {&arena, {o->progress, o->progress_data}, .threads = 1, .log = &log};
    td_table *table = NULL;
    *result = NULL;
    TRY(td_check_options(TD_FIT, o, error));
    if (o->load) TRY(td_load_fit(&arena, &q, error));
    TRY(td_open_log(&arena, file, name, o->reading, &log, error));
    if (!log.records.at_end)
        r.threads = td_least(td_count_threads(o->threads), TD_MOST_READING_THREADS);
    TRY(td_plan_fit(&q, &r, error));
    TRY(td_read_given(&q, &r, error));
    TRY(open_table(&q, &r, &table, error));

    TRY(read_and_learn(&q, &r, &learners, error));
    TRY(solve(&q, &r, error));
    const bool shows_errors =
        o->se || (q.values_policy && q.report == TD_REPORT_SUMMARY && !o->load);
    if (shows_errors && !o->holdout.count) TRY(td_find_standard_errors(&r, error));
    if (o->save) TRY(td_save_fit(&q, &r, false, error));
    TRY(report(&q, &r, table, error));
    TRY(td_add_fit_notes(&r, table, error));
    TRY(td_table_set_title(table, name, error));
    return td_keep_table(table, result, error);
}
