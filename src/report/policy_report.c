#include "report/policy_report.h"

#include "base/number.h"
#include "model/reach.h"

#include <math.h>
#include <stdlib.h>

enum { MOST_STARTS = 1000 };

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

/* The first state in a layer that has actions, or SIZE_MAX. */
static size_t first_live_state(const td_model *model, size_t layer) {
    const size_t cells = model->env->layout.rows * model->env->layout.columns;
    for (size_t state = layer * cells; state < td_least((layer + 1) * cells, model->states);
         state++)
        if (td_action_count(model, state)) return state;
    return SIZE_MAX;
}

static td_status name_panel(td_table *table, const td_model *model, size_t layer, const char *title,
                            const char **name, td_error *error) {
    const size_t example = first_live_state(model, layer);
    if (model->states > model->env->layout.rows * model->env->layout.columns && example != SIZE_MAX)
        NEED(*name = td_format(&table->arena, "%s%sstates like %s", title ? title : "",
                               title ? ", " : "", td_state_label(model->env, example).text));
    else if (title)
        NEED(*name = td_format(&table->arena, "%s", title));
    return TD_OK;
}

static td_status add_panel(td_table *table, const td_model *model, td_view view, size_t layer,
                           const char *title, td_error *error) {
    const td_layout *layout = &model->env->layout;
    const size_t cells = layout->rows * layout->columns;
    td_panel panel = {0};
    ALLOCATE(&table->arena, panel.values, cells);
    ALLOCATE(&table->arena, panel.arrows, cells);
    ALLOCATE(&table->arena, panel.marks, cells);
    for (size_t cell = 0; cell < cells; cell++) {
        const size_t state = layer * cells + cell;
        const bool live = state < model->states && td_action_count(model, state);
        panel.marks[cell] = '.';
        if (layout->mark && state < model->states)
            panel.marks[cell] = layout->mark(model->env->data, state);
        panel.values[cell] = live ? view.v[state] : NAN;
        if (isnan(panel.values[cell])) continue;
        const size_t likeliest = td_likeliest_pair(model, view.policy, state);
        for (size_t pair = model->first_pair[state]; pair < model->first_pair[state + 1]; pair++) {
            const int *move = layout->moves[model->action_of[pair]];
            const int down = (move[0] > 0) - (move[0] < 0), right = (move[1] > 0) - (move[1] < 0);
            if (td_is_shown(view, pair, likeliest))
                panel.arrows[cell] |= (uint16_t)(1U << (3 * (down + 1) + right + 1));
        }
    }
    TRY(name_panel(table, model, layer, title, &panel.title, error));
    PUSH(&table->arena, table->chart.grid.panels, panel);
    return TD_OK;
}

/* Draws the layers that have no panel yet, or says that they are left out. Where one view alone
 * could fill the picture, the room is kept for the routes of the views after it. */
static td_status add_other_layers(td_table *table, const td_model *model, td_view view,
                                  const char *title, const size_t *panel_of, size_t layers,
                                  td_error *error) {
    td_grid_picture *grid = &table->chart.grid;
    size_t live_layers = 0;
    for (size_t layer = 0; layer < layers; layer++)
        live_layers += first_live_state(model, layer) != SIZE_MAX;
    for (size_t layer = layers; layer-- > 0;) {
        if (panel_of[layer] || first_live_state(model, layer) == SIZE_MAX) continue;
        if (live_layers <= TD_MOST_PANELS && grid->panels.count < TD_MOST_PANELS)
            TRY(add_panel(table, model, view, layer, title, error));
        else if (!grid->left_out++)
            TRY(name_panel(table, model, layer, title, &grid->first_left_out, error));
    }
    if (grid->left_out)
        NEED(grid->omission = td_format(
                 &table->arena,
                 "%zu of %zu panels are left out, starting with '%s'; a picture holds %d, and "
                 "--format csv has every value",
                 grid->left_out, grid->left_out + grid->panels.count,
                 grid->first_left_out ? grid->first_left_out : "", TD_MOST_PANELS));
    return TD_OK;
}

/* The layers that the route passes through come first. */
td_status td_draw_view(td_table *table, const td_model *model, td_view view, const char *title,
                       bool with_route, td_error *error) {
    SCOPED_ARENA(scratch);
    const td_layout *layout = &model->env->layout;
    const size_t cells = layout->rows * layout->columns;
    if (!cells || !layout->moves || !model->edges) return TD_OK;
    td_grid_picture *grid = &table->chart.grid;
    grid->rows = layout->rows;
    grid->columns = layout->columns;

    td_route r;
    size_t *panel_of = NULL; /* plus one */
    const size_t layers = td_divide_up(model->states, cells);
    ALLOCATE(&scratch, panel_of, layers);
    TRY(td_follow_route(&scratch, model, view, model->starts->next, &r, error));
    for (size_t i = 0; i < r.states.count && r.states.items[i] < model->states; i++) {
        const size_t layer = r.states.items[i] / cells, is_last = i + 1 == r.states.count;
        if (!panel_of[layer] && !(is_last && i)) {
            if (grid->panels.count == TD_MOST_PANELS) break;
            TRY(add_panel(table, model, view, layer, title, error));
            panel_of[layer] = grid->panels.count;
        }
        const size_t panel = panel_of[layer] ? panel_of[layer] : grid->panels.count;
        if (with_route)
            PUSH(&table->arena, grid->route,
                 (uint32_t)((panel - 1) * cells + r.states.items[i] % cells));
    }
    TRY(add_other_layers(table, model, view, title, panel_of, layers, error));
    if (!with_route) return TD_OK;
    const char *kind = model->deterministic ? "Greedy route" : "A likely greedy route";
    if (model->start_count > 1)
        NEED(kind =
                 td_format(&scratch, "%s from the first of %zu starts", kind, model->start_count));
    NEED(grid->caption = r.loops
                             ? td_format(&table->arena, "%s loops: %s", kind, r.text.items)
                             : td_format(&table->arena, "%s: %s (%zu moves, return " TD_NUMBER ")",
                                         kind, r.text.items, r.states.count - 1, r.reward_sum));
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

static td_status count_from(td_routes *routes, const td_model *model, td_view view,
                            const td_edge *start, double weight, td_error *error) {
    SCOPED_ARENA(scratch);
    td_route r = {0};
    if (view.policy) TRY(td_follow_route(&scratch, model, view, start->next, &r, error));
    const bool ends = view.policy && !r.loops;
    const char *name = ends ? r.text.items : view.policy ? "(loops)" : "(diverged)";
    size_t number = 0;
    TRY(td_intern(routes->arena, &routes->names, name, strlen(name), &number, error));
    if (number == routes->counts.count)
        PUSH(routes->arena, routes->counts,
             (td_route_count){.moves = ends ? (double)r.states.count - 1 : NAN, .name = number});
    routes->counts.items[number].times += weight;
    routes->counts.items[number].reward_sum += ends ? weight * r.reward_sum : NAN;
    routes->total += weight;
    return TD_OK;
}

td_status td_count_routes(td_routes *routes, const td_model *model, td_view view, td_error *error) {
    for (size_t i = 0; i < model->start_count; i += td_divide_up(model->start_count, MOST_STARTS))
        TRY(count_from(routes, model, view, &model->starts[i], model->starts[i].probability,
                       error));
    return TD_OK;
}

static int commonest_first(const void *a, const void *b) {
    const td_route_count *x = a, *y = b;
    return x->times != y->times ? (x->times < y->times ? 1 : -1) : x->name < y->name ? -1 : 1;
}

td_status td_report_routes(td_table *table, const td_routes *routes, const char *const *names,
                           size_t count, td_error *error) {
    if (count > 1) TRY(td_add_column(table, "setting", error));
    TRY(td_add_columns(table, (const char *[]){"route", "moves", "return", "share", NULL}, error));
    for (const td_routes *one = routes; one < routes + count; one++) {
        qsort(one->counts.items, one->counts.count, sizeof *one->counts.items, commonest_first);
        for (const td_route_count *c = one->counts.items; c < one->counts.items + one->counts.count;
             c++) {
            if (count > 1) TRY(td_put_text(table, names[one - routes], error));
            TRY(td_put_text(table, td_name(&one->names, c->name), error));
            TRY(td_put_number(table, c->moves, error));
            TRY(td_put_number(table, c->reward_sum / c->times, error));
            TRY(td_put_number(table, c->times / one->total, error));
        }
    }
    table->chart.kind = TD_BAR_CHART;
    table->chart.label_columns = table->chart.y_column = table->columns.count - 1;
    table->chart.y_label = "share";
    return TD_OK;
}
