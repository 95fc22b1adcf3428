/* Showing a policy: its route from the start, and its arrows on a grid. */
#ifndef TD_RUN_GREEDY_H
#define TD_RUN_GREEDY_H

#include "io/table.h"
#include "run/ground.h"

/* A policy with its state values. */
typedef struct {
    const double *policy; /* [pairs] */
    const double *v;      /* [states] */
} td_view;

/* From values by key. With no `policy`, the greedy one, which of equals takes the first action. */
td_status td_view_values(td_arena *arena, const td_subject *subject, td_values values,
                         const double *by_key, const double *policy, td_view *view,
                         td_error *error);

/* The state's most likely pair. */
size_t td_likeliest_pair(const td_model *model, const double *policy, size_t state);

/* Adds a heat map to the table's chart, if the problem is a grid. */
td_status td_draw_view(td_table *table, const td_model *model, td_view view, const char *title,
                       bool with_route, td_error *error);

/* The policy report. */
td_status td_report_policy(td_table *table, const td_model *model, td_view view, td_error *error);

typedef struct {
    double times, moves, reward_sum;
    size_t name;
} td_route_count;

/* The routes report: how often each route comes up among policies. */
typedef struct {
    td_arena *arena;
    td_names names;
    VECTOR(td_route_count) counts;
    double total;
} td_routes;

/* An empty view counts as a run that diverged. */
td_status td_count_route(td_routes *routes, const td_model *model, td_view view, td_error *error);
td_status td_report_routes(td_table *table, const td_routes *routes, td_error *error);

#endif
