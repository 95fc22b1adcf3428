/* The forward pass, the gradient, and the TD(lambda) update.
 *
 *     z(k) = gamma(k) lambda z(k) + grad y(k)       a trace for each output k
 *     w += alpha * sum over k of [R(k) + gamma(k) y'(k) - y(k)] z(k)
 */
#include "values/net/floats.h"
#include "values/net/net.h"

#include <math.h>

/* When `fade` falls below this it is multiplied into the traces, before it leaves a float's
 * range. */
static const float FAINTEST_FADE = 0x1p-60F;

INLINE float8 *as_vectors(float *numbers) { return (float8 *)numbers; }

/* For each of `count` slots, adds each feature's value times its row of weights to the slot's sums,
 * in the `n` vectors from `at`. With `carry`, a slot starts from the sums of the slot before it,
 * and one loop serves all the slots, so that no branch depends on where a slot's features end. */
INLINE void add_rows(const td_connections *c, const td_feature *features, const size_t *ends,
                     size_t count, bool carry, float8 *sums, size_t stride, size_t at, size_t n) {
    const size_t first = c->from->first, rows = c->rows, length = c->width / TD_NET_LANES,
                 total = ends[count - 1];
    const float8 *weights = as_vectors(c->weights) + at;
    float8 sum[BLOCK] = {0};
    for (size_t f = 0, slot = 0; slot < (carry ? 1 : count); slot++) {
        UNROLL
        for (size_t i = 0; i < n; i++) sum[i] = sums[slot * stride + at + i];
        for (; f < ends[slot]; f++) {
            const size_t row = features[f].index - first;
            if (RARELY(row >= rows)) continue; /* the feature is in another pool */
            UNROLL
            for (size_t i = 0; i < n; i++)
                sum[i] += (float)features[f].value * weights[row * length + i];
        }
        UNROLL
        for (size_t i = 0; i < n; i++) sums[slot * stride + at + i] = sum[i];
    }
    for (size_t f = ends[0], slot = 1; carry && f < total; slot += ++f == ends[slot]) {
        const size_t row = features[f].index - first;
        if (!RARELY(row >= rows)) {
            UNROLL
            for (size_t i = 0; i < n; i++)
                sum[i] += (float)features[f].value * weights[row * length + i];
        }
        UNROLL
        for (size_t i = 0; i < n; i++) sums[slot * stride + at + i] = sum[i];
    }
}

static void add_sources(const td_net *net, const td_connections *c, const td_feature *features,
                        const size_t *ends, size_t count, bool carry) {
    IN_BLOCKS(c->width / TD_NET_LANES, add_rows, c, features, ends, count, carry,
              as_vectors(net->activation + c->to->first), net->units / TD_NET_LANES)
}

static void load(td_net *net, const td_feature *features, const size_t *ends, size_t count,
                 bool relative) {
    const size_t length = net->units / TD_NET_LANES;
    float8 *sums = as_vectors(net->activation);
    memset(sums, 0, length * sizeof *sums);
    for (size_t i = net->input_projections; i < net->source_projections; i++)
        add_sources(net, net->from_sources[i], net->internal, &net->internal_count, 1, false);
    for (size_t i = 0; i < length; i++)
        for (size_t slot = 1; slot < count; slot++) sums[slot * length + i] = sums[i];
    for (size_t i = 0; i < net->input_projections; i++)
        add_sources(net, net->from_sources[i], features, ends, count, relative);
}

/* Adds the sending layer's activations, times the weights, to the net inputs of the receiving
 * layer, four receiving units at a time. Where fewer than four are left, the last unit's weights
 * are used again. Those extra sums land in the layer's padding, which `activate` zeroes. */
static void project(const td_net *net, const td_connections *c, size_t count) {
    const size_t length = c->width / TD_NET_LANES, from = c->from->first, to = c->to->first,
                 stride = net->units;
    float *const first = net->activation;
    for (size_t row = 0; row < c->rows; row += 4) {
        const float8 *w[4];
        for (size_t r = 0; r < 4; r++)
            w[r] = as_vectors(c->weights) + td_least(row + r, c->rows - 1) * length;
        for (float *units = first; units < first + count * stride; units += stride) {
            const float8 *x = as_vectors(units + from);
            float8 parts[4] = {0};
            for (size_t i = 0; i < length; i++) {
                UNROLL
                for (size_t r = 0; r < 4; r++) parts[r] += w[r][i] * x[i];
            }
            *(float4 *)(units + to + row) += float8_totals(parts);
        }
    }
}

/* The logistic function takes two short loops, whose iterations the processor can overlap. */
static void activate(const td_net *net, const td_layer *layer, size_t count) {
    const size_t length = layer->width / TD_NET_LANES, stride = net->units / TD_NET_LANES;
    float8 *units = as_vectors(net->activation + layer->first), *end = units + count * stride;
    const int32_t last_units = (int32_t)(layer->size - (length - 1) * TD_NET_LANES);
    const bool logistic = layer->activation == TD_LOGISTIC, relu = layer->activation == TD_RELU;
    for (float8 *x = units; logistic && x < end; x += stride)
        for (size_t i = 0; i < length; i++) x[i] = float8_logistic_divisor(x[i]);
    for (float8 *x = units; x < end; x += stride) {
        for (size_t i = 0; logistic && i < length; i++) x[i] = 1 / x[i];
        for (size_t i = 0; relu && i < length; i++) x[i] = float8_kept_if(~(x[i] < 0), x[i]);
        x[length - 1] = float8_first(x[length - 1], last_units);
    }
}

INLINE size_t unit_of_output(const td_net *net, size_t k, size_t rotation) {
    return net
        ->output_unit[k + rotation < net->shape->outputs ? k + rotation
                                                         : k + rotation - net->shape->outputs];
}

static void propagate(td_net *net, size_t count, size_t rotation, double *outputs) {
    const td_shape *shape = net->shape;
    for (size_t p = 0; p < shape->pool_count; p++) {
        if (td_is_source(&shape->pools[p])) continue;
        EACH_CONNECTIONS (c, net)
            if (c->to == &net->layers[p] && !c->from_source) project(net, c, count);
        activate(net, &net->layers[p], count);
    }
    for (size_t k = 0; k < shape->outputs; k++) {
        const float *unit = net->activation + unit_of_output(net, k, rotation);
        for (size_t slot = 0; slot < count; slot++)
            outputs[slot * shape->outputs + k] = unit[slot * net->units];
    }
}

/* delta(j) = f'(net(j)) * sum over receivers i of delta(i) w(i, j). Each output has its own deltas,
 * which start from 1 at its unit. */
static void back_propagate(const td_net *net, size_t rotation) {
    const td_shape *shape = net->shape;
    const size_t outputs = shape->outputs, units = net->units;
    for (size_t k = 0; k < outputs; k++) {
        const int32_t unit = (int32_t)unit_of_output(net, k, rotation);
        for (size_t i = 0; i < units; i += TD_NET_LANES)
            *as_vectors(net->delta + k * units + i) = float8_one_at(unit - (int32_t)i);
    }
    for (size_t p = shape->pool_count; p-- > 0;) {
        const td_layer *layer = &net->layers[p];
        if (td_is_source(&shape->pools[p])) continue;
        const size_t length = layer->width / TD_NET_LANES;
        EACH_CONNECTIONS (c, net) {
            if (c->from != layer) continue;
            const size_t rows = c->rows;
            for (float *delta = net->delta; delta < net->delta + outputs * units; delta += units) {
                float8 *here = as_vectors(delta + layer->first);
                const float8 *w = as_vectors(c->weights);
                const float *above = delta + c->to->first;
                for (size_t row = 0; row < rows; row++, w += length) {
                    const float share = above[row];
                    for (size_t i = 0; share != 0 && i < length; i++) here[i] += share * w[i];
                }
            }
        }
        for (size_t i = 0; layer->activation != TD_IDENTITY && i < length; i++) {
            const float8 a = as_vectors(net->activation + layer->first)[i];
            float8 slope = a * (1 - a);
            if (layer->activation == TD_RELU) slope = float8_kept_if(a > 0, 1 + (float8){0});
            float8 *here = as_vectors(net->delta + layer->first) + i;
            for (size_t k = 0; k < outputs; k++) here[k * units / TD_NET_LANES] *= slope;
        }
    }
}

/* Finds the deltas, and lists in `fresh` the rows of weights whose gradient is not 0. `learn` adds
 * that gradient to their traces, in the same pass that moves the weights. */
static void trace(td_net *net, const td_feature *features, size_t count, size_t rotation) {
    back_propagate(net, rotation);
    memcpy(net->traced_activation, net->activation, net->units * sizeof(float));
    const uint64_t now = ++net->time;
    EACH_CONNECTIONS (c, net) {
        const td_connections local = *c;
        const bool internal = c->from->first >= net->shape->inputs;
        const td_feature *sources = internal ? net->internal : features;
        const size_t first = c->from->first, listed = !c->from_source ? c->rows
                                                      : internal      ? net->internal_count
                                                                      : count;
        size_t fresh = 0;
        for (size_t i = 0; i < listed; i++) {
            const size_t row = local.from_source ? sources[i].index - first : i;
            if (RARELY(row >= local.rows)) continue;
            const float input = local.from_source ? (float)sources[i].value : 0;
            if (RARELY(local.touched[row] == now)) { /* the feature is listed twice */
                size_t earlier = fresh - 1;
                while (local.fresh[earlier].row != row) earlier--;
                local.fresh[earlier].input += input;
                continue;
            }
            local.fresh[fresh++] =
                (td_fresh_row){(uint32_t)row, input, (float)(local.touched[row] > 0)};
            local.touched[row] = now;
        }
        c->fresh_count = fresh;
    }
}

/* w += step * trace, for rows with no new gradient. */
INLINE void follow_old_traces(const td_connections *c, size_t outputs, const float *step, size_t at,
                              size_t n) {
    const td_connections local = *c;
    const size_t length = local.width / TD_NET_LANES;
    for (size_t a = 0; a < local.active_count; a++) {
        float8 *w = as_vectors(local.changes) + local.active[a] * length + at;
        const float8 *z = as_vectors(local.traces) + local.active[a] * outputs * length + at;
        float8 sum[BLOCK];
        UNROLL
        for (size_t i = 0; i < n; i++) sum[i] = w[i];
        for (size_t k = 0; k < outputs; k++, z += length) {
            UNROLL
            for (size_t i = 0; i < n; i++) sum[i] += step[k] * z[i];
        }
        UNROLL
        for (size_t i = 0; i < n; i++) w[i] = sum[i];
    }
}

/* trace += gradient, and w += step * trace. A weight's gradient is its sender's activation times
 * its receiver's delta. */
INLINE void follow_new_traces(const td_net *net, const td_connections *c, const float *step,
                              const float *unfade, size_t at, size_t n) {
    const td_connections local = *c;
    const size_t length = local.width / TD_NET_LANES, units = net->units,
                 outputs = net->shape->outputs;
    float *deltas = net->delta + c->to->first;
    const float8 *directions =
        as_vectors(local.from_source ? deltas : net->traced_activation + c->from->first) + at;
    const size_t direction_stride = local.from_source ? units / TD_NET_LANES : 0,
                 amount_stride = local.from_source ? 0 : units;
    for (const td_fresh_row *fresh = local.fresh; fresh < local.fresh + local.fresh_count;
         fresh++) {
        float8 *w = as_vectors(local.changes) + fresh->row * length + at,
               *z = as_vectors(local.traces) + fresh->row * outputs * length + at;
        const float8 *along = directions;
        const float *amount = local.from_source ? &fresh->input : deltas + fresh->row,
                    kept = fresh->kept;
        float8 sum[BLOCK];
        UNROLL
        for (size_t i = 0; i < n; i++) sum[i] = w[i];
        for (size_t k = 0; k < outputs;
             k++, z += length, along += direction_stride, amount += amount_stride) {
            const float times = *amount * unfade[k], size = step[k];
            UNROLL
            for (size_t i = 0; i < n; i++) {
                const float8 traced = kept * z[i] + times * along[i];
                z[i] = traced;
                sum[i] += size * traced;
            }
        }
        UNROLL
        for (size_t i = 0; i < n; i++) w[i] = sum[i];
    }
}

/* Keeps in `active` only the rows whose last gradient was at a time from `oldest` to `newest`.
 * Older rows lose their traces. */
static void keep_rows(td_connections *c, uint64_t oldest, uint64_t newest) {
    const td_connections local = *c;
    size_t kept = 0;
    for (size_t a = 0; a < local.active_count; a++) {
        const uint32_t row = local.active[a];
        const uint64_t touched = local.touched[row];
        if (RARELY(touched < oldest)) local.touched[row] = 0;
        local.active[kept] = row;
        kept += touched - oldest < newest + 1 - oldest;
    }
    c->active_count = kept;
}

static void fade_traces(td_connections *c, size_t outputs) {
    bool faint = false;
    for (size_t k = 0; k < outputs; k++) faint |= (c->fade[k] *= c->decay[k]) < FAINTEST_FADE;
    for (size_t k = 0; faint && k < outputs; k++) {
        for (size_t a = 0; a < c->active_count; a++) {
            float8 *z = as_vectors(c->traces + (c->active[a] * outputs + k) * c->width);
            for (size_t i = 0; i < c->width / TD_NET_LANES; i++) z[i] *= c->fade[k];
        }
        c->fade[k] = 1;
    }
}

static double step_size_of(const td_connections *c, double alpha) {
    return isnan(c->alpha) ? alpha : c->alpha;
}

static void learn(td_net *net, const double *errors, double alpha) {
    const size_t outputs = net->shape->outputs;
    EACH_CONNECTIONS (c, net) {
        float step[TD_MAX_REWARDS], unfade[TD_MAX_REWARDS];
        const double size = *c->moments ? 1 : step_size_of(c, alpha); /* Adam steps in `apply` */
        for (size_t k = 0; k < outputs; k++) {
            step[k] = (float)(size * errors[k]) * c->fade[k];
            unfade[k] = 1 / c->fade[k];
        }
        keep_rows(c, net->time > c->lifetime ? net->time - c->lifetime : 1, net->time - 1);
        IN_BLOCKS(c->width / TD_NET_LANES, follow_new_traces, net, c, step, unfade)
        IN_BLOCKS(c->width / TD_NET_LANES, follow_old_traces, c, outputs, step)
        for (size_t a = 0; a < c->fresh_count; a++)
            c->active[c->active_count + a] = c->fresh[a].row;
        c->active_count += c->fresh_count;
        if (!c->lifetime) keep_rows(c, net->time + 1, net->time + 1);
        fade_traces(c, outputs);
    }
}

/* Adam (Kingma and Ba, 2015) turns each change into its running mean over the root of its running
 * mean square. Both start at 0, which `unbias` makes up for. */
static void scale_by_adam(const td_net *net, const td_connections *c, double alpha) {
    const td_shape *shape = net->shape;
    const float beta1 = (float)shape->beta1, beta2 = (float)shape->beta2,
                epsilon = (float)shape->epsilon,
                step = (float)(step_size_of(c, alpha) / (1 - pow(beta1, net->updates))),
                unbias = (float)(1 / (1 - pow(beta2, net->updates)));
    float8 *change = as_vectors(c->changes), *mean = as_vectors(c->moments[TD_NET_MEANS]),
           *square = as_vectors(c->moments[TD_NET_SQUARES]);
    for (size_t i = 0, count = c->rows * c->width / TD_NET_LANES; i < count; i++) {
        mean[i] = float8_flushed(beta1 * mean[i] + (1 - beta1) * change[i]);
        square[i] = float8_flushed(beta2 * square[i] + (1 - beta2) * change[i] * change[i]);
        change[i] = step * mean[i] / (float8_root(unbias * square[i]) + epsilon);
    }
}

static void apply(td_net *net, double alpha) {
    const float kept = (float)(1 - net->shape->decay);
    net->updates++;
    EACH_CONNECTIONS (c, net) {
        if (*c->moments) scale_by_adam(net, c, alpha);
        float8 *w = as_vectors(c->weights), *change = as_vectors(c->changes);
        for (size_t i = 0, count = c->rows * c->width / TD_NET_LANES; i < count; i++) {
            w[i] = float8_flushed(kept * w[i] + change[i]);
            change[i] = (float8){0};
        }
    }
}

const td_net_kernels VARIANT(td_net_kernels) = {load, propagate, trace, learn, apply};
