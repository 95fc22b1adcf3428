/* The policy that values imply, and its route from the start. */
#ifndef TD_REPORT_GREEDY_H
#define TD_REPORT_GREEDY_H

#include "drive/plan.h"

/* A policy with its state values. */
typedef struct {
    const double *policy; /* [pairs] */
    const double *v;      /* [states] */
    const bool *is_best;  /* [pairs], optional: the actions that tie with the policy's own */
} td_view;

/* From values by key. With no `policy`, the greedy one, which of equals takes the first action. */
td_status td_view_values(td_arena *arena, const td_model *model, const td_setup *setup,
                         const double *by_key, const double *policy, td_view *view,
                         td_error *error);

/* The state's most likely pair. */
size_t td_likeliest_pair(const td_model *model, const double *policy, size_t state);

/* Whether the pair is one that a report shows for its state, whose likeliest pair is given. */
static inline bool td_is_shown(td_view view, size_t pair, size_t likeliest) {
    return view.policy[likeliest] > 0 &&
           (view.policy[pair] == view.policy[likeliest] || (view.is_best && view.is_best[pair]));
}

/* The likeliest action and outcome at each step. */
typedef struct {
    VECTOR(uint32_t) states;
    VECTOR(char) text; /* such as "up right*11 down" */
    double reward_sum;
    bool loops;
} td_route;

td_status td_follow_route(td_arena *arena, const td_model *model, td_view view, size_t start,
                          td_route *route, td_error *error);

#endif
