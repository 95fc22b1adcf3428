/* The fixed policies of a setup: the target that is valued, and the behavior that acts. */
#include "experiment/settings.h"
#include "experiment/setup.h"
#include "io/entries.h"
#include "model/reach.h"
#include "policy/fixed.h"

#include <math.h>

static td_status read_policy_file(td_arena *arena, const td_model *model, const char *path,
                                  double **policy, td_error *error) {
    FILE *file = NULL;
    REFUSE_IF(td_is_continuous(model->env),
              "%s has continuous states, which a file cannot list; use its own policy, or uniform",
              model->env->name);
    ALLOCATE(arena, *policy, model->pairs);
    TRY(td_open_file(arena, path, &file, error));
    TRY(td_read_policy(file, path, model, *policy, error));
    for (size_t state = 0; state < model->states; state++)
        if (td_action_count(model, state) == 1) (*policy)[model->first_pair[state]] = 1;
    return TD_OK;
}

static td_status list_own_policy(td_arena *arena, const td_model *model,
                                 double (*probability)(void *, size_t, size_t), double **policy,
                                 td_error *error) {
    const td_env *env = model->env;
    ALLOCATE(arena, *policy, model->pairs);
    for (size_t pair = 0; pair < model->pairs; pair++)
        (*policy)[pair] = probability(env->data, model->state_of[pair], model->action_of[pair]);
    for (size_t state = 0; state < model->states; state++)
        if (td_action_count(model, state) &&
            !td_is_distribution(*policy + model->first_pair[state], td_action_count(model, state)))
            return td_fail(
                error, "%s: in state '%s' its policy's probabilities do not sum to 1; correct them",
                env->name, td_state_label(env, state).text);
    return TD_OK;
}

static td_status find_optimal_policy(td_arena *arena, const td_task *task, double gamma,
                                     double **policy, td_error *error) {
    TRY(td_need_outcomes(task, "an optimal policy", error));
    bool *reachable = NULL;
    td_solution best;
    TRY(td_find_reachable(arena, &task->model, NULL, &reachable, error));
    TRY(td_solve_task(arena, task, gamma, NULL, reachable, &best, error));
    *policy = best.policy;
    return TD_OK;
}

/* Where the outcomes are not listed, any state may be reached. */
static td_status check_file_covers(const td_model *model, const char *path, const double *policy,
                                   const bool *reachable, td_error *error) {
    for (size_t state = 0; path && state < model->states; state++) {
        double total = 0;
        for (size_t pair = model->first_pair[state]; pair < model->first_pair[state + 1]; pair++)
            total += policy[pair];
        if (reachable && reachable[state] && total < 1 - 1e-9)
            return td_fail(error,
                           "%s has no action for state '%s', which episodes reach; add a row", path,
                           td_state_label(model->env, state).text);
    }
    return TD_OK;
}

static td_status find_target(td_arena *arena, const td_task *task, const td_options *o,
                             td_setup *setup, td_error *error) {
    const td_env *env = task->env;
    double *base = NULL;
    REFUSE_IF(o->policy == TD_SOFTMAX || o->policy == TD_LINEAR,
              "--policy %s follows learned values; use it with control or play",
              td_policy_names[o->policy]);
    setup->has_own_policy = !o->policy && !o->policy_file && (env->policy || env->space.policy);
    if (o->policy_file)
        TRY(read_policy_file(arena, &task->model, o->policy_file, &base, error));
    else if (td_follows_optimal(o->policy))
        TRY(find_optimal_policy(arena, task, setup->gamma, &base, error));
    else if (setup->has_own_policy && env->policy)
        TRY(list_own_policy(arena, &task->model, env->policy, &base, error));
    REFUSE_IF(o->epsilon.count && !base && !setup->has_own_policy,
              "--epsilon has no effect on the uniform policy; to learn a better policy use the "
              "control command, or add --policy optimal or a policy file");
    REFUSE_IF(o->behavior == TD_BEHAVE_EGREEDILY && o->policy == TD_EGREEDY,
              "--epsilon cannot soften both --policy and --behavior; use --policy optimal");
    setup->target_epsilon = o->behavior == TD_BEHAVE_EGREEDILY ? 0 : setup->epsilon;
    return td_soften_policy(arena, &task->model, base, setup->target_epsilon, &setup->policy,
                            error);
}

static td_status find_reachable(td_arena *arena, const td_task *task, const td_options *o,
                                td_setup *setup, td_error *error) {
    if (td_lists_outcomes(task))
        TRY(td_find_reachable(arena, &task->model, setup->behavior, &setup->reachable, error));
    TRY(check_file_covers(&task->model, o->behavior_file, setup->behavior, setup->reachable,
                          error));
    return check_file_covers(&task->model, o->policy_file, setup->policy, setup->reachable, error);
}

td_status td_fix_policy(td_arena *arena, const td_task *task, const td_options *o, td_setup *setup,
                        td_error *error) {
    TRY(find_target(arena, task, o, setup, error));
    setup->behavior = setup->policy;
    return find_reachable(arena, task, o, setup, error);
}

static td_status find_behavior(td_arena *arena, const td_task *task, const td_options *o,
                               td_setup *setup, td_error *error) {
    const td_model *model = &task->model;
    setup->behavior = setup->policy;
    if (o->behavior_file)
        return read_policy_file(arena, model, o->behavior_file, &setup->behavior, error);
    if (o->behavior == TD_BEHAVE_OPTIMALLY)
        return find_optimal_policy(arena, task, setup->gamma, &setup->behavior, error);
    if (!o->behavior && task->env->behavior)
        return list_own_policy(arena, model, task->env->behavior, &setup->behavior, error);
    if (o->behavior <= TD_BEHAVE_AS_TARGET) return TD_OK;
    setup->behavior_epsilon = o->behavior == TD_BEHAVE_UNIFORMLY ? 1 : setup->epsilon;
    return td_soften_policy(arena, model, setup->policy, setup->behavior_epsilon, &setup->behavior,
                            error);
}

/* Fills in the ratios, and whether any of them is other than 1. */
static td_status compare_policies(const td_model *model, td_setup *setup, td_error *error) {
    setup->xi = (td_range){INFINITY, 0};
    for (size_t pair = 0; pair < model->pairs; pair++) {
        const size_t state = model->state_of[pair];
        const double pi = setup->policy[pair], b = setup->behavior[pair];
        if ((setup->reachable && !setup->reachable[state]) || (pi == 0 && b == 0)) continue;
        REFUSE_IF(b == 0,
                  "in state '%s' the target takes action '%s' and the behavior never does, so it "
                  "cannot be learnt; use a --behavior that does, such as uniform",
                  td_state_label(model->env, state).text,
                  td_action_label(model->env, state, model->action_of[pair]).text);
        /* Probabilities that differ only by rounding are the same. */
        setup->ratios[pair] = (td_ratio){fabs(pi - b) > 1e-14 * b ? pi / b : 1, pi};
        setup->is_off_policy |= setup->ratios[pair].rho != 1;
        setup->xi =
            (td_range){fmin(setup->xi.low, 1 / fmax(pi, b)), fmax(setup->xi.high, 1 / fmax(pi, b))};
    }
    setup->is_off_policy |=
        td_is_continuous(model->env) && setup->has_own_policy && setup->behavior_epsilon > 0;
    return TD_OK;
}

td_status td_fix_both_policies(td_arena *arena, const td_task *task, const td_options *o,
                               bool needs_pi, td_setup *setup, td_error *error) {
    REFUSE_IF(o->behavior && o->behavior_file,
              "behavior and behavior_file both say who acts; use one");
    TRY(find_target(arena, task, o, setup, error));
    TRY(find_behavior(arena, task, o, setup, error));
    TRY(find_reachable(arena, task, o, setup, error));
    if (setup->behavior == setup->policy && !needs_pi) return TD_OK;
    ALLOCATE(arena, setup->ratios, task->model.pairs);
    TRY(compare_policies(&task->model, setup, error));
    if (!setup->is_off_policy && !needs_pi) setup->ratios = NULL;
    return TD_OK;
}
