/* The learner's side of a setup: a table, features or a network, and where its weights start. */
#include "base/number.h"
#include "env/listed.h"
#include "experiment/settings.h"
#include "experiment/setup.h"
#include "io/entries.h"
#include "io/net_file.h"
#include "values/batch.h"
#include "values/net/net.h"

#include <math.h>

static uint64_t hash_text(uint64_t hash, const char *text) {
    return td_hash(hash, text, strlen(text));
}

static uint64_t hash_number(uint64_t hash, uint64_t number) {
    return td_hash(hash + number, "#", 1);
}

/* Rewards and probabilities are left out, so that a learner can go on under other ones. */
uint64_t td_fingerprint(const td_task *task, const td_setup *setup) {
    const td_env written = td_as_written(task->env), *env = &written;
    const td_model *model = &task->model;
    uint64_t hash = hash_number(0, setup->weight_count);
    /* A network on the problem's own inputs can go on with other states, such as other trash. */
    if (td_is_world(env) || (setup->shape && env->features)) return hash_text(hash, env->name);
    for (size_t pair = 0; pair < model->pairs; pair++) {
        hash = hash_text(hash, td_state_label(env, model->state_of[pair]).text);
        hash = hash_text(hash,
                         td_action_label(env, model->state_of[pair], model->action_of[pair]).text);
        for (size_t e = 0;
             model->edges && e < model->first_edge[pair + 1] - model->first_edge[pair]; e++)
            hash = hash_number(hash, td_edges_begin(model, pair)[e].next);
    }
    return hash;
}

static td_status read_asked_net(td_arena *arena, const td_task *task, const td_options *o,
                                size_t inputs, size_t outputs, td_shape *shape, td_error *error) {
    REFUSE_IF(o->net && o->hidden.count, "--net and --hidden both describe the network; use one");
    if (o->net) {
        FILE *file = NULL;
        TRY(td_open_file(arena, o->net, &file, error));
        return td_read_net(arena, file, o->net, inputs, outputs, shape, error);
    }
    const char *text = NULL;
    REFUSE_IF(o->hidden.count > TD_MAX_POOLS - 3, "--hidden has more than %d layers; use fewer",
              TD_MAX_POOLS - 3);
    TRY(td_describe_layers(arena, o->hidden, task->env->world.logistic, &text, error));
    return td_in_context(td_read_net_text(arena, text, inputs, outputs, shape, error), "--hidden",
                         error);
}

static td_status other_problem(const td_task *task, const td_options *o, td_error *error) {
    const char *trained = task->saved->problem;
    return td_fail(error,
                   "%s was trained on %s%s and does not fit this %s; use the problem and settings "
                   "that it was saved with",
                   o->load, strcmp(trained, task->env->name) ? "" : "a different ", trained,
                   task->env->name);
}

static td_status shape_net(td_arena *arena, const td_task *task, const td_options *o,
                           td_setup *setup, td_error *error) {
    const td_env *env = task->env;
    REFUSE_IF(o->init || o->features || o->groups,
              "--init, --features and --groups have no effect on a network; leave them out");
    REFUSE_IF(td_is_world(env) && (!env->world.encode || !env->feature_count),
              "%s has no inputs for a network; give it encode and feature_count", env->name);
    setup->state_inputs = td_is_world(env) || env->features ? env->feature_count : env->states;
    size_t actions = 0;
    for (size_t pair = 0; setup->values == TD_ACTION_VALUES && pair < task->model.pairs; pair++)
        actions = td_most(actions, task->model.action_of[pair] + 1);
    const size_t inputs = setup->state_inputs + actions, outputs = td_most(env->world.rewards, 1);

    td_shape *shape = NULL;
    ALLOCATE(arena, shape, 1);
    if (o->net || o->hidden.count) {
        TRY(read_asked_net(arena, task, o, inputs, outputs, shape, error));
        REFUSE_IF(task->saved && strcmp(shape->text, task->saved->net) != 0,
                  "%s holds another kind of learner; leave out --hidden and --net", o->load);
    } else {
        const td_status status =
            td_read_net_text(arena, task->saved->net, inputs, outputs, shape, error);
        TRY(status == TD_USAGE ? other_problem(task, o, error) : status);
    }
    setup->shape = shape;
    setup->weight_count = td_net_weight_count(shape);
    setup->scale = fmax(setup->scale, 1);
    return TD_OK;
}

static td_status shape_linear(td_arena *arena, const td_task *task, const td_options *o,
                              td_setup *setup, td_error *error) {
    const td_saved *saved = task->saved;
    const bool features = saved ? saved->features : o->features;
    const size_t groups = saved ? saved->groups : o->groups;
    REFUSE_IF(o->features && o->groups, "--features and --groups both give the features; use one");
    REFUSE_IF((o->features && !features) || (o->groups && o->groups != groups),
              "%s holds another kind of learner; leave out --features and --groups", o->load);
    if (td_is_world(task->env) &&
        (features || groups || !task->env->world.number || task->env->world.rewards > 1)) {
        if (saved) return other_problem(task, o, error);
        return td_misuse(error, "%s needs a network; add one such as --hidden 40", task->env->name);
    }
    setup->weight_count = setup->keys;
    if (!features && !groups) return TD_OK;

    td_features *matrix = NULL;
    ALLOCATE(arena, matrix, 1);
    const td_status status = td_build_features(arena, &task->model, groups,
                                               setup->values == TD_ACTION_VALUES, matrix, error);
    TRY(saved && status == TD_USAGE ? other_problem(task, o, error) : status);
    REFUSE_IF(o->update == TD_BATCH && matrix->columns > TD_MAX_BATCH_FEATURES + 1,
              "a batch fixed point takes at most %d features; use fewer", TD_MAX_BATCH_FEATURES);
    setup->features = matrix;
    setup->weight_count = matrix->columns;
    return TD_OK;
}

static td_status set_initial_values(td_arena *arena, const td_task *task, const td_options *o,
                                    td_setup *setup, td_error *error) {
    const char *init = o->init;
    double level = o->features ? 0 : task->env->initial_value;
    const bool is_level = !init || td_read_number(init, &level);
    REFUSE_IF(!is_level && (setup->features || td_is_world(task->env)),
              "--init '%.60s' must be a finite number here, as the weights are not named states",
              init);
    ALLOCATE(arena, setup->initial, setup->weight_count);
    for (size_t i = 1; i < setup->weight_count; i++)
        setup->initial[i] = is_level ? level : task->env->initial_value;
    if (is_level) return TD_OK;

    if (strcmp(init, "exact") != 0) {
        td_entries_file entries;
        TRY(td_read_listed_values(arena, init, &entries, error));
        return td_place_values(&task->model, &entries, setup->values == TD_ACTION_VALUES,
                               setup->initial + 1, error);
    }
    if (!setup->truth.count) TRY(td_find_truth(arena, task, setup, error));
    for (size_t i = 0; i < setup->truth.count; i++)
        setup->initial[setup->truth.keys[i]] = setup->truth.exact[setup->truth.keys[i]];
    return TD_OK;
}

static td_status take_saved_weights(const td_task *task, const td_options *o, td_setup *setup,
                                    td_error *error) {
    const td_saved *saved = task->saved;
    REFUSE_IF(o->init, "--init and --load both give the first values; use one");
    if (saved->fingerprint != td_fingerprint(task, setup) ||
        saved->weights.count != setup->weight_count ||
        (saved->visits.count && saved->visits.count != setup->weight_count))
        return other_problem(task, o, error);
    setup->initial = saved->weights.items;
    return TD_OK;
}

td_status td_represent_values(td_arena *arena, const td_task *task, const td_options *o,
                              td_setup *setup, td_error *error) {
    const bool is_net = o->net || o->hidden.count || (task->saved && *task->saved->net);
    TRY((is_net ? shape_net : shape_linear)(arena, task, o, setup, error));
    if (task->saved)
        TRY(take_saved_weights(task, o, setup, error));
    else if (!is_net)
        TRY(set_initial_values(arena, task, o, setup, error));

    for (size_t i = 0; setup->initial && i < setup->weight_count; i++)
        setup->scale = fmax(setup->scale, fabs(setup->initial[i]));
    for (const td_edge *edge = task->model.edges; edge != task->model.starts; edge++)
        setup->scale = fmax(setup->scale, fabs(edge->reward));
    if (!td_lists_outcomes(task) && !is_net) ALLOCATE(arena, setup->visited, setup->keys);
    return TD_OK;
}
