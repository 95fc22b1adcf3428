/* The library refuses the options that the program refuses. */
#include "unit/support.h"

static td_status fit_a_log(const td_env *env, const td_options *options, td_table **table,
                           td_error *error) {
    return td_fit(file_of("A,0,B,1\n"), "log", options, table, error);
}

static void expect_misuse(library_call *call, td_options options, const char *words) {
    td_table *table = NULL;
    const td_status status = call(problem("randomwalk", NULL), &options, &table, &test_error);
    assert_refused(status, words);
    assert_int_equal(status, TD_USAGE);
    assert_null(table);
}

TEST(runs_refuse_options_with_no_effect) {
    expect_misuse(td_predict, (td_options){.optimal = true},
                  "--optimal has no effect on predict; use it with solve");
    expect_misuse(td_predict, (td_options){.exact_env = problem("cliff", NULL)}, "--exact has no");
    expect_misuse(td_control, (td_options){.sweeps = 3}, "--sweeps has no effect on control");
    expect_misuse(td_play, (td_options){.alphas = &(td_alpha){.size = 1}, .alpha_count = 1},
                  "--alpha has no effect on play");
    expect_misuse(td_play, (td_options){.gamma = TD_NUMBERS(0.5)}, "--gamma has no effect on play");
    expect_misuse(td_play, (td_options){.report = TD_REPORT_CURVE}, "play has no curve report");
}

TEST(runs_refuse_values_out_of_range) {
    expect_misuse(td_predict, (td_options){.threads = 5000}, "--threads 5000 is out of range");
    expect_misuse(td_predict, (td_options){.hidden = TD_NUMBERS(NAN)}, "is out of range");
    expect_misuse(td_control, (td_options){.temperature = TD_NUMBERS(0.5, 1)}, "takes one number");
    expect_misuse(td_predict, (td_options){.score = (td_score)3}, "the score is not one of");
    expect_misuse(td_control, (td_options){.policy = (td_policy)99}, "the policy is not one of");
    expect_misuse(td_predict, (td_options){.save = ""}, "--save: the value is empty");
}

TEST(saving_spares_an_opponent) {
    const td_env *game = problem("tictactoe", NULL);
    td_options options = {.episodes = 1, .save = scratch_path()};
    td_table *table = NULL;
    run(td_control, game, options);
    options.opponent = options.save;
    assert_refused(td_control(game, &options, &table, &test_error), "also the --opponent file");
}

TEST(fit_refuses_options_with_no_effect) {
    expect_misuse(fit_a_log, (td_options){.runs = 2}, "--runs has no effect on fit");
    expect_misuse(fit_a_log, (td_options){.ply = 1}, "--ply has no effect on fit");
}

TEST(solve_refuses_options_with_no_effect) {
    expect_misuse(td_solve, (td_options){.episodes = 5}, "--episodes has no effect on solve");
    expect_misuse(td_solve, (td_options){.gamma = TD_NUMBERS(0.5, 1), .sweeps = 2},
                  "single --gamma");
}

RUN_TESTS(cmocka_unit_test(runs_refuse_options_with_no_effect),
          cmocka_unit_test(runs_refuse_values_out_of_range),
          cmocka_unit_test(saving_spares_an_opponent),
          cmocka_unit_test(fit_refuses_options_with_no_effect),
          cmocka_unit_test(solve_refuses_options_with_no_effect))
