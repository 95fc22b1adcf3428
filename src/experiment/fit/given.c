/* The files and lists that come with a log, and whether the log serves them and the request. */
#include "base/number.h"
#include "experiment/fit/saved_fit.h"
#include "experiment/settings.h"
#include "experiment/setup.h"

/* The log's first row is at hand. */
static bool numbers_actions(const td_log *log) {
    const td_columns *c = &log->columns;
    return td_has(c, TD_ACTION_COLUMN) && log->records.fields.count >= c->least_width &&
           td_is_number(log->records.fields.items[c->place[TD_ACTION_COLUMN]]);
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
    const char *const *aliases = numbers_actions(r->log) ? task.env->action_aliases : NULL;
    *entries = (td_entries_file){.source = task.env->name};
    for (size_t i = 0; i < setup.truth.count; i++) {
        const size_t key = setup.truth.keys[i],
                     state = td_state_of_key(&task.model, setup.values, key);
        td_entry entry = {.state = td_format(r->arena, "%s", td_state_label(task.env, state).text),
                          .number = setup.truth.exact[key]};
        if (r->by_pair)
            NEED(entry.action = aliases ? aliases[task.model.action_of[key - 1]]
                                        : td_format(r->arena, "%s",
                                                    td_action_label(task.env, state,
                                                                    task.model.action_of[key - 1])
                                                        .text));
        NEED(entry.state);
        PUSH(r->arena, entries->list, entry);
    }
    return TD_OK;
}

td_status td_read_given(td_fit_request *q, td_fitting *r, td_error *error) {
    const td_options *o = &q->options;
    const char *path = q->values_policy ? o->policy_file : o->exact_file;
    FILE *file = NULL;
    if (o->exact_env) {
        TRY(list_true_values(r, o, &q->truth, error));
    } else if (path) {
        TRY(td_open_file(r->arena, path, &file, error));
        TRY(q->values_policy ? td_read_policy_entries(r->arena, file, path, &q->policy, error)
                             : td_read_values(r->arena, file, path, &q->truth, error));
    }
    double level = 0;
    const bool is_level = o->init && td_read_typed_number(o->init, &level);
    REFUSE_IF(o->load && o->init && (!is_level || q->has_features),
              "%s has its own values; leave out --init%s", o->load,
              q->has_features ? "" : ", or give one number for new states");
    if (is_level) {
        r->initial_value = level;
    } else if (o->init && strcmp(o->init, "exact") == 0) {
        REFUSE_IF(!q->truth.list.count || q->has_features,
                  "--init exact needs true values and a table; add --exact, with no --basis");
        q->initial = q->truth;
    } else if (o->init && !q->has_features) {
        TRY(td_read_listed_values(r->arena, TD_VALUE_COLUMN, o->init, &q->initial, error));
    }
    /* State by state, so that the problem's terminal states stay at 0. */
    const td_entry *truth = q->truth.list.items;
    for (size_t i = 0; o->exact_env && !o->init && i < q->truth.list.count; i++)
        if (!i || strcmp(truth[i].state, truth[i - 1].state) != 0)
            PUSH(r->arena, q->initial.list,
                 (td_entry){.state = truth[i].state, .number = o->exact_env->initial_value});
    r->scale = fabs(r->initial_value);
    return TD_OK;
}

static td_status check_given_names(const td_fitting *r, const td_entries_file *entries,
                                   td_error *error) {
    SCOPED_ARENA(scratch);
    const td_log *log = r->log;
    bool *is_in_log = NULL, *is_taken = NULL;
    if (!entries->list.count) return TD_OK;
    ALLOCATE(&scratch, is_in_log, td_name_count(&log->states));
    ALLOCATE(&scratch, is_taken, td_name_count(&log->actions));
    for (size_t state = 0; state < td_name_count(&log->states); state++) {
        const td_state_evidence seen = td_evidence_of(log, state);
        is_in_log[state] = seen.left || seen.entered || seen.terminal || seen.cut_here;
    }
    for (size_t key = 1; entries->is_wide && key < r->visits.count; key++)
        is_taken[r->keys.items[key].action] |= r->visits.items[key] > 0;
    bool heads_actions = !entries->is_wide;
    for (const td_entry *entry = entries->list.items;
         entry < entries->list.items + entries->list.count; entry++) {
        if (td_is_terminal(log, td_find_name(&log->states, entry->state, strlen(entry->state))))
            TRY(td_check_terminal_entry(entry, error));
        heads_actions = heads_actions ||
                        is_taken[td_find_name(&log->actions, entry->action, strlen(entry->action))];
    }
    if (!heads_actions)
        return td_fail(
            error,
            "%s has no 'value' column, and none of its headings is an action of %s; rename them",
            entries->source, log->records.name);
    return td_check_entry_names(entries, &log->states, is_in_log, log->records.name, error);
}

td_status td_check_log_serves(const td_fit_request *q, const td_fitting *r, td_error *error) {
    const td_log *log = r->log;
    for (size_t i = 0; i < r->settings.count && !q->only_scores; i++) {
        const td_setting *s = &r->settings.items[i];
        const bool is_one_step = td_method_of(s)->target <= TD_NEXT_ACTIONS && s->lambda == 0 &&
                                 !td_method_of(s)->takes_followon;
        if (!is_one_step || td_needs_next_actions(q, r, i))
            TRY(td_need_whole_paths(log, r->settings.names[i], !is_one_step, error));
        if (td_gamma_of(&r->settings, i, r->gamma) == 1 && !r->saved &&
            q->report != TD_REPORT_MODEL)
            TRY(td_need_endings(log, error));
    }
    if (q->options.holdout.count) TRY(td_need_whole_paths(log, "--holdout", true, error));
    if (log->reads_propensities) TRY(td_need_whole_paths(log, "importance sampling", true, error));
    if (!r->steps && !q->only_scores)
        return td_fail(error, "every weight in %s is 0; give some row a weight", log->records.name);
    if (log->rewards && !r->saved)
        TRY(td_check_rewarded(log->rewards, &log->states, log->records.name, error));
    if (r->saved && !log->marks_endings && !q->only_scores)
        TRY(td_check_saved_endings(q, log, error));
    TRY(check_given_names(r, &q->truth, error));
    return check_given_names(r, &q->initial, error);
}
