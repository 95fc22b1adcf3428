/* The step size of a network that is given no alpha. */
#include "values/net/net.h"

#include <math.h>

/* A step moves a value this share of the way to its target, as a table's does. */
static const double SHARE = 0.12, LARGEST_ALPHA = 0.1;

static float sum_of_squares(const float *numbers, size_t count) {
    float sum = 0;
#pragma omp simd reduction(+ : sum)
    for (size_t i = 0; i < count; i++) sum += numbers[i] * numbers[i];
    return sum;
}

/* An update moves an output by alpha * error * |gradient|^2, so alpha is SHARE / |gradient|^2. That
 * square is multiplied by the number of steps whose gradients add up: 1 / (1 - decay) in a trace,
 * or a whole episode's if the update waits for its end. */
double td_net_own_step(td_net *net, td_net_start start) {
    const size_t state_inputs = net->shape->inputs - start.actions;
    const float damping = (float)fmin(start.input_size / (double)state_inputs, 1);
    double squares[TD_MAX_REWARDS] = {0}, largest = 0;
    net->recent_steps = fmax(net->recent_steps, ++net->episode_steps);
    EACH_CONNECTIONS (c, net) {
        float sent = c->from_source
                         ? 0
                         : sum_of_squares(net->traced_activation + c->from->first, c->from->width);
        for (size_t i = 0; c->from_source && i < c->fresh_count; i++) {
            td_fresh_row *f = &c->fresh[i];
            const float input = f->input;
            if (c->from->first + f->row >= state_inputs && !c->to->is_output) f->input *= damping;
            sent += input * f->input;
        }
        for (size_t k = 0; k < net->shape->outputs; k++)
            squares[k] += sent *
                          sum_of_squares(net->delta + k * net->units + c->to->first, c->to->width) /
                          fmax(net->waits ? 0 : 1 - c->decay[k], 1 / fmax(net->recent_steps, 10));
    }
    for (size_t k = 0; k < net->shape->outputs; k++) largest = fmax(largest, squares[k]);
    /* With traces, alpha must change slowly: TD errors add up to a return only under equal
     * steps. */
    net->recent_square = net->connections->lifetime ? fmax(net->recent_square, largest) : largest;
    return fmin(SHARE / net->recent_square, LARGEST_ALPHA);
}
