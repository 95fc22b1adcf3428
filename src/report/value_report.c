/* The values report. */
#include "base/number.h"
#include "model/reach.h"
#include "report/policy_report.h"
#include "report/reports.h"

#include <inttypes.h>
#include <math.h>

td_status td_start_value_rows(td_table *table, bool with_actions, td_error *error) {
    table->chart.kind = TD_VALUES_CHART;
    table->chart.label_columns = 1 + (size_t)with_actions;
    table->chart.y_label = "value";
    return td_add_columns(table, (const char *[]){"state", with_actions ? "action" : NULL, NULL},
                          error);
}

td_status td_put_key(td_table *table, const td_task *task, td_values values, size_t key,
                     td_error *error) {
    const size_t state = td_state_of_key(&task->model, values, key);
    TRY(td_put_text(table, td_state_label(task->env, state).text, error));
    if (values != TD_ACTION_VALUES) return TD_OK;
    return td_put_text(
        table, td_action_label(task->env, state, task->model.action_of[key - 1]).text, error);
}

/* Each set of exact values gets a column, at the first setting that uses it. */
static bool shows_exact(const td_plan *plan, size_t setting) {
    for (size_t i = 0; i < setting; i++)
        if (plan->setup_of[i]->truth.exact == plan->setup_of[setting]->truth.exact) return false;
    return (plan->command == TD_PREDICT || plan->shows_details) &&
           plan->setup_of[setting]->truth.count;
}

const char *td_snapshot_name(td_arena *arena, const td_plan *plan, size_t setting, size_t mark) {
    const char *name = plan->command == TD_PLAY
                           ? (plan->report == TD_REPORT_WEIGHTS ? "weight" : "value")
                           : plan->settings.names[setting];
    return plan->at.count
               ? td_format(arena, "%s %s=%" PRIu64, name, plan->by_steps ? "step" : "episode",
                           plan->trained + td_mark(plan, mark))
               : name;
}

static td_status draw_keys(td_table *table, const td_task *task, const td_setup *setup,
                           const double *by_key, const double *visits, const char *title,
                           td_error *error) {
    SCOPED_ARENA(scratch);
    td_view view;
    TRY(td_view_learned(&scratch, task, setup, by_key, visits, &view, error));
    return td_draw_view(table, &task->model, view, title, false, error);
}

static td_status draw_values(td_table *table, const td_plan *plan, const td_results *r,
                             const bool *has_exact, td_error *error) {
    SCOPED_ARENA(scratch);
    const td_task *task = &plan->task;
    const size_t per_mark = plan->record_length / plan->mark_count;
    if (!task->env->layout.rows || !td_lists_outcomes(task)) return TD_OK;
    double *means = NULL;
    ALLOCATE(&scratch, means, per_mark);
    for (size_t i = 0; i < r->settings->count; i++) {
        const td_setup *setup = plan->setup_of[i];
        for (size_t mark = 0; mark < plan->mark_count; mark++) {
            const char *name = td_snapshot_name(&scratch, plan, i, mark);
            NEED(name);
            for (size_t k = 0; k < per_mark; k++)
                means[k] = td_mean(&r->moments[i], mark * per_mark + k);
            TRY(draw_keys(table, task, setup, means,
                          plan->blanks_unvisited ? means + setup->keys : NULL,
                          plan->command == TD_PLAY ? NULL : name, error));
        }
        if (has_exact[i])
            TRY(draw_keys(table, task, setup, setup->truth.exact, NULL, "exact", error));
    }
    return TD_OK;
}

static const char *exact_name(td_arena *arena, const td_plan *plan, const td_setup *setup) {
    bool epsilon_varies = false;
    for (size_t i = 0; i < plan->settings.count; i++)
        epsilon_varies |= plan->setup_of[i]->epsilon != setup->epsilon;
    const char *name =
        epsilon_varies ? td_format(arena, "exact epsilon=%g", setup->epsilon) : "exact";
    return name && plan->settings.shows[TD_GAMMA_LIST]
               ? td_format(arena, "%s gamma=" TD_NUMBER, name, setup->gamma)
               : name;
}

static td_status add_value_columns(td_table *table, const td_plan *plan, const td_results *r,
                                   bool *has_exact, td_error *error) {
    for (size_t i = 0; i < r->settings->count; i++)
        if ((has_exact[i] = shows_exact(plan, i)))
            TRY(td_add_column(table, exact_name(&table->arena, plan, plan->setup_of[i]), error));
    for (size_t i = 0; i < r->settings->count; i++)
        for (size_t mark = 0; mark < plan->mark_count; mark++)
            TRY(td_add_measured_column(table, r, td_snapshot_name(&table->arena, plan, i, mark),
                                       error));
    table->chart.y_column = table->columns.count - 1;
    for (size_t i = 0; plan->shows_details && i < r->settings->count; i++)
        for (size_t mark = 0; mark < plan->mark_count; mark++) {
            const char *name = td_snapshot_name(&table->arena, plan, i, mark);
            NEED(name);
            TRY(td_add_column(table, td_format(&table->arena, "%s visits", name), error));
        }
    return TD_OK;
}

static bool has_row(const td_plan *plan, size_t key) {
    const td_setup *setup = plan->setup_of[0];
    if (setup->visited && plan->command == TD_PLAY)
        return !td_is_world(plan->task.env) || setup->initial[key] != 0;
    for (size_t i = 0; setup->visited && i < plan->settings.count; i++)
        if (plan->setup_of[i]->visited[key]) return true;
    return !setup->visited &&
           td_action_count(&plan->task.model,
                           td_state_of_key(&plan->task.model, setup->values, key));
}

td_status td_report_values(td_table *table, const td_plan *plan, const td_results *r,
                           td_error *error) {
    SCOPED_ARENA(scratch);
    const size_t settings = r->settings->count, keys = plan->setup_of[0]->keys,
                 per_mark = plan->record_length / plan->mark_count;
    const td_values values = plan->setup_of[0]->values;
    bool *diverged = NULL, *has_exact = NULL, *reachable = NULL;
    if (plan->follows_values && td_lists_outcomes(&plan->task))
        TRY(td_find_reachable(&scratch, &plan->task.model, NULL, &reachable, error));
    ALLOCATE(&scratch, diverged, settings);
    ALLOCATE(&scratch, has_exact, settings);
    TRY(td_start_value_rows(table, values == TD_ACTION_VALUES, error));
    TRY(add_value_columns(table, plan, r, has_exact, error));
    for (size_t key = 1; key < keys; key++) {
        if (!has_row(plan, key)) continue;
        TRY(td_put_key(table, &plan->task, values, key, error));
        for (size_t i = 0; i < settings; i++)
            if (has_exact[i]) TRY(td_put_number(table, plan->setup_of[i]->truth.exact[key], error));
        for (size_t i = 0; i < settings; i++) {
            const td_setup *setup = plan->setup_of[i];
            const bool reached = reachable
                                     ? reachable[td_state_of_key(&plan->task.model, values, key)]
                                     : !setup->truth.count || !isnan(setup->truth.exact[key]);
            for (size_t at = key; at < plan->record_length; at += per_mark) {
                const bool is_blank =
                    plan->blanks_unvisited && td_mean(&r->moments[i], at + keys) == 0;
                diverged[i] = diverged[i] || td_has_diverged(r, i, at);
                TRY(td_put_mean(table, r, i, at, reached && !is_blank && !td_has_diverged(r, i, at),
                                error));
            }
        }
        for (size_t i = 0; plan->shows_details && i < settings; i++)
            for (size_t at = keys + key; at < plan->record_length; at += per_mark)
                TRY(td_put_number(table, td_mean(&r->moments[i], at), error));
    }
    TRY(draw_values(table, plan, r, has_exact, error));
    return td_note_divergence(table, r->settings, diverged, error);
}
