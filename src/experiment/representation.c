/* The learner's side of a setup: a table, features or a network, and where its weights start. */
#include "base/number.h"
#include "env/listed.h"
#include "experiment/settings.h"
#include "experiment/setup.h"
#include "io/entries.h"
#include "io/linear_files.h"
#include "io/net_file.h"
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

td_status td_other_problem(const td_task *task, const td_options *o, td_error *error) {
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
    REFUSE_IF(
        o->init || o->features || o->basis || setup->groups,
        "--init, --basis, --features and --groups have no effect on a network; leave them out");
    REFUSE_IF(td_is_world(env) && (!env->world.encode || !env->feature_count),
              "%s has no inputs for a network; give it encode and feature_count", env->name);
    setup->state_inputs = td_is_continuous(env)               ? env->space.dimensions
                          : td_is_world(env) || env->features ? env->feature_count
                                                              : env->states;
    const size_t actions =
        setup->values == TD_ACTION_VALUES ? td_count_action_numbers(&task->model) : 0;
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
        TRY(status == TD_USAGE ? td_other_problem(task, o, error) : status);
    }
    setup->shape = shape;
    setup->weight_count = td_net_weight_count(shape);
    setup->scale = fmax(setup->scale, 1);
    return TD_OK;
}

static td_status set_initial_weights(const td_task *task, const char *init, td_setup *setup,
                                     td_error *error) {
    const td_features *f = setup->features;
    const double *own = td_has_own_features(setup) ? task->env->initial_weights : NULL;
    for (size_t i = 0; own && i < f->width * f->actions; i++)
        setup->initial[td_weight_index(f, i % f->width, i / f->width)] = own[i % f->width];
    return init ? td_read_weights(init, f, setup->initial, error) : TD_OK;
}

static td_status set_initial_values(td_arena *arena, const td_task *task, const td_options *o,
                                    td_setup *setup, td_error *error) {
    const char *init = o->init;
    /* Only in a table, or in groups, is a weight a value. */
    const double fallback = setup->features && !setup->groups ? 0 : task->env->initial_value;
    double level = 0;
    const bool is_level = init && td_read_typed_number(init, &level);
    REFUSE_IF(init && !is_level && td_is_world(task->env),
              "--init '%.60s' must be a finite number here, as the weights are not named states",
              init);
    ALLOCATE(arena, setup->initial, setup->weight_count);
    for (size_t i = 1; i < setup->weight_count; i++)
        setup->initial[i] = is_level ? level : fallback;
    if (is_level) return TD_OK;
    if (setup->features) return set_initial_weights(task, init, setup, error);
    if (!init) return TD_OK;

    if (strcmp(init, "exact") != 0) {
        td_entries_file entries;
        TRY(td_read_listed_values(arena, TD_VALUE_COLUMN, init, &entries, error));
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
        !td_has_weight_count(saved, setup->weight_count))
        return td_other_problem(task, o, error);
    setup->initial = saved->weights.items;
    return TD_OK;
}

td_status td_represent_values(td_arena *arena, const td_task *task, const td_options *o,
                              td_setup *setup, td_error *error) {
    const bool is_net = o->net || o->hidden.count || (task->saved && *task->saved->net);
    setup->default_alpha = TD_DEFAULT_ALPHA;
    TRY((is_net ? shape_net : td_make_features)(arena, task, o, setup, error));
    if (task->saved)
        TRY(take_saved_weights(task, o, setup, error));
    else if (!is_net)
        TRY(set_initial_values(arena, task, o, setup, error));

    for (size_t i = 0; setup->initial && i < setup->weight_count; i++)
        setup->scale = fmax(setup->scale, fabs(setup->initial[i]));
    for (const td_edge *edge = task->model.edges; edge != task->model.starts; edge++)
        setup->scale = fmax(setup->scale, fabs(edge->reward));
    if (!td_lists_outcomes(task) && !td_is_continuous(task->env) && !is_net)
        ALLOCATE(arena, setup->visited, setup->keys);
    return TD_OK;
}
