/* A network, fed by the world's encoding. */
#include "drive/estimator.h"
#include "games/successors.h"
#include "learn/update.h"
#include "values/net/net.h"

#include <math.h>

typedef struct {
    td_estimator base;
    td_net *net;
    td_list features;
    bool holds_next; /* the features are of the state that will be visited next */
    double *first_weights;
    bool relative, has_context, logistic[TD_MAX_REWARDS];
    double visited[TD_MAX_REWARDS]; /* the outputs at the last visit */
} network;

static size_t turn_of(const td_estimator *self, const void *state) {
    return self->world->mirrored && self->world->player(self->data, state)
               ? self->setup->shape->outputs / 2
               : 0;
}

static void encode_batch(network *n, const char *states, size_t count, size_t *ends) {
    const td_world *world = n->base.world;
    for (size_t i = 0; i < count; i++, states += world->state_size) {
        if (i && n->relative)
            world->encode_change(n->base.data, states - world->state_size, states, &n->features);
        else
            world->encode(n->base.data, states, &n->features);
        if (i && n->features.count == ends[i - 1]) td_add_feature(&n->features, 0, 0);
        ends[i] = n->features.count;
    }
}

/* The states of one choice all have the same player to move. */
static td_status run_batch(network *n, const void *states, size_t count, bool is_encoded,
                           double *outputs, td_error *error) {
    size_t ends[TD_NET_BATCH];
    ends[0] = n->features.count;
    if (!is_encoded)
        FILL_LIST(n->base.arena, n->features, sizeof(td_feature),
                  encode_batch(n, states, count, ends));
    n->holds_next = false;
    n->net->kernels->load(n->net, n->features.items, ends, count, n->relative);
    n->net->kernels->propagate(n->net, count, turn_of(&n->base, states), outputs);
    return TD_OK;
}

static void start_run(td_estimator *self, uint64_t run) {
    network *n = (network *)self;
    td_rng rng = td_random_stream(~self->plan->seed, run);
    n->holds_next = false;
    if (n->first_weights) td_net_draw_weights(self->setup->shape, &rng, n->first_weights);
    td_net_set_weights(n->net, n->first_weights ? n->first_weights : self->setup->initial);
}

static td_status evaluate(td_estimator *self, const void *states, size_t count, double *outputs,
                          td_error *error) {
    for (size_t first = 0; first < count; first += TD_NET_BATCH)
        TRY(run_batch((network *)self, (const char *)states + first * self->world->state_size,
                      td_least(TD_NET_BATCH, count - first), false,
                      outputs + first * self->setup->shape->outputs, error));
    return TD_OK;
}

static td_status visit(td_estimator *self, const void *state, bool learning, td_error *error) {
    network *n = (network *)self;
    const bool is_encoded = n->holds_next;
    n->holds_next = false;
    if (!learning && !n->has_context) return TD_OK;
    TRY(run_batch(n, state, 1, is_encoded, n->visited, error));
    const td_env *env = self->plan->task.env;
    const td_list own = {n->features.items,
                         n->features.count - (self->setup->values == TD_ACTION_VALUES),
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
    for (size_t k = 0; k < self->setup->shape->outputs; k++) {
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
    n->holds_next = next && !ended;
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
    const td_truth *truth = &self->setup->truth;
    const size_t count = rms ? truth->count : self->setup->keys - 1;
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
    RESERVE(arena, saved->weights, self->setup->weight_count);
    saved->weights.count = self->setup->weight_count;
    td_net_get_weights(((network *)self)->net, saved->weights.items);
    saved->net = self->setup->shape->text;
    return TD_OK;
}

td_status td_net_estimator(td_estimator base, td_estimator **estimator, td_error *error) {
    static const td_estimator_type type = {start_run, evaluate, visit, learn, cut, observe, save};
    const td_shape *shape = base.setup->shape;
    network *n = NULL;
    ALLOCATE(base.arena, n, 1);
    n->base = base;
    n->base.type = &type;
    TRY(td_net_create(base.arena, shape, base.plan->task.gamma, base.setting->lambda,
                      base.setting->update == TD_PER_EPISODE, &n->net, error));
    n->relative = base.world->encode_change && n->net->takes_changes;
    memcpy(n->base.gamma, n->net->gamma, sizeof n->base.gamma);
    if (!base.setup->initial) ALLOCATE(base.arena, n->first_weights, base.setup->weight_count);
    for (size_t p = 0, k = 0; p < shape->pool_count; p++) {
        n->has_context |= shape->pools[p].copies;
        for (size_t unit = 0; shape->pools[p].kind == TD_OUTPUT_POOL && unit < shape->pools[p].size;
             unit++)
            n->logistic[k++] = shape->pools[p].logistic;
    }
    *estimator = &n->base;
    return TD_OK;
}
