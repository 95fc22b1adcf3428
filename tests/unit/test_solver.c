/* Exact values against closed forms and against plain value iteration. */
#include "experiment/problem.h"
#include "model/exact.h"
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

enum { RUNGS = 12, RUNG_WIDTH = 200 };

/* Each rung is well mixed, and one step in 500 that leave it climbs. The top one pays. */
static void ladder(void *data, size_t state, size_t action, td_list *list) {
    const size_t first = state - state % RUNG_WIDTH;
    const bool is_top = first == (size_t)(RUNGS - 1) * RUNG_WIDTH;
    td_add_outcome(list, (td_outcome){first + (7 * state + 1) % RUNG_WIDTH, 0, 0.25, TD_RUNNING});
    td_add_outcome(list, (td_outcome){first + (state + 31) % RUNG_WIDTH, 0, 0.25, TD_RUNNING});
    td_add_outcome(
        list, (td_outcome){state + RUNG_WIDTH, is_top, 0.001, is_top ? TD_TERMINATED : TD_RUNNING});
    td_add_outcome(list, (td_outcome){0, 0, 0.499, TD_TERMINATED});
}

TEST(tiny_values_keep_their_digits_where_iteration_is_fast) {
    const td_env env = {.states = (size_t)RUNGS * RUNG_WIDTH, .outcomes = ladder};
    const td_table *table = run(td_solve, &env, (td_options){0});
    for (size_t row = 0; row < env.states; row++) {
        const size_t climbs = RUNGS - row / RUNG_WIDTH;
        assert_near(td_table_number(table, row, 1) / pow(0.002, (double)climbs), 1, 1e-10);
    }
}

enum { SIDE = 120 };

/* Columns are the gambler's ruin, and rows wrap around, so a value depends only on its column. */
static void biased_cylinder(void *data, size_t state, size_t action, td_list *list) {
    const size_t column = state % SIDE, cells = (size_t)SIDE * SIDE;
    if (column == 0 || column == SIDE - 1) return;
    td_add_outcome(list, (td_outcome){state + 1, column == SIDE - 2, 0.125, TD_RUNNING});
    td_add_outcome(list, (td_outcome){state - 1, 0, 0.375, TD_RUNNING});
    td_add_outcome(list, (td_outcome){(state + SIDE) % cells, 0, 0.3, TD_RUNNING});
    td_add_outcome(list, (td_outcome){(state + cells - SIDE) % cells, 0, 0.2, TD_RUNNING});
}

TEST(tiny_values_keep_their_digits_on_a_large_grid_whatever_the_threads) {
    const td_env env = {.states = (size_t)SIDE * SIDE, .start = 1, .outcomes = biased_cylinder};
    const td_table *one = run(td_solve, &env, (td_options){.threads = 1}),
                   *three = run(td_solve, &env, (td_options){.threads = 3});
    for (size_t row = 0; row < (size_t)SIDE * (SIDE - 2); row++) {
        const double column = (double)(1 + row % (SIDE - 2));
        assert_near(td_table_number(one, row, 1) / ((pow(3, column) - 1) / (pow(3, SIDE - 1) - 1)),
                    1, 1e-10);
        assert_near(td_table_number(three, row, 1), td_table_number(one, row, 1), 0);
    }
}

/* Each move goes to a cell nearby, and now and then to the first cell, which is a hub. */
static void ragged_grid(void *data, size_t state, size_t action, td_list *list) {
    const size_t side = *(const size_t *)data, cells = side * side;
    td_rng rng = td_random_stream(side, 3 * state + action);
    for (int i = 0; i < 4; i++) {
        const size_t near =
            state + cells + side * td_random_below(&rng, 3) - side + td_random_below(&rng, 3) - 1;
        td_add_outcome(list, (td_outcome){td_random_below(&rng, 20) ? near % cells : 0,
                                          td_random_unit(&rng) - 0.5, 0.25, TD_RUNNING});
    }
}

TEST(grids_of_every_size_are_solved) {
    for (size_t side = 21; side < 70; side += 8) {
        const td_env env = {
            .data = &side, .states = side * side, .actions = 3, .outcomes = ragged_grid};
        assert_solved(&env, 0.8, side % 16 > 8, 130);
    }
}

/* Stopping pays 1. Going on to the far end pays 2, and the states are numbered out of order. */
static void long_wait(void *data, size_t state, size_t action, td_list *list) {
    const size_t next = (state + 7919) % 20011;
    const bool ends = !action || !next;
    td_add_outcome(list, (td_outcome){next, ends ? 1 + (double)action : 0, 1,
                                      ends ? TD_TERMINATED : TD_RUNNING});
}

TEST(a_gain_is_carried_down_a_long_chain) {
    const td_table *table =
        run(td_solve, &(td_env){.states = 20011, .actions = 2, .outcomes = long_wait},
            (td_options){.optimal = true});
    for (size_t row = 0; row < 20011; row++) assert_near(td_table_number(table, row, 1), 2, 1e-12);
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

enum { STATES = 4, ACTIONS = 3, OUTCOMES = 2, POLICIES = 81 };
typedef struct {
    td_outcome outcomes[STATES][ACTIONS][OUTCOMES];
} tiny_table;

static void tiny_outcomes(void *data, size_t state, size_t action, td_list *list) {
    for (size_t i = 0; i < OUTCOMES; i++)
        td_add_outcome(list, ((const tiny_table *)data)->outcomes[state][action][i]);
}

/* Gauss-Jordan elimination in long double. At gamma 1 - 1e-9 about ten digits are left. */
static void evaluate_tiny(const tiny_table *t, const size_t *actions, double gamma,
                          long double *v) {
    long double m[STATES][STATES + 1] = {{0}};
    for (size_t s = 0; s < STATES; s++) {
        m[s][s] = 1;
        for (size_t i = 0; i < OUTCOMES; i++) {
            const td_outcome o = t->outcomes[s][actions[s]][i];
            m[s][STATES] += (long double)o.probability * o.reward;
            if (!o.ending) m[s][o.next] -= (long double)o.probability * gamma;
        }
    }
    for (size_t pivot = 0; pivot < STATES; pivot++)
        for (size_t s = 0; s < STATES; s++) {
            const long double factor = s == pivot ? 0 : m[s][pivot] / m[pivot][pivot];
            for (size_t k = 0; k <= STATES; k++) m[s][k] -= factor * m[pivot][k];
        }
    for (size_t s = 0; s < STATES; s++) v[s] = m[s][STATES] / m[s][s];
}

static double power_of_ten(td_rng *rng, int least, int most) {
    return pow(10, least + (int)td_random_below(rng, (size_t)most + 1 - (size_t)least));
}

/* Every state is worth about `worth` under every policy, so all actions nearly tie. With `mixed`,
 * each state has a size of its own. Probabilities are eighths, so that they sum to exactly 1. */
static tiny_table nearly_tied(td_rng *rng, double gamma, bool mixed) {
    tiny_table t;
    const double sign = td_random_below(rng, 2) ? 1 : -1, gap = power_of_ten(rng, -14, -4);
    double worth = sign * power_of_ten(rng, -12, 12);
    for (size_t s = 0; s < STATES; s++) {
        if (mixed) worth = sign * power_of_ten(rng, -12, 12);
        for (size_t a = 0; a < ACTIONS; a++) {
            const double first = (double)td_random_below(rng, 9) / 8;
            for (size_t i = 0; i < OUTCOMES; i++) {
                const bool ends = td_random_below(rng, 12) == 0;
                const double reward =
                    worth * (ends ? 1 : 1 - gamma) * (1 + gap * td_random_unit(rng));
                t.outcomes[s][a][i] =
                    (td_outcome){td_random_below(rng, STATES), reward, i ? 1 - first : first,
                                 ends ? TD_TERMINATED : TD_RUNNING};
            }
        }
    }
    return t;
}

TEST(near_ties_keep_nine_digits) {
    if (sizeof(long double) == sizeof(double)) skip(); /* as the reference would lack the digits */
    static const double gammas[] = {0, 1e-9, 0.5, 0.99, 1 - 1e-4, 1 - 1e-6, 1 - 1e-8, 1 - 1e-9};
    for (uint64_t seed = 0; seed < 4000; seed++) {
        SCOPED_ARENA(arena);
        td_rng rng = td_random_stream(seed, 0);
        const double gamma = gammas[seed / 2 % COUNT_OF(gammas)];
        tiny_table t = nearly_tied(&rng, gamma, seed % 2);
        const td_env env = {.name = "tiny",
                            .data = &t,
                            .states = STATES,
                            .actions = ACTIONS,
                            .outcomes = tiny_outcomes};
        td_model model;
        double v[STATES], policy[STATES * ACTIONS];
        assert_ok(td_build_model(&arena, &env, &model, &test_error));
        assert_ok(td_find_optimal(&model, gamma, NULL, v, policy, &test_error));

        long double best[STATES], values[STATES];
        size_t actions[STATES];
        for (size_t number = 0; number < POLICIES; number++) {
            for (size_t s = 0, rest = number; s < STATES; s++, rest /= ACTIONS)
                actions[s] = rest % ACTIONS;
            evaluate_tiny(&t, actions, gamma, values);
            for (size_t s = 0; s < STATES; s++)
                best[s] = number ? fmaxl(best[s], values[s]) : values[s];
        }
        for (size_t pair = 0; pair < model.pairs; pair++)
            if (policy[pair] == 1) actions[pair / ACTIONS] = pair % ACTIONS;
        evaluate_tiny(&t, actions, gamma, values);
        for (size_t s = 0; s < STATES; s++) {
            assert_near((double)(v[s] / best[s]), 1, 5e-10);
            assert_near((double)(values[s] / best[s]), 1, 5e-10);
        }
    }
}

RUN_TESTS(cmocka_unit_test(near_ties_keep_nine_digits),
          cmocka_unit_test(small_random_tables_are_solved),
          cmocka_unit_test(tables_too_dense_to_eliminate_are_solved_by_iteration),
          cmocka_unit_test(a_walk_of_99999_states_has_nine_digits_in_every_value),
          cmocka_unit_test(tiny_values_keep_their_digits),
          cmocka_unit_test(tiny_values_keep_their_digits_where_iteration_is_fast),
          cmocka_unit_test(tiny_values_keep_their_digits_on_a_large_grid_whatever_the_threads),
          cmocka_unit_test(grids_of_every_size_are_solved),
          cmocka_unit_test(a_gain_is_carried_down_a_long_chain),
          cmocka_unit_test(loops_at_gamma_1_are_judged_by_what_they_pay))
