/* Networks: gradients, traces, and the ways that a world can steer them. */
#include "bench/dense_net.h"
#include "io/net_file.h"
#include "io/saved.h"
#include "unit/support.h"
#include "values/net/net.h"

enum { INPUTS = 5, OUTPUTS = 3, MOST_UNITS = 80 };

static td_shape *shape_of(const char *text, size_t inputs, size_t outputs) {
    td_shape *shape = new_zeros(1, sizeof *shape);
    assert_ok(td_read_net(&test_arena, file_of(text), "net", inputs, outputs, shape, &test_error));
    return shape;
}

static td_net *net_of(const td_shape *shape, double gamma, double lambda, double **weights) {
    td_net *net = NULL;
    assert_ok(td_net_create(&test_arena, shape, gamma, lambda, false, &net, &test_error));
    *weights = new_zeros(td_net_weight_count(shape), sizeof **weights);
    td_net_draw_weights(shape, (td_net_start){.input_size = 1}, &(td_rng){1}, *weights);
    td_net_reset(net, *weights);
    td_net_get(net, TD_NET_WEIGHTS, *weights);
    return net;
}

static void forward(td_net *net, const double *x, bool visits, double *y) {
    td_feature features[INPUTS];
    size_t count = 0;
    for (size_t i = 0; i < INPUTS; i++)
        if (x[i] != 0) features[count++] = (td_feature){i, x[i]};
    net->kernels->load(net, features, &count, 1, false);
    net->kernels->propagate(net, 1, 0, y);
    if (visits) net->kernels->trace(net, features, count, 0);
}

/* Any topology in double precision, straight from its description. */
static void plain_forward(const td_shape *shape, const double *weights, const double *x,
                          double (*units)[MOST_UNITS], double *y) {
    for (size_t p = 0; p < shape->pool_count; p++)
        for (size_t j = 0; shape->pools[p].kind <= TD_BIAS_POOL && j < shape->pools[p].size; j++)
            units[p][j] = shape->pools[p].kind == TD_BIAS_POOL ? 1 : *x++;
    for (size_t p = 0; p < shape->pool_count; p++)
        for (size_t j = 0; !td_is_source(&shape->pools[p]) && j < shape->pools[p].size; j++) {
            double sum = 0;
            const double *w = weights;
            for (const td_projection *link = shape->projections;
                 link < shape->projections + shape->projection_count; link++)
                for (size_t i = 0; i < shape->pools[link->from].size;
                     i++, w += shape->pools[link->to].size)
                    if (link->to == p) sum += w[j] * units[link->from][i];
            units[p][j] = shape->pools[p].activation == TD_LOGISTIC ? 1 / (1 + exp(-sum))
                          : shape->pools[p].activation == TD_RELU   ? fmax(sum, 0)
                                                                    : sum;
            if (shape->pools[p].kind == TD_OUTPUT_POOL) *y++ = units[p][j];
        }
}

static const char *const TOPOLOGIES[] = {
    "input i 5\noutput o 3 linear\nproject i o",
    "input i 5\nbias b\nhidden h 6\noutput o 3 logistic\nproject i h\nproject b h\nproject h "
    "o\nproject b o",
    "input i 5\nhidden g 75\nhidden h 9 linear\noutput o 3\nproject i g\nproject g h\nproject h "
    "o\nproject i o\nproject g o",
    "input i 2\ninput j 3\nhidden g 4\nhidden h 17\noutput o 1 logistic\noutput p 2 "
    "linear\nproject i g\nproject j g\nproject j h\nproject g o\nproject g p\nproject h p\nproject "
    "o p",
    "input i 5\ncontext c 4\nhidden h 4\noutput o 3 logistic\nproject i h\nproject c h\nproject c "
    "o\nproject h o\ncopy h c mu 0.5",
    "input i 5\nbias b\nhidden g 19 relu\nhidden h 9 relu\noutput o 3\nproject i g\nproject b "
    "g\nproject g h\nproject h o\nrange 1",
};

TEST(gradients_match_finite_differences_for_every_topology) {
    const double x[INPUTS] = {1, 0, -0.5, 0.25, 2};
    for (size_t n = 0; n < OUTPUTS * COUNT_OF(TOPOLOGIES); n++) {
        const size_t k = n % OUTPUTS;
        const td_shape *shape = shape_of(TOPOLOGIES[n / OUTPUTS], INPUTS, OUTPUTS);
        double *w = NULL, *moved = new_zeros(td_net_weight_count(shape), sizeof *moved);
        double units[TD_MAX_POOLS][MOST_UNITS] = {{0}}, y[OUTPUTS], up[OUTPUTS] = {0},
               down[OUTPUTS] = {0}, errors[OUTPUTS] = {0}, size = 0;
        td_net *net = net_of(shape, 1, 0, &w);
        for (int step = 0; step < 2; step++) { /* to fill the context */
            forward(net, x, false, y);
            td_net_remember(net);
            plain_forward(shape, w, x, units, up);
            for (size_t p = 0; p < shape->pool_count; p++)
                for (size_t j = 0; shape->pools[p].copies && j < shape->pools[p].size; j++)
                    units[p][j] = 0.5 * units[p][j] + units[shape->pools[p].copied][j];
        }
        forward(net, x, true, y);
        plain_forward(shape, w, x, units, up);
        assert_near(y[k], up[k], 1e-6 * (1 + fabs(up[k])));
        errors[k] = 1;
        td_net_learn(net, errors, 1); /* so each weight moves by its gradient */
        td_net_get(net, TD_NET_WEIGHTS, moved);
        for (size_t i = 0; i < td_net_weight_count(shape); i++) {
            const double kept = w[i];
            w[i] = kept + 1e-6;
            plain_forward(shape, w, x, units, up);
            w[i] = kept - 1e-6;
            plain_forward(shape, w, x, units, down);
            w[i] = kept;
            assert_near(moved[i] - kept, (up[k] - down[k]) / 2e-6, 1e-5);
            size += fabs(moved[i] - kept);
        }
        assert_true(size > 0.1);
    }
}

TEST(traces_match_a_dense_network_over_many_steps) {
    const double lambdas[] = {0, 0.1, 0.7, 1};
    for (size_t n = 0; n < COUNT_OF(lambdas); n++) {
        const td_shape *shape = shape_of(TOPOLOGIES[1], INPUTS, OUTPUTS);
        dense_net dense = {INPUTS, 6, OUTPUTS, NULL,
                           new_zeros(OUTPUTS * td_net_weight_count(shape), sizeof(double))};
        td_net *net = net_of(shape, 0.95, lambdas[n], &dense.weights);
        td_rng rng = {n};
        double x[INPUTS] = {1}, next[INPUTS];
        for (int step = 1; step <= 600; step++) {
            const bool ends = step % 150 == 0;
            double y[OUTPUTS], next_y[OUTPUTS] = {0}, reward[OUTPUTS];
            for (size_t i = 0; i < INPUTS; i++)
                next[i] = td_random_below(&rng, 1 + 9 * i) ? 0 : td_random_unit(&rng);
            for (size_t k = 0; k < OUTPUTS; k++) reward[k] = td_random_unit(&rng) / 20;
            dense_learn(&dense, x, reward, ends ? NULL : next, 0.3, 0.95, lambdas[n]);
            forward(net, x, true, y);
            if (!ends) forward(net, next, false, next_y);
            for (size_t k = 0; k < OUTPUTS; k++) y[k] = reward[k] + 0.95 * next_y[k] - y[k];
            td_net_learn(net, y, 0.3);
            if (ends) td_net_end_episode(net, true, 0);
            memcpy(x, next, sizeof x);
        }
        double *weights = new_zeros(dense_weight_count(&dense), sizeof *weights);
        td_net_get(net, TD_NET_WEIGHTS, weights);
        for (size_t i = 0; i < dense_weight_count(&dense); i++)
            assert_near(weights[i], dense.weights[i], 2e-5);
    }
}

/* The gradient is that of a network without Adam, which the first test has checked. */
TEST(adam_follows_its_published_rule) {
    char text[400];
    snprintf(text, sizeof text, "%s\noptimizer adam beta1 0.8 beta2 0.95 epsilon 0.01",
             TOPOLOGIES[5]);
    const td_shape *shape = shape_of(text, INPUTS, OUTPUTS);
    const size_t count = td_net_weight_count(shape);
    double *w = NULL, *moved = NULL, *mean = new_zeros(count, sizeof *mean),
           *square = new_zeros(count, sizeof *square);
    td_net *adam = net_of(shape, 1, 0, &w),
           *plain = net_of(shape_of(TOPOLOGIES[5], INPUTS, OUTPUTS), 1, 0, &moved);
    td_rng rng = {0};
    for (int step = 1; step <= 30; step++) {
        double x[INPUTS], y[OUTPUTS], errors[OUTPUTS];
        for (size_t i = 0; i < INPUTS; i++)
            x[i] = td_random_below(&rng, 2) ? 0 : td_random_unit(&rng);
        for (size_t k = 0; k < OUTPUTS; k++) errors[k] = td_random_unit(&rng) - 0.5;
        td_net_reset(plain, w);
        forward(plain, x, true, y);
        td_net_learn(plain, errors, 1);
        td_net_get(plain, TD_NET_WEIGHTS, moved);
        for (size_t i = 0; i < count; i++) {
            mean[i] = 0.8 * mean[i] + 0.2 * (moved[i] - w[i]);
            square[i] = 0.95 * square[i] + 0.05 * pow(moved[i] - w[i], 2);
            w[i] += 0.01 * mean[i] / (1 - pow(0.8, step)) /
                    (sqrt(square[i] / (1 - pow(0.95, step))) + 0.01);
        }
        forward(adam, x, true, y);
        td_net_learn(adam, errors, 0.01);
        td_net_get(adam, TD_NET_WEIGHTS, moved);
        for (size_t i = 0; i < count; i++) assert_near(moved[i], w[i], 1e-5);
    }
}

/* States 0, 1 and 2 in a row, paying (0, 1), then (0, 0), then (1, 2). */
static void start(void *data, void *state, td_rng *rng) { *(size_t *)state = 0; }

static td_ending move(void *data, void *state, td_rng *rng, double *reward) {
    const size_t next = ++*(size_t *)state;
    reward[0] = next == 3;
    reward[1] = next == 1 ? 1 : 2 * reward[0];
    return next == 3 ? TD_TERMINATED : TD_RUNNING;
}

static void encode(void *data, const void *state, td_list *features) {
    td_add_feature(features, *(const size_t *)state, 1);
}

static bool learns_but_in_the_middle(void *data, const void *state) {
    return *(const size_t *)state != 1;
}

/* Trains one episode at alpha 0.5 and lambda 0.5, and checks the [3][2] weights from the inputs. */
static void assert_learns(const char *outputs, const char *rest, bool skips,
                          const double expected[6]) {
    const char *net = scratch_path(), *save = scratch_path();
    FILE *file = fopen(net, "w");
    fprintf(file, "range 0\ninput i 3\n%s\n%s\n", outputs, rest);
    fclose(file);
    const td_env env = {.feature_count = 3,
                        .world = {sizeof(size_t), start, .move = move, .encode = encode,
                                  .rewards = 2, .learns = skips ? learns_but_in_the_middle : NULL}};
    run(td_predict, &env,
        (td_options){.net = net,
                     .save = save,
                     .episodes = 1,
                     .alphas = &(td_alpha){.size = 0.5},
                     .alpha_count = 1,
                     .lambda = TD_NUMBERS(0.5)});
    td_saved saved;
    assert_ok(td_load(&test_arena, save, &saved, &test_error));
    for (size_t i = 0; i < 6; i++) assert_near(saved.weights.items[i], expected[i], 1e-7);
}

TEST(a_networks_options_do_what_they_say) {
    const char *both = "output o 2";
    assert_learns(both, "project i o", false, (double[]){0.125, 0.75, 0.25, 0.5, 0.5, 1});
    assert_learns(both, "project i o", true, (double[]){0, 0.5, 0, 0, 0.5, 1});
    assert_learns(both, "project i o lambda 0 alpha 1", false, (double[]){0, 1, 0, 0, 1, 2});
    assert_learns(both, "project i o\ndecay 0.5", false,
                  (double[]){0.125, 0.375, 0.25, 0.5, 0.5, 1});
    assert_learns(both, "project i o\ndecay 0.5\nupdate episode", false,
                  (double[]){0.125, 0.75, 0.25, 0.5, 0.5, 1});
    assert_learns("output o 1\noutput p 1 gamma 0.5", "project i o\nproject i p", false,
                  (double[]){0.125, 0.25, 0.5, 0.5625, 0.25, 1});
}

TEST(networks_that_make_no_sense_are_refused_with_their_line) {
    const char *const cases[][2] = {
        {"input i 5\nhidden h 2\nproject h h", "line 3: 'h' projects to itself"},
        {"input i 5\nhidden h 2\noutput o 3\nproject o h",
         "line 4: 'o' projects back to 'h', which could make a cycle"},
        {"\ninput i 4\noutput o 3\nproject i o",
         "line 2: the network has 4 inputs and the environment gives 5"},
        {"input i 5\noutput o 1\nproject i o", "line 2: the network has 1 outputs"},
        {"input i 5\nhidden h 2\noutput o 3\nproject i o", "line 2: nothing projects to 'h'"},
        {"input i 5\nhidden h 2\ncontext c 3\ncopy h c", "line 4: cannot copy"},
        {"input i 5\noutput o 3\nproject i o lambda 2", "line 3: lambda: '2' is out of range"},
        {"layer i 5", "line 1: unknown keyword 'layer'"}};
    for (size_t i = 0; i < COUNT_OF(cases); i++)
        assert_refused(td_read_net(&test_arena, file_of(cases[i][0]), "net", INPUTS, OUTPUTS,
                                   new_zeros(1, sizeof(td_shape)), &test_error),
                       cases[i][1]);
}

RUN_TESTS(cmocka_unit_test(gradients_match_finite_differences_for_every_topology),
          cmocka_unit_test(traces_match_a_dense_network_over_many_steps),
          cmocka_unit_test(adam_follows_its_published_rule),
          cmocka_unit_test(a_networks_options_do_what_they_say),
          cmocka_unit_test(networks_that_make_no_sense_are_refused_with_their_line))
