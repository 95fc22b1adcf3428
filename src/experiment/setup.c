/* The problem's side of a setup: its chain and its true values. */
#include "experiment/setup.h"

#include "experiment/settings.h"
#include "model/average.h"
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

static td_status check_never_ends(const td_model *model, td_error *error) {
    SCOPED_ARENA(scratch);
    bool *reachable = NULL;
    TRY(td_find_reachable(&scratch, model, NULL, &reachable, error));
    for (size_t pair = 0; pair < model->pairs; pair++)
        for (const td_edge *e = td_edges_begin(model, pair); e < td_edges_end(model, pair); e++)
            REFUSE_IF(e->ends && reachable[model->state_of[pair]],
                      "--average is for tasks that never end, and %s can end after state '%s'; "
                      "use a --gamma",
                      model->env->name, td_state_label(model->env, model->state_of[pair]).text);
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
    task->is_average = task->saved ? task->saved->average.count : options->average;
    REFUSE_IF(options->average && !task->is_average,
              "%s holds discounted values; leave out --average", options->load);
    REFUSE_IF(task->is_average && options->gamma.count,
              "an average reward takes the place of a discount; leave out --gamma");
    TRY(td_read_gamma(options,
                      task->saved                            ? task->saved->gamma
                      : env->gamma != 0 && !task->is_average ? env->gamma
                                                             : 1,
                      &task->gamma, error));
    if (td_is_world(env)) return check_world(named, error);
    TRY(td_build_model(arena, named, &task->model, error));
    task->model.starts_anywhere = options->exploring_starts;
    return task->is_average && td_lists_outcomes(task) ? check_never_ends(&task->model, error)
                                                       : TD_OK;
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

td_status td_solve_task(td_arena *arena, const td_task *task, double gamma, double *policy,
                        const bool *within, td_solution *s, td_error *error) {
    const td_model *model = &task->model;
    *s = (td_solution){.policy = policy};
    ALLOCATE(arena, s->v, model->states);
    if (!policy) ALLOCATE(arena, s->policy, model->pairs);
    if (!task->is_average)
        return policy ? td_evaluate_policy(model, policy, gamma, within, s->v, error)
                      : td_find_optimal(model, gamma, within, s->v, s->policy, error);
    bool *reachable = NULL;
    if (!within) TRY(td_find_reachable(arena, model, NULL, &reachable, error));
    if (!within) within = reachable;
    return policy ? td_evaluate_average(model, policy, within, s->v, &s->average, error)
                  : td_find_best_average(model, within, s->v, s->policy, &s->average, error);
}

td_status td_find_truth(td_arena *arena, const td_task *task, td_setup *setup, td_error *error) {
    const td_model *model = &task->model;
    TRY(td_need_outcomes(task, "an error measure or --init exact", error));
    bool *within = setup->reachable;
    double *exact = NULL;
    uint32_t *keys = NULL;
    td_solution s;
    if (!setup->policy) TRY(td_find_reachable(arena, model, NULL, &within, error));
    TRY(td_solve_task(arena, task, setup->gamma, setup->policy, within, &s, error));
    ALLOCATE(arena, exact, setup->keys);
    ALLOCATE(arena, keys, setup->keys);
    setup->truth = (td_gauge){.exact = exact, .keys = keys, .complete = true};
    for (uint32_t key = 1; key < setup->keys; key++) {
        const size_t state = td_state_of_key(model, setup->values, key);
        const bool by_pair = setup->values == TD_ACTION_VALUES;
        exact[key] = NAN;
        if (!within[state] || (by_pair && setup->policy && !(setup->behavior[key - 1] > 0)))
            continue;
        exact[key] =
            by_pair ? td_action_value(model, key - 1, setup->gamma, s.v) - s.average : s.v[state];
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
