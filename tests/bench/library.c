/* Times the library without the program: networks beside a plain dense one, and a fed learner. */
#include "bench/dense_net.h"
#include "io/net_file.h"
#include "methods/setting.h"
#include "values/net/net.h"

#include <stdlib.h>
#include <tdpredict/tdpredict.h>
#include <time.h>

enum { PATTERNS = 1024, EPISODE = 60, MOST_INPUTS = 198, MOST_ACTIVE = 32 };

static td_arena arena;
static td_error error;

static void must(td_status status) {
    if (status == TD_OK) return;
    fprintf(stderr, "%s\n", error.message);
    exit(1);
}

static void *zeros(size_t count, size_t size) {
    void *memory = td_allocate(&arena, count, size);
    if (!memory) exit(1);
    return memory;
}

static double seconds(void) { return (double)clock() / CLOCKS_PER_SEC; }

/* Both get the same steps: `active` inputs are on, and a tenth of them change each time. */
static void time_net(dense_net dense, size_t active, size_t steps) {
    static td_feature sparse[PATTERNS][MOST_ACTIVE];
    double(*full)[MOST_INPUTS] = zeros(PATTERNS, sizeof *full);
    const size_t share = dense.inputs / active;
    td_rng rng = {0};
    for (size_t p = 0; p < PATTERNS; p++)
        for (size_t i = 0; i < active; i++) {
            sparse[p][i] = p && td_random_below(&rng, 10)
                               ? sparse[p - 1][i]
                               : (td_feature){i * share + td_random_below(&rng, share), 1};
            full[p][sparse[p][i].index] = 1;
        }
    const char *text = NULL;
    td_shape shape;
    td_net *net = NULL;
    must(td_describe_layers(&arena, &(td_options){.hidden = TD_NUMBERS((double)dense.hidden)}, true,
                            "", &text, &error));
    FILE *file = fmemopen(td_format(&arena, "%s", text), strlen(text), "r");
    must(td_read_net(&arena, file, "net", dense.inputs, dense.outputs, &shape, &error));
    fclose(file);
    must(td_net_create(&arena, &shape, 1, 0.7, false, &net, &error));
    dense.weights = zeros(dense_weight_count(&dense), sizeof(double));
    dense.traces = zeros(dense.outputs * dense_weight_count(&dense), sizeof(double));
    td_net_draw_weights(&shape, (td_net_start){.input_size = 1}, &rng, dense.weights);
    td_net_reset(net, dense.weights);

    const double rewards[2][DENSE_MOST_OUTPUTS] = {{0}, {0.5, 0.5, 0.5, 0.5}}, began = seconds();
    for (size_t t = 1; t <= steps; t++)
        dense_learn(&dense, full[t % PATTERNS], rewards[t % EPISODE == 0],
                    t % EPISODE ? full[(t + 1) % PATTERNS] : NULL, 0.1, 1, 0.7);
    const double middle = seconds();
    for (size_t t = 1; t <= steps; t++) {
        double y[2][DENSE_MOST_OUTPUTS];
        for (size_t ahead = 0; ahead < 2; ahead++) {
            net->kernels->load(net, sparse[(t + ahead) % PATTERNS], &active, 1, false);
            net->kernels->propagate(net, 1, 0, y[ahead]);
            if (!ahead) net->kernels->trace(net, sparse[t % PATTERNS], active, 0);
        }
        for (size_t k = 0; k < dense.outputs; k++)
            y[0][k] = (t % EPISODE ? y[1][k] : rewards[1][k]) - y[0][k];
        td_net_learn(net, y[0], 0.1);
        if (t % EPISODE == 0) td_net_end_episode(net, true, 0);
    }
    const double ours = seconds() - middle;
    printf("| %zu-%zu-%zu network, against the dense one | %.3f s | %.3f s | %.1fx |\n",
           dense.inputs, dense.hidden, dense.outputs, middle - began, ours,
           (middle - began) / ours);
}

static void time_feeding(td_setting setting, const char *name, size_t states) {
    enum { STEPS = 5000000 };
    td_learner *learner = NULL;
    td_rng rng = {0};
    td_transition step = {0};
    setting.alpha.size = 0.01;
    must(td_learner_create(&setting, states,
                           td_named_method(setting.method)->learns_actions ? 4 : 0, 0.95, 0,
                           &learner, &error));
    const double began = seconds();
    for (size_t t = 1; t <= STEPS; t++) {
        step = (td_transition){step.next_state,
                               step.next_action,
                               1,
                               td_random_below(&rng, states),
                               t % 4,
                               t % EPISODE ? TD_RUNNING : TD_TERMINATED};
        must(td_learner_feed(learner, &step, &error));
    }
    printf("| `td_learner_feed`, %s, %zu states | %.0f |\n", name, states,
           STEPS / 1e6 / (seconds() - began));
    td_learner_free(learner);
}

/* Each step has a new vector of `active` features, one from each equal part of the weights. */
static double feed_features(td_setting setting, size_t weights, size_t active) {
    enum { STEPS = 1000000 };
    td_learner *learner = NULL;
    td_rng rng = {0};
    td_feature items[2][MOST_ACTIVE] = {0};
    setting.alpha.size = 0.01 / (double)active;
    must(td_learner_create_linear(&setting, weights, 0.95, NULL, &learner, &error));
    const double began = seconds();
    for (size_t t = 1; t <= STEPS; t++) {
        for (size_t i = 0; i < active; i++)
            items[t % 2][i] =
                (td_feature){i * (weights / active) + td_random_below(&rng, weights / active), 1};
        const td_feature_transition step = {{items[1 - t % 2], active},
                                            1,
                                            {items[t % 2], active},
                                            .ending = t % EPISODE ? TD_RUNNING : TD_TERMINATED};
        must(td_learner_feed_features(learner, &step, t % 2 ? 0.8 : 1.2, &error));
    }
    const double elapsed = seconds() - began;
    td_learner_free(learner);
    return elapsed / STEPS * 1e9;
}

static void time_features(td_method method, double lambda) {
    printf("| `%s`, lambda %g |", td_method_names[method], lambda);
    for (size_t weights = 100; weights <= 1000000; weights *= 10000)
        for (size_t active = 2; active <= 20; active *= 10)
            printf(" %.0f |",
                   feed_features((td_setting){method, .lambda = lambda}, weights, active));
    putchar('\n');
}

int main(int count, char **arguments) {
    if (count > 1 && strcmp(arguments[1], "nets") == 0) {
        time_net((dense_net){.inputs = 13, .hidden = 6, .outputs = 1}, 3, 2000000);
        time_net((dense_net){.inputs = 198, .hidden = 40, .outputs = 4}, MOST_ACTIVE, 40000);
    }
    const td_method methods[] = {TD_TD, TD_TDC, TD_TDRC, TD_HTD, TD_EMPHATIC};
    for (size_t i = 0; count > 1 && strcmp(arguments[1], "features") == 0 && i <= COUNT_OF(methods);
         i++)
        time_features(i ? methods[i - 1] : TD_TD, i ? 0.9 : 0);
    for (size_t states = 100; count == 1 && states <= 100000; states *= 1000) {
        time_feeding((td_setting){.method = TD_TD}, "td", states);
        time_feeding((td_setting){.lambda = 0.9}, "td lambda=0.9", states);
        time_feeding((td_setting){.method = TD_MC}, "mc", states);
        time_feeding((td_setting){.method = TD_Q_LEARNING}, "q-learning", states);
    }
    td_arena_clear(&arena);
    return 0;
}
