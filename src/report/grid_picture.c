/* A grid's values and policy, as the panels of a chart. A layer is one state for each cell, such
 * as all those in which the same trash is left, and each layer has a panel. */
#include "base/number.h"
#include "report/policy_report.h"

#include <math.h>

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

/* Draws the layers that the route does not pass through, or notes that they are left out. If this
 * view has more layers than a picture holds, none of them is drawn, to keep room for later
 * views. */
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
