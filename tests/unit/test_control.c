/* Control, prediction and the fed learner against the book's agents, through the public headers. */
#include "unit/support.h"
#include "unit/textbook_agent.h"

#include <stdlib.h>

enum { STATES = 8, MANY_RUNS = 19 /* more than go side by side, and not a multiple of those */ };

enum { ONE_STEP_METHODS = 3 }; /* they come first */
static const td_setting ACTION_METHODS[] = {{.method = TD_SARSA},
                                            {.method = TD_EXPECTED_SARSA},
                                            {.method = TD_Q_LEARNING},
                                            {TD_SARSA, .n_step = 2},
                                            {TD_SARSA, .n_step = 5},
                                            {TD_SARSA, .lambda = 0.6},
                                            {TD_SARSA, .lambda = 0.9, .trace = TD_REPLACING},
                                            {TD_SARSA, .lambda = 0.8, .trace = TD_TRUE_ONLINE},
                                            {.method = TD_MC},
                                            {.method = TD_FIRST_VISIT_MC},
                                            {TD_LAMBDA_RETURN, .lambda = 0.7},
                                            {.method = TD_DOUBLE_Q}};

typedef enum {
    PLAIN,
    UNDISCOUNTED,
    AVERAGES,
    AVERAGES_WITH_PRIOR,
    PER_EPISODE,
    CUT,
    BY_STEPS,
    ANNEALED,
    ANNEALED_BY_STEPS,
    GREEDY, /* this and the rest are for control only */
    SOFTMAX,
    ANNEALED_SOFTMAX,
    VARIATION_COUNT,
} variation;

static const double FALLING[] = {3, 0.5, 15, 0.125}, COOLING[] = {0, 2, 12, 0.5};

/* Gives false where the method is not defined with the variation. */
static bool vary(textbook_experiment *x, variation how) {
    const bool controls = x->policy != TD_UNIFORM;
    if (how == UNDISCOUNTED) x->gamma = 1;
    if (how == AVERAGES) x->setting.alpha = (td_alpha){.averages = true};
    if (how == AVERAGES_WITH_PRIOR) x->setting.alpha = (td_alpha){.averages = true, .prior = 2};
    if (how == PER_EPISODE) x->setting.update = TD_PER_EPISODE;
    if (how == CUT) x->max_steps = 4;
    if (how == BY_STEPS || how == ANNEALED_BY_STEPS) {
        x->by_steps = true;
        x->budget = 90;
    }
    if (how == ANNEALED || how == ANNEALED_BY_STEPS) {
        x->anneal_alpha = (td_numbers){FALLING, 4};
        if (controls) x->anneal_epsilon = x->anneal_alpha;
    }
    if (how == GREEDY) x->setting.epsilon = 0;
    if (how == GREEDY || how == ANNEALED_BY_STEPS) x->max_steps = 11;
    if (how == SOFTMAX || how == ANNEALED_SOFTMAX) x->policy = TD_SOFTMAX;
    if (how == ANNEALED_SOFTMAX) x->anneal_temperature = (td_numbers){COOLING, 4};

    if (how >= GREEDY && !controls) return false;
    if (x->setting.method >= TD_Q_LEARNING && !controls) return false;
    if (x->values == TD_STATE_VALUES && x->setting.method == TD_SARSA) x->setting.method = TD_TD;
    if (x->values == TD_STATE_VALUES && x->setting.method > TD_SARSA) return false;
    if (x->values != TD_ACTION_VALUES && x->setting.method == TD_DOUBLE_Q) return false;
    return (x->setting.trace != TD_TRUE_ONLINE && x->setting.method != TD_DOUBLE_Q) ||
           (x->setting.update == TD_ONLINE && !x->setting.alpha.averages);
}

/* ---- Problems */

typedef struct {
    uint64_t seed;
    size_t actions, outcomes, starts;
    bool ragged; /* some states have fewer actions */
} shape;

/* Each state's first outcome leads to the next state, and the last state's to the end. So all
 * states are reached, and episodes can always end. Every step costs, so no loop pays. */
static void list_outcomes(void *data, size_t state, size_t action, td_list *list) {
    const shape *s = data;
    td_rng rng = td_random_stream(s->seed, state * s->actions + action);
    if (s->ragged && action > state % s->actions) return;
    for (size_t i = 0; i < s->outcomes; i++) {
        const size_t next = action + i ? td_random_below(&rng, STATES + 2) : state + 1;
        td_add_outcome(list,
                       (td_outcome){next, -0.1 - td_random_unit(&rng), 1 / (double)s->outcomes,
                                    next < STATES ? TD_RUNNING : TD_TERMINATED});
    }
}

static double first_states(void *data, size_t state) { return state < ((shape *)data)->starts; }

static const td_env *problem_of(shape s) {
    shape *kept = new_zeros(1, sizeof s);
    td_env *env = new_zeros(1, sizeof *env);
    *kept = s;
    *env = (td_env){.data = kept,
                    .states = STATES,
                    .actions = s.actions,
                    .outcomes = list_outcomes,
                    .start_weight = first_states};
    return env;
}

static textbook_problem *read_problem(const td_env *env) {
    textbook_problem *p = new_zeros(1, sizeof *p);
    textbook_read_problem(env, p);
    return p;
}

static textbook_experiment experiment_on(const td_env *env, td_policy policy, td_values values) {
    return (textbook_experiment){.problem = read_problem(env),
                                 .setting = {.alpha.size = 0.125, .epsilon = 0.25},
                                 .values = values,
                                 .gamma = 0.9,
                                 .initial_value = -0.5,
                                 .policy = policy,
                                 .temperature = 0.7,
                                 .budget = 20};
}

static textbook_experiment with_method(textbook_experiment x, td_setting method) {
    method.alpha = x.setting.alpha;
    method.epsilon = x.setting.epsilon;
    x.setting = method;
    return x;
}

/* ---- The same experiment in the library */

static td_numbers one_number(double number) {
    double *kept = new_zeros(1, sizeof number);
    *kept = number;
    return (td_numbers){kept, 1};
}

static const char *policy_file_of(const textbook_experiment *x) {
    const char *path = scratch_path();
    FILE *file = fopen(path, "w");
    assert_non_null(file);
    fputs("state,action,probability\n", file);
    for (size_t state = 0; state < x->problem->states; state++)
        for (size_t action = 0; action < x->problem->actions[state]; action++)
            fprintf(file, "%zu,%zu,%.17g\n", state, action, x->fixed[state][action]);
    assert_int_equal(fclose(file), 0);
    return path;
}

static td_options options_of(const textbook_experiment *x, size_t runs) {
    const td_setting *s = &x->setting;
    td_options o = {.methods = &s->method,
                    .method_count = 1,
                    .alphas = &s->alpha,
                    .alpha_count = !x->anneal_alpha.count,
                    .trace = s->trace,
                    .update = s->update,
                    .values = x->values,
                    .gamma = {&x->gamma, 1},
                    .init = td_format(&test_arena, "%g", x->initial_value),
                    .policy = x->fixed ? TD_DEFAULT_POLICY : x->policy,
                    .policy_file = x->fixed ? policy_file_of(x) : NULL,
                    .anneal_alpha = x->anneal_alpha,
                    .anneal_epsilon = x->anneal_epsilon,
                    .anneal_temperature = x->anneal_temperature,
                    .episodes = x->by_steps ? 0 : x->budget,
                    .steps = x->by_steps ? x->budget : 0,
                    .max_steps = x->max_steps,
                    .runs = runs,
                    .seed = x->seed};
    if (s->lambda > 0) o.lambda = one_number(s->lambda);
    if (s->n_step) o.n_step = one_number((double)s->n_step);
    if (x->policy == TD_EGREEDY && !x->anneal_epsilon.count) o.epsilon = one_number(s->epsilon);
    if (x->policy == TD_SOFTMAX && !x->anneal_temperature.count)
        o.temperature = one_number(x->temperature);
    return o;
}

static char case_name[100];               /* for a failure's message */
static size_t reports_from[DRIVER_COUNT]; /* in the present test */

static const td_table *report_of(const textbook_experiment *x, const td_env *env, td_options o) {
    library_call *call = x->policy == TD_UNIFORM ? td_predict : td_control;
    reports_from[driver_of(call, env, o)]++;
    return run(call, env, o);
}

static void assert_drivers_were(bool agent, bool sampled, bool lanes) {
    assert_int_equal(reports_from[AGENT_DRIVER] > 0, agent);
    assert_int_equal(reports_from[SAMPLES_DRIVER] > 0, sampled);
    assert_int_equal(reports_from[LANES_DRIVER] > 0, lanes);
}

static int forget_drivers(void **unused) {
    memset(reports_from, 0, sizeof reports_from);
    return 0;
}

static void assert_agrees(double actual, double expected, const char *what, size_t where) {
    if (!isfinite(expected) || !(fabs(actual - expected) <= 1e-8 * (1 + fabs(expected))))
        fail_msg("%s: %s %zu is %.17g, and the book has %.17g", case_name, what, where, actual,
                 expected);
}

static void assert_curve(const textbook_experiment *x, const td_env *env, td_options o,
                         td_measure measure, const char *what, const double *expected) {
    o.measure = measure;
    o.every = 1;
    const td_table *curve = report_of(x, env, o);
    const size_t first = measure != TD_MEASURE_RMS && measure != TD_MEASURE_EPISODES;
    assert_int_equal(td_table_rows(curve), x->budget + 1 - first);
    for (size_t time = first; time <= x->budget; time++) {
        assert_near(td_table_number(curve, time - first, 0), (double)time, 0);
        assert_agrees(td_table_number(curve, time - first, 1), expected[time], what, time);
    }
}

static size_t action_named(const td_env *env, size_t state, const char *name) {
    for (size_t action = 0; env->action_name && action < env->actions; action++) {
        char text[TD_NAME_SIZE];
        env->action_name(env->data, state, action, text);
        if (strcmp(text, name) == 0) return action;
    }
    return strtoul(name, NULL, 10);
}

/* Whatever was visited has its row. What was not may be left out, or shown as unknown. */
static void assert_values(const textbook_experiment *x, const td_env *env, const td_table *table,
                          size_t column, const textbook_results *book) {
    bool shown[MOST_ENTRIES] = {0};
    for (size_t row = 0; row < td_table_rows(table); row++) {
        const size_t state = strtoul(td_table_text(table, row, 0), NULL, 10);
        const size_t action = x->values == TD_ACTION_VALUES
                                  ? action_named(env, state, td_table_text(table, row, 1))
                                  : 0;
        const size_t entry = textbook_entry(x, state, action);
        const double value = td_table_number(table, row, column);
        if (book->visited[entry] || !isnan(value))
            assert_agrees(value, book->Q[entry], "entry", entry);
        shown[entry] = true;
    }
    for (size_t entry = 0; entry < MOST_ENTRIES; entry++)
        assert_true(shown[entry] || !book->visited[entry]);
}

static void assert_reports(const textbook_experiment *x, const td_env *env, size_t runs) {
    textbook_results book;
    textbook_run(x, runs, &book);
    td_options o = options_of(x, runs);
    if (env->outcomes) assert_curve(x, env, o, TD_MEASURE_RMS, "rms at", book.rms);
    if (x->by_steps) {
        assert_curve(x, env, o, TD_MEASURE_REWARD, "reward at", book.rewards);
        assert_curve(x, env, o, TD_MEASURE_EPISODES, "episodes at", book.episodes);
    } else {
        assert_curve(x, env, o, TD_MEASURE_RETURN, "return at", book.rewards);
        assert_curve(x, env, o, TD_MEASURE_LENGTH, "length at", book.length);
    }
    o.report = TD_REPORT_VALUES;
    const td_table *values = report_of(x, env, o);
    assert_values(x, env, values, td_table_columns(values) - 1, &book);
}

static void assert_one_run_and_many(const textbook_experiment *x, const td_env *env) {
    assert_reports(x, env, 1);
    assert_reports(x, env, MANY_RUNS);
}

typedef void check(const textbook_experiment *x, const td_env *env);

/* Every method in every variation, each with a seed of its own. */
static void check_all(check *assert_case, textbook_experiment base, const td_env *env) {
    for (size_t m = 0; m < COUNT_OF(ACTION_METHODS); m++)
        for (variation how = PLAIN; how < VARIATION_COUNT; how++) {
            textbook_experiment x = with_method(base, ACTION_METHODS[m]);
            x.seed = m * VARIATION_COUNT + how;
            snprintf(case_name, sizeof case_name, "method %zu, variation %d, values %d", m,
                     (int)how, (int)x.values);
            if (vary(&x, how)) assert_case(&x, env);
        }
}

/* ---- Tests */

TEST(control_with_action_values_is_the_books) {
    const shape shapes[] = {{1, 3, 3, 3, false}, {2, 4, 2, 1, true}, {3, 2, 1, 2, false}};
    for (size_t i = 0; i < COUNT_OF(shapes); i++) {
        const td_env *env = problem_of(shapes[i]);
        check_all(assert_one_run_and_many, experiment_on(env, TD_EGREEDY, TD_ACTION_VALUES), env);
    }
    assert_drivers_were(true, false, true);
}

TEST(control_with_state_and_afterstate_values_is_the_books) {
    const td_env *env = problem_of((shape){4, 3, 1, 3, false});
    check_all(assert_one_run_and_many, experiment_on(env, TD_EGREEDY, TD_STATE_VALUES), env);
    check_all(assert_one_run_and_many, experiment_on(env, TD_EGREEDY, TD_AFTERSTATE_VALUES), env);
    assert_drivers_were(true, false, false);
}

/* Rewards are whole numbers here, so values tie often. With a lambda or two estimates, rounding
 * decides such ties, so those methods follow softmax, for which a last digit does not matter. */
TEST(control_on_the_cliff_is_the_books) {
    const td_env *env = problem("cliff", NULL);
    for (size_t m = 0; m < COUNT_OF(ACTION_METHODS); m++) {
        textbook_experiment x =
            with_method(experiment_on(env, TD_EGREEDY, TD_ACTION_VALUES), ACTION_METHODS[m]);
        x.gamma = 1;
        x.initial_value = 0;
        x.setting.epsilon = 0.1;
        x.max_steps = m < ONE_STEP_METHODS ? 0 : 40;
        if (x.setting.lambda > 0 || x.setting.method == TD_DOUBLE_Q) x.policy = TD_SOFTMAX;
        snprintf(case_name, sizeof case_name, "method %zu", m);
        assert_one_run_and_many(&x, env);
    }
    assert_drivers_were(true, false, true);
}

TEST(prediction_is_the_books) {
    const td_env *env = problem_of((shape){5, 2, 4, 2, false});
    check_all(assert_one_run_and_many, experiment_on(env, TD_UNIFORM, TD_ACTION_VALUES), env);
    assert_drivers_were(false, true, true);
    check_all(assert_one_run_and_many, experiment_on(env, TD_UNIFORM, TD_STATE_VALUES), env);
    assert_drivers_were(false, true, true);
}

TEST(each_step_size_of_a_sweep_is_the_books) {
    enum { ALPHAS = 14 };
    td_alpha alphas[ALPHAS] = {{0}};
    for (size_t i = 0; i < ALPHAS; i++) alphas[i].size = 0.02 * (double)(i + 1);
    const td_env *env = problem_of((shape){6, 2, 2, 1, false});
    for (size_t m = 0; m < COUNT_OF(ACTION_METHODS); m++) {
        textbook_experiment x =
            with_method(experiment_on(env, TD_UNIFORM, TD_ACTION_VALUES), ACTION_METHODS[m]);
        if (!vary(&x, PLAIN)) continue;
        td_options o = options_of(&x, 3);
        o.alphas = alphas;
        o.alpha_count = ALPHAS;
        o.report = TD_REPORT_VALUES;
        const td_table *values = report_of(&x, env, o);
        for (size_t i = 0; i < ALPHAS; i++) {
            textbook_results book;
            x.setting.alpha = alphas[i];
            textbook_run(&x, 3, &book);
            snprintf(case_name, sizeof case_name, "method %zu, alpha %g", m, alphas[i].size);
            assert_values(&x, env, values, td_table_columns(values) - ALPHAS + i, &book);
        }
    }
    assert_drivers_were(false, true, false);
}

TEST(control_and_an_uneven_policy_in_a_simulator_are_the_books) {
    static const double UNEVEN[STATES][MOST_ACTIONS] = {
        {0.5, 0.3, 0.2}, {0.1, 0.1, 0.8}, {0.25, 0.7, 0.05}, {0.6, 0.2, 0.2},
        {0.3, 0.3, 0.4}, {0.2, 0.5, 0.3}, {0.9, 0.05, 0.05}, {0.4, 0.45, 0.15}};
    const td_env *listed = problem_of((shape){7, 3, 3, STATES, false});
    const td_env simulator = textbook_simulator(read_problem(listed));
    textbook_experiment x = experiment_on(listed, TD_EGREEDY, TD_ACTION_VALUES);
    check_all(assert_one_run_and_many, x, &simulator);
    x.policy = TD_UNIFORM;
    x.fixed = UNEVEN;
    check_all(assert_one_run_and_many, x, &simulator);
    assert_drivers_were(true, false, false);
}

typedef struct {
    td_learner *learner;
    size_t entries, steps;
} pupil;

static void feed_and_compare(void *data, const td_transition *step, const double *Q) {
    pupil *p = data;
    double values[MOST_ENTRIES];
    assert_ok(td_learner_feed(p->learner, step, &test_error));
    assert_ok(td_learner_values(p->learner, values, &test_error));
    p->steps++;
    for (size_t i = 0; i < p->entries; i++) assert_agrees(values[i], Q[i], "step", p->steps);
}

static void assert_fed_learner(const textbook_experiment *x, const td_env *env) {
    if (x->anneal_alpha.count || x->policy == TD_SOFTMAX) return; /* td_setting has neither */
    if (x->setting.method == TD_DOUBLE_Q) return;                 /* it tosses its own coins */
    pupil p = {.entries = textbook_entry(x, env->states, 0)};
    assert_ok(td_learner_create(&x->setting, env->states,
                                x->values == TD_ACTION_VALUES ? env->actions : 0, x->gamma,
                                x->initial_value, &p.learner, &test_error));
    textbook_experiment watched = *x;
    watched.on_step = feed_and_compare;
    watched.data = &p;
    textbook_results book;
    textbook_run(&watched, 1, &book);
    td_learner_free(p.learner);
    assert_true(p.steps >= x->budget);
}

TEST(a_fed_learner_has_the_books_values_after_every_step) {
    const td_env *env = problem_of((shape){8, MOST_ACTIONS, 2, 2, false});
    check_all(assert_fed_learner, experiment_on(env, TD_EGREEDY, TD_ACTION_VALUES), env);
    check_all(assert_fed_learner, experiment_on(env, TD_UNIFORM, TD_STATE_VALUES), env);
}

/* Each state is left once, with alpha 1, so its value is the sum of the next n rewards. */
TEST(an_n_step_return_is_not_rounded_by_a_reward_outside_it) {
    enum { LENGTH = 12 };
    for (size_t n = 2; n <= 5; n++)
        for (size_t vast = 0; vast < LENGTH; vast++) {
            td_learner *learner = NULL;
            double values[LENGTH];
            assert_ok(td_learner_create(&(td_setting){.alpha.size = 1, .n_step = n}, LENGTH, 0, 1,
                                        0, &learner, &test_error));
            for (size_t t = 0; t < LENGTH; t++) {
                const td_transition step = {t,     0, t == vast ? 1e20 : 1,
                                            t + 1, 0, t + 1 < LENGTH ? TD_RUNNING : TD_TERMINATED};
                assert_ok(td_learner_feed(learner, &step, &test_error));
            }
            assert_ok(td_learner_values(learner, values, &test_error));
            td_learner_free(learner);
            for (size_t t = 0; t < LENGTH; t++)
                assert_near(values[t],
                            t <= vast && vast < t + n ? 1e20 : (double)td_least(n, LENGTH - t), 0);
        }
}

#define CASE(name) cmocka_unit_test_setup(name, forget_drivers)

RUN_TESTS(CASE(control_with_action_values_is_the_books),
          CASE(control_with_state_and_afterstate_values_is_the_books),
          CASE(control_on_the_cliff_is_the_books), CASE(prediction_is_the_books),
          CASE(each_step_size_of_a_sweep_is_the_books),
          CASE(control_and_an_uneven_policy_in_a_simulator_are_the_books),
          CASE(a_fed_learner_has_the_books_values_after_every_step),
          CASE(an_n_step_return_is_not_rounded_by_a_reward_outside_it))
