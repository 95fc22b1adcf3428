#include "drive/points.h"

#include "drive/inputs.h"

#include "policy/fixed.h"

td_status td_add_slot(td_points *p, td_error *error) {
    td_arena *arena = p->slots.arena;
    const size_t count = p->slots.room.count + 1;
    TRY(td_size_slot(&p->slots, count - 1, p->setup->basis ? p->setup->basis->active : 0, error));
    RESERVE(arena, p->coordinates, count * p->dimensions);
    if (p->setup->policy) {
        RESERVE(arena, p->policy, count * p->actions);
        RESERVE(arena, p->behavior, count * p->actions);
        RESERVE(arena, p->ratios, count * p->actions);
    }
    return p->learners ? td_reserve_feature_keys(p->learners, p->slots.features.rows.count, error)
                       : TD_OK;
}

td_status td_open_points(td_arena *arena, const td_job *job, td_points *p, td_error *error) {
    const td_setup *setup = job->setup;
    const td_setting *setting = td_setting_of(job);
    const td_env *env = job->plan->task.env;
    const bool holds_rows = td_shows_steps(job->plan) && td_waits_for_ending(setting);
    *p = (td_points){.env = env,
                     .setup = setup,
                     .dimensions = env->space.dimensions,
                     .actions = td_most(env->actions, 1)};
    p->slots =
        (td_slots){arena,
                   td_empty_features(setup->basis ? setup->basis->width : 0,
                                     setup->values == TD_ACTION_VALUES ? p->actions : 1, true),
                   .span = holds_rows ? SIZE_MAX : td_slots_needed(setting)};
    p->slots.features.has_sizes = setup->basis && setup->basis->kind != TD_TILES;
    if (setup->basis) ALLOCATE(arena, p->work, setup->basis->active);
    return td_add_slot(p, error); /* the spare one */
}

td_status td_find_policies(td_points *p, size_t slot, td_error *error) {
    const td_setup *setup = p->setup;
    const double *point = td_point_in(p, slot);
    const size_t first = slot * p->actions;
    double *pi = p->policy.items + first, *b = p->behavior.items + first;
    for (size_t a = 0; a < p->actions; a++)
        pi[a] = setup->has_own_policy ? p->env->space.policy(p->env->data, point, a)
                                      : 1 / (double)p->actions;
    if (setup->has_own_policy && !td_is_distribution(pi, p->actions))
        return td_fail(error, "%s: at %s its policy's probabilities do not sum to 1; correct them",
                       p->env->name, td_point_label(&p->env->space, point).text);
    for (size_t a = 0; a < p->actions; a++) {
        pi[a] = td_soften(pi[a], setup->target_epsilon, p->actions);
        b[a] = td_soften(pi[a], setup->behavior_epsilon, p->actions);
        if (setup->ratios) p->ratios.items[first + a] = (td_ratio){pi[a] / b[a], pi[a]};
    }
    return TD_OK;
}

/* A network's inputs are the coordinates, and then one for each action. */
static void encode(void *points, const void *key, td_list *features) {
    const td_points *p = points;
    const size_t number = *(const uint32_t *)key - 1, keys_in_slot = p->slots.features.actions;
    td_add_coordinates(features, p->env->space.ranges, td_point_in(p, number / keys_in_slot),
                       p->dimensions);
    if (p->setup->values == TD_ACTION_VALUES)
        td_add_feature(features, p->dimensions + number % keys_in_slot, 1);
}

td_encoding td_encode_points(td_points *p) {
    return (td_encoding){sizeof(uint32_t), p, .encode = encode, .features = &p->slots.features};
}
