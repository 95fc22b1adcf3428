/* The forward pass, the gradient, and the TD(lambda) update.
 *
 *     z(k) = gamma(k) lambda z(k) + grad y(k)       a trace for each output k
 *     w += alpha * sum over k of [R(k) + gamma(k) y'(k) - y(k)] z(k)
 */
#include "net/net.h"
#include "net/octet.h"

#include <math.h>

static const float NEGLIGIBLE_SCALE = 0x1p-24F;

INLINE octet *octets(float *floats) { return (octet *)floats; }

INLINE void add_rows(const td_bundle *b, const td_feature *features, size_t count, octet *sums,
                     size_t at, size_t n) {
    const size_t first = b->from->first, rows = b->rows, width = b->width;
    octet *weights = octets(b->weights) + at;
    octet sum[BLOCK];
    UNROLL
    for (size_t i = 0; i < n; i++) sum[i] = sums[at + i];
    for (const td_feature *x = features; x < features + count; x++) {
        const size_t row = x->index - first;
        if (RARELY(row >= rows)) continue; /* another pool's */
        const octet *w = weights + row * (width / TD_OCTET);
        UNROLL
        for (size_t i = 0; i < n; i++) sum[i] += (float)x->value * w[i];
    }
    UNROLL
    for (size_t i = 0; i < n; i++) sums[at + i] = sum[i];
}

static void load(td_net *net, size_t slot, const td_feature *features, size_t count,
                 bool relative) {
    octet *sums = octets(net->activation + slot * net->units), *base = octets(net->base);
    const size_t length = net->units / TD_OCTET;
    const int32_t kept = relative ? -1 : 0;
    for (size_t i = 0; i < length; i++) sums[i] = (octet)((octet_ints)base[i] & kept);
    for (const td_bundle *b = net->bundles; b < net->bundles + net->shape->projection_count; b++) {
        const bool standing = b->from->first >= net->shape->inputs;
        if (!b->from_source || (standing && relative)) continue;
        IN_BLOCKS(b->width / TD_OCTET, add_rows, b, standing ? net->standing : features,
                  standing ? net->standing_count : count, sums + b->to->first / TD_OCTET)
    }
    if (!relative) memcpy(base, sums, net->units * sizeof(float));
}

/* Four receiving units at a time; past the last, its row stands in and the padding takes it. */
static void project(const td_net *net, const td_bundle *b, size_t count) {
    const size_t length = b->width / TD_OCTET;
    for (size_t row = 0; row < b->rows; row += 4) {
        const octet *w[4];
        for (size_t r = 0; r < 4; r++)
            w[r] = octets(b->weights) + td_least(row + r, b->rows - 1) * length;
        for (float *units = net->activation; units < net->activation + count * net->units;
             units += net->units) {
            const octet *x = octets(units + b->from->first);
            octet parts[4] = {0};
            for (size_t i = 0; i < length; i++) {
                UNROLL
                for (size_t r = 0; r < 4; r++) parts[r] += w[r][i] * x[i];
            }
            float totals[4], *sums = units + b->to->first + row;
            octet_totals(parts, totals);
            for (size_t r = 0; r < 4; r++) sums[r] += totals[r];
        }
    }
}

static void activate(const td_net *net, const td_layer *layer, size_t count) {
    const size_t length = layer->width / TD_OCTET, stride = net->units / TD_OCTET;
    octet *units = octets(net->activation + layer->first);
    for (size_t i = 0; i < length; i++) {
        const int32_t real_units = (int32_t)td_least(TD_OCTET, layer->size - i * TD_OCTET);
        const bool logistic = layer->logistic;
        for (octet *x = units + i; x < units + i + count * stride; x += stride)
            *x = octet_first(logistic ? octet_logistic(*x) : *x, real_units);
    }
}

INLINE size_t unit_of_output(const td_net *net, size_t k, size_t turn) {
    return net
        ->output_unit[k + turn < net->shape->outputs ? k + turn : k + turn - net->shape->outputs];
}

static void propagate(td_net *net, size_t count, size_t turn, double *outputs) {
    const td_shape *shape = net->shape;
    for (size_t p = 0; p < shape->pool_count; p++) {
        if (td_is_source(&shape->pools[p])) continue;
        for (const td_bundle *b = net->bundles; b < net->bundles + shape->projection_count; b++)
            if (b->to == &net->layers[p] && !b->from_source) project(net, b, count);
        activate(net, &net->layers[p], count);
    }
    for (size_t k = 0; k < shape->outputs; k++) {
        const float *unit = net->activation + unit_of_output(net, k, turn);
        for (size_t slot = 0; slot < count; slot++)
            outputs[slot * shape->outputs + k] = unit[slot * net->units];
    }
}

/* delta(j) = f'(net(j)) * sum over receivers i of delta(i) w(i, j), from 1 at the output's unit. */
static void back_propagate(const td_net *net, size_t output_unit, float *delta) {
    const td_shape *shape = net->shape;
    for (size_t i = 0; i < net->units / TD_OCTET; i++)
        octets(delta)[i] = octet_first(1 + (octet){0}, (int32_t)(output_unit - i * TD_OCTET) + 1) -
                           octet_first(1 + (octet){0}, (int32_t)(output_unit - i * TD_OCTET));
    for (size_t p = shape->pool_count; p-- > 0;) {
        const td_layer *layer = &net->layers[p];
        if (td_is_source(&shape->pools[p])) continue;
        const size_t length = layer->width / TD_OCTET;
        octet *here = octets(delta + layer->first);
        for (const td_bundle *b = net->bundles; b < net->bundles + shape->projection_count; b++)
            for (size_t row = 0; b->from == layer && row < b->rows; row++) {
                const float above = delta[b->to->first + row];
                for (size_t i = 0; above != 0 && i < length; i++)
                    here[i] += above * octets(b->weights)[row * length + i];
            }
        const octet *a = octets(net->activation + layer->first);
        for (size_t i = 0; layer->logistic && i < length; i++) here[i] *= a[i] * (1 - a[i]);
    }
}

INLINE void mark_active(td_bundle *b, size_t row) {
    b->active[b->active_count] = (uint32_t)row;
    b->active_count += !b->is_active[row];
    b->is_active[row] = true;
}

/* trace = scale * trace + amount * direction, which puts the scale back to 1. */
INLINE void add_to_trace(const td_bundle *b, size_t index, float amount, const octet *direction) {
    const size_t length = b->width / TD_OCTET;
    octet *z = octets(b->traces) + index * length;
    const float scale = b->scales[index];
    b->scales[index] = 1;
    for (size_t i = 0; i < length; i++) z[i] = scale * z[i] + amount * direction[i];
}

static void trace_sources(const td_net *net, td_bundle *b, const td_feature *features,
                          size_t count) {
    const size_t outputs = net->shape->outputs;
    for (const td_feature *x = features; x < features + count; x++) {
        const size_t row = x->index - b->from->first;
        if (row >= b->rows) continue;
        mark_active(b, row);
        for (size_t k = 0; k < outputs; k++)
            add_to_trace(b, row * outputs + k, (float)x->value,
                         octets(net->delta + k * net->units + b->to->first));
    }
}

static void trace(td_net *net, const td_feature *features, size_t count, size_t turn) {
    const size_t outputs = net->shape->outputs;
    for (size_t k = 0; k < outputs; k++)
        back_propagate(net, unit_of_output(net, k, turn), net->delta + k * net->units);
    for (td_bundle *b = net->bundles; b < net->bundles + net->shape->projection_count; b++) {
        if (b->from_source) {
            const bool standing = b->from->first >= net->shape->inputs;
            trace_sources(net, b, standing ? net->standing : features,
                          standing ? net->standing_count : count);
            continue;
        }
        for (size_t row = 0; row < b->rows; row++) {
            mark_active(b, row);
            for (size_t k = 0; k < outputs; k++) {
                const float delta = net->delta[k * net->units + b->to->first + row];
                if (delta != 0)
                    add_to_trace(b, row * outputs + k, delta,
                                 octets(net->activation + b->from->first));
            }
        }
    }
}

INLINE void follow_traces(const td_bundle *b, const float *steps, size_t outputs, size_t at,
                          size_t n) {
    const size_t length = b->width / TD_OCTET;
    const td_bundle bundle = *b;
    for (size_t a = 0; a < bundle.active_count; a++) {
        const size_t row = bundle.active[a];
        octet *w = octets(bundle.changes) + row * length + at;
        octet sum[BLOCK];
        UNROLL
        for (size_t i = 0; i < n; i++) sum[i] = w[i];
        for (size_t k = 0; k < outputs; k++) {
            const float step = steps[k] * bundle.scales[row * outputs + k];
            const octet *z = octets(bundle.traces) + (row * outputs + k) * length + at;
            UNROLL
            for (size_t i = 0; i < n; i++) sum[i] += step * z[i];
        }
        UNROLL
        for (size_t i = 0; i < n; i++) w[i] = sum[i];
    }
}

static void decay_traces(td_bundle *b, size_t outputs) {
    size_t kept = 0;
    for (size_t a = 0; a < b->active_count; a++) {
        const uint32_t row = b->active[a];
        float *scales = b->scales + row * outputs;
        bool alive = false;
        for (size_t k = 0; k < outputs; k++) {
            const float scale = scales[k] * b->decay[k];
            alive |= scale > NEGLIGIBLE_SCALE;
            scales[k] = scale > NEGLIGIBLE_SCALE ? scale : 0;
        }
        b->is_active[row] = alive;
        b->active[kept] = row;
        kept += alive;
    }
    b->active_count = kept;
}

static void learn(td_net *net, const double *errors, double alpha) {
    const size_t outputs = net->shape->outputs;
    for (td_bundle *b = net->bundles; b < net->bundles + net->shape->projection_count; b++) {
        float steps[TD_MAX_REWARDS];
        for (size_t k = 0; k < outputs; k++)
            steps[k] = (float)((isnan(b->alpha) ? alpha : b->alpha) * errors[k]);
        IN_BLOCKS(b->width / TD_OCTET, follow_traces, b, steps, outputs)
        decay_traces(b, outputs);
    }
}

const td_net_kernels VARIANT(td_net_kernels) = {load, propagate, trace, learn};
