/* Exact values against closed forms and against plain value iteration. */
#include "io/problem.h"
#include "unit/support.h"

/* Value iteration in long double, far past convergence. */
static const long double *iterate(const td_env *env, double gamma, bool optimal, int sweeps) {
    long double *v = new_zeros(env->states, sizeof *v);
    td_outcome outcomes[16];
    for (int sweep = 0; sweep < sweeps; sweep++)
        for (size_t state = 0; state < env->states; state++) {
            long double best = -INFINITY, mean = 0;
            for (size_t action = 0; action < env->actions; action++) {
                td_list list = {outcomes, 0, COUNT_OF(outcomes)};
                env->outcomes(env->data, state, action, &list);
                long double q = 0;
                for (const td_outcome *o = outcomes; o < outcomes + list.count; o++)
                    q += o->probability * (o->reward + (o->ending ? 0 : gamma * v[o->next]));
                best = q > best ? q : best;
                mean += q / (long double)env->actions;
            }
            v[state] = optimal ? best : mean;
        }
    return v;
}

static void assert_solved(const td_env *env, double gamma, bool optimal, int sweeps) {
    const td_table *table =
        run(td_solve, env, (td_options){.gamma = {&gamma, 1}, .optimal = optimal});
    const long double *v = iterate(env, gamma, optimal, sweeps);
    for (size_t state = 0; state < env->states; state++)
        assert_near(td_table_number(table, state, 1), (double)v[state], 1e-11);
}

TEST(small_random_tables_are_solved) {
    for (uint64_t seed = 0; seed < 40; seed++) {
        const td_env *env = random_problem(
            (random_shape){seed, 1 + seed, 1 + seed % 4, 1 + seed % 5, 0.1, seed % 2, false});
        assert_solved(env, 0.9, false, 400);
        assert_solved(env, 0.9, true, 400);
        assert_solved(random_problem((random_shape){seed, 1 + seed, 3, 12, 0.4, true, false}), 1,
                      seed % 2, 300);
    }
}

TEST(tables_too_dense_to_eliminate_are_solved_by_iteration) {
    assert_solved(random_problem((random_shape){1, 4000, 2, 6, 0, false, false}), 0.7, true, 90);
    assert_solved(random_problem((random_shape){2, 4000, 2, 6, 0.3, true, false}), 1, false, 90);
}

TEST(a_walk_of_99999_states_has_nine_digits_in_every_value) {
    const td_table *table = run(td_solve, problem("randomwalk", "states=99999"), (td_options){0});
    for (size_t row = 0; row < 99999; row++)
        assert_near(td_table_number(table, row, 1) / ((double)(row + 1) / 100000), 1, 1e-10);
}

static void biased_walk(void *data, size_t state, size_t action, td_list *list) {
    if (state == 0 || state == 200) return;
    td_add_outcome(list, (td_outcome){state + 1, state == 199, 0.25, TD_RUNNING});
    td_add_outcome(list, (td_outcome){state - 1, 0, 0.75, TD_RUNNING});
}

TEST(tiny_values_keep_their_digits) {
    const td_table *table = run(
        td_solve, &(td_env){.states = 201, .start = 1, .outcomes = biased_walk}, (td_options){0});
    for (size_t row = 0; row < 199; row++) /* the gambler's ruin */
        assert_near(td_table_number(table, row, 1) /
                        ((pow(3, (double)row + 1) - 1) / (pow(3, 200) - 1)),
                    1, 1e-10);
}

static td_status solve_text(const char *rows, double *value, const char **action) {
    td_problem *p = NULL;
    td_table *table = NULL;
    assert_ok(td_problem_from_file(file_of(td_format(&test_arena, "s,a,sp,p,r\n%s", rows)), "t",
                                   NULL, NULL, &p, &test_error));
    const td_status status =
        td_solve(td_problem_env(p), &(td_options){.optimal = true}, &table, &test_error);
    *value = table ? td_table_number(table, 0, 1) : NAN;
    *action = table ? td_format(&test_arena, "%s", td_table_text(table, 0, 2)) : "";
    td_table_free(table);
    td_problem_close(p);
    return status;
}

TEST(loops_at_gamma_1_are_judged_by_what_they_pay) {
    double value = 0;
    const char *action = NULL;
    assert_ok(solve_text("A,out,end,1,-5\nA,stay,A,1,0\n", &value, &action));
    assert_near(value, 0, 0);
    assert_string_equal(action, "stay");
    assert_ok(solve_text("A,stay,A,1,0\nA,out,end,1,5\n", &value, &action));
    assert_near(value, 5, 0);
    assert_string_equal(action, "out"); /* staying ties with it, but never collects */
    assert_ok(solve_text("A,stay,A,1,-1\nA,out,end,1,-5\n", &value, &action));
    assert_near(value, -5, 0);
    assert_refused(solve_text("A,stay,A,1,1\nA,out,end,1,5\n", &value, &action), "'A'");
    assert_refused(solve_text("A,out,end,1,5\nB,stay,B,1,-1\n", &value, &action), "'B'");
}

RUN_TESTS(cmocka_unit_test(small_random_tables_are_solved),
          cmocka_unit_test(tables_too_dense_to_eliminate_are_solved_by_iteration),
          cmocka_unit_test(a_walk_of_99999_states_has_nine_digits_in_every_value),
          cmocka_unit_test(tiny_values_keep_their_digits),
          cmocka_unit_test(loops_at_gamma_1_are_judged_by_what_they_pay))
