#include "drive/inputs.h"

void td_encode_key(const td_numbered *numbered, size_t key, td_list *features) {
    const td_model *model = numbered->model;
    const td_setup *setup = numbered->setup;
    const size_t state = td_state_of_key(model, setup->values, key);
    if (model->env->features)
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
