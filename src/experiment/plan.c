#include "experiment/plan.h"

#include "base/number.h"
#include "experiment/settings.h"
#include "experiment/setup.h"
#include "model/reach.h"

#include <math.h>

enum {
    DEFAULT_EPISODES = 100,
    DEFAULT_RUNS = 100,
    DEFAULT_STEPS = 10000,
    DEFAULT_ROWS = 100,
    MOST_DEFAULT_ROWS = 100000,
    STRENGTH_ROWS = 20,
    SHORTEST_PLAY_CUT = 10000,
    FEWEST_TEST_GAMES = 20,
    GAMES_PER_TEST_GAME = 40,
    RECOUNTS_PER_UPDATE = 4, /* keys whose errors are added up in the time that one is tracked */
    MOST_RECORDED = 20000000,
};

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
    else if (o->epsilon.count || o->anneal_epsilon.count)
        plan->policy = TD_EGREEDY;
    else if (!env->world.choose)
        plan->policy = plan->command == TD_PLAY || env->world.greedy ? TD_GREEDY : TD_EGREEDY;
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
    const td_setting defaults = {.method = on_actions ? TD_SARSA : TD_TD,
                                 .alpha.size = TD_DEFAULT_ALPHA,
                                 .update = o->update,
                                 .epsilon = td_default_epsilon(plan->policy)};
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
    const bool only_shown = plan->command == TD_PLAY && plan->report == TD_REPORT_VALUES;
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
        else if (o->at.count || (plan->command == TD_PREDICT && !exact && !world && !o->measure))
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
    return td_find_trap(model, setup->policy, reachable, trap, error);
}

static td_status build_setup(td_arena *arena, const td_plan *plan, const td_options *o,
                             td_setup *setup, td_error *error) {
    const td_task *task = &plan->task;
    const bool fixed = !plan->follows_values && !td_is_world(task->env);
    if (fixed) TRY(td_fix_policy(arena, task, o, setup, error));
    if (fixed && td_lists_outcomes(task)) TRY(td_ready_sampling(arena, task, setup, error));
    if (plan->measure == TD_MEASURE_RMS || (plan->command == TD_PREDICT && td_lists_outcomes(task)))
        TRY(td_find_truth(arena, task, setup, error));
    return plan->command == TD_PLAY && !task->saved
               ? TD_OK
               : td_represent_values(arena, task, o, setup, error);
}

typedef VECTOR(td_setup *) setup_list;

static td_status build_setups(td_arena *arena, td_plan *plan, const td_options *o,
                              setup_list *setups, size_t *trap, td_error *error) {
    ALLOCATE(arena, plan->setup_of, plan->settings.count);
    for (size_t i = 0; i < plan->settings.count; i++) {
        const td_setting *setting = &plan->settings.items[i];
        const double epsilon = plan->follows_values ? 0 : setting->epsilon;
        td_values values = TD_DEFAULT_VALUES;
        TRY(find_values(plan, o, setting, &values, error));
        for (size_t g = 0; g < setups->count; g++)
            if (setups->items[g]->values == values && setups->items[g]->epsilon == epsilon)
                plan->setup_of[i] = setups->items[g];
        if (plan->setup_of[i]) continue;

        td_setup *setup = NULL;
        ALLOCATE(arena, setup, 1);
        *setup = td_bare_setup(&plan->task, values, epsilon);
        TRY(build_setup(arena, plan, o, setup, error));
        TRY(find_trap(plan, setup, trap, error));
        PUSH(arena, *setups, setup);
        plan->setup_of[i] = setup;
    }
    return TD_OK;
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
    plan->trained = plan->task.saved ? plan->task.saved->trained : 0;
    plan->runs = o->runs                                          ? o->runs
                 : single || plan->measure == TD_MEASURE_STRENGTH ? 1
                                                                  : DEFAULT_RUNS;
    const bool endless = trap != SIZE_MAX && !o->max_steps;
    REFUSE_IF(o->steps && o->episodes,
              "--steps and --episodes both give the length of a run; use one");
    if (endless && !o->steps && (o->episodes || plan->task.gamma == 1))
        return td_fail(error,
                       "from state '%s' an episode can never end; use --steps with a --gamma below "
                       "1, or cut episodes with --max-steps",
                       td_state_label(plan->task.env, trap).text);
    for (size_t i = 0; endless && i < plan->settings.count; i++)
        REFUSE_IF(td_waits_for_ending(&plan->settings.items[i]),
                  "'%s' learns when an episode ends, and from state '%s' none can; cut episodes "
                  "with --max-steps",
                  plan->settings.names[i], td_state_label(plan->task.env, trap).text);
    plan->by_steps = o->steps || endless;
    REFUSE_IF(plan->trained && plan->task.saved->by_steps != plan->by_steps,
              "%s has counted its training in the other unit; go on with %s", o->load,
              plan->by_steps ? "--episodes" : "--steps");
    plan->budget = o->steps      ? o->steps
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
    plan->every = !plan->measure ? plan->budget
                  : o->every     ? td_least(o->every, plan->budget)
                                 : default_spacing(plan);
    const bool from_zero = plan->measure == TD_MEASURE_RMS ||
                           plan->measure == TD_MEASURE_STRENGTH ||
                           plan->measure == TD_MEASURE_EPISODES;
    plan->first_mark = from_zero ? 0 : plan->every;
    plan->mark_count = o->at.count    ? o->at.count
                       : plan->budget ? td_divide_up(plan->budget, plan->every) + from_zero
                                      : 1;

    const char *const *statistics = plan->task.env->statistics;
    while (statistics && statistics[plan->statistic_count] &&
           plan->statistic_count < TD_MAX_REWARDS)
        plan->statistic_count++;
    const size_t per_mark = td_records_values(plan) ? plan->setup_of[0]->keys
                            : plan->command == TD_PLAY
                                ? TD_PLAYED_STATISTICS + plan->statistic_count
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
    setup->truth.tracked = (double)plan->every * (plan->by_steps ? 1 : length) <
                           RECOUNTS_PER_UPDATE * (double)setup->keys;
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

static td_saved describe_learner(const td_plan *plan, const td_options *o) {
    const td_task *task = &plan->task;
    const td_setup *setup = plan->setup_of[0];
    return (td_saved){.problem = task->env->name,
                      .fingerprint = td_fingerprint(task, setup),
                      .settings = task->env->settings,
                      .values = setup->values,
                      .gamma = task->gamma,
                      .by_steps = plan->by_steps,
                      .features = task->saved ? task->saved->features : o->features,
                      .groups = task->saved ? task->saved->groups : o->groups,
                      .net = setup->shape ? setup->shape->text : ""};
}

td_status td_make_plan(td_arena *arena, td_command command, const td_env *env, const td_options *o,
                       td_plan *plan, td_error *error) {
    *plan = (td_plan){.command = command,
                      .own_policy = o->own_policy,
                      .temperature = o->temperature.count ? o->temperature.items[0] : 1,
                      .alpha_schedule = o->anneal_alpha,
                      .epsilon_schedule = o->anneal_epsilon,
                      .temperature_schedule = o->anneal_temperature,
                      .own_opponent = o->own_opponent,
                      .threads = o->threads,
                      .listener = {o->progress, o->progress_data},
                      .save_path = o->save};
    setup_list setups = {0};
    size_t trap = SIZE_MAX;
    TRY(td_open_task(arena, env, o, &plan->task, error));
    choose_policy(plan, o);
    choose_report(plan, o);
    TRY(list_settings(arena, plan, o, error));
    TRY(build_setups(arena, plan, o, &setups, &trap, error));
    TRY(set_clock(plan, o, trap, error));
    if (o->save) plan->to_save = describe_learner(plan, o);
    TRY(td_check_plan(plan, o, error));
    TRY(set_marks(plan, o, error));
    choose_opponent(plan, o);
    for (size_t i = 0; plan->measure == TD_MEASURE_RMS && i < setups.count; i++)
        choose_tracking(plan, setups.items[i]);
    return TD_OK;
}
