/* A plain dense network in double precision, with one hidden layer and TD(lambda): the reference
 * for the tests, and the yardstick for the benchmark. */
#ifndef TESTS_DENSE_NET_H
#define TESTS_DENSE_NET_H

#include <stddef.h>

enum { DENSE_MOST_HIDDEN = 128, DENSE_MOST_OUTPUTS = 4 };

/* Weights are input to hidden, bias to hidden, hidden to output and bias to output, each by sender
 * and then receiver. All units are logistic. */
typedef struct {
    size_t inputs, hidden, outputs;
    double *weights; /* [count] */
    double *traces;  /* [outputs][count] */
} dense_net;

size_t dense_weight_count(const dense_net *net);
void dense_forward(const dense_net *net, const double *x, double *hidden, double *outputs);
/* `next` is NULL at an ending. */
void dense_learn(const dense_net *net, const double *x, const double *reward, const double *next,
                 double alpha, double gamma, double lambda);

#endif
