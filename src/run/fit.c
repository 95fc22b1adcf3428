/* fit: values from a log. */
#include "base/number.h"
#include "model/exact.h"
#include "run/replay.h"
#include "run/step_rows.h"

#include <inttypes.h>
#include <math.h>

/* Without --every. Each row of a batch curve solves the whole system anew. */
enum { MOST_ROWS = 2000, MOST_SOLVED_ROWS = 200 };

static td_status list_settings(td_replay *r, td_report report, td_error *error) {
    const td_options *o = r->options;
    const td_setting defaults = {.method = o->values == TD_ACTION_VALUES ? TD_SARSA : TD_TD,
                                 .update = o->alpha_count ? o->update : TD_BATCH};
    REFUSE_IF(
        !o->alpha_count && (o->update == TD_PER_EPISODE || report == TD_REPORT_STEPS),
        "without --alpha, fit finds the batch fixed point, which has no steps; add --alpha 0.1");
    REFUSE_IF(o->values == TD_AFTERSTATE_VALUES,
              "a log has no after-states; use --values state or action");
    TRY(td_list_settings(r->arena, o, defaults, &r->settings, error));
    REFUSE_IF(report == TD_REPORT_STEPS && r->settings.count > 1,
              "this report is for one setting; give single values in place of lists");
    r->by_pair =
        o->values == TD_ACTION_VALUES || td_methods[r->settings.items->method].learns_actions;
    for (const td_setting *s = r->settings.items; s < r->settings.items + r->settings.count; s++) {
        REFUSE_IF(s->method == TD_EXPECTED_SARSA,
                  "expected-sarsa needs the policy's probabilities, and a log has none; use sarsa "
                  "or q-learning");
        REFUSE_IF(
            o->values != TD_ACTION_VALUES &&
                (td_methods[s->method].learns_actions != r->by_pair || (o->values && r->by_pair)),
            "state values and action values have different rows; run the methods apart, or add "
            "--values action");
        REFUSE_IF(o->exact_env &&
                      (s->method == TD_Q_LEARNING) != (r->settings.items->method == TD_Q_LEARNING),
                  "q-learning has other true values than the other methods; run it apart");
        r->lists_transitions |= s->method == TD_Q_LEARNING && s->update == TD_BATCH;
    }
    REFUSE_IF(r->lists_transitions &&
                  (r->settings.count > 1 || report != TD_REPORT_VALUES || o->init),
              "batch q-learning gives just its values; run it alone, or add --alpha");
    REFUSE_IF(r->by_pair && !r->log.has_actions,
              "%s has no actions; add an action column, or learn state values",
              r->log.records.name);
    return TD_OK;
}

static td_status list_true_values(td_replay *r, td_entries_file *entries, td_error *error) {
    const td_options *o = r->options;
    const td_options asked = {
        .gamma = {&r->gamma, 1}, .policy = o->policy, .policy_file = o->policy_file};
    td_subject subject;
    TRY(td_open_subject(r->arena, o->exact_env, &asked, &subject, error));
    td_ground ground = td_bare_ground(&subject, r->by_pair ? TD_ACTION_VALUES : TD_STATE_VALUES,
                                      td_default_epsilon(o->policy));
    if (r->settings.items->method != TD_Q_LEARNING && td_lists_outcomes(&subject))
        TRY(td_fix_policy(r->arena, &subject, &ground, error));
    TRY(td_find_truth(r->arena, &subject, &ground, error));
    *entries = (td_entries_file){.source = subject.env->name};
    for (size_t i = 0; i < ground.truth.count; i++) {
        const size_t key = ground.truth.keys[i],
                     state = td_state_of_key(&subject.model, ground.values, key);
        td_entry entry = {.state =
                              td_format(r->arena, "%s", td_state_label(subject.env, state).text),
                          .number = ground.truth.exact[key]};
        if (r->by_pair)
            NEED(entry.action = td_format(
                     r->arena, "%s",
                     td_action_label(subject.env, state, subject.model.action_of[key - 1]).text));
        NEED(entry.state);
        PUSH(r->arena, entries->list, entry);
    }
    return TD_OK;
}

static td_status set_given_values(td_replay *r, td_error *error) {
    const td_options *o = r->options;
    td_entries_file truth = {0}, initial = {0};
    FILE *file = NULL;
    if (o->exact_env) {
        TRY(list_true_values(r, &truth, error));
        /* State by state, so that the problem's terminal states stay at 0. */
        initial.source = truth.source;
        for (size_t i = 0; !o->init && i < truth.list.count; i++) {
            PUSH(r->arena, initial.list, truth.list.items[i]);
            initial.list.items[i].number = o->exact_env->initial_value;
        }
    } else if (o->exact_file) {
        TRY(td_open_file(r->arena, o->exact_file, &file, error));
        TRY(td_read_values(r->arena, file, o->exact_file, &truth, error));
    }
    double level = 0;
    if (o->init && td_read_number(o->init, &level)) {
        r->initial_value = level;
    } else if (o->init && strcmp(o->init, "exact") == 0) {
        REFUSE_IF(!truth.list.count, "--init exact needs true values; add --exact");
        initial = truth;
    } else if (o->init) {
        TRY(td_read_listed_values(r->arena, o->init, &initial, error));
    }
    r->scale = fabs(r->initial_value);
    TRY(td_replay_set(r, &initial, false, error));
    return td_replay_set(r, &truth, true, error);
}

/* With no column for endings, episodes that stop in states never left must have ended there.
 * Unless they are numbered, there must be several and all must stop so. */
static bool cuts_are_endings(const td_replay *r) {
    size_t cut = 0, never_left = 0;
    for (const td_state_facts *s = r->states.items; s < r->states.items + r->states.count; s++) {
        cut += s->cut_here;
        never_left += s->cut_here && !s->left;
    }
    return !r->log.marks_endings && never_left &&
           (r->log.has_episodes || (r->episodes > 1 && never_left == cut));
}

static td_status judge_log(td_replay *r, td_error *error) {
    const char *name = r->log.records.name;
    if (!r->steps) return td_fail(error, "%s has no steps; add rows below the header", name);
    const bool independent =
        r->log.breaks > 1 && 3 * r->log.breaks > r->steps - r->terminations && !cuts_are_endings(r);
    for (size_t i = 0; independent && i < r->settings.count; i++) {
        const td_setting *s = &r->settings.items[i];
        if (td_rule_of(s) != TD_RULE_TD0 || (r->by_pair && s->method != TD_Q_LEARNING))
            return td_fail(error,
                           "'%s' needs whole paths, and %s holds independent samples: %" PRIu64
                           " of %" PRIu64
                           " rows do not go on from the one before; use one-step td or q-learning",
                           r->settings.names[i], name, r->log.breaks, r->steps);
    }
    if (!r->terminations && cuts_are_endings(r)) {
        for (size_t i = 0; i < r->states.count; i++) {
            td_state_facts *s = &r->states.items[i];
            s->terminated_here = s->cut_here && !s->left;
            /* The steps into it were learnt as cuts, which is the same only at a value of 0. */
            REFUSE_IF(
                s->terminated_here && (s->initial != 0 || r->unusable),
                "%s does not say whether episodes end at '%s' or are cut there; add a done column",
                name, td_name(&r->log.states, i));
        }
    } else if (!r->terminations && r->gamma == 1) {
        return td_fail(error,
                       "no episode in %s ever ends, so it needs a --gamma below 1, or a column "
                       "named done or episode that marks the endings",
                       name);
    }
    return TD_OK;
}

/* Q-learning's fixed point is the optimal q of the model that the log describes. */
static td_status solve_listed(td_replay *r, td_error *error) {
    td_listing *listing = &r->listing;
    td_listed *rows = listing->rows.items;
    uint32_t *key_of_row = NULL;
    ALLOCATE(r->arena, key_of_row, listing->rows.count);
    for (size_t i = 0; i < listing->rows.count; i++) {
        key_of_row[i] =
            1 + (uint32_t)td_find_name(&r->pairs, (uint32_t[]){rows[i].state, rows[i].action},
                                       2 * sizeof(uint32_t));
        r->keys.items[key_of_row[i]].visits += (uint64_t)rows[i].probability;
    }
    for (size_t i = 0; i < listing->rows.count; i++) {
        rows[i].reward /= rows[i].probability;
        rows[i].probability /= (double)r->keys.items[key_of_row[i]].visits;
    }
    *listing = (td_listing){r->log.records.name,   r->log.states,       r->log.actions,
                            .rows = listing->rows, .start = TD_NOWHERE, .gamma = NAN};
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
        r->teams->members->weights[key_of_row[rows[model.first_edge[pair]].line]] =
            td_action_value(&model, pair, r->gamma, v);
    return TD_OK;
}

static td_status check(const td_options *o, td_report report, td_error *error) {
    const bool has_truth = o->exact_env || o->exact_file,
               measures = report == TD_REPORT_CURVE || report == TD_REPORT_SUMMARY;
    TRY(td_check_report("fit", report,
                        1U << TD_REPORT_CURVE | 1U << TD_REPORT_VALUES | 1U << TD_REPORT_SUMMARY |
                            1U << TD_REPORT_STEPS,
                        error));
    REFUSE_IF(measures && !has_truth,
              "the RMS error needs true values; add --exact with a problem or a state,value file");
    REFUSE_IF(!measures && o->every, "--every has no effect on this report; use --report curve");
    TRY(td_check_ranking(o, report, error));
    REFUSE_IF((o->policy || o->policy_file) && !o->exact_env,
              "--policy has no effect on a log; use it with --exact PROBLEM");
    return TD_OK;
}

td_status td_fit(FILE *log, const char *name, const td_options *o, td_table **result,
                 td_error *error) {
    USE_C_LOCALE;
    SCOPED_ARENA(arena);
    const td_report report = o->report                       ? o->report
                             : o->best || o->score           ? TD_REPORT_SUMMARY
                             : o->exact_env || o->exact_file ? TD_REPORT_CURVE
                                                             : TD_REPORT_VALUES;
    td_replay r = {.arena = &arena, .options = o};
    td_table *table = NULL;
    *result = NULL;
    TRY(check(o, report, error));
    TRY(td_open_log(&arena, log, name, &r.log, error));
    TRY(td_read_gamma(o,
                      !isnan(r.log.gamma)                        ? r.log.gamma
                      : o->exact_env && o->exact_env->gamma != 0 ? o->exact_env->gamma
                                                                 : 1,
                      &r.gamma, error));
    TRY(list_settings(&r, report, error));
    TRY(set_given_values(&r, error));
    if (!o->every && r.settings.items->update == TD_BATCH)
        r.most_rows = MOST_SOLVED_ROWS;
    else if (!o->every && report == TD_REPORT_CURVE)
        r.most_rows = MOST_ROWS;
    TRY(td_new_table(&arena, &table, error));
    if (report == TD_REPORT_CURVE || report == TD_REPORT_SUMMARY) r.every = td_most(o->every, 1);
    if (report == TD_REPORT_STEPS) {
        r.rows = table;
        table->stream = o->stream;
        TRY(td_start_step_rows(table, report, error));
    }

    td_status status = td_replay_log(&r, error);
    if (status == TD_OK) status = judge_log(&r, error);
    if (status == TD_OK && r.lists_transitions) status = solve_listed(&r, error);
    if (status == TD_OK && !r.rows)
        status = r.every ? td_report_fitted_error(&r, report, table, error)
                         : td_report_fitted_values(&r, table, error);
    for (size_t i = 0; r.teams && i < r.settings.count; i++)
        if (r.teams[i].endless != SIZE_MAX && r.teams[i].endless != TD_END)
            return td_fail(error,
                           "in %s no episode ends after state '%s', so at gamma 1 it has no value; "
                           "use a --gamma below 1",
                           name, td_name(&r.log.states, r.keys.items[r.teams[i].endless].state));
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
