/* The learner's side of a ground: a table, features or a network, and where its weights start. */
#include "base/number.h"
#include "env/listed.h"
#include "io/entries.h"
#include "io/net_file.h"
#include "learn/batch.h"
#include "net/net.h"
#include "run/ground.h"
#include "run/settings.h"

#include <math.h>

static uint64_t hash_text(uint64_t hash, const char *text) {
    return td_hash(hash, text, strlen(text));
}

static uint64_t hash_number(uint64_t hash, uint64_t number) {
    return td_hash(hash + number, "#", 1);
}

/* Rewards and probabilities are left out, so that a learner can go on under other ones. */
uint64_t td_fingerprint(const td_subject *subject, const td_ground *ground) {
    const td_env written = td_as_written(subject->env), *env = &written;
    const td_model *model = &subject->model;
    uint64_t hash = hash_number(0, ground->weight_count);
    /* A network on the problem's own inputs can go on with other states, such as other trash. */
    if (td_is_world(env) || (ground->shape && env->features)) return hash_text(hash, env->name);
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

static td_status read_asked_net(td_arena *arena, const td_subject *subject, size_t inputs,
                                size_t outputs, td_shape *shape, td_error *error) {
    const td_options *o = subject->options;
    REFUSE_IF(o->net && o->hidden.count, "--net and --hidden both describe the network; use one");
    if (o->net) {
        FILE *file = NULL;
        TRY(td_open_file(arena, o->net, &file, error));
        return td_read_net(arena, file, o->net, inputs, outputs, shape, error);
    }
    const char *text = NULL;
    REFUSE_IF(o->hidden.count > TD_MAX_POOLS - 3, "--hidden has more than %d layers; use fewer",
              TD_MAX_POOLS - 3);
    TRY(td_describe_layers(arena, o->hidden, subject->env->world.logistic, &text, error));
    return td_in_context(td_read_net_text(arena, text, inputs, outputs, shape, error), "--hidden",
                         error);
}

static td_status other_problem(const td_subject *subject, td_error *error) {
    const char *trained = subject->saved->problem;
    return td_fail(error,
                   "%s was trained on %s%s and does not fit this %s; use the problem and settings "
                   "that it was saved with",
                   subject->options->load,
                   strcmp(trained, subject->env->name) ? "" : "a different ", trained,
                   subject->env->name);
}

static td_status shape_net(td_arena *arena, const td_subject *subject, td_ground *ground,
                           td_error *error) {
    const td_env *env = subject->env;
    const td_options *o = subject->options;
    REFUSE_IF(o->init || o->features || o->groups,
              "--init, --features and --groups have no effect on a network; leave them out");
    REFUSE_IF(td_is_world(env) && (!env->world.encode || !env->feature_count),
              "%s has no inputs for a network; give it encode and feature_count", env->name);
    ground->state_inputs = td_is_world(env) || env->features ? env->feature_count : env->states;
    size_t actions = 0;
    for (size_t pair = 0; ground->values == TD_ACTION_VALUES && pair < subject->model.pairs; pair++)
        actions = td_most(actions, subject->model.action_of[pair] + 1);
    const size_t inputs = ground->state_inputs + actions, outputs = td_most(env->world.rewards, 1);

    td_shape *shape = NULL;
    ALLOCATE(arena, shape, 1);
    if (o->net || o->hidden.count) {
        TRY(read_asked_net(arena, subject, inputs, outputs, shape, error));
        REFUSE_IF(subject->saved && strcmp(shape->text, subject->saved->net) != 0,
                  "%s holds another kind of learner; leave out --hidden and --net", o->load);
    } else {
        const td_status status =
            td_read_net_text(arena, subject->saved->net, inputs, outputs, shape, error);
        TRY(status == TD_USAGE ? other_problem(subject, error) : status);
    }
    ground->shape = shape;
    ground->weight_count = td_net_weight_count(shape);
    ground->scale = fmax(ground->scale, 1);
    return TD_OK;
}

static td_status shape_linear(td_arena *arena, const td_subject *subject, td_ground *ground,
                              td_error *error) {
    const td_options *o = subject->options;
    const td_saved *saved = subject->saved;
    const bool features = saved ? saved->features : o->features;
    const size_t groups = saved ? saved->groups : o->groups;
    REFUSE_IF(o->features && o->groups, "--features and --groups both give the features; use one");
    REFUSE_IF((o->features && !features) || (o->groups && o->groups != groups),
              "%s holds another kind of learner; leave out --features and --groups", o->load);
    if (td_is_world(subject->env) &&
        (features || groups || !subject->env->world.number || subject->env->world.rewards > 1)) {
        if (saved) return other_problem(subject, error);
        return td_misuse(error, "%s needs a network; add one such as --hidden 40",
                         subject->env->name);
    }
    ground->weight_count = ground->keys;
    if (!features && !groups) return TD_OK;

    td_features *matrix = NULL;
    ALLOCATE(arena, matrix, 1);
    const td_status status = td_build_features(arena, &subject->model, groups,
                                               ground->values == TD_ACTION_VALUES, matrix, error);
    TRY(saved && status == TD_USAGE ? other_problem(subject, error) : status);
    REFUSE_IF(o->update == TD_BATCH && matrix->columns > TD_MAX_BATCH_FEATURES + 1,
              "a batch fixed point takes at most %d features; use fewer", TD_MAX_BATCH_FEATURES);
    ground->features = matrix;
    ground->weight_count = matrix->columns;
    return TD_OK;
}

static td_status set_initial_values(td_arena *arena, const td_subject *subject, td_ground *ground,
                                    td_error *error) {
    const char *init = subject->options->init;
    double level = subject->options->features ? 0 : subject->env->initial_value;
    const bool is_level = !init || td_read_number(init, &level);
    REFUSE_IF(!is_level && (ground->features || td_is_world(subject->env)),
              "--init '%.60s' must be a finite number here, as the weights are not named states",
              init);
    ALLOCATE(arena, ground->initial, ground->weight_count);
    for (size_t i = 1; i < ground->weight_count; i++)
        ground->initial[i] = is_level ? level : subject->env->initial_value;
    if (is_level) return TD_OK;

    if (strcmp(init, "exact") != 0) {
        td_entries_file entries;
        TRY(td_read_listed_values(arena, init, &entries, error));
        return td_place_values(&subject->model, &entries, ground->values == TD_ACTION_VALUES,
                               ground->initial + 1, error);
    }
    if (!ground->truth.count) TRY(td_find_truth(arena, subject, ground, error));
    for (size_t i = 0; i < ground->truth.count; i++)
        ground->initial[ground->truth.keys[i]] = ground->truth.exact[ground->truth.keys[i]];
    return TD_OK;
}

static td_status take_saved_weights(const td_subject *subject, td_ground *ground, td_error *error) {
    const td_saved *saved = subject->saved;
    REFUSE_IF(subject->options->init, "--init and --load both give the first values; use one");
    if (saved->fingerprint != td_fingerprint(subject, ground) ||
        saved->weights.count != ground->weight_count ||
        (saved->visits.count && saved->visits.count != ground->weight_count))
        return other_problem(subject, error);
    ground->initial = saved->weights.items;
    return TD_OK;
}

td_status td_shape_learner(td_arena *arena, const td_subject *subject, td_ground *ground,
                           td_error *error) {
    const td_options *o = subject->options;
    const bool is_net = o->net || o->hidden.count || (subject->saved && *subject->saved->net);
    TRY((is_net ? shape_net : shape_linear)(arena, subject, ground, error));
    if (subject->saved)
        TRY(take_saved_weights(subject, ground, error));
    else if (!is_net)
        TRY(set_initial_values(arena, subject, ground, error));

    for (size_t i = 0; ground->initial && i < ground->weight_count; i++)
        ground->scale = fmax(ground->scale, fabs(ground->initial[i]));
    for (const td_edge *edge = subject->model.edges; edge != subject->model.starts; edge++)
        ground->scale = fmax(ground->scale, fabs(edge->reward));
    if (!td_lists_outcomes(subject) && !is_net) ALLOCATE(arena, ground->visited, ground->keys);
    return TD_OK;
}
