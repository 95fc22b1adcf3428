#include "run/greedy.h"

#include "base/number.h"
#include "model/exact.h"

#include <math.h>
#include <stdlib.h>

enum { MOST_LAYERS = 4 };

size_t td_likeliest_pair(const td_model *model, const double *policy, size_t state) {
    size_t best = model->first_pair[state];
    for (size_t pair = best; pair < model->first_pair[state + 1]; pair++)
        if (policy[pair] > policy[best]) best = pair;
    return best;
}

td_status td_view_values(td_arena *arena, const td_subject *subject, td_values values,
                         const double *by_key, const double *policy, td_view *view,
                         td_error *error) {
    const td_model *model = &subject->model;
    double *q = NULL, *v = NULL, *greedy = NULL;
    ALLOCATE(arena, q, model->pairs);
    ALLOCATE(arena, v, model->states);
    ALLOCATE(arena, greedy, model->pairs);
    for (size_t pair = 0; pair < model->pairs; pair++)
        q[pair] = values == TD_ACTION_VALUES
                      ? by_key[1 + pair]
                      : td_action_value(model, pair, values == TD_STATE_VALUES ? subject->gamma : 1,
                                        by_key + 1);
    for (size_t state = 0; state < model->states; state++)
        if (td_action_count(model, state)) greedy[td_likeliest_pair(model, q, state)] = 1;
    *view = (td_view){policy ? policy : greedy, values == TD_ACTION_VALUES ? v : by_key + 1};
    for (size_t pair = 0; pair < model->pairs; pair++)
        if (view->policy[pair] > 0) v[model->state_of[pair]] += view->policy[pair] * q[pair];
    return TD_OK;
}

/* The likeliest action and outcome at each step. */
typedef struct {
    VECTOR(uint32_t) states;
    VECTOR(char) text; /* such as "up right*11 down" */
    double reward_sum;
    bool loops;
} route;

static td_status name_moves(td_arena *arena, const td_model *model, const double *policy, route *r,
                            td_error *error) {
    td_label last = {""};
    size_t repeats = 0, end_of_name = 0;
    RESERVE(arena, r->text, 1);
    for (size_t i = 0; i + 1 < r->states.count; i++) {
        const size_t state = r->states.items[i];
        const td_label action = td_action_label(
            model->env, state, model->action_of[td_likeliest_pair(model, policy, state)]);
        RESERVE(arena, r->text, r->text.count + 2 * sizeof action.text);
        if (i && strcmp(action.text, last.text) == 0) {
            r->text.count =
                end_of_name + (size_t)sprintf(r->text.items + end_of_name, "*%zu", ++repeats);
        } else {
            end_of_name = r->text.count +=
                (size_t)sprintf(r->text.items + r->text.count, i ? " %s" : "%s", action.text);
            repeats = 1;
        }
        last = action;
    }
    return TD_OK;
}

static double worth_of(const td_edge *edge, const double *v) {
    return edge->reward + (edge->ends ? 0 : v[edge->next]);
}

/* Of the outcomes that lead somewhere new, the likeliest, and of those the best. */
static const td_edge *likeliest_edge(const td_model *model, size_t pair, const double *v,
                                     const bool *seen) {
    const td_edge *best = NULL;
    for (const td_edge *e = td_edges_begin(model, pair); e < td_edges_end(model, pair); e++) {
        if (!e->ends && seen[e->next]) continue;
        if (!best || e->probability > best->probability + 1e-9 ||
            (e->probability > best->probability - 1e-9 && worth_of(e, v) > worth_of(best, v)))
            best = e;
    }
    return best ? best : td_edges_begin(model, pair);
}

static td_status follow(td_arena *arena, const td_model *model, td_view view, route *r,
                        td_error *error) {
    bool *seen = NULL;
    ALLOCATE(arena, seen, model->states);
    *r = (route){0};
    PUSH(arena, r->states, model->starts->next);
    for (size_t state = model->starts->next; !r->loops;) {
        seen[state] = true;
        const td_edge *edge =
            likeliest_edge(model, td_likeliest_pair(model, view.policy, state), view.v, seen);
        r->reward_sum += edge->reward;
        PUSH(arena, r->states, edge->next);
        if (edge->ends) break;
        r->loops = seen[state = edge->next];
    }
    return name_moves(arena, model, view.policy, r, error);
}

static td_status add_panel(td_table *table, const td_model *model, td_view view, size_t layer,
                           const char *title, td_error *error) {
    const td_layout *layout = &model->env->layout;
    const size_t cells = layout->rows * layout->columns;
    td_panel panel = {0};
    ALLOCATE(&table->arena, panel.values, cells);
    ALLOCATE(&table->arena, panel.arrows, cells);
    size_t example = SIZE_MAX;
    for (size_t cell = 0; cell < cells; cell++) {
        const size_t state = layer * cells + cell;
        const bool live = state < model->states && td_action_count(model, state);
        panel.values[cell] = live ? view.v[state] : NAN;
        if (!live) continue;
        example = td_least(example, state);
        const double most = view.policy[td_likeliest_pair(model, view.policy, state)];
        for (size_t pair = model->first_pair[state];
             most > 0 && pair < model->first_pair[state + 1]; pair++) {
            const int *move = layout->moves[model->action_of[pair]];
            const int down = (move[0] > 0) - (move[0] < 0), right = (move[1] > 0) - (move[1] < 0);
            if (view.policy[pair] == most)
                panel.arrows[cell] |= (uint16_t)(1U << (3 * (down + 1) + right + 1));
        }
    }
    if (model->states > cells && example != SIZE_MAX)
        NEED(panel.title = td_format(&table->arena, "%s%sstates like %s", title ? title : "",
                                     title ? ", " : "", td_state_label(model->env, example).text));
    else if (title)
        NEED(panel.title = td_format(&table->arena, "%s", title));
    PUSH(&table->arena, table->chart.grid.panels, panel);
    return TD_OK;
}

/* Draws the layers that the route passes through, and then the others if they are few. */
td_status td_draw_view(td_table *table, const td_model *model, td_view view, const char *title,
                       bool with_route, td_error *error) {
    SCOPED_ARENA(scratch);
    const td_layout *layout = &model->env->layout;
    const size_t cells = layout->rows * layout->columns;
    if (!cells || !layout->marks || !layout->moves || !model->edges) return TD_OK;
    td_grid_picture *grid = &table->chart.grid;
    grid->rows = layout->rows;
    grid->columns = layout->columns;
    NEED(grid->marks = td_format(&table->arena, "%-*.*s", (int)cells, (int)cells, layout->marks));

    route r;
    size_t *panel_of = NULL; /* plus one */
    const size_t layers = td_divide_up(model->states, cells);
    ALLOCATE(&scratch, panel_of, layers);
    TRY(follow(&scratch, model, view, &r, error));
    for (size_t i = 0; i < r.states.count && r.states.items[i] < model->states; i++) {
        const size_t layer = r.states.items[i] / cells, is_last = i + 1 == r.states.count;
        if (!panel_of[layer] && !(is_last && i)) {
            TRY(add_panel(table, model, view, layer, title, error));
            panel_of[layer] = grid->panels.count;
        }
        const size_t panel = panel_of[layer] ? panel_of[layer] : grid->panels.count;
        if (with_route)
            PUSH(&table->arena, grid->route,
                 (uint32_t)((panel - 1) * cells + r.states.items[i] % cells));
    }
    for (size_t layer = layers; layers <= MOST_LAYERS && layer-- > 0;)
        if (!panel_of[layer]) TRY(add_panel(table, model, view, layer, title, error));
    if (!with_route) return TD_OK;
    const char *kind = model->deterministic ? "Greedy route" : "A likely greedy route";
    NEED(grid->caption = r.loops
                             ? td_format(&table->arena, "%s loops: %s", kind, r.text.items)
                             : td_format(&table->arena, "%s: %s (%zu moves, return " TD_NUMBER ")",
                                         kind, r.text.items, r.states.count - 1, r.reward_sum));
    return TD_OK;
}

td_status td_report_policy(td_table *table, const td_model *model, td_view view, td_error *error) {
    SCOPED_ARENA(scratch);
    route r;
    uint32_t *move_number = NULL;
    TRY(follow(&scratch, model, view, &r, error));
    ALLOCATE(&scratch, move_number, model->states);
    for (uint32_t i = 0; i + 1 < r.states.count; i++) move_number[r.states.items[i]] = i + 1;
    TRY(td_add_columns(table, (const char *[]){"state", "value", "action", "route_step", NULL},
                       error));
    for (size_t state = 0; state < model->states; state++) {
        if (!td_action_count(model, state)) continue;
        TRY(td_put_text(table, td_state_label(model->env, state).text, error));
        TRY(td_put_number(table, view.v[state], error));
        TRY(td_put_text(
            table,
            td_action_label(model->env, state,
                            model->action_of[td_likeliest_pair(model, view.policy, state)])
                .text,
            error));
        TRY(td_put_number(table, move_number[state] ? (double)move_number[state] : NAN, error));
    }
    table->chart.kind = TD_VALUES_CHART;
    table->chart.label_columns = table->chart.y_column = 1;
    table->chart.y_label = "value";
    return td_draw_view(table, model, view, NULL, true, error);
}

td_status td_count_route(td_routes *routes, const td_model *model, td_view view, td_error *error) {
    SCOPED_ARENA(scratch);
    route r = {0};
    if (view.policy) TRY(follow(&scratch, model, view, &r, error));
    const bool ends = view.policy && !r.loops;
    const char *name = ends ? r.text.items : view.policy ? "(loops)" : "(diverged)";
    size_t number = 0;
    TRY(td_intern(routes->arena, &routes->names, name, strlen(name), &number, error));
    if (number == routes->counts.count)
        PUSH(routes->arena, routes->counts,
             (td_route_count){0, ends ? (double)r.states.count - 1 : NAN, ends ? r.reward_sum : NAN,
                              number});
    routes->counts.items[number].times++;
    routes->total++;
    return TD_OK;
}

static int commonest_first(const void *a, const void *b) {
    const td_route_count *x = a, *y = b;
    return x->times != y->times ? (x->times < y->times ? 1 : -1) : x->name < y->name ? -1 : 1;
}

td_status td_report_routes(td_table *table, const td_routes *routes, td_error *error) {
    qsort(routes->counts.items, routes->counts.count, sizeof *routes->counts.items,
          commonest_first);
    TRY(td_add_columns(table, (const char *[]){"route", "moves", "return", "share", NULL}, error));
    for (const td_route_count *c = routes->counts.items;
         c < routes->counts.items + routes->counts.count; c++) {
        TRY(td_put_text(table, td_name(&routes->names, c->name), error));
        TRY(td_put_number(table, c->moves, error));
        TRY(td_put_number(table, c->reward_sum, error));
        TRY(td_put_number(table, c->times / routes->total, error));
    }
    table->chart.kind = TD_BAR_CHART;
    table->chart.label_columns = 2;
    table->chart.y_column = 3;
    table->chart.y_label = "share of runs";
    return TD_OK;
}
