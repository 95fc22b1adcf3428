/* An actor is an agent on numbered or continuous states, which takes one action at a time. It
 * learns action values, or under a fixed policy state values too. Its loop is in actions.c. */
#ifndef TD_DRIVE_ACTOR_H
#define TD_DRIVE_ACTOR_H

#include "drive/agent.h"
#include "drive/dyna.h"
#include "drive/inputs.h"
#include "drive/points.h"

typedef struct {
    td_agent agent;
    const td_model *model;
    td_points *points; /* if states are continuous; a state is then the slot of a point */
    bool by_pair;
    const td_weights *weights; /* of a table or features */
    uint32_t *keys;            /* [most actions], as inputs for a network */
    double *values, *work;     /* [most actions] */
    td_place *choices;         /* [most actions], for a callback */

    uint32_t state, pair;
    bool has_pair; /* SARSA has chosen it already */

    /* A fixed policy on listed outcomes draws each action with its outcome, from the chain. */
    const td_chain *chain;
    td_walker walker;

    td_alpha falling_epsilon; /* if the agent counts its visits to states */
    td_dyna *dyna;            /* if it plans */
    size_t planning;
} td_actor;

INLINE td_span td_pairs_in_model(const td_model *model, size_t state) {
    return (td_span){model->first_pair[state], (uint32_t)td_action_count(model, state)};
}

INLINE td_span td_pairs_of(const td_actor *a, size_t state) {
    if (!a->points) return td_pairs_in_model(a->model, state);
    return (td_span){(uint32_t)(state * a->points->actions), (uint32_t)a->points->actions};
}

/* The values of `count` keys from `first` on. */
INLINE td_status td_value_keys(td_actor *a, uint32_t first, uint32_t count, const double **values,
                               td_error *error) {
    td_estimator *e = a->agent.estimator;
    *values = a->weights ? td_values_from(a->weights, first, count, a->values) : a->values;
    if (a->weights) return TD_OK;
    for (uint32_t i = 0; i < count; i++) a->keys[i] = first + i;
    return e->type->evaluate(e, a->keys, count, a->values, error);
}

/* The policy for the next visit to a state, which counts as its n-th. */
INLINE const td_chooser *td_chooser_in(td_actor *a, size_t state) {
    td_agent *agent = &a->agent;
    if (!agent->state_visits.count) return &agent->chooser;
    const td_alpha e = a->falling_epsilon;
    const double n = agent->state_visits.items[state] + 1 + e.prior;
    agent->chooser =
        td_make_chooser(TD_EGREEDY, fmin(e.numerator / (e.power == 1 ? n : pow(n, e.power)), 1), 0);
    return &agent->chooser;
}

/* actor_rows.c. The rows of the choices report for a state, and of the steps report for a step. */
td_status td_show_actions(const td_actor *a, size_t state, const double *values, size_t chosen,
                          td_error *error);
td_status td_show_action_step(const td_actor *a, uint32_t key, uint32_t pair, size_t next,
                              td_error *error);

/* actor_measures.c. What observes the plan's measure, or NULL where the estimator can. */
td_observer *td_observer_for(const td_plan *plan);
td_value_of td_present_value;

#endif
