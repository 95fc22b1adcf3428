/* The forward pass, the gradient, and the TD(lambda) update.
 *
 *     z(k) = gamma(k) lambda z(k) + grad y(k)       a trace for each output k
 *     w += alpha * sum over k of [R(k) + gamma(k) y'(k) - y(k)] z(k)
 */
#include "net/net.h"
#include "net/octet.h"

#include <math.h>

/* Traces are brought back to scale before `fade` leaves a float's range. */
static const float FAINTEST_FADE = 0x1p-60F;

INLINE octet *octets(float *floats) { return (octet *)floats; }

/* Adds the rows of a list of features to each of `count` slots' sums. With `carry`, a slot also
 * gets all that the slots before it did, and no branch depends on where a slot's features end. */
INLINE void add_rows(const td_bundle *b, const td_feature *features, const size_t *ends,
                     size_t count, bool carry, octet *sums, size_t stride, size_t at, size_t n) {
    const size_t first = b->from->first, rows = b->rows, length = b->width / TD_OCTET,
                 total = ends[count - 1];
    const octet *weights = octets(b->weights) + at;
    octet sum[BLOCK] = {0};
    for (size_t f = 0, slot = 0; slot < (carry ? 1 : count); slot++) {
        UNROLL
        for (size_t i = 0; i < n; i++) sum[i] = sums[slot * stride + at + i];
        for (; f < ends[slot]; f++) {
            const size_t row = features[f].index - first;
            if (RARELY(row >= rows)) continue; /* another pool's */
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

static void add_sources(const td_net *net, const td_bundle *b, const td_feature *features,
                        const size_t *ends, size_t count, bool carry) {
    IN_BLOCKS(b->width / TD_OCTET, add_rows, b, features, ends, count, carry,
              octets(net->activation + b->to->first), net->units / TD_OCTET)
}

static void load(td_net *net, const td_feature *features, const size_t *ends, size_t count,
                 bool relative) {
    const size_t length = net->units / TD_OCTET;
    octet *sums = octets(net->activation);
    memset(sums, 0, length * sizeof *sums);
    for (size_t i = net->input_bundle_count; i < net->source_bundle_count; i++)
        add_sources(net, net->source_bundles[i], net->standing, &net->standing_count, 1, false);
    for (size_t i = 0; i < length; i++)
        for (size_t slot = 1; slot < count; slot++) sums[slot * length + i] = sums[i];
    for (size_t i = 0; i < net->input_bundle_count; i++)
        add_sources(net, net->source_bundles[i], features, ends, count, relative);
}

/* Four receiving units at a time; past the last, its row stands in and the padding takes it. */
static void project(const td_net *net, const td_bundle *b, size_t count) {
    const size_t length = b->width / TD_OCTET, from = b->from->first, to = b->to->first,
                 stride = net->units;
    float *const first = net->activation;
    for (size_t row = 0; row < b->rows; row += 4) {
        const octet *w[4];
        for (size_t r = 0; r < 4; r++)
            w[r] = octets(b->weights) + td_least(row + r, b->rows - 1) * length;
        for (float *units = first; units < first + count * stride; units += stride) {
            const octet *x = octets(units + from);
            octet parts[4] = {0};
            for (size_t i = 0; i < length; i++) {
                UNROLL
                for (size_t r = 0; r < 4; r++) parts[r] += w[r][i] * x[i];
            }
            *(half_octet *)(units + to + row) += octet_totals(parts);
        }
    }
}

/* The logistic function is in two passes, as each is then short enough to overlap with the next. */
static void activate(const td_net *net, const td_layer *layer, size_t count) {
    const size_t length = layer->width / TD_OCTET, stride = net->units / TD_OCTET;
    octet *units = octets(net->activation + layer->first), *end = units + count * stride;
    const int32_t last_units = (int32_t)(layer->size - (length - 1) * TD_OCTET);
    const bool logistic = layer->logistic;
    for (octet *x = units; logistic && x < end; x += stride)
        for (size_t i = 0; i < length; i++) x[i] = octet_logistic_divisor(x[i]);
    for (octet *x = units; x < end; x += stride) {
        for (size_t i = 0; logistic && i < length; i++) x[i] = 1 / x[i];
        x[length - 1] = octet_first(x[length - 1], last_units);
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

/* delta(j) = f'(net(j)) * sum over receivers i of delta(i) w(i, j), from 1 at each output's unit.
 */
static void back_propagate(const td_net *net, size_t turn) {
    const td_shape *shape = net->shape;
    const size_t outputs = shape->outputs, units = net->units;
    for (size_t k = 0; k < outputs; k++) {
        const int32_t unit = (int32_t)unit_of_output(net, k, turn);
        for (size_t i = 0; i < units; i += TD_OCTET)
            *octets(net->delta + k * units + i) = octet_one_at(unit - (int32_t)i);
    }
    for (size_t p = shape->pool_count; p-- > 0;) {
        const td_layer *layer = &net->layers[p];
        if (td_is_source(&shape->pools[p])) continue;
        const size_t length = layer->width / TD_OCTET;
        for (const td_bundle *b = net->bundles; b < net->bundles + shape->projection_count; b++) {
            if (b->from != layer) continue;
            const size_t rows = b->rows;
            for (float *delta = net->delta; delta < net->delta + outputs * units; delta += units) {
                octet *here = octets(delta + layer->first);
                const octet *w = octets(b->weights);
                const float *above = delta + b->to->first;
                for (size_t row = 0; row < rows; row++, w += length) {
                    const float share = above[row];
                    for (size_t i = 0; share != 0 && i < length; i++) here[i] += share * w[i];
                }
            }
        }
        for (size_t i = 0; layer->logistic && i < length; i++) {
            const octet a = octets(net->activation + layer->first)[i];
            octet *here = octets(net->delta + layer->first) + i;
            for (size_t k = 0; k < outputs; k++) here[k * units / TD_OCTET] *= a * (1 - a);
        }
    }
}

/* Notes which rows the gradient touches; `learn` adds it while it has their traces in hand. */
static void trace(td_net *net, const td_feature *features, size_t count, size_t turn) {
    back_propagate(net, turn);
    memcpy(net->visited, net->activation, net->units * sizeof(float));
    const uint64_t now = ++net->time;
    for (td_bundle *b = net->bundles; b < net->bundles + net->shape->projection_count; b++) {
        const td_bundle bundle = *b;
        const bool standing = b->from->first >= net->shape->inputs;
        const td_feature *sources = standing ? net->standing : features;
        const size_t first = b->from->first, listed = !b->from_source ? b->rows
                                                      : standing      ? net->standing_count
                                                                      : count;
        size_t fresh = 0;
        for (size_t i = 0; i < listed; i++) {
            const size_t row = bundle.from_source ? sources[i].index - first : i;
            if (RARELY(row >= bundle.rows)) continue;
            const float input = bundle.from_source ? (float)sources[i].value : 0;
            if (RARELY(bundle.touched[row] == now)) { /* listed twice */
                size_t earlier = fresh - 1;
                while (bundle.fresh[earlier].row != row) earlier--;
                bundle.fresh[earlier].input += input;
                continue;
            }
            bundle.fresh[fresh++] =
                (td_fresh_row){(uint32_t)row, input, (float)(bundle.touched[row] > 0)};
            bundle.touched[row] = now;
        }
        b->fresh_count = fresh;
    }
}

/* w += step * trace, for rows with no new gradient. */
INLINE void follow_old_traces(const td_bundle *b, size_t outputs, const float *step, size_t at,
                              size_t n) {
    const td_bundle bundle = *b;
    const size_t length = bundle.width / TD_OCTET;
    for (size_t a = 0; a < bundle.active_count; a++) {
        octet *w = octets(bundle.changes) + bundle.active[a] * length + at;
        const octet *z = octets(bundle.traces) + bundle.active[a] * outputs * length + at;
        octet sum[BLOCK];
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
INLINE void follow_new_traces(const td_net *net, const td_bundle *b, const float *step,
                              const float *unfade, size_t at, size_t n) {
    const td_bundle bundle = *b;
    const size_t length = bundle.width / TD_OCTET, units = net->units,
                 outputs = net->shape->outputs;
    float *deltas = net->delta + b->to->first;
    const octet *directions =
        octets(bundle.from_source ? deltas : net->visited + b->from->first) + at;
    const size_t direction_stride = bundle.from_source ? units / TD_OCTET : 0,
                 amount_stride = bundle.from_source ? 0 : units;
    for (const td_fresh_row *fresh = bundle.fresh; fresh < bundle.fresh + bundle.fresh_count;
         fresh++) {
        octet *w = octets(bundle.changes) + fresh->row * length + at,
              *z = octets(bundle.traces) + fresh->row * outputs * length + at;
        const octet *along = directions;
        const float *amount = bundle.from_source ? &fresh->input : deltas + fresh->row,
                    kept = fresh->kept;
        octet sum[BLOCK];
        UNROLL
        for (size_t i = 0; i < n; i++) sum[i] = w[i];
        for (size_t k = 0; k < outputs;
             k++, z += length, along += direction_stride, amount += amount_stride) {
            const float times = *amount * unfade[k], size = step[k];
            UNROLL
            for (size_t i = 0; i < n; i++) {
                const octet traced = kept * z[i] + times * along[i];
                z[i] = traced;
                sum[i] += size * traced;
            }
        }
        UNROLL
        for (size_t i = 0; i < n; i++) w[i] = sum[i];
    }
}

/* Keeps in `active` the rows last touched from `oldest` to `newest`, and forgets older ones. */
static void keep_rows(td_bundle *b, uint64_t oldest, uint64_t newest) {
    const td_bundle bundle = *b;
    size_t kept = 0;
    for (size_t a = 0; a < bundle.active_count; a++) {
        const uint32_t row = bundle.active[a];
        const uint64_t touched = bundle.touched[row];
        if (RARELY(touched < oldest)) bundle.touched[row] = 0;
        bundle.active[kept] = row;
        kept += touched - oldest < newest + 1 - oldest;
    }
    b->active_count = kept;
}

static void fade_traces(td_bundle *b, size_t outputs) {
    bool faint = false;
    for (size_t k = 0; k < outputs; k++) faint |= (b->fade[k] *= b->decay[k]) < FAINTEST_FADE;
    for (size_t k = 0; faint && k < outputs; k++) {
        for (size_t a = 0; a < b->active_count; a++) {
            octet *z = octets(b->traces + (b->active[a] * outputs + k) * b->width);
            for (size_t i = 0; i < b->width / TD_OCTET; i++) z[i] *= b->fade[k];
        }
        b->fade[k] = 1;
    }
}

static void learn(td_net *net, const double *errors, double alpha) {
    const size_t outputs = net->shape->outputs;
    for (td_bundle *b = net->bundles; b < net->bundles + net->shape->projection_count; b++) {
        float step[TD_MAX_REWARDS], unfade[TD_MAX_REWARDS];
        for (size_t k = 0; k < outputs; k++) {
            step[k] = (float)((isnan(b->alpha) ? alpha : b->alpha) * errors[k]) * b->fade[k];
            unfade[k] = 1 / b->fade[k];
        }
        keep_rows(b, net->time > b->lifetime ? net->time - b->lifetime : 1, net->time - 1);
        IN_BLOCKS(b->width / TD_OCTET, follow_new_traces, net, b, step, unfade)
        IN_BLOCKS(b->width / TD_OCTET, follow_old_traces, b, outputs, step)
        for (size_t a = 0; a < b->fresh_count; a++)
            b->active[b->active_count + a] = b->fresh[a].row;
        b->active_count += b->fresh_count;
        if (!b->lifetime) keep_rows(b, net->time + 1, net->time + 1);
        fade_traces(b, outputs);
    }
}

const td_net_kernels VARIANT(td_net_kernels) = {load, propagate, trace, learn};
