#include "values/features.h"

#include <math.h>

td_status td_check_features(const td_env *env, const td_list *list, td_error *error) {
    const td_feature *items = list->items;
    for (size_t i = 0; i < list->count; i++)
        if (items[i].index >= env->feature_count || !isfinite(items[i].value))
            return td_fail(error,
                           "%s gives feature %zu the value %g; values must be finite and indices "
                           "below feature_count, %zu",
                           env->name, items[i].index, items[i].value, env->feature_count);
    return TD_OK;
}

td_status td_build_features(td_arena *arena, const td_model *model, size_t groups, bool per_action,
                            td_features *features, td_error *error) {
    const td_env *env = model->env;
    size_t live_states = 0, actions = 1;
    for (size_t state = 0; state < model->states; state++)
        live_states += td_action_count(model, state) > 0;
    for (size_t pair = 0; per_action && pair < model->pairs; pair++)
        actions = td_most(actions, model->action_of[pair] + 1);
    if (groups > live_states)
        return td_misuse(error, "--groups %zu is more than the %zu states; use fewer", groups,
                         live_states);
    if (!groups && !env->features)
        return td_misuse(error, "%s has no features; use --groups N to aggregate its states",
                         env->name);
    const size_t width = groups ? groups : env->feature_count;
    if (width > TD_MAX_OUTCOMES / actions)
        return td_fail(error, "%s has more than %d features; use fewer", env->name,
                       TD_MAX_OUTCOMES);

    VECTOR(td_feature) items = {0};
    td_list list = {0};
    ALLOCATE(arena, features->first, (per_action ? model->pairs : model->states) + 2);
    for (size_t state = 0, rank = 0, row = 1; state < model->states; state++) {
        const size_t count = td_action_count(model, state);
        list.count = 0;
        if (count && groups) {
            FILL_LIST(arena, list, sizeof(td_feature),
                      td_add_feature(&list, rank * groups / live_states, 1));
            rank++;
        } else if (count) {
            FILL_LIST(arena, list, sizeof(td_feature), env->features(env->data, state, &list));
            TRY(td_check_features(env, &list, error));
        }
        for (size_t copy = 0; copy < (per_action ? count : 1); copy++) {
            const size_t offset =
                1 + (per_action ? width * model->action_of[model->first_pair[state] + copy] : 0);
            for (const td_feature *x = list.items;
                 list.count && x < (td_feature *)list.items + list.count; x++)
                PUSH(arena, items, (td_feature){offset + x->index, x->value});
            features->first[++row] = items.count;
        }
    }
    RESERVE(arena, items, 1);
    features->items = items.items;
    features->columns = 1 + width * actions;
    return TD_OK;
}
