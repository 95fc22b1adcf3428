/* Every update rule against the textbook's, on random episodes. */
#include "drive/learners.h"
#include "methods/setting.h"
#include "unit/support.h"
#include "unit/textbook.h"

enum { STATES = 7, FEATURES = 4, LONGEST = 70, EPISODES = 12 };

typedef struct {
    td_transition steps[EPISODES][LONGEST];
    size_t lengths[EPISODES];
} data;

static const data *random_episodes(uint64_t seed, size_t longest) {
    data *d = new_zeros(1, sizeof *d);
    td_rng rng = td_random_stream(seed, 0);
    for (size_t e = 0; e < EPISODES; e++) {
        d->lengths[e] = 1 + td_random_below(&rng, longest);
        size_t state = td_random_below(&rng, STATES);
        for (td_transition *step = d->steps[e]; step < d->steps[e] + d->lengths[e]; step++) {
            *step = (td_transition){.state = state, .reward = td_random_unit(&rng) - 0.4};
            step->next_state = state = td_random_below(&rng, STATES);
        }
        d->steps[e][d->lengths[e] - 1].ending = e % 3 == 2 ? TD_CUT : TD_TERMINATED;
    }
    return d;
}

static const td_setting RULES[] = {{.method = TD_TD},
                                   {.n_step = 2},
                                   {.n_step = 9},
                                   {.n_step = 1000},
                                   {.method = TD_MC},
                                   {.method = TD_FIRST_VISIT_MC},
                                   {.lambda = 1e-7},
                                   {.lambda = 0.3},
                                   {.lambda = 0.9},
                                   {.lambda = 1},
                                   {.lambda = 0.7, .trace = TD_REPLACING},
                                   {.lambda = 0.4, .trace = TD_TRUE_ONLINE},
                                   {.lambda = 1, .trace = TD_TRUE_ONLINE},
                                   {.method = TD_LAMBDA_RETURN},
                                   {.method = TD_LAMBDA_RETURN, .lambda = 0.2},
                                   {.method = TD_LAMBDA_RETURN, .lambda = 0.9},
                                   {.method = TD_LAMBDA_RETURN, .lambda = 1}};

static const double GAMMAS[] = {1, 0.9, 0.1, 0};

/* Feeds the episodes in random stretches of up to `most` steps. Gives [settings][STATES] values. */
static const double *learn_in_stretches(const data *d, const td_setting *settings, size_t count,
                                        double gamma, const td_features *features, size_t most) {
    const double initial[STATES + 1] = {0, 0.5, 0.5, 0.5, 0.5, 0.5, 0.5, 0.5};
    td_rng rng = {0};
    td_learners learners;
    assert_ok(td_create_learners(
        &test_arena, (td_learning){settings, count, gamma, STATES + 1, .features = features},
        &learners, &test_error));
    td_reset_learners(&learners, &(td_start){.weights = initial});
    for (size_t e = 0; e < EPISODES; e++)
        for (size_t t = 0, stretch = 0; t < d->lengths[e]; t += stretch) {
            td_step steps[LONGEST];
            stretch = td_least(1 + td_random_below(&rng, most), d->lengths[e] - t);
            for (size_t i = 0; i < stretch; i++) {
                const td_transition s = d->steps[e][t + i];
                steps[i] = (td_step){
                    (uint32_t)s.state + 1,
                    s.ending == TD_TERMINATED ? TD_END : (uint32_t)s.next_state + 1, s.reward};
            }
            assert_ok(td_learn_steps(&learners, steps, NULL, stretch,
                                     d->steps[e][t + stretch - 1].ending == TD_CUT, NULL,
                                     &test_error));
        }
    double *values = new_zeros(count * STATES, sizeof *values),
           *by_key = new_zeros(count * (STATES + 1), sizeof *by_key);
    assert_ok(td_solve_batches(&learners, &test_error));
    td_read_all(&learners, false, by_key, STATES + 1);
    for (size_t i = 0; i < count; i++)
        memcpy(values + i * STATES, by_key + i * (STATES + 1) + 1, STATES * sizeof *values);
    return values;
}

static const double *learn(const data *d, const td_setting *settings, size_t count, double gamma,
                           const td_features *features) {
    return learn_in_stretches(d, settings, count, gamma, features, 20);
}

static textbook new_book(td_setting setting, double gamma, const double (*x)[MOST_WEIGHTS]) {
    textbook book = {.setting = setting, .gamma = gamma, .weights = x ? FEATURES : STATES, .x = x};
    for (size_t i = 0; i < book.weights; i++) book.w[i] = 0.5;
    return book;
}

static void assert_as_in_the_book(const data *d, textbook book, const double *values) {
    for (size_t e = 0; e < EPISODES; e++) textbook_learn(&book, d->steps[e], d->lengths[e]);
    for (size_t state = 0; state < STATES; state++)
        assert_near(values[state], textbook_value(&book, state),
                    1e-9 * (1 + fabs(textbook_value(&book, state))));
}

static void assert_same(const double *a, const double *b, double tolerance) {
    for (size_t state = 0; state < STATES; state++) assert_near(a[state], b[state], tolerance);
}

TEST(sweeps_of_all_rules_together_match_the_book_and_each_setting_alone) {
    enum { ALPHAS = 14, COUNT = ALPHAS * COUNT_OF(RULES) };
    td_setting *settings = new_zeros(COUNT, sizeof *settings);
    for (size_t i = 0; i < COUNT; i++) {
        settings[i] = RULES[i / ALPHAS];
        settings[i].alpha.size = 0.01 * (double)(i % ALPHAS);
    }
    for (size_t g = 0; g < COUNT_OF(GAMMAS); g++) {
        const data *d = random_episodes(g, LONGEST);
        const double *values = learn(d, settings, COUNT, GAMMAS[g], NULL);
        for (size_t i = 0; i < COUNT; i += 3) {
            assert_as_in_the_book(d, new_book(settings[i], GAMMAS[g], NULL), values + i * STATES);
            assert_same(values + i * STATES, learn(d, &settings[i], 1, GAMMAS[g], NULL), 0);
        }
    }
}

TEST(no_rule_depends_on_how_many_steps_arrive_at_once) {
    for (size_t i = 0; i < COUNT_OF(RULES); i++) {
        td_setting s = RULES[i];
        s.alpha.size = 0.1;
        const data *d = random_episodes(i, LONGEST);
        assert_same(learn_in_stretches(d, &s, 1, 0.9, NULL, 1), learn(d, &s, 1, 0.9, NULL), 0);
    }
}

static const td_features *features_of(const double (*x)[MOST_WEIGHTS], size_t columns) {
    td_features *f = new_zeros(1, sizeof *f);
    *f = td_empty_features(columns, 1, true);
    f->rows.items = new_zeros(STATES + 1, sizeof *f->rows.items);
    for (size_t state = 0; state < STATES; state++) {
        td_feature items[MOST_WEIGHTS];
        td_list list = {items, 0, MOST_WEIGHTS};
        for (size_t i = 0; i < columns; i++)
            if (x[state][i] != 0) td_add_feature(&list, i, x[state][i]);
        assert_ok(
            td_add_entries(&test_arena, f, list.count, &f->rows.items[1 + state], &test_error));
        td_write_entries(f, f->rows.items[1 + state], items);
    }
    return f;
}

static const double X[STATES][MOST_WEIGHTS] = {
    {1}, {0.5, 0.5}, {0, 1}, {0, 0.25, -0.5}, {0, 0, 1, 0.1}, {0.3, 0, 0, 0.7}, {0, 0, 0, 1}};
static const double ONE_HOT[STATES][MOST_WEIGHTS] = {{1},       {[1] = 1}, {[2] = 1}, {[3] = 1},
                                                     {[4] = 1}, {[5] = 1}, {[6] = 1}};

TEST(averages_delayed_updates_and_features_match_the_book) {
    const td_alpha alphas[] = {{.size = 0.02}, {.averages = true}, {.averages = true, .prior = 3}};
    for (size_t n = 0; n < COUNT_OF(RULES) * COUNT_OF(alphas) * 2; n++) {
        td_setting s = RULES[n % COUNT_OF(RULES)];
        s.alpha = alphas[n / COUNT_OF(RULES) % COUNT_OF(alphas)];
        s.update = n < COUNT_OF(RULES) * COUNT_OF(alphas) ? TD_ONLINE : TD_PER_EPISODE;
        const bool is_defined = s.trace == TD_TRUE_ONLINE
                                    ? s.update == TD_ONLINE && !s.alpha.averages
                                    : s.update == TD_ONLINE || !s.alpha.averages;
        assert_int_equal(td_check_setting(&s, &test_error) == TD_OK, is_defined);
        if (!is_defined) continue;
        const data *d = random_episodes(n, LONGEST);
        const double gamma = GAMMAS[n % 2], *table = learn(d, &s, 1, gamma, NULL);
        assert_as_in_the_book(d, new_book(s, gamma, NULL), table);
        assert_as_in_the_book(d, new_book(s, gamma, X),
                              learn(d, &s, 1, gamma, features_of(X, FEATURES)));
        assert_same(table, learn(d, &s, 1, gamma, features_of(ONE_HOT, STATES)), 0);
    }
}

/* At the fixed point, a pass of the book's summed updates over all the data changes nothing. */
TEST(batch_values_are_the_fixed_point_of_the_summed_updates) {
    for (size_t n = 0; n < 2 * COUNT_OF(RULES); n++) {
        td_setting s = RULES[n / 2];
        s.update = TD_BATCH;
        if (s.trace == TD_TRUE_ONLINE) continue;
        const data *d = random_episodes(n, LONGEST);
        const double gamma = GAMMAS[n % 2], *values = learn(d, &s, 1, gamma, NULL);
        assert_same(values, learn(d, &s, 1, gamma, features_of(ONE_HOT, STATES)), 1e-9);
        s.alpha.size = 1;
        double total[STATES] = {0};
        for (size_t e = 0; e < EPISODES; e++) {
            textbook book = new_book(s, gamma, NULL);
            memcpy(book.w, values, sizeof total);
            textbook_learn(&book, d->steps[e], d->lengths[e]);
            for (size_t state = 0; state < STATES; state++)
                total[state] += book.w[state] - values[state];
        }
        assert_same(total, (const double[STATES]){0}, 1e-8);
    }
}

TEST(batch_features_are_where_repeated_presentations_go) {
    const data *d = random_episodes(1, 8);
    td_setting s = {.lambda = 0.6, .update = TD_BATCH};
    const double *values = learn(d, &s, 1, 0.9, features_of(X, FEATURES));
    s.alpha.size = 0.02;
    textbook book = new_book(s, 0.9, X);
    for (int pass = 0; pass < 2000; pass++) {
        const textbook before = book;
        for (size_t e = 0; e < EPISODES; e++) {
            textbook one = before;
            textbook_learn(&one, d->steps[e], d->lengths[e]);
            for (size_t i = 0; i < FEATURES; i++) book.w[i] += one.w[i] - before.w[i];
        }
    }
    for (size_t state = 0; state < STATES; state++)
        assert_near(values[state], textbook_value(&book, state), 1e-8);
}

TEST(the_identities_between_rules_hold) {
    const td_alpha alpha = {.size = 0.05};
    const td_setting same[][2] = {
        {{.alpha = alpha}, {.alpha = alpha, .lambda = 1e-300}},
        {{.method = TD_MC, .alpha = alpha}, {.alpha = alpha, .n_step = LONGEST}},
        {{.alpha = alpha}, {TD_LAMBDA_RETURN, alpha, .lambda = 0}},
        {{TD_MC, alpha, .update = TD_PER_EPISODE},
         {TD_TD, alpha, .lambda = 1, .update = TD_PER_EPISODE}},
        {{TD_LAMBDA_RETURN, alpha, 0.6, .update = TD_PER_EPISODE},
         {TD_TD, alpha, 0.6, .update = TD_PER_EPISODE}}};
    for (size_t i = 0; i < COUNT_OF(same); i++) {
        const data *d = random_episodes(i, LONGEST);
        assert_ptr_not_equal(td_method_of(&same[i][0]), td_method_of(&same[i][1]));
        assert_same(learn(d, &same[i][0], 1, 0.95, NULL), learn(d, &same[i][1], 1, 0.95, NULL),
                    1e-11);
    }
}

RUN_TESTS(cmocka_unit_test(sweeps_of_all_rules_together_match_the_book_and_each_setting_alone),
          cmocka_unit_test(no_rule_depends_on_how_many_steps_arrive_at_once),
          cmocka_unit_test(averages_delayed_updates_and_features_match_the_book),
          cmocka_unit_test(batch_values_are_the_fixed_point_of_the_summed_updates),
          cmocka_unit_test(batch_features_are_where_repeated_presentations_go),
          cmocka_unit_test(the_identities_between_rules_hold))
