#include "bench/dense_net.h"

#include <math.h>

size_t dense_weight_count(const dense_net *n) {
    return (n->inputs + 1) * n->hidden + (n->hidden + 1) * n->outputs;
}

static void layer(const double *w, const double *x, size_t senders, size_t receivers, double *y) {
    for (size_t j = 0; j < receivers; j++) y[j] = w[senders * receivers + j];
    for (size_t i = 0; i < senders; i++)
        for (size_t j = 0; j < receivers; j++) y[j] += x[i] * w[i * receivers + j];
    for (size_t j = 0; j < receivers; j++) y[j] = 1 / (1 + exp(-y[j]));
}

void dense_forward(const dense_net *n, const double *x, double *hidden, double *outputs) {
    layer(n->weights, x, n->inputs, n->hidden, hidden);
    layer(n->weights + (n->inputs + 1) * n->hidden, hidden, n->hidden, n->outputs, outputs);
}

void dense_learn(const dense_net *n, const double *x, const double *reward, const double *next,
                 double alpha, double gamma, double lambda) {
    const size_t count = dense_weight_count(n), upper = (n->inputs + 1) * n->hidden;
    double h[DENSE_MOST_HIDDEN] = {0}, y[DENSE_MOST_OUTPUTS] = {0},
           next_y[DENSE_MOST_OUTPUTS] = {0};
    if (next) dense_forward(n, next, h, next_y);
    dense_forward(n, x, h, y);
    for (size_t k = 0; k < n->outputs; k++) {
        double *z = n->traces + k * count, delta[DENSE_MOST_HIDDEN];
        const double slope = y[k] * (1 - y[k]);
        for (size_t j = 0; j < n->hidden; j++)
            delta[j] = slope * n->weights[upper + j * n->outputs + k] * h[j] * (1 - h[j]);
        for (size_t i = 0; i <= n->inputs; i++)
            for (size_t j = 0; j < n->hidden; j++)
                z[i * n->hidden + j] += (i < n->inputs ? x[i] : 1) * delta[j];
        for (size_t j = 0; j <= n->hidden; j++)
            z[upper + j * n->outputs + k] += (j < n->hidden ? h[j] : 1) * slope;
    }
    for (size_t k = 0; k < n->outputs; k++) {
        const double step = alpha * (reward[k] + gamma * next_y[k] - y[k]),
                     decay = next ? gamma * lambda : 0;
        double *z = n->traces + k * count;
        for (size_t i = 0; i < count; i++) {
            n->weights[i] += step * z[i];
            z[i] *= decay;
        }
    }
}
