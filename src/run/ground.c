/* The problem's side of a ground: its policy and true values. */
#include "run/ground.h"

#include "io/entries.h"
#include "model/exact.h"
#include "model/reach.h"
#include "policy/fixed.h"
#include "run/settings.h"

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

td_status td_open_subject(td_arena *arena, const td_env *env, const td_options *options,
                          td_subject *subject, td_error *error) {
    td_env *named = NULL;
    ALLOCATE(arena, named, 1);
    *named = *env;
    if (!named->name) named->name = "the environment";
    *subject = (td_subject){.env = named, .options = options};
    if (options->load) {
        td_saved *saved = NULL;
        ALLOCATE(arena, saved, 1);
        TRY(td_load(arena, options->load, saved, error));
        subject->saved = saved;
    }
    TRY(td_read_gamma(options,
                      subject->saved    ? subject->saved->gamma
                      : env->gamma != 0 ? env->gamma
                                        : 1,
                      &subject->gamma, error));
    return td_is_world(env) ? check_world(named, error)
                            : td_build_model(arena, named, &subject->model, error);
}

td_ground td_bare_ground(const td_subject *subject, td_values values, double epsilon) {
    const bool by_pair = values == TD_ACTION_VALUES && !td_is_world(subject->env);
    return (td_ground){.values = values,
                       .epsilon = epsilon,
                       .keys = 1 + (by_pair ? subject->model.pairs : subject->env->states)};
}

static td_status need_outcomes(const td_subject *subject, const char *what, td_error *error) {
    REFUSE_IF(!td_lists_outcomes(subject),
              "%s does not list its outcomes, so there are no exact values for %s; give it an "
              "outcomes callback",
              subject->env->name, what);
    return TD_OK;
}

static td_status find_optimal(td_arena *arena, const td_subject *subject, bool **within, double **v,
                              double **policy, td_error *error) {
    const td_model *model = &subject->model;
    TRY(td_find_reachable(arena, model, NULL, within, error));
    ALLOCATE(arena, *v, model->states);
    ALLOCATE(arena, *policy, model->pairs);
    return td_find_optimal(model, subject->gamma, *within, *v, *policy, error);
}

static td_status read_policy_file(td_arena *arena, const td_subject *subject, double **policy,
                                  td_error *error) {
    const td_model *model = &subject->model;
    FILE *file = NULL;
    ALLOCATE(arena, *policy, model->pairs);
    TRY(td_open_file(arena, subject->options->policy_file, &file, error));
    TRY(td_read_policy(file, subject->options->policy_file, model, *policy, error));
    for (size_t state = 0; state < model->states; state++)
        if (td_action_count(model, state) == 1) (*policy)[model->first_pair[state]] = 1;
    return TD_OK;
}

static td_status check_policy_covers(const td_subject *subject, const td_ground *ground,
                                     td_error *error) {
    const td_model *model = &subject->model;
    for (size_t state = 0; state < model->states; state++) {
        double total = 0;
        for (size_t pair = model->first_pair[state]; pair < model->first_pair[state + 1]; pair++)
            total += ground->policy[pair];
        if (ground->reachable && ground->reachable[state] && total < 1 - 1e-9)
            return td_fail(error,
                           "%s has no action for state '%s', which episodes reach; add a row",
                           subject->options->policy_file, td_state_label(subject->env, state).text);
    }
    return TD_OK;
}

td_status td_fix_policy(td_arena *arena, const td_subject *subject, td_ground *ground,
                        td_error *error) {
    const td_options *o = subject->options;
    const bool optimal = td_follows_optimal(o->policy);
    REFUSE_IF(o->policy == TD_SOFTMAX || o->policy == TD_LINEAR,
              "--policy %s follows learned values; use it with control or play",
              td_policy_names[o->policy]);
    REFUSE_IF(
        o->epsilon.count && !optimal && !o->policy_file,
        "--epsilon has no effect on the uniform policy; add --policy optimal or a policy file");
    double *base = NULL;
    if (o->policy_file) {
        TRY(read_policy_file(arena, subject, &base, error));
    } else if (optimal) {
        double *v = NULL;
        TRY(need_outcomes(subject, "an optimal policy", error));
        TRY(find_optimal(arena, subject, &ground->reachable, &v, &base, error));
    }
    TRY(td_soften_policy(arena, &subject->model, base, ground->epsilon, &ground->policy, error));
    if (td_lists_outcomes(subject))
        TRY(td_find_reachable(arena, &subject->model, ground->policy, &ground->reachable, error));
    return check_policy_covers(subject, ground, error);
}

td_status td_find_truth(td_arena *arena, const td_subject *subject, td_ground *ground,
                        td_error *error) {
    const td_model *model = &subject->model;
    TRY(need_outcomes(subject, "an RMS error or --init exact", error));
    bool *within = ground->reachable;
    double *v = NULL, *exact = NULL, *best = NULL;
    uint32_t *keys = NULL;
    if (ground->policy) {
        ALLOCATE(arena, v, model->states);
        TRY(td_evaluate_policy(model, ground->policy, subject->gamma, within, v, error));
    } else {
        TRY(find_optimal(arena, subject, &within, &v, &best, error));
    }
    ALLOCATE(arena, exact, ground->keys);
    ALLOCATE(arena, keys, ground->keys);
    ground->truth = (td_truth){.exact = exact, .keys = keys, .complete = true};
    for (uint32_t key = 1; key < ground->keys; key++) {
        const size_t state = td_state_of_key(model, ground->values, key);
        const bool by_pair = ground->values == TD_ACTION_VALUES;
        exact[key] = NAN;
        if (!within[state] || (by_pair && ground->policy && !(ground->policy[key - 1] > 0)))
            continue;
        exact[key] = by_pair ? td_action_value(model, key - 1, subject->gamma, v) : v[state];
        if (ground->values == TD_AFTERSTATE_VALUES)
            exact[key] *= subject->gamma; /* the next step is a step away */
        keys[ground->truth.count++] = key;
        ground->scale = fmax(ground->scale, fabs(exact[key]));
    }
    return TD_OK;
}
