/* The drivers against the textbook and against one another, and the library's edges. */
#include "drive/job.h"
#include "experiment/options.h"
#include "experiment/plan.h"
#include "unit/support.h"
#include "unit/textbook.h"

#include <stdlib.h>

static void assert_same_column(const td_table *a, size_t a_column, const td_table *b,
                               size_t b_column) {
    assert_true(td_table_rows(a) > 1);
    assert_int_equal(td_table_rows(a), td_table_rows(b));
    for (size_t row = 0; row < td_table_rows(a); row++)
        assert_near(td_table_number(a, row, a_column), td_table_number(b, row, b_column), 0);
}

/* A comparison of drivers is empty if both sides come from the same one. */
static const td_table *run_by(driver_kind expected, library_call *call, const td_env *env,
                              td_options o) {
    assert_int_equal(driver_of(call, env, o), expected);
    return run(call, env, o);
}

static size_t number_in(const td_table *table, size_t row, size_t column) {
    return strtoul(td_table_text(table, row, column), NULL, 10);
}

/* The steps report gives a run's transitions. The book must then reach the same RMS error. */
TEST(curves_are_the_textbooks_on_the_same_transitions) {
    const td_setting settings[] = {
        {.method = TD_TD}, {.method = TD_MC}, {.lambda = 0.8}, {.n_step = 3}};
    for (size_t n = 0; n < 2 * COUNT_OF(settings); n++) {
        textbook book = {.setting = settings[n / 2], .gamma = 0.9, .weights = n % 2 ? 120 : 6};
        book.setting.alpha.size = 0.1;
        const td_env *env =
            random_problem((random_shape){n, book.weights, 2, 3, 0.2, .anywhere = true});
        td_options o = {.methods = &book.setting.method,
                        .method_count = 1,
                        .gamma = TD_NUMBERS(0.9),
                        .episodes = 60,
                        .runs = 1,
                        .max_steps = 9};
        if (book.setting.lambda > 0) o.lambda = (td_numbers){&book.setting.lambda, 1};
        const double three = 3;
        if (book.setting.n_step) o.n_step = (td_numbers){&three, 1};
        const td_table *curve = run_by(SAMPLES_DRIVER, td_predict, env, o),
                       *exact = run(td_solve, env, (td_options){.gamma = o.gamma});
        o.report = TD_REPORT_STEPS;
        const td_table *steps = run_by(AGENT_DRIVER, td_predict, env, o);

        td_transition episode[9];
        size_t episodes = 0;
        for (size_t row = 0, length = 0; row < td_table_rows(steps); row++) {
            const char ending = *td_table_text(steps, row, 5);
            episode[length++] = (td_transition){
                number_in(steps, row, 1), 0, td_table_number(steps, row, 3),
                number_in(steps, row, 4), 0, ending == 't' ? TD_TERMINATED : TD_RUNNING};
            if (ending == 'r') continue;
            textbook_learn(&book, episode, length);
            length = 0;
            double sum = 0;
            for (size_t state = 0; state < book.weights; state++)
                sum += pow(book.w[state] - td_table_number(exact, state, 1), 2);
            assert_near(td_table_number(curve, ++episodes, 1), sqrt(sum / (double)book.weights),
                        1e-11);
        }
        assert_int_equal(episodes, 60);
    }
}

static const td_setting SETTINGS[] = {{.method = TD_TD},
                                      {.method = TD_MC},
                                      {.method = TD_FIRST_VISIT_MC},
                                      {.n_step = 3},
                                      {.lambda = 0.8},
                                      {.lambda = 0.5, .trace = TD_REPLACING},
                                      {.lambda = 0.9, .trace = TD_TRUE_ONLINE},
                                      {.method = TD_LAMBDA_RETURN, .lambda = 0.7},
                                      {.method = TD_SARSA},
                                      {.method = TD_SARSA, .n_step = 7},
                                      {.method = TD_SARSA, .lambda = 0.9},
                                      {.method = TD_EXPECTED_SARSA},
                                      {.method = TD_Q_LEARNING},
                                      {.method = TD_DOUBLE_Q}};

static bool one_in(td_rng *rng, size_t count) { return !td_random_below(rng, count); }

/* A random mix of the options that the drivers each handle in their own way. */
static td_options random_options(td_rng *rng, const td_setting *s, td_command command) {
    static const double gamma = 0.9, alphas[] = {0, 0.3, 20, 0.02}, epsilons[] = {0, 0.5, 20, 0.05};
    static const td_alpha averaging = {.averages = true};
    double *n = new_zeros(1, sizeof *n);
    *n = (double)s->n_step;
    td_options o = {&s->method,
                    1,
                    .lambda = {&s->lambda, s->lambda > 0},
                    .n_step = {n, s->n_step > 0},
                    .trace = s->trace,
                    .gamma = {&gamma, 1},
                    .runs = 1 + td_random_below(rng, 40),
                    .seed = td_random_bits(rng)};
    const bool by_steps = one_in(rng, 3);
    *(by_steps ? &o.steps : &o.episodes) = by_steps ? 300 : 40;
    if (command == TD_CONTROL || one_in(rng, 3)) o.values = TD_ACTION_VALUES;
    if (one_in(rng, 3)) o.max_steps = 1 + td_random_below(rng, 12);
    /* A step size of 9 makes a run diverge, and the small one after it may bring it back. */
    static const double wild[] = {0, 9, 20, 9, 21, 0.5};
    if (one_in(rng, 4))
        o.anneal_alpha =
            command == TD_CONTROL && o.max_steps ? (td_numbers){wild, 6} : (td_numbers){alphas, 4};
    else if (one_in(rng, 4) && td_method_of(s)->averages_and_waits)
        o.alphas = &averaging, o.alpha_count = 1;
    if (command == TD_CONTROL && one_in(rng, 4))
        o.anneal_epsilon = (td_numbers){epsilons, 4};
    else if (command == TD_CONTROL && one_in(rng, 4))
        o.policy = TD_SOFTMAX;
    const td_measure measures[] = {TD_MEASURE_RMS, TD_MEASURE_RMS, TD_MEASURE_TD_ERROR,
                                   by_steps ? TD_MEASURE_REWARD : TD_MEASURE_RETURN,
                                   by_steps ? TD_MEASURE_EPISODES : TD_MEASURE_LENGTH};
    static const double times[] = {0, 1, 2, 7, 31, 40};
    const size_t first_time = td_random_below(rng, 3);
    if (one_in(rng, 4)) o.at = (td_numbers){times + first_time, 1 + td_random_below(rng, 4)};
    if (one_in(rng, 5)) {
        o.report = TD_REPORT_VALUES;
        return o;
    }
    o.measure = measures[td_random_below(rng, COUNT_OF(measures))];
    o.report = TD_REPORT_CURVE;
    if (!o.at.count)
        o.every = one_in(rng, 2) ? 1 : 1 + td_random_below(rng, 30);
    else if (!first_time) /* only the values can be measured at time 0 */
        o.measure = TD_MEASURE_RMS;
    return o;
}

static const double *records_from(td_driver *driver, const td_plan *plan) {
    td_progress progress = TD_PROGRESS(plan->listener, 0);
    const td_job job = {plan,
                        plan->setup_of[0],
                        0,
                        1,
                        0,
                        plan->runs,
                        new_zeros(plan->runs * plan->record_length, sizeof(double)),
                        .progress = &progress};
    assert_ok(driver(&job, &test_error));
    return job.records;
}

enum { FAST_DRIVERS = 4 };

/* Holds each driver that can take the plan to the one that takes single steps, and counts it. */
static void compare_drivers(const td_plan *plan, bool may_diverge, size_t *compared) {
    const struct {
        bool (*can)(const td_plan *, size_t);
        td_driver *drive;
    } drivers[FAST_DRIVERS] = {{td_can_sample, td_drive_samples},
                               {td_can_predict_in_lanes, td_predict_in_lanes_portable},
                               {td_can_control_in_lanes, td_control_in_lanes},
                               {td_can_predict_in_lanes, FASTEST(td_predict_in_lanes)}};
    const double *plain = records_from(td_drive_actions, plan);
    if (td_records_values(plan) && !may_diverge) assert_near(plain[TD_END], 0, 0);
    for (size_t d = 0; d < FAST_DRIVERS; d++) {
        if (!drivers[d].can(plan, 0) || td_needs_actor(plan, 0)) continue;
        const double *fast = records_from(drivers[d].drive, plan);
        compared[d]++;
        for (size_t i = 0; i < plan->runs * plan->record_length; i++)
            if (!(fast[i] == plain[i]) && !(may_diverge && isnan(fast[i]) && isnan(plain[i])))
                fail_msg("driver %zu, %s, seed %llu, number %zu, records of %zu: %.17g, not %.17g",
                         d, plan->settings.names[0], (unsigned long long)plan->seed, i,
                         plan->record_length, fast[i], plain[i]);
    }
}

TEST(every_driver_that_can_take_a_plan_gives_the_same_bits) {
    const td_env *envs[] = {problem("randomwalk", NULL),
                            random_problem((random_shape){1, 9, 4, 1, 0.3, true, true}),
                            random_problem((random_shape){2, 9, 4, 8, 0.1, true, false}),
                            random_problem((random_shape){3, 90, 3, 3, 0.3, false, true}),
                            random_problem((random_shape){4, 6, 9, 2, 0.3, false, false})};
    size_t compared[FAST_DRIVERS] = {0};
    for (uint64_t n = 0; n < 1500; n++) {
        SCOPED_ARENA(arena);
        td_rng rng = td_random_stream(0, n);
        const td_setting *s = &SETTINGS[td_random_below(&rng, COUNT_OF(SETTINGS))];
        const td_command command =
            td_method_of(s)->learns_optimal || one_in(&rng, 2) ? TD_CONTROL : TD_PREDICT;
        const size_t env = td_random_below(&rng, COUNT_OF(envs));
        td_options o = random_options(&rng, s, command);
        if (env == 1 && !o.max_steps)
            o.max_steps = 50; /* it is deterministic, so a policy can loop */
        td_plan plan;
        assert_ok(td_make_plan(&arena, command, envs[env], &o, &plan, &test_error));
        compare_drivers(&plan, o.anneal_alpha.count == 6, compared);
    }
    for (size_t d = 0; d < FAST_DRIVERS; d++) assert_true(compared[d] > 200);
}

/* Options for a method, in which each list that it takes has one value that is not the default. */
static td_options unusual_options(const td_method *method) {
    static const double gamma = 0.9, unusual = 0.4;
    const td_numbers one = {&unusual, 1}, none = {0};
#define UNUSUAL_ROW(name, list, ...) .name = td_takes(*method, list) ? one : none,
    return (td_options){method,
                        1,
                        .gamma = {&gamma, 1},
                        .episodes = 20,
                        .report = TD_REPORT_VALUES,
                        .lambda = td_takes(*method, TD_LAMBDA_LIST) ? one : none,
                        TD_TUNED_PARAMETERS(UNUSUAL_ROW)};
}

TEST(every_method_learns_alike_on_every_driver) {
    const td_env *env = random_problem((random_shape){2, 9, 4, 8, 0.1, true, false});
    const td_command commands[] = {TD_PREDICT, TD_CONTROL};
    for (td_method method = 0; td_method_names[method]; method++) {
        size_t plans = 0, compared[FAST_DRIVERS] = {0};
        for (size_t n = 0; n < 3 * COUNT_OF(commands); n++) {
            SCOPED_ARENA(arena);
            td_options o = unusual_options(&method);
            o.runs = (uint64_t[]){1, 8, 16}[n % 3];
            o.values = TD_ACTION_VALUES;
            if (td_check_options(commands[n / 3], &o, &test_error) != TD_OK) continue;
            td_plan plan;
            assert_ok(td_make_plan(&arena, commands[n / 3], env, &o, &plan, &test_error));
            compare_drivers(&plan, false, compared);
            plans++;
        }
        assert_true(plans > 0);
    }
}

/* `list` is one of those in `o`. Its value must give the same column after another value. */
static void check_list_against_value(const td_env *env, td_options *o, td_numbers *list) {
    if (!list->count) return;
    library_call *call = td_named_method(*o->methods)->learns_optimal ? td_control : td_predict;
    const td_numbers single = *list;
    const td_table *alone = run(call, env, *o);
    *list = TD_NUMBERS(0.7, *single.items);
    const td_table *both = run(call, env, *o);
    *list = single;
    assert_same_column(alone, td_table_columns(alone) - 1, both, td_table_columns(both) - 1);
}

TEST(every_list_of_every_method_runs_each_of_its_values) {
    const td_env *env = random_problem((random_shape){2, 9, 4, 8, 0.1, true, false});
    for (td_method method = 0; td_method_names[method]; method++) {
        td_options o = unusual_options(&method);
        o.runs = 2;
        check_list_against_value(env, &o, &o.lambda);
#define CHECK_LIST(name, ...) check_list_against_value(env, &o, &o.name);
        TD_TUNED_PARAMETERS(CHECK_LIST)
    }
}

TEST(declarations_that_the_drivers_cannot_serve_are_found) {
    const td_method_type flawed[] = {
        {.own = {{"h", TD_FADING_CORRECTION}}},
        {.own = {{"y", TD_SECOND_TRACE}}, .has_traces = true, .off_policy = TD_NEEDS_RATIOS},
        {.own = {{"m", TD_PLAIN_VECTOR}}, .on_networks = true},
        {.needs_pi = true, .off_policy = TD_TAKES_RATIOS},
        {.needs_probabilities = true, .target = TD_NEXT_VALUE}};
    for (size_t i = 0; i < COUNT_OF(flawed); i++) assert_non_null(td_flaw_in(&flawed[i]));
    assert_null(td_flaw_in(&(td_method_type){.own = {{"m", TD_PLAIN_VECTOR}}}));
}

TEST(a_column_is_the_same_alone_and_among_other_step_sizes) {
    const td_env *env = random_problem((random_shape){3, 90, 3, 3, 0.1, false, true});
    td_options o = {.runs = 37, .episodes = 90};
    const td_table *alone = run_by(LANES_DRIVER, td_predict, env, o);
    o.alphas = (td_alpha[9]){[4].size = 0.1};
    o.alpha_count = 9;
    assert_same_column(alone, 1, run_by(SAMPLES_DRIVER, td_predict, env, o), 5);
}

TEST(an_error_that_falls_to_nothing_keeps_its_digits) {
    /* One step to the right end: the error is 0.7 * 0.5^episodes. */
    const td_table *curve = run_by(LANES_DRIVER, td_predict, problem("randomwalk", "states=1"),
                                   (td_options){.policy = TD_OPTIMAL,
                                                .alphas = &(td_alpha){.size = 0.5},
                                                .alpha_count = 1,
                                                .init = "0.3",
                                                .episodes = 25});
    for (size_t row = 0; row <= 25; row++)
        assert_near(td_table_number(curve, row, 1) / (0.7 * pow(0.5, (double)row)), 1, 1e-8);
}

static double share_chosen(td_chooser chooser, const double *values, size_t count, size_t which) {
    enum { DRAWS = 100000 }; /* a standard error of 0.0016 at most */
    td_rng rng = {0};
    double work[3], hits = 0;
    for (int i = 0; i < DRAWS; i++)
        hits += td_choose(&chooser, values, count, td_random_bits(&rng), work) == which;
    return hits / DRAWS;
}

TEST(policies_choose_with_the_stated_probabilities) {
    const td_chooser greedy = td_make_chooser(TD_GREEDY, 0, 0),
                     softmax = td_make_chooser(TD_SOFTMAX, 0, 1);
    assert_near(share_chosen(greedy, (double[]){1, 0, 1}, 3, 0), 0.5, 0.007);
    assert_near(share_chosen(greedy, (double[]){1, 0, 1}, 3, 1), 0, 0);
    assert_near(share_chosen(td_make_chooser(TD_EGREEDY, 0.5, 0), (double[]){0, 1}, 2, 1), 0.75,
                0.007);
    assert_near(share_chosen(softmax, (double[]){1000, 1001}, 2, 0), 0.268941, 0.007);
    assert_near(share_chosen(softmax, (double[]){-1001, -1000}, 2, 1), 0.731059, 0.007);
    assert_near(td_probabilities(&softmax, (double[]){1000, 1001}, 2, (double[2]){0})[1], 0.731059,
                1e-6);
    assert_near(share_chosen(td_make_chooser(TD_LINEAR, 0, 0), (double[]){1, -2, 3}, 3, 2), 0.75,
                0.007);
    const td_numbers schedule = TD_NUMBERS(10, 2, 30, 1);
    assert_near(td_scheduled(schedule, 0, 9), 2, 0);
    assert_near(td_scheduled(schedule, 15, 9), 1.75, 1e-15);
    assert_near(td_scheduled(schedule, 99, 9), 1, 0);
}

/* With steps of 1/n, Monte Carlo's values are sample means, so the sampler must be unbiased. */
TEST(uneven_outcomes_are_sampled_with_their_probabilities) {
    const td_env *env = random_problem((random_shape){5, 5, 3, 7, 0.4, false, true});
    for (td_values values = TD_STATE_VALUES; values <= TD_ACTION_VALUES; values++) {
        const td_table *t = run(td_predict, env,
                                (td_options){.methods = &(td_method){TD_FIRST_VISIT_MC},
                                             .method_count = 1,
                                             .alphas = &(td_alpha){.averages = true},
                                             .alpha_count = 1,
                                             .values = values,
                                             .episodes = 3000,
                                             .runs = 40,
                                             .report = TD_REPORT_VALUES,
                                             .se = true});
        const size_t exact = values == TD_STATE_VALUES ? 1 : 2;
        assert_int_equal(td_table_rows(t), values == TD_STATE_VALUES ? 5 : 15);
        for (size_t row = 0; row < td_table_rows(t); row++)
            assert_near(td_table_number(t, row, exact + 1), td_table_number(t, row, exact),
                        4.5 * td_table_number(t, row, exact + 2));
    }
}

static size_t start_in_middle(void *data, td_rng *rng) { return 2; }

static td_outcome toss(void *data, size_t state, size_t action, td_rng *rng) {
    const size_t next = td_random_below(rng, 2) ? state + 1 : state - 1;
    return (td_outcome){
        .next = next, .reward = next == 4, .ending = next % 4 ? TD_RUNNING : TD_TERMINATED};
}

TEST(a_simulator_learns_and_reports_values) {
    const td_env env = {.states = 5, .reset = start_in_middle, .step = toss};
    const td_table *values =
        run(td_predict, &env,
            (td_options){.alphas = &(td_alpha){.size = 0.02}, .alpha_count = 1, .episodes = 2000});
    assert_int_equal(td_table_rows(values), 3);
    assert_int_equal(td_table_columns(values), 2);
    for (size_t row = 0; row < 3; row++)
        assert_near(td_table_number(values, row, 1), (double)(row + 1) / 4, 0.02);
    td_table *table = NULL;
    assert_refused(td_predict(&env, &(td_options){.measure = TD_MEASURE_RMS}, &table, &test_error),
                   "does not list its outcomes");
}

static td_status always_last(void *data, const td_choice *choice, size_t *chosen, td_error *error) {
    *chosen = choice->count - 1;
    return TD_OK;
}

TEST(a_callback_can_be_the_policy) {
    const td_table *curve =
        run(td_control, problem("randomwalk", NULL),
            (td_options){.own_policy.choose = always_last, .measure = TD_MEASURE_LENGTH});
    assert_near(td_table_number(curve, 99, 1), 3, 0);
}

/* A counter that goes up by 1 or 2 until it passes 4. */
static void start_at_0(void *data, void *state, td_rng *rng) { *(size_t *)state = 0; }

static void count_on(void *data, const void *state, td_list *list) {
    for (size_t by = 1; by <= 2; by++)
        td_add(list, &(size_t){*(const size_t *)state + by}, sizeof by);
}

static td_ending pay_1(void *data, const void *after, double *reward) {
    *reward = 1;
    return *(const size_t *)after > 4 ? TD_TERMINATED : TD_RUNNING;
}

static size_t the_count(void *data, const void *state) { return *(const size_t *)state; }

static void tally_count(void *data, const void *state, double *statistics) {
    *statistics = (double)the_count(data, state);
}

TEST(a_world_can_choose_for_itself_and_keep_statistics) {
    const td_env env = {.states = 7,
                        .statistics = (const char *[]){"count", NULL},
                        .world = {sizeof(size_t), start_at_0, count_on, pay_1, .number = the_count,
                                  .choose = always_last, .tally = tally_count}};
    const td_table *values =
        run(td_control, &env,
            (td_options){
                .alphas = &(td_alpha){.size = 1}, .alpha_count = 1, .report = TD_REPORT_VALUES});
    for (size_t row = 0; row < 3; row++)
        assert_near(td_table_number(values, row, 1), 3 - (double)row, 0); /* of 0, 2 and 4 */
    assert_near(td_table_number(run(td_play, &env, (td_options){0}), 0, 3), 6, 0);
    /* Given a policy and hope, it finds that small steps pay more. */
    assert_near(td_table_number(run(td_control, &env,
                                    (td_options){.epsilon = TD_NUMBERS(0.01),
                                                 .init = "9",
                                                 .episodes = 3000,
                                                 .every = 1000,
                                                 .runs = 4}),
                                2, 1),
                5, 0.1);
}

TEST(a_fed_learner_cuts_at_a_break_and_learns_action_values) {
    const td_transition steps[] = {
        {0, 1, 1, 1, 0, TD_RUNNING}, {0, 0, 2, 0, 0, TD_TERMINATED}, {1, 0, 4, 0, 0, TD_RUNNING}};
    /* Alpha 1 from 10. The last target is 4 plus Q(0,0), the best Q(0,a), or their mean. */
    const double expected[][4] = {[TD_MC] = {2, 11, 10, 10},
                                  [TD_SARSA] = {2, 11, 6, 10},
                                  [TD_Q_LEARNING] = {2, 11, 15, 10},
                                  [TD_EXPECTED_SARSA] = {2, 11, 10.5, 10}};
    const td_method methods[] = {TD_MC, TD_SARSA, TD_Q_LEARNING, TD_EXPECTED_SARSA};
    for (size_t m = 0; m < COUNT_OF(methods); m++) {
        td_learner *learner = NULL;
        double q[4];
        assert_ok(td_learner_create(&(td_setting){methods[m], {.size = 1}, .epsilon = 1}, 2, 2, 1,
                                    10, &learner, &test_error));
        for (size_t i = 0; i < COUNT_OF(steps); i++)
            assert_ok(td_learner_feed(learner, &steps[i], &test_error));
        assert_refused(td_learner_feed(learner, &(td_transition){.state = 2}, &test_error),
                       "out of range");
        assert_ok(td_learner_values(learner, q, &test_error));
        td_learner_free(learner);
        for (size_t i = 0; i < 4; i++) assert_near(q[i], expected[methods[m]][i], 1e-15);
    }
}

RUN_TESTS(cmocka_unit_test(curves_are_the_textbooks_on_the_same_transitions),
          cmocka_unit_test(every_driver_that_can_take_a_plan_gives_the_same_bits),
          cmocka_unit_test(every_method_learns_alike_on_every_driver),
          cmocka_unit_test(every_list_of_every_method_runs_each_of_its_values),
          cmocka_unit_test(declarations_that_the_drivers_cannot_serve_are_found),
          cmocka_unit_test(an_error_that_falls_to_nothing_keeps_its_digits),
          cmocka_unit_test(a_column_is_the_same_alone_and_among_other_step_sizes),
          cmocka_unit_test(policies_choose_with_the_stated_probabilities),
          cmocka_unit_test(uneven_outcomes_are_sampled_with_their_probabilities),
          cmocka_unit_test(a_simulator_learns_and_reports_values),
          cmocka_unit_test(a_callback_can_be_the_policy),
          cmocka_unit_test(a_world_can_choose_for_itself_and_keep_statistics),
          cmocka_unit_test(a_fed_learner_cuts_at_a_break_and_learns_action_values))
