/* A network, fed by the agent's encoding. */
#include "drive/inputs.h"
#include "drive/net_saving.h"

typedef struct {
    td_estimator base;
    td_net *net;
    td_output_kernel *update;
    td_parameters parameters;
    double alpha;
    td_net_start start;
    td_list features;
    bool holds_next; /* the features are of the input that will be visited next */
    bool has_context, logistic[TD_MAX_REWARDS];
    double visited[TD_MAX_REWARDS]; /* the outputs at the last visit */
} network;

/* By how many places the outputs are rotated for this input. */
static size_t output_rotation(const network *n, const td_encoding *e, const void *input) {
    return e->mirrors && e->mirrors(e->data, input) ? n->net->shape->outputs / 2 : 0;
}

static void encode_batch(network *n, const td_encoding *e, const char *inputs, size_t count,
                         bool relative, size_t *ends) {
    for (size_t i = 0; i < count; i++, inputs += e->size) {
        if (i && relative)
            e->encode_change(e->data, inputs - e->size, inputs, &n->features);
        else
            e->encode(e->data, inputs, &n->features);
        if (i && n->features.count == ends[i - 1]) td_add_feature(&n->features, 0, 0);
        ends[i] = n->features.count;
    }
}

/* The inputs of one batch all have the same player to move. */
static td_status run_batch(network *n, const td_encoding *e, const void *inputs, size_t count,
                           bool is_encoded, double *outputs, td_error *error) {
    const bool relative = e->encode_change && n->net->takes_changes;
    size_t ends[TD_NET_BATCH];
    ends[0] = n->features.count;
    if (!is_encoded)
        FILL_LIST(n->base.arena, n->features, sizeof(td_feature),
                  encode_batch(n, e, inputs, count, relative, ends));
    n->holds_next = false;
    n->net->kernels->load(n->net, n->features.items, ends, count, relative);
    n->net->kernels->propagate(n->net, count, output_rotation(n, e, inputs), outputs);
    return TD_OK;
}

static td_status start_run(td_estimator *self, uint64_t run, td_error *error) {
    network *n = (network *)self;
    const td_plan *plan = self->job->plan;
    n->holds_next = false;
    return td_start_net(n->net, plan->task.saved, n->start, td_start_rng(plan->seed, run), error);
}

static void set_alpha(td_estimator *self, double alpha) { ((network *)self)->alpha = alpha; }

static td_status evaluate(td_estimator *self, const void *inputs, size_t count, double *outputs,
                          td_error *error) {
    network *n = (network *)self;
    for (size_t first = 0; first < count; first += TD_NET_BATCH)
        TRY(run_batch(n, &self->encoding, (const char *)inputs + first * self->encoding.size,
                      td_least(TD_NET_BATCH, count - first), false,
                      outputs + first * n->net->shape->outputs, error));
    return TD_OK;
}

static td_status visit(td_estimator *self, const void *input, bool learning, td_error *error) {
    network *n = (network *)self;
    const bool is_encoded = n->holds_next;
    n->holds_next = false;
    if (!learning && !n->has_context) return TD_OK;
    TRY(run_batch(n, &self->encoding, input, 1, is_encoded, n->visited, error));
    const td_env *env = self->job->plan->task.env;
    const size_t action_inputs = self->job->setup->values == TD_ACTION_VALUES;
    if (env->features || td_is_world(env))
        TRY(td_check_features(env->name, env->feature_count, n->features.items,
                              n->features.count - action_inputs, error));
    if (learning)
        n->net->kernels->trace(n->net, n->features.items, n->features.count,
                               output_rotation(n, &self->encoding, input));
    if (n->has_context) td_net_remember(n->net);
    return TD_OK;
}

/* Whether a logistic output cannot fit its target. An episode's last reward is a true return, so it
 * must lie from 0 to 1. Other targets are estimates, and count only once the output is at its
 * limit. */
static bool is_out_of_reach(double target, double output, bool is_return) {
    return (target < -1e-3 && (is_return || output < 0.01)) ||
           (target > 1 + 1e-3 && (is_return || output > 0.99));
}

static td_status learn(td_estimator *self, const td_step_result *result, double *delta,
                       td_error *error) {
    network *n = (network *)self;
    const void *next = result->actions ? NULL : result->next;
    double next_outputs[TD_MAX_REWARDS], errors[TD_MAX_REWARDS] = {0};
    if (next) TRY(evaluate(self, next, 1, next_outputs, error));
    for (size_t k = 0; k < n->net->shape->outputs; k++) {
        errors[k] = n->update(n->visited[k], next ? next_outputs[k] : 0, result->reward[k],
                              self->gamma[k], result->actions, &n->parameters);
        const double target = n->visited[k] + errors[k];
        if (n->logistic[k] && is_out_of_reach(target, n->visited[k], result->stops && !next))
            return td_fail(error,
                           "a logistic output lies between 0 and 1, and cannot fit a target of %g; "
                           "make the output pool linear",
                           target);
        if (k == 0 || !isfinite(errors[k])) *delta = errors[k];
    }
    td_net_learn(n->net, errors,
                 self->job->plan->settings.has_own_steps ? td_net_own_step(n->net, n->start)
                                                         : n->alpha);
    n->holds_next = next && !result->stops;
    return TD_OK;
}

static td_status cut(td_estimator *self, bool episode_over, bool learning, td_error *error) {
    td_net *net = ((network *)self)->net;
    if (episode_over)
        td_net_end_episode(net, learning, ((network *)self)->alpha);
    else
        td_net_clear_traces(net);
    return TD_OK;
}

/* Only a problem with numbered states has keys to observe. */
static td_status observe(td_estimator *self, double *out, size_t stride, td_error *error) {
    const td_setup *setup = self->job->setup;
    const td_gauge *gauge = &setup->gauge;
    const bool measures = self->job->plan->measure;
    td_numbered numbered = {&self->job->plan->task.model, setup};
    const td_encoding by_key = td_encode_keys(&numbered);
    const size_t count = measures ? gauge->count : setup->keys - 1;
    double sum = td_begin_reading(gauge);
    for (size_t first = 0; first < count; first += TD_NET_BATCH) {
        uint32_t keys[TD_NET_BATCH];
        double values[TD_NET_BATCH];
        const size_t batch = td_least(TD_NET_BATCH, count - first);
        for (size_t i = 0; i < batch; i++)
            keys[i] = measures ? gauge->keys[first + i] : (uint32_t)(1 + first + i);
        TRY(run_batch((network *)self, &by_key, keys, batch, false,
                      measures ? values : out + 1 + first, error));
        for (size_t i = 0; measures && i < batch; i++)
            sum = td_add_to_reading(gauge, sum, keys[i], values[i]);
    }
    *out = measures ? td_finish_reading(gauge, sum) : 0;
    return TD_OK;
}

static td_status save(td_estimator *self, td_arena *arena, td_saved *saved, td_error *error) {
    return td_save_net(arena, ((network *)self)->net, saved, error);
}

td_status td_net_estimator(td_estimator base, td_estimator **estimator, td_error *error) {
    static const td_estimator_type type = {start_run, set_alpha, evaluate, visit,
                                           learn,     cut,       observe,  save};
    const td_setup *setup = base.job->setup;
    const td_shape *shape = setup->shape;
    const td_setting *setting = td_setting_of(base.job);
    network *n = NULL;
    ALLOCATE(base.arena, n, 1);
    *n = (network){base, .update = td_output_kernels[td_method_of(setting)->number],
                   .parameters = td_parameters_of(setting, setup->gamma, setup->xi),
                   .alpha = setting->alpha.size};
    n->base.type = &type;
    n->start = (td_net_start){setup->input_size, shape->inputs - setup->state_inputs,
                              base.job->plan->task.env->initial_value,
                              base.job->plan->settings.has_own_steps};
    TRY(td_net_create(base.arena, shape, setup->gamma, setting->lambda,
                      setting->update == TD_PER_EPISODE, &n->net, error));
    memcpy(n->base.gamma, n->net->gamma, sizeof n->base.gamma);
    for (size_t p = 0, k = 0; p < shape->pool_count; p++) {
        n->has_context |= shape->pools[p].copies;
        for (size_t unit = 0; shape->pools[p].kind == TD_OUTPUT_POOL && unit < shape->pools[p].size;
             unit++)
            n->logistic[k++] = shape->pools[p].activation == TD_LOGISTIC;
    }
    *estimator = &n->base;
    return TD_OK;
}
