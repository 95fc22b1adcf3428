/* fit: values from a log. */
#include "base/number.h"
#include "experiment/options.h"
#include "experiment/settings.h"
#include "experiment/setup.h"
#include "model/exact.h"
#include "report/fit_report.h"

#include <inttypes.h>
#include <math.h>

/* Without --every. Each row of a batch curve solves the whole system anew. */
enum { MOST_ROWS = 2000, MOST_SOLVED_ROWS = 200 };

static td_status list_settings(td_fitting *r, const td_options *o, td_report report,
                               td_error *error) {
    const td_setting defaults = {.method = o->values == TD_ACTION_VALUES ? TD_SARSA : TD_TD,
                                 .alpha.size = TD_DEFAULT_ALPHA,
                                 .update = o->alpha_count || o->update ? o->update : TD_BATCH};
    REFUSE_IF(
        defaults.update == TD_BATCH && report == TD_REPORT_STEPS,
        "without --alpha, fit finds the batch fixed point, which has no steps; add --alpha 0.1");
    TRY(td_list_settings(r->arena, o, defaults, &r->settings, error));
    TRY(td_name_settings(r->arena, &r->settings, error));
    REFUSE_IF(o->gamma.count > 1 && (o->exact_env || o->exact_file),
              "true values are for one discount; give a single --gamma");
    REFUSE_IF(report == TD_REPORT_STEPS && r->settings.items->update == TD_BATCH,
              "lstd has no steps to show; use --method td");
    REFUSE_IF(report == TD_REPORT_STEPS && r->settings.count > 1,
              "this report is for one setting; give single values in place of lists");
    r->by_pair =
        o->values == TD_ACTION_VALUES || td_named_method(r->settings.items->method)->learns_actions;
    for (const td_setting *s = r->settings.items; s < r->settings.items + r->settings.count; s++) {
        REFUSE_IF(
            o->values != TD_ACTION_VALUES &&
                (td_named_method(s->method)->learns_actions != r->by_pair ||
                 (o->values && r->by_pair)),
            "state values and action values have different rows; run the methods apart, or add "
            "--values action");
        REFUSE_IF(o->exact_env && td_method_of(s)->learns_optimal !=
                                      td_method_of(r->settings.items)->learns_optimal,
                  "%s has other true values than the other methods; run it apart",
                  td_method_of(td_method_of(s)->learns_optimal ? s : r->settings.items)->name);
        r->lists_transitions |=
            td_method_of(s)->batch == TD_BATCH_OF_MODEL && s->update == TD_BATCH;
    }
    REFUSE_IF(r->lists_transitions &&
                  (r->settings.count > 1 || report != TD_REPORT_VALUES || o->init),
              "batch q-learning gives just its values; run it alone, or add --alpha");
    REFUSE_IF(r->by_pair && !r->log->has_actions,
              "%s has no actions; add an action column, or learn state values",
              r->log->records.name);
    return TD_OK;
}

static td_status list_true_values(td_fitting *r, const td_options *o, td_entries_file *entries,
                                  td_error *error) {
    const td_options asked = {
        .gamma = {&r->gamma, 1}, .policy = o->policy, .policy_file = o->policy_file};
    td_task task;
    TRY(td_open_task(r->arena, o->exact_env, &asked, &task, error));
    td_setup setup = td_bare_setup(&task, r->by_pair ? TD_ACTION_VALUES : TD_STATE_VALUES,
                                   td_default_epsilon(o->policy));
    if (!td_method_of(r->settings.items)->learns_optimal && td_lists_outcomes(&task))
        TRY(td_fix_policy(r->arena, &task, &asked, &setup, error));
    TRY(td_find_truth(r->arena, &task, &setup, error));
    *entries = (td_entries_file){.source = task.env->name};
    for (size_t i = 0; i < setup.truth.count; i++) {
        const size_t key = setup.truth.keys[i],
                     state = td_state_of_key(&task.model, setup.values, key);
        td_entry entry = {.state = td_format(r->arena, "%s", td_state_label(task.env, state).text),
                          .number = setup.truth.exact[key]};
        if (r->by_pair)
            NEED(entry.action = td_format(
                     r->arena, "%s",
                     td_action_label(task.env, state, task.model.action_of[key - 1]).text));
        NEED(entry.state);
        PUSH(r->arena, entries->list, entry);
    }
    return TD_OK;
}

/* Initial and true values. They are read once, however often the log is. */
typedef struct {
    td_entries_file initial, truth;
} given_values;

static td_status read_given_values(td_fitting *r, const td_options *o, given_values *given,
                                   td_error *error) {
    FILE *file = NULL;
    if (o->exact_env) {
        TRY(list_true_values(r, o, &given->truth, error));
    } else if (o->exact_file) {
        TRY(td_open_file(r->arena, o->exact_file, &file, error));
        TRY(td_read_values(r->arena, file, o->exact_file, &given->truth, error));
    }
    double level = 0;
    if (o->init && td_read_typed_number(o->init, &level)) {
        r->initial_value = level;
    } else if (o->init && strcmp(o->init, "exact") == 0) {
        REFUSE_IF(!given->truth.list.count, "--init exact needs true values; add --exact");
        given->initial = given->truth;
    } else if (o->init) {
        TRY(td_read_listed_values(r->arena, o->init, &given->initial, error));
    }
    /* State by state, so that the problem's terminal states stay at 0. */
    const td_entry *truth = given->truth.list.items;
    for (size_t i = 0; o->exact_env && !o->init && i < given->truth.list.count; i++)
        if (!i || strcmp(truth[i].state, truth[i - 1].state) != 0)
            PUSH(r->arena, given->initial.list,
                 (td_entry){.state = truth[i].state, .number = o->exact_env->initial_value});
    r->scale = fabs(r->initial_value);
    return TD_OK;
}

static bool is_in_log(const td_log *log, size_t state) {
    const td_state_evidence seen = td_evidence_of(log, state);
    return seen.left || seen.entered || seen.terminal || seen.cut_here;
}

/* A file may list states that the log never visits. But a name that was typed, or that differs only
 * in case from one that the file leaves out, is more likely a slip. */
static td_status check_given_names(const td_log *log, const td_entries_file *entries,
                                   td_error *error) {
    SCOPED_ARENA(scratch);
    td_names strangers = {0};
    bool *is_given = NULL;
    ALLOCATE(&scratch, is_given, td_name_count(&log->states));
    for (size_t i = 0; i < entries->list.count; i++) {
        const td_entry *entry = &entries->list.items[i];
        const size_t state = td_find_name(&log->states, entry->state, strlen(entry->state));
        is_given[state] = true;
        if (td_is_terminal(log, state)) TRY(td_check_terminal_entry(entry, error));
        if (is_in_log(log, state)) continue;
        REFUSE_IF(entry->is_inline, "--init: %s has no state '%.60s'; use the log's own names",
                  log->records.name, entry->state);
        TRY(td_intern_lowered(&scratch, &strangers, entry->state, &(size_t){0}, error));
    }
    const size_t count = td_name_count(&strangers);
    for (size_t state = 0; count && state < td_name_count(&log->states); state++) {
        size_t number = 0;
        if (is_given[state] || !is_in_log(log, state)) continue;
        TRY(td_intern_lowered(&scratch, &strangers, td_name(&log->states, state), &number, error));
        if (number < count)
            return td_fail(
                error,
                "%s has state '%.60s', and %s has it in another letter case; spell them alike",
                log->records.name, td_name(&log->states, state),
                entries->source ? entries->source : "the problem");
    }
    return TD_OK;
}

static td_status check_log_serves(const td_fitting *r, const given_values *given, td_error *error) {
    for (size_t i = 0; i < r->settings.count; i++) {
        const td_setting *s = &r->settings.items[i];
        const bool is_one_step = td_method_of(s)->target <= TD_NEXT_ACTIONS && s->lambda == 0 &&
                                 !td_method_of(s)->takes_followon;
        if (!is_one_step || (r->by_pair && td_method_of(s)->target != TD_NEXT_ACTIONS))
            TRY(td_need_whole_paths(r->log, r->settings.names[i], !is_one_step, error));
        if (td_gamma_of(&r->settings, i, r->gamma) == 1) TRY(td_need_endings(r->log, error));
    }
    if (!r->steps)
        return td_fail(error, "every weight in %s is 0; give some row a weight",
                       r->log->records.name);
    TRY(check_given_names(r->log, &given->truth, error));
    return check_given_names(r->log, &given->initial, error);
}

/* Steps are printed as they are learnt, so they must be right the first time. */
static td_status read_until_right(td_log *log, td_error *error) {
    do {
        td_logged step;
        do TRY(td_read_step(log, &step, error));
        while (step.state != TD_NOT_FOUND);
        TRY(td_judge_log(log, error));
        const bool is_right = !log->must_be_read_again;
        TRY(td_restart_log(log, error));
        if (is_right) return TD_OK;
    } while (true);
}

/* Learns from the log, and does so afresh if it has to be read again. `arena` holds the learners.
 */
static td_status learn(td_fitting *r, const given_values *given, td_arena *arena, td_error *error) {
    const td_fitting fresh = *r;
    while (true) {
        r->arena = arena;
        TRY(td_give_fit_values(r, &given->initial, false, error));
        TRY(td_give_fit_values(r, &given->truth, true, error));
        TRY(td_drive_log(r, error));
        TRY(td_judge_log(r->log, error));
        if (!r->log->must_be_read_again) return check_log_serves(r, given, error);
        td_arena_clear(arena);
        *r = fresh;
        TRY(td_restart_log(r->log, error));
    }
}

/* Q-learning's fixed point is the optimal q of the model that the log describes. */
static td_status solve_listed(td_fitting *r, td_error *error) {
    td_listing *listing = &r->listing;
    td_listed *rows = listing->rows.items;
    uint32_t *key_of_row = NULL;
    ALLOCATE(r->arena, key_of_row, listing->rows.count);
    for (size_t i = 0; i < listing->rows.count; i++) {
        key_of_row[i] =
            1 + (uint32_t)td_find_name(&r->pairs, (uint32_t[]){rows[i].state, rows[i].action},
                                       2 * sizeof(uint32_t));
        rows[i].reward /= rows[i].probability;
        rows[i].probability /= r->keys.items[key_of_row[i]].visits;
    }
    *listing =
        (td_listing){r->log->records.name,  {.set = r->log->states}, {.set = r->log->actions},
                     .rows = listing->rows, .start = TD_NOWHERE,     .gamma = NAN};
    td_env env;
    td_model model;
    double *v = NULL, *policy = NULL;
    TRY(td_open_listing(r->arena, listing, &(td_argument){NAN, ""}, &env, error));
    env.name = listing->source;
    TRY(td_build_model(r->arena, &env, &model, error));
    ALLOCATE(r->arena, v, model.states);
    ALLOCATE(r->arena, policy, model.pairs);
    TRY(td_find_optimal(&model, r->gamma, NULL, v, policy, error));
    /* The rows are now in the order of the model's edges, and `line` is where each was before. */
    for (size_t pair = 0; pair < model.pairs; pair++)
        r->learners->methods.items->weights->w[key_of_row[rows[model.first_edge[pair]].line]] =
            td_action_value(&model, pair, r->gamma, v);
    return TD_OK;
}

static td_status check(const td_options *o, td_report report, td_error *error) {
    const bool has_truth = o->exact_env || o->exact_file,
               measures = report == TD_REPORT_CURVE || report == TD_REPORT_SUMMARY;
    REFUSE_IF(measures && !has_truth,
              "the RMS error needs true values; add --exact with a problem or a state,value file");
    REFUSE_IF(!measures && o->every, "--every has no effect on this report; use --report curve");
    TRY(td_check_ranking(o, report, error));
    REFUSE_IF((o->policy || o->policy_file) && !o->exact_env,
              "--policy has no effect on a log; use it with --exact PROBLEM");
    return TD_OK;
}

td_status td_fit(FILE *file, const char *name, const td_options *o, td_table **result,
                 td_error *error) {
    USE_C_LOCALE;
    SCOPED_ARENA(arena);
    const td_report report = o->report                       ? o->report
                             : o->best || o->score           ? TD_REPORT_SUMMARY
                             : o->exact_env || o->exact_file ? TD_REPORT_CURVE
                                                             : TD_REPORT_VALUES;
    SCOPED_ARENA(learners);
    td_log log;
    td_fitting r = {.arena = &arena,
                    .listener = {o->progress, o->progress_data},
                    .log = &log,
                    .has_truth = o->exact_env || o->exact_file};
    given_values given = {0};
    td_table *table = NULL;
    *result = NULL;
    TRY(td_check_options(TD_FIT, o, error));
    TRY(check(o, report, error));
    TRY(td_open_log(&arena, file, name, o->reading, &log, error));
    TRY(td_read_gamma(o,
                      !isnan(log.gamma)                          ? log.gamma
                      : o->exact_env && o->exact_env->gamma != 0 ? o->exact_env->gamma
                                                                 : 1,
                      &r.gamma, error));
    TRY(list_settings(&r, o, report, error));
    TRY(read_given_values(&r, o, &given, error));
    if (!o->every && r.settings.items->update == TD_BATCH)
        r.most_rows = MOST_SOLVED_ROWS;
    else if (!o->every && report == TD_REPORT_CURVE)
        r.most_rows = MOST_ROWS;
    TRY(td_new_table(&arena, &table, error));
    if (report == TD_REPORT_CURVE || report == TD_REPORT_SUMMARY) r.every = td_most(o->every, 1);
    if (report == TD_REPORT_STEPS) {
        table->stream = o->stream;
        TRY(td_start_step_rows(table, r.settings.items, r.gamma,
                               (td_value_reader){td_fitted_value, &r, sizeof(size_t)}, &r.rows,
                               error));
        if (log.may_be_read_again) TRY(read_until_right(&log, error));
    }

    td_status status = learn(&r, &given, &learners, error);
    if (status == TD_OK && r.lists_transitions) status = solve_listed(&r, error);
    if (status == TD_OK && !r.rows)
        status = r.every ? td_report_fitted_error(&r, report,
                                                  (td_presentation){o->se, o->best, o->score},
                                                  table, error)
                         : td_report_fitted_values(&r, table, error);
    for (size_t i = 0; r.learners && i < r.settings.count; i++)
        if (r.learners[i].endless != SIZE_MAX && r.learners[i].endless != TD_END)
            return td_fail(error,
                           "in %s no episode ends after state '%s', so at gamma 1 it has no value; "
                           "use a --gamma below 1",
                           name, td_name(&log.states, r.keys.items[r.learners[i].endless].state));
    TRY(status);
    if (r.unusable)
        NEED(table->note = td_format(&table->arena,
                                     "%s%s%" PRIu64 " of %" PRIu64
                                     " rows taught nothing, as the log is cut before their next %s",
                                     table->note ? table->note : "", table->note ? "; " : "",
                                     r.unusable, r.steps, r.by_pair ? "action" : "state"));
    TRY(td_table_set_title(table, name, error));
    return td_keep_table(table, result, error);
}
