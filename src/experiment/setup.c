/* The problem's side of a setup: its policy, its chain and its true values. */
#include "experiment/setup.h"

#include "experiment/settings.h"
#include "io/entries.h"
#include "model/exact.h"
#include "model/reach.h"
#include "policy/fixed.h"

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

td_status td_open_task(td_arena *arena, const td_env *env, const td_options *options, td_task *task,
                       td_error *error) {
    td_env *named = NULL;
    ALLOCATE(arena, named, 1);
    *named = *env;
    if (!named->name) named->name = "the environment";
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
                      .keys = 1 + (by_pair ? task->model.pairs : task->env->states)};
}

static td_status need_outcomes(const td_task *task, const char *what, td_error *error) {
    REFUSE_IF(!td_lists_outcomes(task),
              "%s does not list its outcomes, so there are no exact values for %s; give it an "
              "outcomes callback",
              task->env->name, what);
    return TD_OK;
}

static td_status find_optimal(td_arena *arena, const td_task *task, bool **within, double **v,
                              double **policy, td_error *error) {
    const td_model *model = &task->model;
    TRY(td_find_reachable(arena, model, NULL, within, error));
    ALLOCATE(arena, *v, model->states);
    ALLOCATE(arena, *policy, model->pairs);
    return td_find_optimal(model, task->gamma, *within, *v, *policy, error);
}

static td_status read_policy_file(td_arena *arena, const td_task *task, const td_options *o,
                                  double **policy, td_error *error) {
    const td_model *model = &task->model;
    FILE *file = NULL;
    ALLOCATE(arena, *policy, model->pairs);
    TRY(td_open_file(arena, o->policy_file, &file, error));
    TRY(td_read_policy(file, o->policy_file, model, *policy, error));
    for (size_t state = 0; state < model->states; state++)
        if (td_action_count(model, state) == 1) (*policy)[model->first_pair[state]] = 1;
    return TD_OK;
}

static td_status check_policy_covers(const td_task *task, const td_options *o,
                                     const td_setup *setup, td_error *error) {
    const td_model *model = &task->model;
    for (size_t state = 0; state < model->states; state++) {
        double total = 0;
        for (size_t pair = model->first_pair[state]; pair < model->first_pair[state + 1]; pair++)
            total += setup->policy[pair];
        if (setup->reachable && setup->reachable[state] && total < 1 - 1e-9)
            return td_fail(error,
                           "%s has no action for state '%s', which episodes reach; add a row",
                           o->policy_file, td_state_label(task->env, state).text);
    }
    return TD_OK;
}

td_status td_fix_policy(td_arena *arena, const td_task *task, const td_options *o, td_setup *setup,
                        td_error *error) {
    const bool optimal = td_follows_optimal(o->policy);
    REFUSE_IF(o->policy == TD_SOFTMAX || o->policy == TD_LINEAR,
              "--policy %s follows learned values; use it with control or play",
              td_policy_names[o->policy]);
    REFUSE_IF(
        o->epsilon.count && !optimal && !o->policy_file,
        "--epsilon has no effect on the uniform policy; add --policy optimal or a policy file");
    double *base = NULL;
    if (o->policy_file) {
        TRY(read_policy_file(arena, task, o, &base, error));
    } else if (optimal) {
        double *v = NULL;
        TRY(need_outcomes(task, "an optimal policy", error));
        TRY(find_optimal(arena, task, &setup->reachable, &v, &base, error));
    }
    TRY(td_soften_policy(arena, &task->model, base, setup->epsilon, &setup->policy, error));
    if (td_lists_outcomes(task))
        TRY(td_find_reachable(arena, &task->model, setup->policy, &setup->reachable, error));
    return check_policy_covers(task, o, setup, error);
}

td_status td_find_truth(td_arena *arena, const td_task *task, td_setup *setup, td_error *error) {
    const td_model *model = &task->model;
    TRY(need_outcomes(task, "an RMS error or --init exact", error));
    bool *within = setup->reachable;
    double *v = NULL, *exact = NULL, *best = NULL;
    uint32_t *keys = NULL;
    if (setup->policy) {
        ALLOCATE(arena, v, model->states);
        TRY(td_evaluate_policy(model, setup->policy, task->gamma, within, v, error));
    } else {
        TRY(find_optimal(arena, task, &within, &v, &best, error));
    }
    ALLOCATE(arena, exact, setup->keys);
    ALLOCATE(arena, keys, setup->keys);
    setup->truth = (td_truth){.exact = exact, .keys = keys, .complete = true};
    for (uint32_t key = 1; key < setup->keys; key++) {
        const size_t state = td_state_of_key(model, setup->values, key);
        const bool by_pair = setup->values == TD_ACTION_VALUES;
        exact[key] = NAN;
        if (!within[state] || (by_pair && setup->policy && !(setup->policy[key - 1] > 0))) continue;
        exact[key] = by_pair ? td_action_value(model, key - 1, task->gamma, v) : v[state];
        if (setup->values == TD_AFTERSTATE_VALUES)
            exact[key] *= task->gamma; /* the next step is a step away */
        keys[setup->truth.count++] = key;
        setup->scale = fmax(setup->scale, fabs(exact[key]));
    }
    return TD_OK;
}

td_status td_ready_sampling(td_arena *arena, const td_task *task, td_setup *setup,
                            td_error *error) {
    const td_model *model = &task->model;
    TRY(td_build_chain(arena, model, setup->policy, setup->values == TD_ACTION_VALUES,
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
