/* The learner's side of a setup: a table, features or a network, and where its weights start. */
#include "base/number.h"
#include "drive/inputs.h"
#include "env/listed.h"
#include "experiment/network.h"
#include "experiment/settings.h"
#include "experiment/setup.h"
#include "io/entries.h"
#include "io/linear_files.h"
#include "values/net/net.h"

#include <math.h>
#include <strings.h>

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
    const char *basis = o->basis || !task->saved ? o->basis : task->saved->basis;
    REFUSE_IF(o->init || o->features || setup->groups,
              "--init, --features and --groups have no effect on a network; leave them out");
    REFUSE_IF(basis && (strcasecmp(basis, TD_COORDINATES) != 0 || td_is_world(env)),
              "a network makes its own features; leave out --basis%s",
              td_is_world(env) ? "" : ", or give --basis " TD_COORDINATES);
    if (basis && !td_is_continuous(env))
        TRY(td_find_coordinates(arena, &task->model, &setup->space, &setup->points, error));
    REFUSE_IF(task->saved && !setup->points != !task->saved->basis,
              "%s holds another kind of learner; leave out --basis", o->load);
    REFUSE_IF(td_is_world(env) && (!env->world.encode || !env->feature_count),
              "%s has no inputs for a network; give it encode and feature_count", env->name);
    setup->state_inputs = setup->points                       ? setup->space.dimensions
                          : td_is_continuous(env)             ? env->space.dimensions
                          : td_is_world(env) || env->features ? env->feature_count
                                                              : env->states;
    const size_t actions =
        setup->values == TD_ACTION_VALUES ? td_count_action_numbers(&task->model) : 0;
    const td_net_ends ends = {setup->state_inputs + actions, td_most(env->world.rewards, 1),
                              .logistic = env->world.logistic};

    td_shape *shape = NULL;
    bool is_misfit = false;
    ALLOCATE(arena, shape, 1);
    TRY(td_shape_net(arena, o, task->saved, ends, shape, &is_misfit, error));
    if (is_misfit) return td_other_problem(task, o, error);
    setup->shape = shape;
    setup->default_alpha = td_default_net_step(shape).alpha;
    TRY(td_measure_inputs(task, setup, &setup->input_size, error));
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
    const bool is_net = td_asks_for_net(o, task->saved);
    TRY(td_check_layer_options(o, error));
    REFUSE_IF(!is_net && o->basis && strcasecmp(o->basis, TD_COORDINATES) == 0,
              "--basis " TD_COORDINATES
              " is for a network; add --hidden 40, or use --basis polynomial:1");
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
