#include "values/net/net.h"

#include "base/simd.h"

#include <math.h>

/* An update is some hundred times smaller than its weight, so rounding takes this share of it. */
static const double NEGLIGIBLE_TRACE = 0x1p-17;

static size_t lay_out_pools(td_net *net, double gamma) {
    const td_shape *shape = net->shape;
    size_t inputs = 0, standing = 0, outputs = 0;
    for (size_t p = 0; p < shape->pool_count; p++) {
        const td_pool *pool = &shape->pools[p];
        td_layer *layer = &net->layers[p];
        *layer = (td_layer){.size = pool->size,
                            .width = TD_NET_LANES * td_divide_up(pool->size, TD_NET_LANES),
                            .first_output = outputs,
                            .logistic = pool->logistic,
                            .is_output = pool->kind == TD_OUTPUT_POOL};
        if (pool->kind == TD_INPUT_POOL) {
            layer->first = inputs;
            inputs += pool->size;
        } else if (td_is_source(pool)) {
            layer->first = shape->inputs + standing;
            standing += pool->size;
        } else {
            layer->first = net->units;
            net->units += layer->width;
        }
        for (size_t unit = 0; layer->is_output && unit < pool->size; unit++, outputs++) {
            net->output_unit[outputs] = layer->first + unit;
            net->gamma[outputs] = isnan(pool->gamma) ? gamma : pool->gamma;
        }
    }
    return standing;
}

static td_status make_connections(td_arena *arena, td_net *net, size_t index, double lambda,
                                  bool per_episode, td_error *error) {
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
    if (per_episode) ALLOCATE(arena, c->changes, c->rows * c->width);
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
    net->standing_count = lay_out_pools(net, gamma);
    for (size_t i = 0; i < shape->projection_count; i++)
        TRY(make_connections(arena, net, i, lambda, per_episode || shape->updates_per_episode,
                             error));
    ALLOCATE(arena, net->visited, net->units);
    ALLOCATE(arena, net->standing, net->standing_count);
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

void td_net_draw_weights(const td_shape *shape, td_rng *rng, double *weights) {
    for (const td_projection *p = shape->projections;
         p < shape->projections + shape->projection_count; p++)
        for (size_t i = 0; i < weights_in(shape, p); i++)
            *weights++ = (isnan(p->range) ? shape->range : p->range) * (td_random_unit(rng) - 0.5);
}

static float *nth_weight(const td_connections *c, size_t n) {
    const size_t from = n / c->to->size, to = n % c->to->size;
    return c->from_source ? &c->weights[from * c->width + to] : &c->weights[to * c->width + from];
}

void td_net_get_weights(const td_net *net, double *weights) {
    for (const td_connections *c = net->connections;
         c < net->connections + net->shape->projection_count; c++)
        for (size_t n = 0; n < c->from->size * c->to->size; n++) *weights++ = *nth_weight(c, n);
}

void td_net_set_weights(td_net *net, const double *weights) {
    for (td_connections *c = net->connections; c < net->connections + net->shape->projection_count;
         c++) {
        const size_t bytes = c->rows * c->width * sizeof(float);
        memset(c->traces, 0, bytes * net->shape->outputs);
        memset(c->changes, 0, bytes);
        memset(c->weights, 0, bytes);
        for (size_t n = 0; n < c->from->size * c->to->size; n++)
            *nth_weight(c, n) = (float)*weights++;
    }
    td_net_end_episode(net, false);
}

void td_net_remember(td_net *net) {
    for (size_t p = 0; p < net->shape->pool_count; p++) {
        const td_pool *pool = &net->shape->pools[p];
        if (!pool->copies) continue;
        td_feature *context = net->standing + (net->layers[p].first - net->shape->inputs);
        const float *copied = net->activation + net->layers[pool->copied].first;
        for (size_t unit = 0; unit < pool->size; unit++)
            context[unit].value = pool->mu * context[unit].value + copied[unit];
    }
}

/* Weight decay, and the changes that have waited, in the projections that do or do not wait. */
static void finish_update(td_net *net, bool waiting) {
    const float kept = (float)(1 - net->shape->decay);
    for (td_connections *c = net->connections; c < net->connections + net->shape->projection_count;
         c++) {
        if (waiting != (c->changes != c->weights)) continue;
        for (size_t i = 0; i < c->rows * c->width; i++) {
            const float weight = kept * c->weights[i] + (waiting ? c->changes[i] : 0);
            c->changes[i] = 0;
            c->weights[i] = fabsf(weight) < 1e-30F ? 0 : weight; /* subnormals are slow */
        }
    }
}

void td_net_learn(td_net *net, const double *errors, double alpha) {
    if (net->shape->decay > 0) finish_update(net, false);
    net->kernels->learn(net, errors, alpha);
}

void td_net_clear_traces(td_net *net) {
    for (td_connections *c = net->connections; c < net->connections + net->shape->projection_count;
         c++) {
        while (c->active_count) c->touched[c->active[--c->active_count]] = 0;
        for (size_t k = 0; k < net->shape->outputs; k++) c->fade[k] = 1;
    }
}

void td_net_end_episode(td_net *net, bool has_learned) {
    if (has_learned && net->connections->changes != net->connections->weights)
        finish_update(net, true);
    td_net_clear_traces(net);
    for (size_t p = 0; p < net->shape->pool_count; p++) {
        const td_pool_kind kind = net->shape->pools[p].kind;
        for (size_t unit = 0;
             (kind == TD_BIAS_POOL || kind == TD_CONTEXT_POOL) && unit < net->layers[p].size;
             unit++) {
            const size_t index = net->layers[p].first + unit;
            net->standing[index - net->shape->inputs] = (td_feature){index, kind == TD_BIAS_POOL};
        }
    }
}
