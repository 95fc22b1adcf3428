/* A network, fed by the world's encoding. */
#include "learn/update.h"
#include "net/net.h"
#include "run/adaptor.h"
#include "run/estimator.h"

#include <math.h>

typedef struct {
    td_estimator base;
    td_net *net;
    td_list features;
    double *first_weights;
    bool has_context, logistic[TD_MAX_REWARDS];
    double visited[TD_MAX_REWARDS]; /* the outputs at the last visit */
} network;

static size_t turn_of(const td_estimator *self, const void *state) {
    return self->world->mirrored && self->world->player(self->data, state)
               ? self->ground->shape->outputs / 2
               : 0;
}

static td_status load(network *n, size_t slot, const void *base, const void *state,
                      td_error *error) {
    const td_estimator *self = &n->base;
    const bool relative = base && self->world->encode_change;
    if (relative)
        FILL_LIST(self->arena, n->features, sizeof(td_feature),
                  self->world->encode_change(self->data, base, state, &n->features));
    else
        FILL_LIST(self->arena, n->features, sizeof(td_feature),
                  self->world->encode(self->data, state, &n->features));
    n->net->kernels->load(n->net, slot, n->features.items, n->features.count, relative);
    return TD_OK;
}

static void start_run(td_estimator *self, uint64_t run) {
    network *n = (network *)self;
    td_rng rng = td_random_stream(~self->plan->seed, run);
    if (n->first_weights) td_net_draw_weights(self->ground->shape, &rng, n->first_weights);
    td_net_set_weights(n->net, n->first_weights ? n->first_weights : self->ground->initial);
}

static td_status evaluate(td_estimator *self, const void *states, size_t count, double *outputs,
                          td_error *error) {
    network *n = (network *)self;
    const size_t size = self->world->state_size;
    for (size_t first = 0; first < count;) {
        const size_t turn = turn_of(self, (const char *)states + first * size);
        size_t batch = 0;
        for (; batch < TD_NET_BATCH && first + batch < count; batch++) {
            const void *state = (const char *)states + (first + batch) * size;
            if (batch && turn_of(self, state) != turn) break;
            TRY(load(n, batch, first + batch ? states : NULL, state, error));
        }
        n->net->kernels->propagate(n->net, batch, turn,
                                   outputs + first * self->ground->shape->outputs);
        first += batch;
    }
    return TD_OK;
}

static td_status visit(td_estimator *self, const void *state, bool learning, td_error *error) {
    network *n = (network *)self;
    if (!learning && !n->has_context) return TD_OK;
    TRY(evaluate(self, state, 1, n->visited, error));
    const td_env *env = self->plan->subject.env;
    const td_list own = {n->features.items,
                         n->features.count - (self->ground->values == TD_ACTION_VALUES),
                         0}; /* less the action's */
    if (env->features || td_is_world(env)) TRY(td_check_features(env, &own, error));
    if (learning)
        n->net->kernels->trace(n->net, n->features.items, n->features.count, turn_of(self, state));
    if (n->has_context) td_net_remember(n->net);
    return TD_OK;
}

/* A last reward is a return in itself. Any other target is only out of reach once the unit is
 * pressed against its limit. */
static bool is_out_of_reach(double target, double output, bool is_return) {
    return (target < -1e-3 && (is_return || output < 0.01)) ||
           (target > 1 + 1e-3 && (is_return || output > 0.99));
}

static td_status learn(td_estimator *self, const double *reward, const void *next, bool ended,
                       double *delta, td_error *error) {
    network *n = (network *)self;
    double next_outputs[TD_MAX_REWARDS], errors[TD_MAX_REWARDS];
    if (next) TRY(evaluate(self, next, 1, next_outputs, error));
    for (size_t k = 0; k < self->ground->shape->outputs; k++) {
        const double target =
            next ? TD_TARGET(reward[k], self->gamma[k], next_outputs[k]) : reward[k];
        if (n->logistic[k] && is_out_of_reach(target, n->visited[k], ended && !next))
            return td_fail(error,
                           "a logistic output lies between 0 and 1, and cannot fit a target of %g; "
                           "make the output pool linear",
                           target);
        errors[k] = target - n->visited[k];
        if (k == 0 || !isfinite(errors[k])) *delta = errors[k];
    }
    td_net_learn(n->net, errors, self->alpha);
    return TD_OK;
}

static void cut(td_estimator *self, bool episode_over, bool learning) {
    td_net *net = ((network *)self)->net;
    if (episode_over)
        td_net_end_episode(net, learning);
    else
        td_net_clear_traces(net);
}

/* Only a numbered environment has keys to observe, so the world is an adaptor. */
static td_status observe(td_estimator *self, bool rms, double *out, td_error *error) {
    const td_truth *truth = &self->ground->truth;
    const size_t count = rms ? truth->count : self->ground->keys - 1;
    double sum = 0;
    for (size_t first = 0; first < count; first += TD_NET_BATCH) {
        td_place places[TD_NET_BATCH];
        double values[TD_NET_BATCH];
        const size_t batch = td_least(TD_NET_BATCH, count - first);
        for (size_t i = 0; i < batch; i++)
            places[i] = td_place_of_key(self->data, rms ? truth->keys[first + i] : 1 + first + i);
        TRY(evaluate(self, places, batch, rms ? values : out + 1 + first, error));
        for (size_t i = 0; rms && i < batch; i++)
            sum += TD_SQUARED_ERROR(values[i], truth->exact[truth->keys[first + i]]);
    }
    *out = rms ? sqrt(sum / (double)count) : 0;
    return TD_OK;
}

static td_status save(td_estimator *self, td_arena *arena, td_saved *saved, td_error *error) {
    RESERVE(arena, saved->weights, self->ground->weight_count);
    saved->weights.count = self->ground->weight_count;
    td_net_get_weights(((network *)self)->net, saved->weights.items);
    saved->net = self->ground->shape->text;
    return TD_OK;
}

td_status td_net_estimator(td_estimator base, td_estimator **estimator, td_error *error) {
    static const td_estimator_type type = {start_run, evaluate, visit, learn, cut, observe, save};
    const td_shape *shape = base.ground->shape;
    network *n = NULL;
    ALLOCATE(base.arena, n, 1);
    n->base = base;
    n->base.type = &type;
    TRY(td_net_create(base.arena, shape, base.plan->subject.gamma, base.setting->lambda,
                      base.setting->update == TD_PER_EPISODE, &n->net, error));
    memcpy(n->base.gamma, n->net->gamma, sizeof n->base.gamma);
    if (!base.ground->initial) ALLOCATE(base.arena, n->first_weights, base.ground->weight_count);
    for (size_t p = 0, k = 0; p < shape->pool_count; p++) {
        n->has_context |= shape->pools[p].copies;
        for (size_t unit = 0; shape->pools[p].kind == TD_OUTPUT_POOL && unit < shape->pools[p].size;
             unit++)
            n->logistic[k++] = shape->pools[p].logistic;
    }
    *estimator = &n->base;
    return TD_OK;
}
