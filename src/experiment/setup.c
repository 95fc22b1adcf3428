/* The problem's side of a setup: its chain and its true values. */
#include "experiment/setup.h"

#include "experiment/settings.h"
#include "model/exact.h"
#include "model/reach.h"

#include <math.h>

enum { LARGEST_STATE = 1 << 20 };

static td_status check_world(const td_env *env, td_error *error) {
    const td_world *w = &env->world;
    if (!w->state_size || w->state_size > LARGEST_STATE || (!w->next_states && !w->move))
        return td_fail(error, "%s: a world needs a state_size of 1 to %d, and next_states or move",
                       env->name, LARGEST_STATE);
    if (w->rewards > TD_MAX_REWARDS || env->states > TD_MAX_STATES)
        return td_fail(error, "%s: a world can have at most %d rewards and %d numbered states",
                       env->name, TD_MAX_REWARDS, TD_MAX_STATES);
    return TD_OK;
}

/* Gives a continuous problem the numbered states of its lattice, for reports. */
static td_status number_space(td_env *env, td_error *error) {
    const td_space *space = &env->space;
    if (!space->start || space->dimensions < 1 || space->dimensions > TD_MAX_DIMENSIONS)
        return td_fail(error, "%s: continuous states need space.start, and 1 to %d dimensions",
                       env->name, TD_MAX_DIMENSIONS);
    for (size_t d = 0; d < space->dimensions; d++)
        if (!(space->ranges[d].low < space->ranges[d].high &&
              isfinite(space->ranges[d].high - space->ranges[d].low)))
            return td_fail(
                error,
                "%s: coordinate %zu has no range; set space.ranges to its least and greatest",
                env->name, d);
    if (env->outcomes || env->step || env->action_count || env->features || env->draw_features ||
        env->policy || env->behavior || td_is_world(env))
        return td_fail(error,
                       "%s has callbacks for numbered states as well as space.step; keep one kind",
                       env->name);
    env->states = td_lattice_size(space);
    return TD_OK;
}

td_status td_open_task(td_arena *arena, const td_env *env, const td_options *options, td_task *task,
                       td_error *error) {
    td_env *named = NULL;
    ALLOCATE(arena, named, 1);
    *named = *env;
    if (!named->name) named->name = "the environment";
    if (td_is_continuous(env)) TRY(number_space(named, error));
    *task = (td_task){.env = named};
    if (options->load) {
        td_saved *saved = NULL;
        ALLOCATE(arena, saved, 1);
        TRY(td_load(arena, options->load, saved, error));
        task->saved = saved;
    }
    TRY(td_read_gamma(options,
                      task->saved       ? task->saved->gamma
                      : env->gamma != 0 ? env->gamma
                                        : 1,
                      &task->gamma, error));
    return td_is_world(env) ? check_world(named, error)
                            : td_build_model(arena, named, &task->model, error);
}

td_setup td_bare_setup(const td_task *task, td_values values, double epsilon) {
    const bool by_pair = values == TD_ACTION_VALUES && !td_is_world(task->env);
    return (td_setup){.values = values,
                      .epsilon = epsilon,
                      .gamma = task->gamma,
                      .basis_name = "table",
                      .keys = 1 + (by_pair ? task->model.pairs : task->env->states)};
}

td_status td_need_outcomes(const td_task *task, const char *what, td_error *error) {
    REFUSE_IF(td_is_continuous(task->env),
              "%s has continuous states, so there are no exact values for %s; use --measure "
              "value:POINT or td-error, and its own policy or uniform",
              task->env->name, what);
    REFUSE_IF(!td_lists_outcomes(task),
              "%s does not list its outcomes, so there are no exact values for %s; give it an "
              "outcomes callback",
              task->env->name, what);
    return TD_OK;
}

td_status td_solve_for_optimal(td_arena *arena, const td_task *task, double gamma, bool **within,
                               double **v, double **policy, td_error *error) {
    const td_model *model = &task->model;
    TRY(td_find_reachable(arena, model, NULL, within, error));
    ALLOCATE(arena, *v, model->states);
    ALLOCATE(arena, *policy, model->pairs);
    return td_find_optimal(model, gamma, *within, *v, *policy, error);
}

td_status td_find_truth(td_arena *arena, const td_task *task, td_setup *setup, td_error *error) {
    const td_model *model = &task->model;
    TRY(td_need_outcomes(task, "an error measure or --init exact", error));
    bool *within = setup->reachable;
    double *v = NULL, *exact = NULL, *best = NULL;
    uint32_t *keys = NULL;
    if (setup->policy) {
        ALLOCATE(arena, v, model->states);
        TRY(td_evaluate_policy(model, setup->policy, setup->gamma, within, v, error));
    } else {
        TRY(td_solve_for_optimal(arena, task, setup->gamma, &within, &v, &best, error));
    }
    ALLOCATE(arena, exact, setup->keys);
    ALLOCATE(arena, keys, setup->keys);
    setup->truth = (td_gauge){.exact = exact, .keys = keys, .complete = true};
    for (uint32_t key = 1; key < setup->keys; key++) {
        const size_t state = td_state_of_key(model, setup->values, key);
        const bool by_pair = setup->values == TD_ACTION_VALUES;
        exact[key] = NAN;
        if (!within[state] || (by_pair && setup->policy && !(setup->behavior[key - 1] > 0)))
            continue;
        exact[key] = by_pair ? td_action_value(model, key - 1, setup->gamma, v) : v[state];
        if (setup->values == TD_AFTERSTATE_VALUES)
            exact[key] *= setup->gamma; /* the next step is a step away */
        keys[setup->truth.count++] = key;
        setup->scale = fmax(setup->scale, fabs(exact[key]));
    }
    return TD_OK;
}

td_status td_ready_sampling(td_arena *arena, const td_task *task, td_setup *setup,
                            td_error *error) {
    const td_model *model = &task->model;
    TRY(td_build_chain(arena, model, setup->behavior, setup->values == TD_ACTION_VALUES,
                       &setup->chain, error));
    if (setup->values != TD_ACTION_VALUES) return TD_OK;
    td_span *actions = NULL;
    double *shares = NULL;
    ALLOCATE(arena, actions, setup->keys);
    ALLOCATE(arena, shares, setup->keys);
    for (size_t pair = 0; pair < model->pairs; pair++) {
        const size_t state = model->state_of[pair];
        actions[1 + pair] =
            (td_span){1 + model->first_pair[state], (uint32_t)td_action_count(model, state)};
        shares[1 + pair] = setup->policy[pair];
    }
    actions[TD_END] = (td_span){TD_END, 1};
    setup->next_actions = (td_successors){.shares = shares, .actions_beside = actions};
    return TD_OK;
}
