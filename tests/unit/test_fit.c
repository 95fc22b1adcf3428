/* fit on simulated logs, whose truth is known. */
#include "unit/support.h"

#include <stdlib.h>

typedef void log_writer(FILE *log, td_rng *rng);

static td_table *fit(log_writer *write, uint64_t number, td_options options) {
    char *text = NULL;
    size_t size = 0;
    td_rng rng = td_random_stream(0, number);
    td_table *table = NULL;
    FILE *log = open_memstream(&text, &size);
    write(log, &rng);
    fclose(log);
    log = fmemopen(text, size, "r");
    assert_ok(td_fit(log, "log", &options, &table, &test_error));
    fclose(log);
    free(text);
    return table;
}

/* Over many logs, each row's interval must hold its truth 93% to 97% of the time. With 1,500 logs,
 * chance moves that share by about 0.6%. */
static void check_coverage(log_writer *write, td_options options, const double *truth,
                           size_t rows) {
#ifdef __SANITIZE_ADDRESS__
    enum { LOGS = 60, MARGIN = 12 }; /* the same code, in a fraction of the time */
#else
    enum { LOGS = 1500, MARGIN = 2 };
#endif
    enum { MOST_INTERVALS = 16 };
    double covered[MOST_INTERVALS] = {0};
    const size_t settings = td_most(options.lambda.count, 1);
    for (uint64_t number = 0; number < LOGS; number++) {
        td_table *table = fit(write, number, options);
        assert_int_equal(td_table_rows(table), rows);
        for (size_t i = 0; i < rows * settings; i++) {
            const size_t row = i % rows, column = 1 + 2 * (i / rows);
            covered[i] += fabs(td_table_number(table, row, column) - truth[row]) <=
                          1.96 * td_table_number(table, row, column + 1);
        }
        td_table_free(table);
    }
    for (size_t i = 0; i < rows * settings; i++)
        assert_near(covered[i] / LOGS, 0.95, MARGIN / 100.0);
}

/* A walk on 1, 2, 3 that pays 1 for leaving on the right. Each episode also has a bonus of its own
 * on every step, of 0 on average, so its steps are far from independent. */
static void write_walks(FILE *log, td_rng *rng) {
    fputs("state,reward,done\n", log);
    for (int episode = 0; episode < 150; episode++) {
        const double bonus = td_random_below(rng, 2) ? 0.125 : -0.125;
        for (size_t state = 2; state % 4;) {
            const size_t next = state + 2 * td_random_below(rng, 2) - 1;
            fprintf(log, "%zu,%s,%d\n", state,
                    (const char *[]){"-0.125", "0.125", "0.875",
                                     "1.125"}[(bonus > 0) + 2 * (next == 4)],
                    next % 4 == 0);
            state = next;
        }
    }
}

TEST(intervals_cover_episodes) {
    check_coverage(write_walks, (td_options){.se = true, .lambda = TD_NUMBERS(0, 0.7)},
                   (double[]){0.25, 0.5, 0.75}, 3);
}

/* x is 0 or 1, keeps its value three times in four, and is the reward. At gamma 1/2 the value is
 * 1/3 + 4 x / 3. */
static void write_stream(FILE *log, td_rng *rng) {
    fputs("one,x,reward\n", log);
    for (size_t t = 0, x = 0; t < 2500; t++, x ^= td_random_below(rng, 4) == 0)
        fputs(x ? "1,1,1\n" : "1,0,0\n", log);
}

TEST(intervals_cover_a_stream) {
    td_options options = {.se = true,
                          .gamma = TD_NUMBERS(0.5),
                          .reading.columns = (const char *[]){"state=x", "ignore=one", NULL}};
    check_coverage(write_stream, options, (double[]){1.0 / 3, 5.0 / 3}, 2);
    options.reading.columns = (const char *[]){"features=one,x", NULL};
    check_coverage(write_stream, options, (double[]){1.0 / 3, 4.0 / 3}, 2);
}

/* Half the episodes start in A, which leads to B. Action y, taken 3 times in 4, pays 0 or 1, and x
 * pays 0 or 3. So a uniform policy earns 1 a step, and 1.5 an episode. */
static void write_choices(FILE *log, td_rng *rng) {
    fputs("state,action,propensity,reward,done\n", log);
    for (int episode = 0; episode < 800; episode++)
        for (size_t state = td_random_below(rng, 2); state < 2; state++) {
            const bool is_x = td_random_below(rng, 4) == 0;
            fprintf(log, "%c,%s,%zu,%zu\n", "AB"[state], is_x ? "x,0.25" : "y,0.75",
                    td_random_below(rng, 2) * (is_x ? 3 : 1), state);
        }
}

TEST(intervals_cover_a_new_policy) {
    check_coverage(write_choices, (td_options){.policy = TD_UNIFORM, .report = TD_REPORT_SUMMARY},
                   (double[]){1.5, 1.5, 1.5, 1.5, 1.5}, 5);
}

/* Enough states and steps that links would be too many, and that threads are used. */
enum { STATES = 800, STEPS = 330000, EPISODE = 40 };

static size_t state_at(size_t t) { return td_random_below(&(td_rng){t}, STATES); }
static double reward_at(size_t t) { return (double)(state_at(t) % 7) - 2; }
static bool ends_at(size_t t) { return t % EPISODE == EPISODE - 1; }

static void write_jumps(FILE *log, td_rng *rng) {
    fputs("state,reward,done\n", log);
    for (size_t t = 0; t < STEPS; t++)
        fprintf(log, "%zu,%d,%d\n", state_at(t), (int)reward_at(t), ends_at(t));
}

/* At the fixed point, TD(lambda)'s updates (12.7) sum to 0 for every state. */
static void check_fixed_point(td_options options) {
    td_table *table = fit(write_jumps, 0, options);
    const double gamma = options.gamma.items[0], decay = gamma * options.lambda.items[0];
    double sums[STATES] = {0}, z[EPISODE] = {0};
    for (size_t t = 0; t < STEPS; t++) {
        const size_t first = t - t % EPISODE;
        const double delta = reward_at(t) +
                             (ends_at(t) ? 0 : gamma * td_table_number(table, state_at(t + 1), 1)) -
                             td_table_number(table, state_at(t), 1);
        for (size_t k = first; k < t; k++)
            z[k - first] *= options.trace == TD_REPLACING && state_at(k) == state_at(t) ? 0 : decay;
        z[t - first] = 1;
        for (size_t k = first; k <= t; k++) sums[state_at(k)] += z[k - first] * delta;
    }
    for (size_t state = 0; state < STATES; state++) assert_near(sums[state], 0, 1e-7);
    td_table_free(table);
}

TEST(large_fits_are_fixed_points) {
    check_fixed_point((td_options){.gamma = TD_NUMBERS(0.99), .lambda = TD_NUMBERS(0)});
    check_fixed_point((td_options){.gamma = TD_NUMBERS(1), .lambda = TD_NUMBERS(0.8)});
    check_fixed_point(
        (td_options){.gamma = TD_NUMBERS(0.9), .lambda = TD_NUMBERS(0.9), .trace = TD_REPLACING});
}

/* No two rewards are alike, so other threads are asked to read them. */
static void write_noise(FILE *log, td_rng *rng) {
    fputs("state,reward,done\n", log);
    for (size_t t = 0; t < STEPS; t++)
        fprintf(log, t % 1000 ? "%zu,0.%zu,%d\n" : "\"%zu\", 0.%zu ,%d\r\n\n", state_at(t),
                td_random_below(rng, 1000000000), ends_at(t));
}

TEST(threads_change_nothing) {
    td_table *one = fit(write_noise, 0, (td_options){.se = true, .threads = 1}),
             *three = fit(write_noise, 0, (td_options){.se = true, .threads = 3});
    for (size_t cell = 0; cell < 3 * STATES; cell++)
        assert_near(td_table_number(three, cell / 3, 1 + cell % 3),
                    td_table_number(one, cell / 3, 1 + cell % 3), 0);
    td_table_free(one);
    td_table_free(three);
}

enum { ACTIONS = 60, CHOICES = 2000 };

static size_t action_at(size_t t) { return td_random_below(&(td_rng){~t}, ACTIONS); }

static void write_many_actions(FILE *log, td_rng *rng) {
    fputs("state,action,reward,done\n", log);
    for (size_t t = 0; t < CHOICES; t++)
        fprintf(log, "A,%zu,%g,%d\n", action_at(t), reward_at(t) - 1, ends_at(t));
}

/* (6.8), over the actions that the log has shown so far. */
TEST(q_learning_finds_the_best_of_many_actions) {
    for (td_update update = TD_ONLINE; update <= TD_PER_EPISODE; update++) {
        double q[ACTIONS] = {0}, waiting[ACTIONS] = {0};
        bool is_shown[ACTIONS] = {0};
        for (size_t t = 0; t < CHOICES; t++) {
            double best = -INFINITY;
            is_shown[action_at(t)] = true;
            for (size_t a = 0; a < ACTIONS; a++) best = is_shown[a] ? fmax(best, q[a]) : best;
            waiting[action_at(t)] +=
                0.25 * (reward_at(t) - 1 + (ends_at(t) ? 0 : 0.5 * best) - q[action_at(t)]);
            for (size_t a = 0; a < ACTIONS && (update == TD_ONLINE || ends_at(t)); a++) {
                q[a] += waiting[a];
                waiting[a] = 0;
            }
        }
        td_table *table =
            fit(write_many_actions, 0,
                (td_options){&(td_method){TD_Q_LEARNING}, 1, &(td_alpha){.size = 0.25}, 1,
                             .update = update, .gamma = TD_NUMBERS(0.5)});
        for (size_t a = 0; a < ACTIONS; a++) assert_near(td_table_number(table, a, 2), q[a], 1e-12);
        td_table_free(table);
    }
}

RUN_TESTS(cmocka_unit_test(intervals_cover_episodes), cmocka_unit_test(intervals_cover_a_stream),
          cmocka_unit_test(intervals_cover_a_new_policy),
          cmocka_unit_test(large_fits_are_fixed_points), cmocka_unit_test(threads_change_nothing),
          cmocka_unit_test(q_learning_finds_the_best_of_many_actions))
