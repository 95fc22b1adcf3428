/* The first weights of a network that is given no range for them.
 *
 * A network learns like a table when an update changes one state's value, and few others. That
 * needs large weights into the output, as the layers below learn through them. So that all states
 * still start at the same value, each hidden unit has a twin, with the same weights in and the
 * opposite weights out. */
#include "values/net/net.h"

#include <math.h>

static bool has_logistic_output(const td_shape *shape) {
    for (const td_pool *pool = shape->pools; pool < shape->pools + shape->pool_count; pool++)
        if (pool->kind == TD_OUTPUT_POOL && pool->activation == TD_LOGISTIC) return true;
    return false;
}

static bool takes_inputs(const td_shape *shape, size_t pool) {
    for (size_t i = 0; i < shape->projection_count; i++)
        if (shape->projections[i].to == pool &&
            shape->pools[shape->projections[i].from].kind == TD_INPUT_POOL)
            return true;
    return false;
}

/* With few inputs and many logistic units, each unit must be steep to cover its own part of the
 * input space (Nguyen and Widrow, 1990). */
static double steepness_of(const td_shape *shape, const td_pool *hidden, td_net_start start) {
    if (hidden->activation != TD_LOGISTIC || !takes_inputs(shape, (size_t)(hidden - shape->pools)))
        return 1;
    return fmax(1, 0.7 * pow((double)hidden->size, 1 / (double)(shape->inputs - start.actions)));
}

/* This makes up for a unit's slope, which for the logistic is a quarter at most. */
static double gain_of(const td_pool *pool) {
    return pool->kind == TD_OUTPUT_POOL ? 1 : pool->activation == TD_LOGISTIC ? 4 : 4.0 / 3;
}

/* The large weights are those out of the first hidden layer, as only the weights into that layer
 * belong to single states. Steep units already tell states apart, so they get smaller ones. */
static double spread_from_hidden(const td_shape *shape, const td_projection *p,
                                 td_net_start start) {
    const td_pool *from = &shape->pools[p->from];
    if (!takes_inputs(shape, p->from)) return 1 / sqrt((double)from->size);
    return gain_of(from) * gain_of(&shape->pools[p->to]) / sqrt(start.input_size) /
           steepness_of(shape, from, start);
}

/* The standard deviation of a projection's weights. Adam's steps are as long for a small gradient
 * as for a large one, so it needs no large weights, and starts as in He and others (2015). */
static double spread_of(const td_shape *shape, const td_projection *p, td_net_start start) {
    const td_pool *from = &shape->pools[p->from], *to = &shape->pools[p->to];
    const bool is_adam = shape->optimizer == TD_ADAM;
    if (from->kind == TD_HIDDEN_POOL)
        return is_adam ? sqrt(2 / (double)from->size) : spread_from_hidden(shape, p, start);
    if (to->kind == TD_OUTPUT_POOL) return 0;
    if (from->kind == TD_CONTEXT_POOL) return sqrt(3 / (double)from->size);
    if (from->kind == TD_BIAS_POOL) return steepness_of(shape, to, start) / 2;
    return steepness_of(shape, to, start) /
           sqrt(is_adam ? (double)shape->inputs / 2 : start.input_size);
}

/* Weight [i][j] is from unit i to unit j. Twins are neighbours; a last unit with no twin sends
 * 0. */
static void pair_twins(const td_pool *from, const td_pool *to, double *weights) {
    for (size_t i = 0; i < from->size; i++)
        for (size_t j = 0; j < to->size; j++) {
            double *w = &weights[i * to->size + j];
            if (to->kind == TD_HIDDEN_POOL && j % 2) *w = w[-1];
            if (from->kind == TD_HIDDEN_POOL && i % 2) *w = -*(w - to->size);
            if (from->kind == TD_HIDDEN_POOL && i % 2 == 0 && i + 1 == from->size) *w = 0;
        }
}

/* A value that is a state's part plus an action's part ranks the actions alike in every state. So
 * each pair of logistic twins is given to one action, and starts switched off by the others. ReLUs
 * need no such help, as half of them are off already. */
static void share_out_actions(const td_shape *shape, const td_projection *p, td_net_start start,
                              double range, double *weights) {
    const td_pool *from = &shape->pools[p->from], *to = &shape->pools[p->to];
    if (from->kind != TD_INPUT_POOL || to->kind != TD_HIDDEN_POOL ||
        to->activation != TD_LOGISTIC || !start.actions)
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
    /* Large weights would saturate a logistic output, and would make a given alpha overshoot. */
    const double modest = fmax(0.2, fmin(2, 26 / (double)shape->inputs)),
                 usual = isnan(shape->range) && has_logistic_output(shape) ? modest : shape->range;
    const bool is_modest = shape->optimizer == TD_SGD && !start.has_own_steps;
    bool has_level[TD_MAX_POOLS] = {0};
    for (const td_projection *p = shape->projections;
         p < shape->projections + shape->projection_count; p++) {
        const td_pool *from = &shape->pools[p->from], *to = &shape->pools[p->to];
        const size_t count = from->size * to->size;
        const double given = isnan(p->range) ? usual : p->range,
                     spread = spread_of(shape, p, start),
                     range = !isnan(given)             ? given
                             : is_modest && spread > 0 ? modest
                                                       : sqrt(12) * spread;
        for (size_t i = 0; i < count; i++) weights[i] = range * (td_random_unit(rng) - 0.5);
        if (isnan(given) && !is_modest) share_out_actions(shape, p, start, range, weights);
        if (isnan(given)) pair_twins(from, to, weights);
        if (isnan(given) && from->kind == TD_BIAS_POOL && to->kind == TD_OUTPUT_POOL &&
            !has_level[p->to]) {
            for (size_t i = 0; i < count; i++) weights[i] = start.level;
            has_level[p->to] = true;
        }
        weights += count;
    }
}
