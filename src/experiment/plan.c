#include "experiment/plan.h"

#include "base/number.h"
#include "drive/moves.h"
#include "experiment/settings.h"
#include "experiment/setup.h"
#include "model/reach.h"

#include <math.h>

enum {
    DEFAULT_EPISODES = 100,
    DEFAULT_RUNS = 100,
    DEFAULT_STEPS = 10000,
    DEFAULT_SWEEPS = 1000,
    DEFAULT_ROWS = 100,
    MOST_DEFAULT_ROWS = 100000,
    STRENGTH_ROWS = 20,
    SHORTEST_PLAY_CUT = 10000,
    FEWEST_TEST_GAMES = 20,
    GAMES_PER_TEST_GAME = 40,
    RECOUNTS_PER_UPDATE = 4, /* keys whose errors are added up in the time that one is tracked */
    MOST_RECORDED = 20000000,
};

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

/* Names a state from which episodes cannot end, or gives SIZE_MAX. */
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

/* A setup with only what tells it from the others. */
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
        plan->settings.has_own_steps = setup->shape && setup->shape->optimizer == TD_SGD;
    }
    for (size_t i = 0; i < problems.count && o->update != TD_EXPECTED; i++)
        TRY(find_trap(plan, problems.items[i], trap, error));
    return td_name_settings(arena, &plan->settings, error);
}

static bool has_gamma_of_1(const td_plan *plan) {
    for (size_t i = 0; i < plan->settings.count; i++)
        if (plan->setup_of[i]->gamma == 1) return true;
    return false;
}

/* A task that may never end is run for a number of steps. */
static td_status set_clock(td_plan *plan, const td_options *o, size_t trap, td_error *error) {
    const bool single = td_is_single_run(plan);
    plan->seed = o->seed;
    plan->max_steps = o->max_steps;
    if (plan->command == TD_PLAY) {
        plan->runs = td_records_values(plan)            ? 1
                     : o->episodes                      ? o->episodes
                     : single || o->own_opponent.choose ? 1
                                                        : DEFAULT_EPISODES;
        plan->budget = !td_records_values(plan);
        plan->cuts_by_default = !o->max_steps;
        if (!o->max_steps)
            plan->max_steps = td_most(SHORTEST_PLAY_CUT, 2 * plan->task.model.states);
        return TD_OK;
    }
    const bool sweeps = o->update == TD_EXPECTED;
    REFUSE_IF(sweeps && (o->episodes || o->max_steps),
              "sweeps of expected updates have no episodes; give their number with --steps");
    plan->trained = plan->task.saved ? plan->task.saved->trained : 0;
    plan->runs =
        o->runs ? o->runs
        : single || plan->measure == TD_MEASURE_STRENGTH ||
                (plan->setup_of[0]->draws_features ? plan->report == TD_REPORT_WEIGHTS : sweeps)
            ? 1
            : DEFAULT_RUNS;
    const bool endless = (trap != SIZE_MAX || plan->task.is_average) && !o->max_steps;
    if (trap == SIZE_MAX) trap = 0;
    REFUSE_IF(o->steps && o->episodes,
              "--steps and --episodes both give the length of a run; use one");
    if (endless && !o->steps && (o->episodes || (has_gamma_of_1(plan) && !plan->task.is_average)))
        return td_fail(error,
                       "from state '%s' an episode can never end; use --steps with a --gamma below "
                       "1 or --average, or cut episodes with --max-steps",
                       td_state_label(plan->task.env, trap).text);
    for (size_t i = 0; endless && i < plan->settings.count; i++)
        REFUSE_IF(td_waits_for_ending(&plan->settings.items[i]),
                  "'%s' learns when an episode ends, and from state '%s' none can; cut episodes "
                  "with --max-steps",
                  plan->settings.names[i], td_state_label(plan->task.env, trap).text);
    plan->by_steps = o->steps || endless || sweeps;
    REFUSE_IF(plan->trained && plan->task.saved->by_steps != plan->by_steps,
              "%s has counted its training in the other unit; go on with %s", o->load,
              plan->by_steps ? "--episodes" : "--steps");
    plan->budget = o->steps      ? o->steps
                   : sweeps      ? DEFAULT_SWEEPS
                   : endless     ? DEFAULT_STEPS
                   : o->episodes ? o->episodes
                                 : DEFAULT_EPISODES;
    if (o->at.count && !o->steps && !o->episodes &&
        o->at.items[o->at.count - 1] <= TD_LARGEST_WHOLE && o->at.items[o->at.count - 1] >= 1)
        plan->budget = (uint64_t)o->at.items[o->at.count - 1];
    if (plan->by_steps && !o->measure && plan->measure == TD_MEASURE_RETURN)
        plan->measure = TD_MEASURE_REWARD;
    return TD_OK;
}

static uint64_t default_spacing(const td_plan *plan) {
    if (plan->measure == TD_MEASURE_STRENGTH) return td_divide_up(plan->budget, STRENGTH_ROWS);
    if (plan->by_steps) return td_divide_up(plan->budget, DEFAULT_ROWS);
    uint64_t every = 1;
    while (plan->budget / every > MOST_DEFAULT_ROWS) every *= 10;
    return every;
}

static td_status set_marks(td_plan *plan, const td_options *o, td_error *error) {
    plan->at = o->at;
    for (size_t i = 0; i < o->at.count; i++) {
        const double time = o->at.items[i];
        REFUSE_IF(
            !(time >= 0 && time <= (double)plan->budget && time == floor(time)) ||
                (i && time <= o->at.items[i - 1]),
            "--at " TD_NUMBER
            " is out of place; give rising whole numbers from 0 to the end of the run, " TD_NUMBER,
            time, (double)plan->budget);
    }
    plan->every = o->every        ? td_least(o->every, plan->budget)
                  : plan->measure ? default_spacing(plan)
                                  : plan->budget;
    const bool from_zero = td_is_of_values(plan->measure) || plan->measure == TD_MEASURE_STRENGTH ||
                           plan->measure == TD_MEASURE_EPISODES || (o->every && !plan->measure);
    REFUSE_IF(plan->measure && o->at.count && !from_zero && o->at.items[0] == 0,
              "--measure %s has no value before the first step; start --at from 1",
              td_measure_names[plan->measure]);
    plan->first_mark = from_zero ? 0 : plan->every;
    plan->mark_count = o->at.count    ? o->at.count
                       : plan->budget ? td_divide_up(plan->budget, plan->every) + from_zero
                                      : 1;

    const char *const *statistics = plan->task.env->statistics;
    while (statistics && statistics[plan->statistic_count] &&
           plan->statistic_count < TD_MAX_REWARDS)
        plan->statistic_count++;
    const size_t per_mark =
        plan->report == TD_REPORT_WEIGHTS ? plan->setup_of[0]->weight_count
        : td_records_values(plan)         ? plan->setup_of[0]->keys << td_records_visits(plan)
        : plan->command == TD_PLAY        ? TD_PLAYED_STATISTICS + plan->statistic_count
                                          : 1;
    const size_t copies = plan->report == TD_REPORT_SUMMARY ? 1 : plan->settings.count;
    REFUSE_IF(plan->mark_count > MOST_RECORDED / copies / per_mark,
              "the result would have more than %d numbers; use a larger --every, or fewer settings "
              "or snapshots",
              MOST_RECORDED);
    plan->record_length = plan->mark_count * per_mark;
    return TD_OK;
}

/* A setup's error is tracked from step to step, unless its marks are far enough apart to add it up
 * anew. The drivers all follow this choice, as the two round differently. */
static void choose_tracking(const td_plan *plan, td_setup *setup) {
    double length = setup->chain.slots ? td_typical_length(&setup->chain) : (double)setup->keys;
    if (plan->max_steps) length = fmin(length, (double)plan->max_steps);
    setup->gauge.tracked = (double)plan->every * (plan->by_steps ? 1 : length) <
                           RECOUNTS_PER_UPDATE * (double)setup->keys;
}

/* Lines need every state, but in a heat map an unvisited one would show as its initial value. */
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
    TRY(set_clock(plan, o, trap, error));
    if (o->save) TRY(describe_learner(arena, plan, error));
    TRY(td_check_plan(plan, o, error));
    plan->blanks_unvisited = blanks_unvisited(plan, o);
    TRY(set_marks(plan, o, error));
    choose_opponent(plan, o);
    for (size_t i = 0; plan->measure == TD_MEASURE_RMS && i < setups.count; i++)
        choose_tracking(plan, setups.items[i]);
    return TD_OK;
}
