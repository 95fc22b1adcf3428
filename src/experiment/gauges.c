/* From a measure of the values to the gauge that reads it. */
#include "drive/projection.h"
#include "experiment/settings.h"
#include "experiment/setup.h"
#include "io/entries.h"

#include <math.h>

static td_status gauge_point(const td_plan *plan, const char *name, td_setup *setup,
                             td_error *error) {
    const td_env *env = plan->task.env;
    double example[TD_MAX_DIMENSIONS];
    td_lattice_point(&env->space, env->states / 2, example);
    REFUSE_IF(td_read_point(name, setup->measured_point) != env->space.dimensions,
              "--measure: '%.60s' is not a point of %s; write it like value:%s", name, env->name,
              td_point_label(&env->space, example).text);
    return TD_OK;
}

static td_status find_measured_state(const td_plan *plan, const char *name, size_t *state,
                                     td_error *error) {
    SCOPED_ARENA(scratch);
    td_directory directory;
    REFUSE_IF(td_is_world(plan->task.env),
              "the states of %s cannot be found by name; use --report values or choices",
              plan->task.env->name);
    TRY(td_open_directory(&scratch, &plan->task.model, &directory, error));
    TRY(td_in_context(td_find_state(&directory, name, state, error), "--measure", error));
    REFUSE_IF(!td_action_count(&plan->task.model, *state),
              "--measure: state '%s' is terminal, so it is worth 0; name another", name);
    return TD_OK;
}

static td_status find_measured_pair(td_arena *arena, const td_plan *plan, const char *text,
                                    size_t *pair, td_error *error) {
    char *name = td_format(arena, "%s", text);
    NEED(name);
    char *colon = strrchr(name, ':');
    size_t state = 0;
    REFUSE_IF(!colon, "--measure action needs an action; write action:%.60s:ACTION", name);
    *colon = '\0';
    TRY(find_measured_state(plan, name, &state, error));
    return td_in_context(td_find_action(&plan->task.model, state, colon + 1, pair, error),
                         "--measure", error);
}

/* With action values, a state's value is their mean under a fixed policy, and in control the best.
 */
static td_status gauge_state(td_arena *arena, const td_plan *plan, const char *name,
                             td_setup *setup, td_error *error) {
    const td_model *model = &plan->task.model;
    const bool by_pair = setup->values == TD_ACTION_VALUES;
    size_t state = 0;
    TRY(find_measured_state(plan, name, &state, error));
    VECTOR(uint32_t) keys = {0};
    if (!by_pair) PUSH(arena, keys, 1 + (uint32_t)state);
    for (uint32_t pair = model->first_pair[state]; by_pair && pair < model->first_pair[state + 1];
         pair++)
        if (!setup->policy || setup->policy[pair] > 0) PUSH(arena, keys, 1 + pair);
    REFUSE_IF(!keys.count || (setup->truth.count && isnan(setup->truth.exact[*keys.items])),
              "--measure: no episode reaches state '%s'; name another", name);
    double *shares = NULL;
    if (by_pair && setup->policy) {
        ALLOCATE(arena, shares, setup->keys);
        memcpy(shares + 1, setup->policy, model->pairs * sizeof *shares);
    }
    setup->gauge = (td_gauge){setup->truth.exact, keys.items, keys.count, .shares = shares,
                              .kind = setup->policy ? TD_MEAN_VALUE : TD_BEST_VALUE};
    if (plan->measure != TD_MEASURE_MSE) return TD_OK;
    double *exact = NULL, sum = td_begin_reading(&setup->gauge);
    ALLOCATE(arena, exact, 1);
    for (size_t i = 0; i < keys.count; i++)
        sum =
            td_add_to_reading(&setup->gauge, sum, keys.items[i], setup->truth.exact[keys.items[i]]);
    *exact = td_finish_reading(&setup->gauge, sum);
    setup->gauge.target = exact;
    return TD_OK;
}

td_status td_set_gauge(td_arena *arena, const td_plan *plan, const td_options *o, td_setup *setup,
                       td_error *error) {
    const bool is_of_state = o->measure >= TD_MEASURE_VALUE && o->measure <= TD_MEASURE_ACTION;
    REFUSE_IF(is_of_state && !o->measured_state, "--measure %s needs a state; write %s:STATE",
              td_measure_names[o->measure], td_measure_names[o->measure]);
    REFUSE_IF(!is_of_state && o->measured_state,
              "only --measure value, mse and action take a state; leave it out");
    switch (plan->measure) {
    case TD_MEASURE_RMS:
    case TD_MEASURE_RMSVE: /* (9.1) */
        setup->gauge = setup->truth;
        if (plan->measure == TD_MEASURE_RMSVE) setup->gauge.shares = setup->time_shares;
        return TD_OK;
    case TD_MEASURE_RMSPBE:
        REFUSE_IF(setup->shape, "a network has no span to project onto; use --measure rmsve");
        return td_gauge_bellman_error(arena, setup, setup->features, &setup->gauge, error);
    case TD_MEASURE_VALUE:
    case TD_MEASURE_MSE:
        return td_is_continuous(plan->task.env)
                   ? gauge_point(plan, o->measured_state, setup, error)
                   : gauge_state(arena, plan, o->measured_state, setup, error);
    case TD_MEASURE_ACTION:
        return find_measured_pair(arena, plan, o->measured_state, &setup->measured_pair, error);
    default: return TD_OK;
    }
}
