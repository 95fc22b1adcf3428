#include "values/net/net.h"

#include "base/simd.h"

#include <math.h>

/* A trace that has decayed to this is dropped. An update is about a hundredth of its weight, so
 * this share of an update is lost when the weight is rounded to a float. */
static const double NEGLIGIBLE_TRACE = 0x1p-17;

static size_t lay_out_pools(td_net *net, double gamma) {
    const td_shape *shape = net->shape;
    size_t inputs = 0, internal = 0, outputs = 0;
    for (size_t p = 0; p < shape->pool_count; p++) {
        const td_pool *pool = &shape->pools[p];
        td_layer *layer = &net->layers[p];
        *layer = (td_layer){.size = pool->size,
                            .width = TD_NET_LANES * td_divide_up(pool->size, TD_NET_LANES),

                            .activation = pool->activation,
                            .is_output = pool->kind == TD_OUTPUT_POOL};
        if (pool->kind == TD_INPUT_POOL) {
            layer->first = inputs;
            inputs += pool->size;
        } else if (td_is_source(pool)) {
            layer->first = shape->inputs + internal;
            internal += pool->size;
        } else {
            layer->first = net->units;
            net->units += layer->width;
        }
        for (size_t unit = 0; layer->is_output && unit < pool->size; unit++, outputs++) {
            net->output_unit[outputs] = layer->first + unit;
            net->gamma[outputs] = isnan(pool->gamma) ? gamma : pool->gamma;
        }
    }
    return internal;
}

static td_status make_connections(td_arena *arena, td_net *net, size_t index, double lambda,
                                  td_error *error) {
    const td_projection *projection = &net->shape->projections[index];
    const size_t outputs = net->shape->outputs;
    td_connections *c = &net->connections[index];
    *c = (td_connections){.from = &net->layers[projection->from],
                          .to = &net->layers[projection->to],
                          .from_source = td_is_source(&net->shape->pools[projection->from]),
                          .alpha = projection->alpha};
    c->rows = c->from_source ? c->from->size : c->to->size;
    c->width = c->from_source ? c->to->width : c->from->width;

    for (size_t k = 0; k < outputs; k++)
        c->decay[k] =
            (float)(net->gamma[k] * (isnan(projection->lambda) ? lambda : projection->lambda));
    float slowest = 0;
    for (size_t k = 0; k < outputs; k++) slowest = fmaxf(slowest, c->decay[k]);
    c->lifetime =
        slowest < 1 ? (uint64_t)(log(NEGLIGIBLE_TRACE) / log((double)slowest)) : UINT64_MAX;
    ALLOCATE(arena, c->weights, c->rows * c->width);
    c->changes = c->weights;
    const bool has_moments = net->shape->optimizer == TD_ADAM;
    if (net->waits || has_moments || net->shape->decay > 0)
        ALLOCATE(arena, c->changes, c->rows * c->width);
    for (size_t i = 0; has_moments && i < COUNT_OF(c->moments); i++)
        ALLOCATE(arena, c->moments[i], c->rows * c->width);
    ALLOCATE(arena, c->traces, c->rows * outputs * c->width);

    ALLOCATE(arena, c->active, c->rows + 1);
    ALLOCATE(arena, c->fresh, c->rows);
    ALLOCATE(arena, c->touched, c->rows);
    return TD_OK;
}

td_status td_net_create(td_arena *arena, const td_shape *shape, double gamma, double lambda,
                        bool per_episode, td_net **created, td_error *error) {
    td_net *net = NULL;
    ALLOCATE(arena, net, 1);
    net->shape = shape;
    net->kernels = FASTEST(&td_net_kernels);
    net->waits = per_episode || shape->updates_per_episode;
    net->internal_count = lay_out_pools(net, gamma);
    for (size_t i = 0; i < shape->projection_count; i++)
        TRY(make_connections(arena, net, i, lambda, error));
    ALLOCATE(arena, net->traced_activation, net->units);
    ALLOCATE(arena, net->internal, net->internal_count);
    for (td_pool_kind kind = TD_INPUT_POOL; kind < TD_HIDDEN_POOL; kind++) {
        for (size_t i = 0; i < shape->projection_count; i++)
            if (shape->pools[shape->projections[i].from].kind == kind)
                net->from_sources[net->source_projections++] = &net->connections[i];
        if (kind == TD_INPUT_POOL) net->input_projections = net->source_projections;
    }
    net->takes_changes = true;
    for (size_t i = 0; i < net->input_projections; i++)
        for (size_t j = 0; j < i; j++)
            net->takes_changes &= net->from_sources[i]->to != net->from_sources[j]->to;
    ALLOCATE(arena, net->activation, TD_NET_BATCH * net->units);
    ALLOCATE(arena, net->delta, shape->outputs * net->units);
    *created = net;
    return TD_OK;
}

static size_t weights_in(const td_shape *shape, const td_projection *projection) {
    return shape->pools[projection->from].size * shape->pools[projection->to].size;
}

size_t td_net_weight_count(const td_shape *shape) {
    size_t count = 0;
    for (size_t i = 0; i < shape->projection_count; i++)
        count += weights_in(shape, &shape->projections[i]);
    return count;
}

static float *nth_number(const td_connections *c, td_net_vector which, size_t n) {
    const size_t from = n / c->to->size, to = n % c->to->size;
    return (which == TD_NET_WEIGHTS ? c->weights : c->moments[which]) +
           (c->from_source ? from * c->width + to : to * c->width + from);
}

void td_net_get(const td_net *net, td_net_vector which, double *numbers) {
    EACH_CONNECTIONS (c, net)
        for (size_t n = 0; n < c->from->size * c->to->size; n++)
            *numbers++ = *nth_number(c, which, n);
}

void td_net_set(td_net *net, td_net_vector which, const double *numbers) {
    EACH_CONNECTIONS (c, net)
        for (size_t n = 0; n < c->from->size * c->to->size; n++)
            *nth_number(c, which, n) = (float)*numbers++;
}

void td_net_reset(td_net *net, const double *weights) {
    EACH_CONNECTIONS (c, net) {
        const size_t bytes = c->rows * c->width * sizeof(float);
        memset(c->traces, 0, bytes * net->shape->outputs);
        memset(c->changes, 0, bytes);
        memset(c->weights, 0, bytes);
        for (size_t i = 0; *c->moments && i < COUNT_OF(c->moments); i++)
            memset(c->moments[i], 0, bytes);
    }
    net->updates = 0;
    td_net_set(net, TD_NET_WEIGHTS, weights);
    td_net_end_episode(net, false, 0);
    net->recent_steps = net->recent_square = 0;
}

void td_net_remember(td_net *net) {
    for (size_t p = 0; p < net->shape->pool_count; p++) {
        const td_pool *pool = &net->shape->pools[p];
        if (!pool->copies) continue;
        td_feature *context = net->internal + (net->layers[p].first - net->shape->inputs);
        const float *copied = net->activation + net->layers[pool->copied].first;
        for (size_t unit = 0; unit < pool->size; unit++)
            context[unit].value = pool->mu * context[unit].value + copied[unit];
    }
}

void td_net_learn(td_net *net, const double *errors, double alpha) {
    net->kernels->learn(net, errors, alpha);
    if (!net->waits && net->connections->changes != net->connections->weights)
        net->kernels->apply(net, alpha);
}

void td_net_clear_traces(td_net *net) {
    EACH_CONNECTIONS (c, net) {
        while (c->active_count) c->touched[c->active[--c->active_count]] = 0;
        for (size_t k = 0; k < net->shape->outputs; k++) c->fade[k] = 1;
    }
}

void td_net_end_episode(td_net *net, bool has_learned, double alpha) {
    if (has_learned && net->waits) net->kernels->apply(net, alpha);
    net->episode_steps = 0;
    net->recent_steps *= 0.9;
    net->recent_square *= 0.9;
    td_net_clear_traces(net);
    for (size_t p = 0; p < net->shape->pool_count; p++) {
        const td_pool_kind kind = net->shape->pools[p].kind;
        for (size_t unit = 0;
             (kind == TD_BIAS_POOL || kind == TD_CONTEXT_POOL) && unit < net->layers[p].size;
             unit++) {
            const size_t index = net->layers[p].first + unit;
            net->internal[index - net->shape->inputs] = (td_feature){index, kind == TD_BIAS_POOL};
        }
    }
}
