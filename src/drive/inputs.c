#include "drive/inputs.h"

void td_add_coordinates(td_list *features, const td_range *ranges, const double *point,
                        size_t dimensions) {
    for (size_t d = 0; d < dimensions; d++) {
        const double width = ranges[d].high - ranges[d].low;
        td_add_feature(features, d, width > 0 ? 2 * (point[d] - ranges[d].low) / width - 1 : 0);
    }
}

void td_encode_key(const td_numbered *numbered, size_t key, td_list *features) {
    const td_model *model = numbered->model;
    const td_setup *setup = numbered->setup;
    const size_t state = td_state_of_key(model, setup->values, key);
    if (setup->points)
        td_add_coordinates(features, setup->space.ranges,
                           setup->points + state * setup->state_inputs, setup->state_inputs);
    else if (model->env->features)
        model->env->features(model->env->data, state, features);
    else
        td_add_feature(features, state, 1);
    if (setup->values == TD_ACTION_VALUES)
        td_add_feature(features, setup->state_inputs + model->action_of[key - 1], 1);
}

static void encode(void *numbered, const void *key, td_list *features) {
    td_encode_key(numbered, *(const uint32_t *)key, features);
}

td_encoding td_encode_keys(td_numbered *numbered) {
    return (td_encoding){sizeof(uint32_t), numbered, .encode = encode};
}

enum { SAMPLES = 64 };

static double size_of(const td_list *features) {
    const td_feature *items = features->items;
    double size = 0;
    for (size_t i = 0; i < features->count; i++) size += items[i].value * items[i].value;
    return size;
}

/* A world's states cannot be listed, so this plays at random. */
static td_status sum_world_inputs(td_arena *arena, const td_env *env, double *sum,
                                  td_error *error) {
    const td_world *w = &env->world;
    td_rng rng = {0};
    td_list features = {0}, choices = {0};
    double reward[TD_MAX_REWARDS];
    char *state = td_allocate(arena, 1, w->state_size);
    NEED(state);
    td_ending ending = TD_TERMINATED;
    for (size_t i = 0; i < SAMPLES; i++) {
        if (ending != TD_RUNNING) w->start(env->data, state, &rng);
        FILL_LIST(arena, features, sizeof(td_feature), w->encode(env->data, state, &features));
        *sum += size_of(&features);
        if (w->next_states)
            FILL_LIST(arena, choices, w->state_size, w->next_states(env->data, state, &choices));
        const char *listed = choices.items;
        if (choices.count)
            memcpy(state, listed + td_random_below(&rng, choices.count) * w->state_size,
                   w->state_size);
        memset(reward, 0, sizeof reward);
        ending = choices.count && w->arrive ? w->arrive(env->data, state, reward) : TD_RUNNING;
        if (ending == TD_RUNNING && w->move) ending = w->move(env->data, state, &rng, reward);
    }
    return TD_OK;
}

td_status td_measure_inputs(const td_task *task, const td_setup *setup, double *size,
                            td_error *error) {
    SCOPED_ARENA(scratch);
    const td_env *env = task->env;
    const td_model *model = &task->model;
    td_list features = {0};
    double sum = 0;
    if (td_is_world(env)) TRY(sum_world_inputs(&scratch, env, &sum, error));
    if (td_is_continuous(env)) sum = SAMPLES * td_size_of_coordinates(env->space.dimensions);
    for (size_t i = 0; model->pairs && !td_is_continuous(env) && i < SAMPLES; i++) {
        const size_t pair = i * model->pairs / SAMPLES,
                     key = 1 + (setup->values == TD_ACTION_VALUES ? pair : model->state_of[pair]);
        FILL_LIST(&scratch, features, sizeof(td_feature),
                  td_encode_key(&(td_numbered){model, setup}, key, &features));
        sum += size_of(&features) - (setup->values == TD_ACTION_VALUES);
    }
    *size = sum > 0 && isfinite(sum) ? sum / SAMPLES : 1;
    return TD_OK;
}
