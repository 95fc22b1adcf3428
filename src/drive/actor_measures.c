/* The measures that need more than the estimator knows: continuous states, the policy, or an
 * average reward. */
#include "drive/actor.h"

td_status td_present_value(void *agent, const void *key, double *value, td_error *error) {
    td_estimator *e = ((td_agent *)agent)->estimator;
    return e->type->evaluate(e, key, 1, value, error);
}

/* Continuous states have no keys of their own, so each point that is asked about takes the spare
 * slot in turn: those of the lattice, or the one that is measured. */
static td_status observe_points(td_agent *agent, double *out, td_error *error) {
    td_actor *a = (td_actor *)agent;
    td_points *points = a->points;
    const uint32_t keys = (uint32_t)points->slots.features.actions;
    const bool measures = agent->plan->measure;
    const double *values = NULL;
    if (points->learners) TRY(td_solve_what_can_be(points->learners, error));
    const bool is_unsolved = points->learners && points->learners->methods.items->is_unsolved;
    for (size_t i = 0; is_unsolved && i < (measures ? 1 : agent->setup->keys); i++) out[i] = NAN;
    if (is_unsolved) return TD_OK;
    for (size_t state = 0; state < (measures ? 1 : a->model->states); state++) {
        double *point = td_point_in(points, TD_SPARE_SLOT);
        if (measures)
            memcpy(point, agent->setup->measured_point, points->dimensions * sizeof *point);
        else
            td_lattice_point(&points->env->space, state, point);
        TRY(td_describe_point(points, TD_SPARE_SLOT, error));
        TRY(td_value_keys(a, 1, keys, &values, error));
        if (!measures) memcpy(out + 1 + state * keys, values, keys * sizeof *out);
    }
    const td_gauge gauge = {.count = 1,
                            .kind = agent->setup->policy ? TD_MEAN_VALUE : TD_BEST_VALUE,
                            .shares = keys > 1 ? points->policy.items : NULL};
    *out = measures ? td_begin_reading(&gauge) : 0;
    for (size_t i = 0; measures && values && i < keys; i++)
        *out = td_add_to_reading(&gauge, *out, i, values[i]);
    return TD_OK;
}

static td_status observe_choice(td_agent *agent, double *out, td_error *error) {
    td_actor *a = (td_actor *)agent;
    const size_t pair = agent->setup->measured_pair, state = a->model->state_of[pair];
    const td_span pairs = td_pairs_of(a, state);
    const double *values = NULL;
    td_follow_schedules(agent); /* the next visit is under the next step's policy */
    TRY(td_value_keys(a, 1 + pairs.first, pairs.count, &values, error));
    *out =
        td_probabilities(td_chooser_in(a, state), values, pairs.count, a->work)[pair - pairs.first];
    return TD_OK;
}

/* Differential values are fixed only up to a constant, so their mean error does not count. */
static td_status observe_spread(td_agent *agent, double *out, td_error *error) {
    const td_gauge *g = &agent->setup->gauge;
    double offset = 0, sum = 0, value = 0;
    for (const uint32_t *key = g->keys; key < g->keys + g->count; key++) {
        TRY(td_present_value(agent, key, &value, error));
        offset += (value - g->exact[*key]) * (g->shares ? g->shares[*key] : 1 / (double)g->count);
    }
    for (const uint32_t *key = g->keys; key < g->keys + g->count; key++) {
        TRY(td_present_value(agent, key, &value, error));
        sum = td_add_to_reading(g, sum, *key, value - offset);
    }
    *out = td_finish_reading(g, sum);
    return TD_OK;
}

td_observer *td_observer_for(const td_plan *plan) {
    if (td_is_continuous(plan->task.env)) return observe_points;
    if (plan->measure == TD_MEASURE_ACTION) return observe_choice;
    return plan->task.is_average && td_is_error(plan->measure) ? observe_spread : NULL;
}
