/* The first weights and the step size of a network that is not told them.
 *
 * A network learns like a table when a step changes the value here, and little else. That takes
 * sizeable weights into the output, as the layers below learn through them. So that the output
 * still starts level, each hidden unit has a twin with the same inputs and the opposite effect on
 * it.
 */
#include "values/net/net.h"

#include <math.h>

/* The standard deviations of a hidden unit's net input, and of the weights into an output. */
static const double HIDDEN_SPREAD = 1, OUTPUT_SPREAD = 4;

/* A step moves a value this share of the way to its target, as a table's does. */
static const double SHARE = 0.12, LARGEST_ALPHA = 0.1;

static bool has_logistic_output(const td_shape *shape) {
    for (const td_pool *pool = shape->pools; pool < shape->pools + shape->pool_count; pool++)
        if (pool->kind == TD_OUTPUT_POOL && pool->activation == TD_LOGISTIC) return true;
    return false;
}

/* With few inputs for its units, each logistic unit must be steep to have a part of its own (Nguyen
 * and Widrow, 1990). */
static double steepness_of(const td_shape *shape, const td_pool *hidden, td_net_start start) {
    if (hidden->activation != TD_LOGISTIC) return 1;
    return fmax(1, 0.7 * pow((double)hidden->size, 1 / (double)(shape->inputs - start.actions)));
}

/* A bias has half the spread, and the square of a hidden unit is about a third. */
static double spread_into_hidden(const td_shape *shape, const td_pool *from, const td_pool *to,
                                 td_net_start start) {
    const double steepness = steepness_of(shape, to, start);
    return HIDDEN_SPREAD * (from->kind == TD_INPUT_POOL  ? steepness / sqrt(start.input_size)
                            : from->kind == TD_BIAS_POOL ? steepness / 2
                                                         : sqrt(3 / (double)from->size));
}

/* A logistic unit's slope is a quarter at most, and the others' is 1. Steep units tell states apart
 * as they are, and so need to learn less. */
static double spread_into_output(const td_shape *shape, const td_pool *from, td_net_start start) {
    if (from->kind != TD_HIDDEN_POOL) return 0;
    return OUTPUT_SPREAD / (from->activation == TD_LOGISTIC ? 1 : 3) / sqrt(start.input_size) /
           steepness_of(shape, from, start);
}

/* Adam's steps are as long for a small gradient as for a large one, so the layers below need no
 * help, and large weights would only make them overshoot (He and others, 2015). */
static double spread_of(const td_shape *shape, const td_pool *from, const td_pool *to,
                        td_net_start start) {
    if (shape->optimizer == TD_ADAM && from->kind == TD_HIDDEN_POOL)
        return sqrt(2 / (double)from->size);
    if (shape->optimizer == TD_ADAM) start.input_size = (double)shape->inputs / 2;
    return to->kind == TD_HIDDEN_POOL ? spread_into_hidden(shape, from, to, start)
                                      : spread_into_output(shape, from, start);
}

static bool feeds_output(const td_shape *shape, size_t pool) {
    for (size_t i = 0; i < shape->projection_count; i++)
        if (shape->projections[i].from == pool &&
            shape->pools[shape->projections[i].to].kind == TD_OUTPUT_POOL)
            return shape->pools[pool].kind == TD_HIDDEN_POOL;
    return false;
}

/* Weight [i][j] is from unit i to unit j. Twins are neighbours, and an odd one out is silent. */
static void pair_twins(const td_shape *shape, const td_projection *p, double *weights) {
    const size_t senders = shape->pools[p->from].size, receivers = shape->pools[p->to].size;
    const bool has_twins_above = feeds_output(shape, p->to),
               is_last = shape->pools[p->to].kind == TD_OUTPUT_POOL;
    for (size_t i = 0; i < senders; i++)
        for (size_t j = 0; j < receivers; j++) {
            double *w = &weights[i * receivers + j];
            if (has_twins_above && j % 2) *w = w[-1];
            if (is_last && i % 2) *w = -*(w - receivers);
            if (is_last && i % 2 == 0 && i + 1 == senders) *w = 0;
        }
}

/* A sum of a state's part and an action's cannot tell which action suits which state. So each pair
 * of logistic units starts switched off by all the actions but its own. Half of any ReLUs are off
 * already. */
static void share_out_actions(const td_shape *shape, const td_projection *p, td_net_start start,
                              double range, double *weights) {
    const td_pool *from = &shape->pools[p->from], *to = &shape->pools[p->to];
    if (from->kind != TD_INPUT_POOL || to->kind != TD_HIDDEN_POOL || to->activation != TD_LOGISTIC)
        return;
    size_t input = 0;
    for (const td_pool *pool = shape->pools; pool < from; pool++)
        input += pool->kind == TD_INPUT_POOL ? pool->size : 0;
    const size_t first_action = shape->inputs - start.actions,
                 groups = td_least(start.actions, td_most(to->size / 2, 1));
    for (size_t i = 0; i < from->size; i++, input++)
        for (size_t j = 0; input >= first_action && j < to->size; j++)
            weights[i * to->size + j] = (input - first_action) % groups == j / 2 % groups
                                            ? 0
                                            : -2 * range / steepness_of(shape, to, start);
}

void td_net_draw_weights(const td_shape *shape, td_net_start start, td_rng *rng, double *weights) {
    /* Large weights would saturate a logistic output, and small ones start it near a half. */
    const double usual = isnan(shape->range) && has_logistic_output(shape)
                             ? fmax(0.2, fmin(2, 26 / (double)shape->inputs))
                             : shape->range;
    bool has_level[TD_MAX_POOLS] = {0};
    for (const td_projection *p = shape->projections;
         p < shape->projections + shape->projection_count; p++) {
        const td_pool *from = &shape->pools[p->from], *to = &shape->pools[p->to];
        const size_t count = from->size * to->size;
        const double given = isnan(p->range) ? usual : p->range,
                     range = isnan(given) ? sqrt(12) * spread_of(shape, from, to, start) : given;
        for (size_t i = 0; i < count; i++) weights[i] = range * (td_random_unit(rng) - 0.5);
        if (isnan(given)) share_out_actions(shape, p, start, range, weights);
        if (isnan(given)) pair_twins(shape, p, weights);
        if (isnan(given) && from->kind == TD_BIAS_POOL && to->kind == TD_OUTPUT_POOL &&
            !has_level[p->to]) {
            for (size_t i = 0; i < count; i++) weights[i] = start.level;
            has_level[p->to] = true;
        }
        weights += count;
    }
}

static float sum_of_squares(const float *numbers, size_t count) {
    float sum = 0;
#pragma omp simd reduction(+ : sum)
    for (size_t i = 0; i < count; i++) sum += numbers[i] * numbers[i];
    return sum;
}

/* A step of alpha moves an output by alpha times its error and its squared gradient. A trace adds
 * up the gradients of the steps within its reach. */
double td_net_own_step(td_net *net, td_net_start start) {
    const size_t state_inputs = net->shape->inputs - start.actions;
    const float damping = (float)fmin(start.input_size / (double)state_inputs, 1);
    double squares[TD_MAX_REWARDS] = {0}, largest = 0;
    EACH_CONNECTIONS (c, net) {
        float sent =
            c->from_source ? 0 : sum_of_squares(net->visited + c->from->first, c->from->width);
        for (size_t i = 0; c->from_source && i < c->fresh_count; i++) {
            td_fresh_row *f = &c->fresh[i];
            const float input = f->input;
            if (c->from->first + f->row >= state_inputs && !c->to->is_output) f->input *= damping;
            sent += input * f->input;
        }
        for (size_t k = 0; k < net->shape->outputs; k++)
            squares[k] += sent *
                          sum_of_squares(net->delta + k * net->units + c->to->first, c->to->width) /
                          (net->waits ? 0.1 : fmax(1 - c->decay[k], 0.1));
    }
    for (size_t k = 0; k < net->shape->outputs; k++) largest = fmax(largest, squares[k]);
    return fmin(SHARE / largest, LARGEST_ALPHA);
}
