#include "experiment/plan.h"

#include "drive/moves.h"
#include "experiment/network.h"
#include "experiment/settings.h"
#include "experiment/setup.h"
#include "model/reach.h"

#include <math.h>

enum { FEWEST_TEST_GAMES = 20, GAMES_PER_TEST_GAME = 40 };

static const double DEFAULT_BETA = 0.01;

static void choose_policy(td_plan *plan, const td_options *o) {
    const td_env *env = plan->task.env;
    const bool fixed = plan->command == TD_PREDICT || (plan->command == TD_PLAY && !o->load);
    plan->follows_values = !fixed;
    plan->policy = o->policy;
    if (o->policy) return;
    if (fixed)
        plan->policy = env->world.choose ? TD_DEFAULT_POLICY : TD_UNIFORM;
    else if (o->temperature.count || o->anneal_temperature.count)
        plan->policy = TD_SOFTMAX;
    else if (td_count_epsilons(o) || o->anneal_epsilon.count)
        plan->policy = TD_EGREEDY;
    else if (!env->world.choose)
        plan->policy = plan->command == TD_PLAY || env->world.greedy || o->exploring_starts
                           ? TD_GREEDY
                           : TD_EGREEDY;
}

static td_values asked_values(const td_task *task, const td_options *o) {
    const td_values values = o->values     ? o->values
                             : task->saved ? task->saved->values
                                           : TD_DEFAULT_VALUES;
    return values == TD_ACTION_VALUES && td_is_world(task->env) ? TD_AFTERSTATE_VALUES : values;
}

static td_status list_settings(td_arena *arena, td_plan *plan, const td_options *o,
                               td_error *error) {
    const td_values values = asked_values(&plan->task, o);
    const bool on_actions = values ? values == TD_ACTION_VALUES
                                   : plan->command == TD_CONTROL && !td_is_world(plan->task.env);
    const td_setting defaults = {
        .method = on_actions ? TD_SARSA : TD_TD,
        .alpha.size = TD_DEFAULT_ALPHA,
        .update = o->update,
        .epsilon =
            td_default_epsilon(o->behavior == TD_BEHAVE_EGREEDILY ? TD_EGREEDY : plan->policy)};
    return td_list_settings(arena, o, defaults, &plan->settings, error);
}

static td_status find_values(const td_plan *plan, const td_options *o, const td_setting *setting,
                             td_values *values, td_error *error) {
    const td_task *task = &plan->task;
    const td_env *env = task->env;
    const bool learns_actions = td_named_method(setting->method)->learns_actions;
    *values = asked_values(task, o);
    REFUSE_IF(task->saved && o->values && *values != task->saved->values,
              "%s holds %s values; leave out --values", o->load,
              td_values_names[task->saved->values]);
    REFUSE_IF(learns_actions && *values == TD_STATE_VALUES,
              "%s learns action values, and these are state values; use --method td",
              td_method_names[setting->method]);
    if (td_is_world(env)) {
        if (!*values)
            *values = learns_actions || env->world.values > TD_STATE_VALUES ? TD_AFTERSTATE_VALUES
                                                                            : TD_STATE_VALUES;
        return TD_OK;
    }
    if (!*values)
        *values = learns_actions || (plan->command == TD_CONTROL && setting->method != TD_TD)
                      ? TD_ACTION_VALUES
                      : TD_STATE_VALUES;
    REFUSE_IF(*values == TD_AFTERSTATE_VALUES && !plan->follows_values,
              "after-state values are for choosing moves; use them with control");
    const bool only_shown = plan->command == TD_PLAY &&
                            (plan->report == TD_REPORT_VALUES || plan->report == TD_REPORT_WEIGHTS);
    REFUSE_IF(*values != TD_ACTION_VALUES && plan->follows_values && !only_shown &&
                  !task->model.deterministic,
              "in %s an action has no single next state to judge it by; use action values, with "
              "--method sarsa",
              env->name);
    return TD_OK;
}

static void choose_report(td_plan *plan, const td_options *o) {
    const bool world = td_is_world(plan->task.env), exact = td_lists_outcomes(&plan->task);
    plan->report = o->report;
    if (!o->report) {
        if (plan->command == TD_PLAY || o->best || o->score)
            plan->report = TD_REPORT_SUMMARY;
        else if (((o->at.count || o->details) && !o->measure) ||
                 (plan->command == TD_PREDICT && !exact && !world && !o->measure))
            plan->report = TD_REPORT_VALUES;
        else
            plan->report = TD_REPORT_CURVE;
    }
    if (plan->command == TD_PLAY ||
        (plan->report != TD_REPORT_CURVE && plan->report != TD_REPORT_SUMMARY))
        return;
    if (o->measure)
        plan->measure = o->measure;
    else if (plan->command == TD_PREDICT)
        plan->measure = exact ? TD_MEASURE_RMS : TD_MEASURE_TD_ERROR;
    else
        plan->measure =
            td_is_game(plan->task.env) && !o->steps ? TD_MEASURE_STRENGTH : TD_MEASURE_RETURN;
}

/* Unless `trap` has one already, sets it to a state from which episodes cannot end, if any. */
static td_status find_trap(const td_plan *plan, const td_setup *setup, size_t *trap,
                           td_error *error) {
    SCOPED_ARENA(scratch);
    const td_model *model = &plan->task.model;
    bool *reachable = setup->reachable;
    if (!td_lists_outcomes(&plan->task) || *trap != SIZE_MAX) return TD_OK;
    if (!reachable) TRY(td_find_reachable(&scratch, model, NULL, &reachable, error));
    return td_find_trap(model, setup->behavior, reachable, trap, error);
}

static bool needs_pi(const td_plan *plan) {
    for (size_t i = 0; i < plan->settings.count; i++)
        if (td_method_of(&plan->settings.items[i])->needs_pi) return true;
    return false;
}

/* The part of a setup that does not depend on how the values are held. */
static td_status study_problem(td_arena *arena, const td_plan *plan, const td_options *o,
                               td_setup *setup, td_error *error) {
    const td_task *task = &plan->task;
    const bool fixed = !plan->follows_values && !td_is_world(task->env),
               predicts = plan->command == TD_PREDICT;
    if (fixed)
        TRY(predicts ? td_fix_both_policies(arena, task, o, needs_pi(plan), setup, error)
                     : td_fix_policy(arena, task, o, setup, error));
    if (fixed && td_lists_outcomes(task)) TRY(td_ready_sampling(arena, task, setup, error));
    if (o->update == TD_EXPECTED) TRY(td_need_outcomes(task, "expected updates", error));
    if (td_is_error(plan->measure) || ((predicts || o->details) && td_lists_outcomes(task)))
        TRY(td_find_truth(arena, task, setup, error));
    return plan->measure == TD_MEASURE_RMSVE || plan->measure == TD_MEASURE_RMSPBE ||
                   o->update == TD_EXPECTED
               ? td_list_moves(arena, &task->model, setup, error)
               : TD_OK;
}

/* Fills in only the fields in which one setting's setup can differ from another's. */
static td_status outline_setup(const td_plan *plan, const td_options *o, size_t setting,
                               td_setup *setup, td_error *error) {
    const td_setting *s = &plan->settings.items[setting];
    const td_combination *c = &plan->settings.combinations[setting];
    td_values values = TD_DEFAULT_VALUES;
    TRY(find_values(plan, o, s, &values, error));
    *setup = td_bare_setup(&plan->task, values, plan->follows_values ? 0 : s->epsilon);
    setup->gamma = td_gamma_of(&plan->settings, setting, plan->task.gamma);
    setup->groups =
        isnan(c->numbers[TD_GROUPS_LIST]) ? o->groups : (size_t)c->numbers[TD_GROUPS_LIST];
    REFUSE_IF(o->features + !!o->basis + !!o->groups + !!o->group_counts.count > 1,
              "--basis, --features and --groups each give the features; use one");
    if (c->basis || o->features)
        setup->basis_name = c->basis ? c->basis : "features";
    else if (plan->task.env->basis && !setup->groups)
        setup->basis_name = plan->task.env->basis;
    return TD_OK;
}

typedef VECTOR(td_setup *) setup_list;

static bool has_same_problem(const td_setup *a, const td_setup *b) {
    return a->values == b->values && a->epsilon == b->epsilon && a->gamma == b->gamma;
}

/* Finds the setup that matches an outline, or makes it. Setups that differ only in their features
 * start from the same entry of `problems`, so that it is solved once. */
static td_status find_setup(td_arena *arena, const td_plan *plan, const td_options *o,
                            td_setup outline, setup_list *problems, setup_list *setups,
                            const td_setup **found, td_error *error) {
    for (size_t i = setups->count; i-- > 0;) {
        *found = setups->items[i];
        if (has_same_problem(*found, &outline) &&
            (plan->task.saved ||
             ((*found)->groups == outline.groups && (*found)->basis_name == outline.basis_name)))
            return TD_OK;
    }
    td_setup *problem = NULL, *setup = NULL;
    for (size_t i = 0; i < problems->count; i++)
        if (has_same_problem(problems->items[i], &outline)) problem = problems->items[i];
    if (!problem) {
        ALLOCATE(arena, problem, 1);
        *problem = outline;
        TRY(study_problem(arena, plan, o, problem, error));
        PUSH(arena, *problems, problem);
    }
    ALLOCATE(arena, setup, 1);
    PUSH(arena, *setups, setup);
    *found = setup;
    *setup = *problem;
    setup->groups = outline.groups;
    setup->basis_name = outline.basis_name;
    for (size_t i = 0; i + 1 < setups->count; i++) /* a pipe can be read only once */
        if (setups->items[i]->basis_name == outline.basis_name)
            setup->listed = setups->items[i]->listed;
    if (plan->command == TD_PLAY && !plan->task.saved) return TD_OK;
    TRY(td_represent_values(arena, &plan->task, o, setup, error));
    return td_set_gauge(arena, plan, o, setup, error);
}

/* The product of a return's ratios can be far above 1, so no constant step is safe for it. */
static td_alpha default_alpha(const td_setting *s, const td_setup *setup) {
    const bool averages = setup->is_off_policy && td_takes_sampling(td_method_of(s)) &&
                          s->update == TD_ONLINE && (!setup->features || setup->groups);
    return averages ? (td_alpha){.averages = true} : (td_alpha){.size = setup->default_alpha};
}

static td_status build_setups(td_arena *arena, td_plan *plan, const td_options *o,
                              setup_list *setups, size_t *trap, td_error *error) {
    setup_list problems = {0};
    ALLOCATE(arena, plan->setup_of, plan->settings.count);
    REFUSE_IF(plan->task.saved &&
                  (plan->settings.shows[TD_BASIS_LIST] || plan->settings.shows[TD_GROUPS_LIST]),
              "%s brings its own features; leave out --basis and --groups", o->load);
    for (size_t i = 0; i < plan->settings.count; i++) {
        td_setup outline;
        TRY(outline_setup(plan, o, i, &outline, error));
        TRY(find_setup(arena, plan, o, outline, &problems, setups, &plan->setup_of[i], error));
        plan->settings.has_deadly_triad |=
            plan->setup_of[i]->is_off_policy && plan->setup_of[i]->features;
        if (o->alpha_count || o->anneal_alpha.count) continue;
        const td_setup *setup = plan->setup_of[i];
        plan->settings.items[i].alpha = default_alpha(&plan->settings.items[i], setup);
        plan->settings.has_own_steps = setup->shape && td_default_net_step(setup->shape).is_own;
    }
    for (size_t i = 0; i < problems.count && o->update != TD_EXPECTED; i++)
        TRY(find_trap(plan, problems.items[i], trap, error));
    return td_name_settings(arena, &plan->settings, error);
}

/* A heat map leaves unvisited states blank, as they would show their initial values as if learnt.
 */
static bool blanks_unvisited(const td_plan *plan, const td_options *o) {
    const td_task *task = &plan->task;
    if (!o->is_drawn || td_is_world(task->env) || !task->model.pairs || o->update == TD_EXPECTED ||
        task->saved || (plan->report != TD_REPORT_VALUES && plan->report != TD_REPORT_POLICY))
        return false;
    for (size_t i = 0; i < plan->settings.count; i++)
        if (plan->setup_of[i]->features || plan->setup_of[i]->shape) return false;
    return task->env->layout.rows ||
           td_split_name(td_state_label(task->env, *task->model.state_of).text).has_coordinates;
}

static void choose_opponent(td_plan *plan, const td_options *o) {
    const char *const *own = plan->task.env->world.opponents;
    plan->opponent = o->opponent                               ? o->opponent
                     : own && *own && plan->command != TD_PLAY ? *own
                                                               : "random";
    plan->test_games = o->test_games
                           ? o->test_games
                           : td_most(FEWEST_TEST_GAMES, plan->every / GAMES_PER_TEST_GAME);
}

static td_status describe_learner(td_arena *arena, td_plan *plan, td_error *error) {
    const td_task *task = &plan->task;
    const td_setup *setup = plan->setup_of[0];
    plan->to_save = (td_saved){.problem = task->env->name,
                               .fingerprint = td_fingerprint(task, setup),
                               .settings = task->env->settings,
                               .values = setup->values,
                               .gamma = setup->gamma,
                               .by_steps = plan->by_steps,
                               .average.count = task->is_average,
                               .net = setup->shape ? setup->shape->text : ""};
    return td_describe_features(arena, task, setup, &plan->to_save, error);
}

td_status td_make_plan(td_arena *arena, td_command command, const td_env *env, const td_options *o,
                       td_plan *plan, td_error *error) {
    *plan = (td_plan){.command = command,
                      .own_policy = o->own_policy,
                      .temperature = o->temperature.count ? o->temperature.items[0] : 1,
                      .beta = o->beta.count ? o->beta.items[0] : DEFAULT_BETA,
                      .shows_details = o->details,
                      .alpha_schedule = o->anneal_alpha,
                      .epsilon_schedule = o->anneal_epsilon,
                      .temperature_schedule = o->anneal_temperature,
                      .own_opponent = o->own_opponent,
                      .ply = o->ply,
                      .threads = o->threads,
                      .listener = {o->progress, o->progress_data},
                      .save_path = o->save};
    setup_list setups = {0};
    size_t trap = SIZE_MAX;
    TRY(td_open_task(arena, env, o, &plan->task, error));
    TRY(td_ready_draws(&plan->task.model, error));
    choose_policy(plan, o);
    choose_report(plan, o);
    TRY(list_settings(arena, plan, o, error));
    TRY(build_setups(arena, plan, o, &setups, &trap, error));
    TRY(td_set_clock(plan, o, trap, error));
    if (o->save) TRY(describe_learner(arena, plan, error));
    TRY(td_check_plan(plan, o, error));
    plan->blanks_unvisited = blanks_unvisited(plan, o);
    TRY(td_set_marks(plan, o, error));
    choose_opponent(plan, o);
    for (size_t i = 0; i < setups.count; i++) td_choose_tracking(plan, setups.items[i]);
    return TD_OK;
}
