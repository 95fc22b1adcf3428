/* The off-policy methods against dense ones, through the kernels and through the public learner. */
#include "drive/learners.h"
#include "unit/support.h"
#include "unit/textbook_off_policy.h"

enum { STATES = 7, LONGEST = 900, EPISODES = 6 };

/* Episodes whose states have random features, or one-hot ones. */
typedef struct {
    double x[STATES + 1][DENSE]; /* by key */
    td_feature items[STATES + 1][DENSE];
    td_vector vectors[STATES + 1];
    td_features features;
    size_t lengths[EPISODES];
    td_step steps[EPISODES][LONGEST];
    td_ratio ratios[EPISODES][LONGEST];
    dense_step dense[EPISODES][LONGEST];
} data;

static void draw_features(data *d, td_rng *rng, bool is_one_hot) {
    d->features = td_empty_features(DENSE, 1, true);
    d->features.rows.items = new_zeros(STATES + 1, sizeof(td_feature_row));
    for (size_t key = 1; key <= STATES; key++) {
        td_list list = {d->items[key], 0, DENSE};
        for (size_t i = 0; i < DENSE; i++) {
            d->x[key][i] = is_one_hot                ? i + 1 == key
                           : td_random_below(rng, 2) ? 0
                                                     : td_random_unit(rng) - 0.3;
            if (d->x[key][i] != 0) td_add_feature(&list, i, d->x[key][i]);
        }
        d->vectors[key] = (td_vector){d->items[key], list.count};
        assert_ok(td_add_entries(&test_arena, &d->features, list.count,
                                 &d->features.rows.items[key], &test_error));
        td_write_entries(&d->features, d->features.rows.items[key], d->items[key]);
    }
}

/* Some ratios are 0, and the others lie on both sides of 1. The last episode is long enough for
 * every lazy vector to be settled in it, and each third one is cut. */
static const data *random_data(uint64_t seed, bool is_one_hot) {
    data *d = new_zeros(1, sizeof *d);
    td_rng rng = td_random_stream(seed, 0);
    draw_features(d, &rng, is_one_hot);
    for (size_t e = 0; e < EPISODES; e++) {
        d->lengths[e] = e + 1 == EPISODES ? LONGEST : 1 + td_random_below(&rng, 12);
        uint32_t key = 1 + (uint32_t)td_random_below(&rng, STATES);
        for (size_t t = 0; t < d->lengths[e]; t++) {
            const bool ends = t + 1 == d->lengths[e] && e % 3 != 1;
            const td_step step = {key, ends ? TD_END : 1 + (uint32_t)td_random_below(&rng, STATES),
                                  td_random_unit(&rng) - 0.4};
            dense_step *dense = &d->dense[e][t];
            *dense = (dense_step){.reward = step.reward, .b = 0.3 + 0.4 * td_random_unit(&rng)};
            dense->pi =
                td_random_below(&rng, 40) ? dense->b * (0.6 + 0.8 * td_random_unit(&rng)) : 0;
            memcpy(dense->x, d->x[key], sizeof dense->x);
            memcpy(dense->next, d->x[step.next], sizeof dense->next);
            d->steps[e][t] = step;
            d->ratios[e][t] = (td_ratio){dense->pi / dense->b, dense->pi};
            key = step.next;
        }
    }
    return d;
}

static const double GAMMA = 0.95, FIRST[DENSE + 1] = {0, 0.5, -0.2, 0.1, 0, 0.3, 0.2, -0.4, 0};
static const td_range XI = {1.1, 3};

static dense_learner learn_densely(const data *d, td_setting setting) {
    dense_learner l = {setting, GAMMA, XI.low, .xi_max = XI.high};
    memcpy(l.w, FIRST + 1, sizeof l.w);
    for (size_t e = 0; e < EPISODES; e++) textbook_learn_off_policy(&l, d->dense[e], d->lengths[e]);
    return l;
}

/* Gives [settings][DENSE + 1] weights. */
static const double *learn(const data *d, const td_setting *settings, size_t count, bool as_table) {
    td_learners learners;
    td_rng rng = {count};
    const td_learning learning = {
        settings, count, GAMMA, STATES + 1, as_table ? NULL : &d->features, NULL, true, XI};
    assert_ok(td_create_learners(&test_arena, learning, &learners, &test_error));
    td_reset_learners(&learners, &(td_start){.weights = FIRST});
    for (size_t e = 0; e < EPISODES; e++)
        for (size_t t = 0, stretch = 0; t < d->lengths[e]; t += stretch) {
            stretch = td_least(1 + td_random_below(&rng, 30), d->lengths[e] - t);
            const bool is_cut =
                t + stretch == d->lengths[e] && d->steps[e][t + stretch - 1].next != TD_END;
            assert_ok(td_learn_steps(&learners, d->steps[e] + t, d->ratios[e] + t, stretch, is_cut,
                                     NULL, &test_error));
        }
    double *weights = new_zeros(count * (DENSE + 1), sizeof *weights);
    assert_ok(td_solve_batches(&learners, &test_error));
    td_read_all(&learners, true, weights, DENSE + 1);
    return weights;
}

static void assert_weights(const double *got, const double *wanted, double tolerance) {
    for (size_t i = 0; i < DENSE; i++)
        assert_near(got[i], wanted[i], tolerance * (1 + fabs(wanted[i])));
}

static const td_setting RULES[] = {{.method = TD_TD},
                                   {.method = TD_TDC, .eta = 2},
                                   {.method = TD_GTD2, .eta = 0.5},
                                   {.method = TD_PROXIMAL_GTD2, .eta = 3},
                                   {.method = TD_TDRC},
                                   {.method = TD_HTD, .eta = 2},
                                   {.method = TD_EMPHATIC},
                                   {.method = TD_EMPHATIC, .has_followon = true, .followon = 0.4},
                                   {.method = TD_TREE_BACKUP},
                                   {.method = TD_VTRACE},
                                   {.method = TD_ABTD}};
static const double LAMBDAS[] = {0, 0.3, 0.8, 1};

TEST(every_rule_matches_the_dense_one_in_lanes_and_alone) {
    enum { ALPHAS = 14 };
    for (size_t n = 0; n < COUNT_OF(RULES) * COUNT_OF(LAMBDAS); n++) {
        td_setting settings[ALPHAS];
        for (size_t i = 0; i < ALPHAS; i++) {
            settings[i] = RULES[n / COUNT_OF(LAMBDAS)];
            settings[i].lambda = LAMBDAS[n % COUNT_OF(LAMBDAS)];
            settings[i].alpha.size = 0.001 * (double)i;
        }
        const data *d = random_data(n, false), *one_hot = random_data(n, true);
        const double *in_lanes = learn(d, settings, ALPHAS, false);
        for (size_t i = 1; i < ALPHAS; i += 4) {
            const double *weights = in_lanes + i * (DENSE + 1) + 1;
            assert_weights(weights, learn_densely(d, settings[i]).w, 1e-9);
            assert_weights(weights, learn(d, &settings[i], 1, false) + 1, 0);
        }
        const double *table = learn(one_hot, settings, ALPHAS, true),
                     *features = learn(one_hot, settings, ALPHAS, false);
        for (size_t i = 0; i < ALPHAS; i++)
            assert_weights(table + i * (DENSE + 1) + 1, features + i * (DENSE + 1) + 1, 0);
    }
}

/* TDRC's h decays by 1 - alpha, which is stored lazily and may be 0. */
TEST(a_fast_decay_of_the_correction_keeps_its_digits) {
    const data *d = random_data(1, true);
    const double alphas[] = {0.3, 0.9, 1};
    for (size_t i = 0; i < COUNT_OF(alphas); i++) {
        const td_setting s = {TD_TDRC, {.size = alphas[i]}, .lambda = 0.1};
        assert_weights(learn(d, &s, 1, true) + 1, learn_densely(d, s).w, 1e-8);
    }
}

static const td_setting RETURNS[] = {{.alpha.size = 0.01, .n_step = 2},
                                     {.alpha.size = 0.01, .n_step = 7},
                                     {.alpha.size = 0.01, .n_step = 300},
                                     {TD_MC, .alpha.size = 0.01},
                                     {TD_MC, {.size = 0.01}, .sampling = TD_ORDINARY},
                                     {TD_MC, .alpha = {0, true, 0, 1, 1}},
                                     {TD_MC, {0, true, 0, 1, 1}, .sampling = TD_ORDINARY},
                                     {TD_MC, .alpha = {0, true, 59, 60, 1}},
                                     {TD_MC, .alpha = {0, true, 2, 0.5, 0.7}}};

TEST(returns_carry_the_product_of_their_ratios) {
    for (size_t n = 0; n < 3 * COUNT_OF(RETURNS); n++) {
        const data *d = random_data(n, true);
        const td_setting s = RETURNS[n / 3];
        assert_weights(learn(d, &s, 1, n % 2) + 1, learn_densely(d, s).w, 1e-9);
    }
}

TEST(lstd_solves_the_sums_of_its_definition) {
    for (size_t n = 0; n < 2 * COUNT_OF(LAMBDAS); n++) {
        const data *d = random_data(n, n % 2);
        const td_setting s = {TD_LSTD, .lambda = LAMBDAS[n / 2], .update = TD_BATCH};
        const dense_learner sums = learn_densely(d, s);
        const double *w = learn(d, &s, 1, n % 2) + 1;
        double size = 0;
        for (size_t i = 0; i < DENSE; i++) {
            double product = 0;
            for (size_t j = 0; j < DENSE; j++) product += sums.a[i][j] * w[j];
            assert_near(product, sums.b[i], 1e-7);
            size += fabs(sums.b[i]);
        }
        assert_true(size > 1);
    }
}

TEST(the_identities_between_off_policy_rules_hold) {
    const td_setting same[] = {
        {TD_TDC, .lambda = 1},      {TD_TDRC, .lambda = 1},
        {TD_EMPHATIC, .lambda = 1}, {TD_EMPHATIC, .lambda = 0.6, .has_followon = true},
        {.method = TD_TREE_BACKUP}, {.method = TD_VTRACE},
        {.method = TD_ABTD}};
    for (size_t i = 0; i < COUNT_OF(same); i++) {
        const data *d = random_data(i, false);
        td_setting s = same[i];
        s.alpha.size = 0.01;
        assert_weights(learn(d, &s, 1, false) + 1,
                       learn(d, &(td_setting){TD_TD, s.alpha, .lambda = s.lambda}, 1, false) + 1,
                       1e-11);
    }
}

static void feed(td_learner *learner, const data *d, size_t e) {
    for (size_t t = 0; t < d->lengths[e]; t++) {
        const td_step step = d->steps[e][t];
        const td_ending ending = step.next == TD_END      ? TD_TERMINATED
                                 : t + 1 == d->lengths[e] ? TD_CUT
                                                          : TD_RUNNING;
        const td_feature_transition transition = {
            d->vectors[step.x], step.reward, d->vectors[step.next], ending, d->ratios[e][t].pi};
        assert_ok(td_learner_feed_features(learner, &transition, d->ratios[e][t].rho, &test_error));
    }
}

TEST(a_linear_learner_is_fed_saved_and_loaded) {
    for (size_t n = 0; n < COUNT_OF(RULES) + COUNT_OF(RETURNS) + 1; n++) {
        td_setting s = n < COUNT_OF(RULES) ? RULES[n]
                       : n < COUNT_OF(RULES) + COUNT_OF(RETURNS)
                           ? RETURNS[n - COUNT_OF(RULES)]
                           : (td_setting){TD_LSTD, .update = TD_BATCH};
        if (s.method == TD_ABTD) continue;
        if (n < COUNT_OF(RULES)) s.alpha.size = 0.01, s.lambda = 0.7;
        const data *d = random_data(n, s.alpha.averages);
        const char *path = scratch_path();
        td_learner *learner = NULL;
        assert_ok(td_learner_create_linear(&s, DENSE, GAMMA, FIRST + 1, &learner, &test_error));
        for (size_t e = 0; e < EPISODES; e++) {
            feed(learner, d, e);
            if (s.method == TD_LSTD && e < 4) continue; /* which solves as it saves */
            assert_ok(td_learner_save(learner, path, &test_error));
            td_learner_free(learner);
            assert_ok(td_learner_load(&s, path, &learner, &test_error));
        }
        const double *weights = learn(d, &s, 1, false) + 1;
        for (size_t key = 1; key <= STATES; key++) {
            double value = NAN, wanted = 0;
            for (size_t i = 0; i < DENSE; i++) wanted += weights[i] * d->x[key][i];
            assert_ok(td_learner_value_of(learner, d->vectors[key], &value, &test_error));
            assert_near(value, wanted, 1e-8);
        }
        td_learner_free(learner);
    }
}

TEST(a_linear_learner_cuts_at_a_break_and_refuses_bad_input) {
    const td_feature a = {0, 1}, b = {1, 2}, far = {2, 1};
    const td_feature_transition first = {{&a, 1}, 1, .next = {&b, 1}},
                                second = {{&a, 1}, 4, .ending = TD_TERMINATED};
    td_learner *l = NULL;
    double w[2];
    assert_ok(td_learner_create_linear(&(td_setting){TD_MC, .alpha.size = 0.5}, 2, 1,
                                       (double[]){0, 10}, &l, &test_error));
    assert_ok(td_learner_feed_features(l, &first, 1, &test_error));
    assert_refused(td_learner_feed_features(l, &second, NAN, &test_error), "ratio");
    assert_refused(td_learner_value_of(l, (td_vector){&far, 1}, w, &test_error), "feature 2");
    assert_refused(td_learner_feed(l, &(td_transition){0}, &test_error), "is linear");
    assert_ok(td_learner_feed_features(l, &second, 1, &test_error));
    assert_ok(td_learner_values(l, w, &test_error));
    assert_near(w[0], 7.25, 0); /* halfway to 1 + 20, and then halfway to 4 */
    td_learner_free(l);

    const td_setting true_online = {.alpha.size = 0.5, .lambda = 0.5, .trace = TD_TRUE_ONLINE};
    assert_ok(td_learner_create_linear(&true_online, 2, 1, NULL, &l, &test_error));
    assert_refused(td_learner_feed_features(l, &first, 2, &test_error),
                   "only the policy that acts");
    td_learner_free(l);
}

TEST(a_vector_is_the_same_in_any_order_and_with_its_zeros) {
    const td_feature first[] = {{0, 1}}, next[] = {{1, 1}, {2, 1}},
                     dense[] = {{2, 1}, {0, 0}, {1, 1}};
    const td_setting s = {.alpha.size = 1, .lambda = 0.5, .trace = TD_REPLACING};
    td_learner *l = NULL;
    double w[3];
    assert_ok(td_learner_create_linear(&s, 3, 1, NULL, &l, &test_error));
    assert_ok(td_learner_feed_features(l, &(td_feature_transition){{first, 1}, .next = {next, 2}},
                                       1, &test_error));
    assert_ok(td_learner_feed_features(
        l, &(td_feature_transition){{dense, 3}, 8, .ending = TD_TERMINATED}, 1, &test_error));
    assert_ok(td_learner_values(l, w, &test_error));
    assert_near(w[0], 4, 0);
    td_learner_free(l);
}

TEST(a_table_gives_one_value_and_is_saved) {
    const td_setting s = {TD_Q_LEARNING, .alpha.size = 0.5};
    const char *path = scratch_path();
    td_learner *l = NULL;
    double value = NAN;
    assert_ok(td_learner_create(&s, 3, 2, 1, 1, &l, &test_error));
    assert_ok(td_learner_feed(l, &(td_transition){2, 1, 5, .ending = TD_TERMINATED}, &test_error));
    assert_ok(td_learner_save(l, path, &test_error));
    td_learner_free(l);
    assert_ok(td_learner_load(&s, path, &l, &test_error));
    assert_ok(td_learner_value(l, 2, 1, &value, &test_error));
    assert_near(value, 3, 0);
    td_learner_free(l);
    assert_ok(td_learner_create(&s, 2, 3, 1, 1, &l, &test_error));
    assert_refused(td_learner_save(l, path, &test_error), "would be lost");
    td_learner_free(l);
}

RUN_TESTS(cmocka_unit_test(every_rule_matches_the_dense_one_in_lanes_and_alone),
          cmocka_unit_test(a_fast_decay_of_the_correction_keeps_its_digits),
          cmocka_unit_test(returns_carry_the_product_of_their_ratios),
          cmocka_unit_test(lstd_solves_the_sums_of_its_definition),
          cmocka_unit_test(the_identities_between_off_policy_rules_hold),
          cmocka_unit_test(a_linear_learner_is_fed_saved_and_loaded),
          cmocka_unit_test(a_linear_learner_cuts_at_a_break_and_refuses_bad_input),
          cmocka_unit_test(a_vector_is_the_same_in_any_order_and_with_its_zeros),
          cmocka_unit_test(a_table_gives_one_value_and_is_saved))
