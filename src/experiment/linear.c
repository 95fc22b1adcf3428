/* The features of a linear learner, from wherever the options say that they come. */
#include "experiment/network.h"
#include "experiment/setup.h"
#include "io/linear_files.h"

#include <math.h>
#include <strings.h>

typedef struct {
    td_arena *arena;
    const td_task *task;
    const td_options *options;
    td_setup *setup;
    td_features *features;
    size_t actions;
    const uint32_t *action_of;
} builder;

bool td_has_own_features(const td_setup *setup) {
    return strcasecmp(setup->basis_name, "features") == 0;
}

static td_status build(const builder *b, size_t width, bool by_feature, td_feature_source source,
                       td_error *error) {
    if (width > TD_MAX_FEATURE_WEIGHTS / b->actions)
        return td_fail(error, "%s has more than %d features; use fewer", b->task->env->name,
                       TD_MAX_FEATURE_WEIGHTS);
    *b->features = td_empty_features(width, b->actions, by_feature);
    b->features->action_of = b->action_of;
    return td_build_features(b->arena, &b->task->model, source,
                             b->setup->values == TD_ACTION_VALUES, b->features, error);
}

typedef struct {
    size_t groups, states;
    uint32_t *rank; /* of each state, among those that are not terminal */
} grouping;

static void list_group(void *data, size_t state, td_rng *rng, td_list *list) {
    const grouping *g = data;
    td_add_feature(list, g->rank[state] * g->groups / g->states, 1);
}

static td_status group_states(const builder *b, td_error *error) {
    const td_model *model = &b->task->model;
    grouping g = {.groups = b->setup->groups};
    ALLOCATE(b->arena, g.rank, model->states);
    for (size_t state = 0; state < model->states; state++) {
        g.rank[state] = (uint32_t)g.states;
        g.states += td_action_count(model, state) > 0;
    }
    REFUSE_IF(g.groups > g.states, "--groups %zu is more than the %zu states; use fewer", g.groups,
              g.states);
    return build(b, g.groups, false, (td_feature_source){list_group, .data = &g}, error);
}

static void list_own(void *data, size_t state, td_rng *rng, td_list *list) {
    const td_env *env = ((const builder *)data)->task->env;
    env->features(env->data, state, list);
}

static td_status take_own(builder *b, td_error *error) {
    const td_env *env = b->task->env;
    REFUSE_IF(!env->features && !env->draw_features,
              "%s has no features; use --groups N to aggregate its states, or --basis", env->name);
    b->setup->draws_features = env->draw_features;
    return build(b, env->feature_count, false,
                 env->draw_features ? (td_feature_source){env->draw_features, env->data,
                                                          td_start_rng(b->options->seed, 0)}
                                    : (td_feature_source){list_own, .data = b},
                 error);
}

/* A td_saved's matrix is triples of state, feature and value, in order of state. */
static void list_entries(void *data, size_t state, td_rng *rng, td_list *list) {
    const td_doubles *matrix = data;
    size_t low = 0;
    for (size_t high = matrix->count / 3; low < high;)
        if (matrix->items[3 * ((low + high) / 2)] < (double)state)
            low = (low + high) / 2 + 1;
        else
            high = (low + high) / 2;
    for (const double *entry = matrix->items + 3 * low;
         entry + 3 <= matrix->items + matrix->count && entry[0] == (double)state; entry += 3)
        td_add_feature(list, (size_t)fmin(fabs(entry[1]), TD_MAX_FEATURE_WEIGHTS), entry[2]);
}

static td_status take_listed(const builder *b, const td_saved *listed, td_error *error) {
    td_doubles matrix = listed->matrix;
    const bool is_drawn = !listed->names.count;
    TRY(build(b, is_drawn ? b->task->env->feature_count : listed->names.count, !is_drawn,
              (td_feature_source){list_entries, .data = &matrix}, error));
    b->features->names = listed->names.items;
    return TD_OK;
}

static td_status read_file(const builder *b, td_saved *listed, td_error *error) {
    SCOPED_ARENA(scratch);
    const char *path = b->setup->basis_name;
    FILE *file = NULL;
    *listed = (td_saved){0};
    TRY(td_open_basis_file(&scratch, path, &file, error));
    return td_read_features(b->arena, file, path, &b->task->model, listed, error);
}

typedef struct {
    const td_basis *basis;
    const double *points;
    uint32_t *indices;
    double *values, *work;
} evaluation;

static void list_basis(void *data, size_t state, td_rng *rng, td_list *list) {
    const evaluation *e = data;
    e->basis->evaluate(e->basis, e->points + state * e->basis->dimensions, e->indices, e->values,
                       e->work);
    for (size_t i = 0; i < e->basis->active; i++)
        td_add_feature(list, e->indices[i] / e->basis->stride,
                       e->basis->kind == TD_TILES ? 1 : e->values[i]);
}

static td_status evaluate_basis(const builder *b, td_error *error) {
    SCOPED_ARENA(scratch);
    const td_model *model = &b->task->model;
    td_basis *basis = NULL;
    td_space space;
    double *points = NULL;
    ALLOCATE(b->arena, basis, 1);
    TRY(td_find_coordinates(&scratch, model, &space, &points, error));
    TRY(td_make_basis(b->arena, b->setup->basis_name, &space, b->actions, basis, error));
    b->setup->basis = basis;
    b->setup->default_alpha /= (double)basis->active; /* no feature is larger than 1 */
    *b->features = td_empty_features(basis->width, b->actions, true);
    b->features->action_of = b->action_of;
    if (td_is_continuous(model->env)) return TD_OK;

    REFUSE_IF(basis->active > TD_MAX_FEATURE_ENTRIES / model->states,
              "--basis %s on %zu states would hold more than %d numbers; use a smaller one",
              b->setup->basis_name, model->states, TD_MAX_FEATURE_ENTRIES);
    evaluation e = {basis, .points = points};
    ALLOCATE(&scratch, e.indices, basis->active);
    ALLOCATE(&scratch, e.values, basis->active);
    ALLOCATE(&scratch, e.work, basis->active);
    return build(b, basis->width, true, (td_feature_source){list_basis, .data = &e}, error);
}

/* The largest x . x. A step of 1 over that would take a value all the way to its target. */
static double largest_squared_norm(const td_features *f) {
    double longest = 0;
    for (const td_feature_row *row = f->rows.items; row < f->rows.items + f->rows.count; row++) {
        double length = 0;
        for (size_t i = row->first; i < row->end; i++)
            length += f->values.items[i] * f->values.items[i];
        longest = fmax(longest, length);
    }
    return longest;
}

static bool is_table(const td_setup *setup) { return strcasecmp(setup->basis_name, "table") == 0; }

static bool is_file(const td_setup *setup) {
    return !is_table(setup) && !td_has_own_features(setup) && !td_names_basis(setup->basis_name);
}

/* A saved learner brings its own features. Options that name features must agree with them. */
static td_status follow_saved(const builder *b, td_error *error) {
    const td_saved *saved = b->task->saved;
    const td_options *o = b->options;
    td_setup *setup = b->setup;
    const char *name = saved->basis         ? saved->basis
                       : saved->features    ? "features"
                       : saved->names.count ? "its file"
                                            : "table";
    bool is_same = setup->groups ? setup->groups == saved->groups
                                 : (!o->basis && !o->features) ||
                                       (!saved->groups && strcasecmp(setup->basis_name, name) == 0);
    if (o->basis && is_file(setup) && saved->names.count) {
        td_saved asked;
        TRY(read_file(b, &asked, error));
        is_same = asked.matrix.count == saved->matrix.count &&
                  memcmp(asked.matrix.items, saved->matrix.items,
                         saved->matrix.count * sizeof(double)) == 0;
    }
    REFUSE_IF(!is_same,
              "%s holds another kind of learner; leave out --basis, --features and --groups",
              o->load);
    if (saved->basis && !td_names_basis(saved->basis)) return td_other_problem(b->task, o, error);
    setup->basis_name = name;
    setup->groups = saved->groups;
    return TD_OK;
}

static td_status make(builder *b, td_error *error) {
    const td_saved *saved = b->task->saved;
    td_setup *setup = b->setup;
    if (td_names_basis(setup->basis_name)) return evaluate_basis(b, error);
    REFUSE_IF(td_is_continuous(b->task->env),
              "%s has continuous states; use --basis tiles:8x8, fourier:ORDER or polynomial:ORDER, "
              "or a network",
              b->task->env->name);
    if (setup->groups) return group_states(b, error);
    if (td_has_own_features(setup))
        return saved && saved->matrix.count ? take_listed(b, saved, error) : take_own(b, error);
    if (!saved && !setup->listed) {
        td_saved *listed = NULL;
        ALLOCATE(b->arena, listed, 1);
        TRY(read_file(b, listed, error));
        setup->listed = listed;
    }
    return take_listed(b, saved ? saved : setup->listed, error);
}

/* Where states offer different actions, an action's number is only its place in its state. So
 * actions are numbered again by name, and those with one name share their weights. A learner that
 * was saved with weights by place keeps them. */
static td_status number_actions(builder *b, td_error *error) {
    SCOPED_ARENA(scratch);
    const td_model *model = &b->task->model;
    const td_saved *saved = b->task->saved;
    b->action_of = model->action_of;
    b->actions = td_count_action_numbers(model);
    if (!model->env->action_count || (saved && !saved->names_actions)) return TD_OK;
    td_names names = {0};
    uint32_t *by_name = NULL;
    ALLOCATE(b->arena, by_name, model->pairs);
    for (size_t pair = 0, number = 0; pair < model->pairs; pair++) {
        const td_label name =
            td_action_label(model->env, model->state_of[pair], model->action_of[pair]);
        TRY(td_intern(&scratch, &names, name.text, strlen(name.text), &number, error));
        by_name[pair] = (uint32_t)number;
        if (number != model->action_of[pair]) b->action_of = by_name;
    }
    b->actions = td_most(td_name_count(&names), 1);
    return TD_OK;
}

static td_status name_actions(const builder *b, td_error *error) {
    const td_model *model = &b->task->model;
    const char **names = NULL;
    ALLOCATE(b->arena, names, b->actions);
    for (size_t pair = 0; pair < model->pairs; pair++)
        if (!names[b->action_of[pair]])
            NEED(names[b->action_of[pair]] = td_format(
                     b->arena, "%s",
                     td_action_label(model->env, model->state_of[pair], model->action_of[pair])
                         .text));
    for (size_t action = 0; action < b->actions; action++)
        if (!names[action]) NEED(names[action] = td_format(b->arena, "%zu", action));
    b->features->action_names = names;
    return TD_OK;
}

td_status td_make_features(td_arena *arena, const td_task *task, const td_options *o,
                           td_setup *setup, td_error *error) {
    const td_env *env = task->env;
    builder b = {arena, task, o, setup, .actions = 1};
    if (task->saved) TRY(follow_saved(&b, error));
    const bool has_features = setup->groups || !is_table(setup) || td_is_continuous(env);
    if (td_is_world(env) && (has_features || !env->world.number || env->world.rewards > 1)) {
        if (task->saved) return td_other_problem(task, o, error);
        REFUSE_IF(has_features,
                  "%s has no coordinates or linear features; use a network, such as --hidden 40",
                  env->name);
        return td_misuse(error, "%s needs a network; add one such as --hidden 40", env->name);
    }
    setup->weight_count = setup->keys;
    if (!has_features) return TD_OK;

    if (setup->values == TD_ACTION_VALUES) TRY(number_actions(&b, error));
    ALLOCATE(arena, b.features, 1);
    const td_status status = make(&b, error);
    TRY(task->saved && status == TD_USAGE ? td_other_problem(task, o, error) : status);
    if (b.features->names || (env->basis && td_has_own_features(setup)))
        setup->default_alpha /= fmax(1, largest_squared_norm(b.features));
    if (b.action_of) TRY(name_actions(&b, error));
    setup->features = b.features;
    setup->weight_count = td_weight_count(b.features);
    return TD_OK;
}

td_status td_describe_features(td_arena *arena, const td_task *task, const td_setup *setup,
                               td_saved *saved, td_error *error) {
    const td_features *f = setup->features;
    if (setup->points) saved->basis = TD_COORDINATES;
    if (!f) return TD_OK;
    saved->features = td_has_own_features(setup);
    saved->groups = setup->groups;
    saved->names_actions = f->action_of && f->action_of != task->model.action_of;
    saved->basis = setup->basis ? setup->basis_name : NULL;
    for (size_t i = 0; f->names && i < f->width; i++) PUSH(arena, saved->names, f->names[i]);
    if (!f->names && !(saved->features && task->env->draw_features)) return TD_OK;
    for (size_t state = 0; state < task->model.states; state++) {
        if (!td_action_count(&task->model, state)) continue;
        const td_feature_row row =
            f->rows.items[1 + (setup->values == TD_ACTION_VALUES ? task->model.first_pair[state]
                                                                 : state)];
        for (size_t i = row.first; i < row.end; i++) {
            const size_t feature = f->indices.items[i] / f->feature_stride;
            PUSH(arena, saved->matrix, (double)state);
            PUSH(arena, saved->matrix, (double)feature);
            PUSH(arena, saved->matrix, f->values.items[i]);
        }
    }
    return TD_OK;
}
