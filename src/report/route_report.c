/* The routes report: how often each greedy route comes up. */
#include "report/policy_report.h"

#include <math.h>
#include <stdlib.h>

enum { MOST_STARTS = 1000 };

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
