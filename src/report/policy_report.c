#include "report/policy_report.h"

#include "model/reach.h"

#include <math.h>

td_status td_view_learned(td_arena *arena, const td_task *task, const td_setup *setup,
                          const double *by_key, const double *visits, td_view *view,
                          td_error *error) {
    const td_model *model = &task->model;
    bool *reachable = NULL;
    double *v = NULL;
    TRY(td_view_values(arena, model, setup, by_key, setup->policy, view, error));
    if (td_lists_outcomes(task))
        TRY(td_find_reachable(arena, model, setup->behavior, &reachable, error));
    ALLOCATE(arena, v, model->states);
    for (size_t state = 0; state < model->states; state++) v[state] = NAN;
    for (size_t key = 1; key < setup->keys; key++) {
        const size_t state = td_state_of_key(model, setup->values, key);
        if ((!reachable || reachable[state]) && (!visits || visits[key] > 0) &&
            (!setup->visited || task->saved || setup->visited[key]))
            v[state] = view->v[state];
    }
    view->v = v;
    return TD_OK;
}

/* Such as up|left. */
static td_status put_best_actions(td_table *table, const td_model *model, td_view view,
                                  size_t state, td_error *error) {
    const size_t likeliest = td_likeliest_pair(model, view.policy, state);
    bool is_first = true;
    TRY(td_put_text(table, "", error));
    for (size_t pair = model->first_pair[state]; pair < model->first_pair[state + 1]; pair++) {
        if (isnan(view.v[state]) || !td_is_shown(view, pair, likeliest)) continue;
        if (!is_first) TRY(td_append_text(table, TD_BETWEEN_TIES, error));
        TRY(td_append_text(table, td_action_label(model->env, state, model->action_of[pair]).text,
                           error));
        is_first = false;
    }
    return TD_OK;
}

/* A row starts with its `stage` unless that is NaN, and has a `route_step` if they are given. */
static td_status put_policy_rows(td_table *table, const td_model *model, td_view view, double stage,
                                 const uint32_t *route_steps, td_error *error) {
    table->chart.kind = TD_VALUES_CHART;
    table->chart.label_columns = table->chart.y_column = isnan(stage) ? 1 : 2;
    table->chart.has_stages = !isnan(stage);
    table->chart.action_column = table->columns.count - 1;
    table->chart.y_label = "value";
    for (size_t state = 0; state < model->states; state++) {
        if (!td_action_count(model, state)) continue;
        const size_t action = model->action_of[td_likeliest_pair(model, view.policy, state)];
        if (!isnan(stage)) TRY(td_put_number(table, stage, error));
        TRY(td_put_text(table, td_state_label(model->env, state).text, error));
        TRY(td_put_number(table, view.v[state], error));
        TRY(td_put_text(table, td_action_label(model->env, state, action).text, error));
        if (route_steps)
            TRY(td_put_number(table, route_steps[state] ? (double)route_steps[state] : NAN, error));
        TRY(put_best_actions(table, model, view, state, error));
    }
    return TD_OK;
}

td_status td_report_policy(td_table *table, const td_model *model, td_view view, td_error *error) {
    SCOPED_ARENA(scratch);
    td_route r = {0};
    uint32_t *route_steps = NULL;
    if (model->edges) TRY(td_follow_route(&scratch, model, view, model->starts->next, &r, error));
    ALLOCATE(&scratch, route_steps, model->states);
    for (uint32_t i = 0; i + 1 < r.states.count; i++) route_steps[r.states.items[i]] = i + 1;
    TRY(td_add_columns(
        table, (const char *[]){"state", "value", "action", "route_step", "best_actions", NULL},
        error));
    TRY(put_policy_rows(table, model, view, NAN, route_steps, error));
    return td_draw_view(table, model, view, NULL, true, error);
}

td_status td_start_policy_stages(td_table *table, const char *unit, td_error *error) {
    return td_add_columns(
        table, (const char *[]){unit, "state", "value", "action", "best_actions", NULL}, error);
}

td_status td_put_policy_stage(td_table *table, const td_model *model, td_view view, double stage,
                              td_error *error) {
    SCOPED_ARENA(scratch);
    const char *title = td_format(&scratch, "%s=%.0f", td_table_heading(table, 0), stage);
    NEED(title);
    TRY(put_policy_rows(table, model, view, stage, NULL, error));
    return td_draw_view(table, model, view, title, false, error);
}
