/* Showing a policy: its arrows on a grid, and its routes. */
#ifndef TD_REPORT_POLICY_REPORT_H
#define TD_REPORT_POLICY_REPORT_H

#include "io/table.h"
#include "report/greedy.h"

/* The view of a learner's values by key. States that no episode can reach get NaN, and so do those
 * with no `visits`, if visits by key are given. */
td_status td_view_learned(td_arena *arena, const td_task *task, const td_setup *setup,
                          const double *by_key, const double *visits, td_view *view,
                          td_error *error);

/* If the problem is a grid, adds a heat map of each layer to the table's chart. The chart records
 * what there is no room for. */
td_status td_draw_view(td_table *table, const td_model *model, td_view view, const char *title,
                       bool with_route, td_error *error);

/* Each state's value and best actions, with the route from the start. */
td_status td_report_policy(td_table *table, const td_model *model, td_view view, td_error *error);

/* The same for the stages of dynamic programming, which `unit` names: its columns, and then the
 * rows of each stage. */
td_status td_start_policy_stages(td_table *table, const char *unit, td_error *error);
td_status td_put_policy_stage(td_table *table, const td_model *model, td_view view, double stage,
                              td_error *error);

typedef struct {
    double times, moves, reward_sum;
    size_t name;
} td_route_count;

/* How often each route comes up among policies. */
typedef struct {
    td_arena *arena;
    td_names names;
    VECTOR(td_route_count) counts;
    double total;
} td_routes;

/* Counts the route from each start. An empty view counts as a run that diverged. */
td_status td_count_routes(td_routes *routes, const td_model *model, td_view view, td_error *error);
td_status td_report_routes(td_table *table, const td_routes *routes, const char *const *names,
                           size_t count, td_error *error);

#endif
