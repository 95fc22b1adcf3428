/* Making a learner, and feeding a table. */
#include "drive/learner.h"

#include "values/least_squares.h"

static td_status check_method(const td_setting *setting, td_learner_shape shape, td_error *error) {
    const td_method_type *named = td_named_method(setting->method);
    REFUSE_IF(setting->update == TD_EXPECTED, "expected updates need a problem; use td_predict");
    REFUSE_IF(named->needs_xi, "%s needs both policies in every state; use td_predict, or vtrace",
              named->name);
    REFUSE_IF(named->target == TD_FIRST_VISIT_RETURN && shape.features,
              "feature vectors do not say which visit is a state's first; use mc");
    REFUSE_IF(named->needs_pi && !shape.features,
              "%s needs the target's probabilities; use a linear learner", named->name);
    REFUSE_IF(named->target == TD_NEXT_ACTIONS && shape.features,
              "%s needs every next action; use td, and give the features of the best one as `next`",
              named->name);
    REFUSE_IF(named->learns_actions && !shape.actions && !shape.features,
              "%s learns action values; give the number of actions", named->name);
    REFUSE_IF(setting->update == TD_BATCH && named->batch == TD_BATCH_OF_MODEL,
              "%s has no batch form here; update online", named->name);
    REFUSE_IF(setting->update == TD_BATCH && shape.features > TD_MAX_LEAST_SQUARES_WEIGHTS,
              "least squares take at most %d features; use fewer, or learn online by td",
              TD_MAX_LEAST_SQUARES_WEIGHTS);
    return TD_OK;
}

static td_status open_learners(td_learner *l, double gamma, td_error *error) {
    const bool is_linear = l->shape.features;
    ALLOCATE(&l->arena, l->shares, l->width);
    l->slots = (td_slots){&l->arena, td_empty_features(l->shape.features, 1, true),
                          .span = td_slots_needed(&l->setting)};
    if (is_linear) TRY(td_size_slot(&l->slots, TD_SPARE_SLOT, 0, error));
    const td_learning learning = {&l->setting,
                                  1,
                                  gamma,
                                  1 + l->shape.states * l->width,
                                  is_linear ? &l->slots.features : NULL,
                                  .has_ratios = is_linear};
    return td_create_learners(&l->arena, learning, &l->learners, error);
}

td_status td_keep_learner(td_status status, td_learner **learner) {
    if (status == TD_OK) return TD_OK;
    td_learner_free(*learner);
    *learner = NULL;
    return status;
}

td_status td_new_learner(const td_setting *given, td_learner_shape shape, double gamma,
                         td_learner **learner, td_error *error) {
    const size_t width = td_most(shape.actions, 1), size = shape.features + shape.states;
    td_setting setting = *given;
    *learner = NULL;
    TRY(td_check_setting(&setting, error));
    REFUSE_IF(td_method_of(&setting)->plans, "%s needs a problem to plan in; use td_control",
              td_method_of(&setting)->name);
    TRY(td_check_gamma(gamma, error));
    if (td_method_of(&setting)->batch == TD_ALWAYS_BATCH) setting.update = TD_BATCH;
    REFUSE_IF(!size || size > TD_MAX_OUTCOMES / width, "a learner needs 1 to %d values",
              TD_MAX_OUTCOMES);
    TRY(check_method(&setting, shape, error));

    td_arena arena = {0};
    ALLOCATE(&arena, *learner, 1);
    **learner = (td_learner){
        arena,          setting,        td_method_of(&setting),
        .shape = shape, .width = width, .policy = td_make_chooser(TD_EGREEDY, setting.epsilon, 0)};
    return td_keep_learner(open_learners(*learner, gamma, error), learner);
}

/* From `weights`, or with none from `level`. */
static td_status start(td_learner *l, const double *weights, double level, td_error *error) {
    SCOPED_ARENA(scratch);
    double *initial = NULL;
    ALLOCATE(&scratch, initial, 1 + td_learner_size(l));
    for (size_t i = 0; i < td_learner_size(l); i++) {
        initial[1 + i] = weights ? weights[i] : level;
        REFUSE_IF(!isfinite(initial[1 + i]), "an initial value is %g; it must be finite",
                  initial[1 + i]);
    }
    td_reset_learners(&l->learners, &(td_start){.weights = initial});
    return TD_OK;
}

td_status td_learner_create(const td_setting *setting, size_t states, size_t actions, double gamma,
                            double initial_value, td_learner **learner, td_error *error) {
    TRY(td_new_learner(setting, (td_learner_shape){.states = states, .actions = actions}, gamma,
                       learner, error));
    return td_keep_learner(start(*learner, NULL, initial_value, error), learner);
}

td_status td_learner_create_linear(const td_setting *setting, size_t features, double gamma,
                                   const double *weights, td_learner **learner, td_error *error) {
    TRY(td_new_learner(setting, (td_learner_shape){.features = features}, gamma, learner, error));
    return td_keep_learner(start(*learner, weights, 0, error), learner);
}

static td_status find_key(const td_learner *l, size_t state, size_t action, uint32_t *key,
                          td_error *error) {
    if (l->width == 1) action = 0;
    if (RARELY(state >= l->shape.states || action >= l->width)) {
        REFUSE_IF(l->shape.features,
                  "this learner is linear; use td_learner_feed_features and td_learner_value_of");
        return td_misuse(
            error,
            "state %zu, action %zu is out of range for a learner of %zu states and %zu actions",
            state, action, l->shape.states, l->width);
    }
    *key = (uint32_t)(1 + state * l->width + action);
    return TD_OK;
}

td_status td_learner_feed(td_learner *l, const td_transition *transition, td_error *error) {
    const bool lists_actions = l->method->target == TD_NEXT_ACTIONS;
    td_step step = {TD_END, TD_END, transition->reward};
    TRY(find_key(l, transition->state, transition->action, &step.x, error));
    if (transition->ending != TD_TERMINATED)
        TRY(find_key(l, transition->next_state, lists_actions ? 0 : transition->next_action,
                     &step.next, error));
    REFUSE_IF(!isfinite(step.reward), "the reward is %g; it must be finite", step.reward);

    /* The first key of a state stands for it, where the next action is not known. */
    if ((lists_actions ? 1 + transition->state * l->width : step.x) != l->expected_key)
        TRY(td_cut_episode(&l->learners, error));
    l->expected_key = step.next;
    l->steps++;
    td_successors actions = {.count = step.next == TD_END ? 0 : l->width,
                             .coin = l->method->needs_coin && td_toss(td_random_bits(&l->rng))};
    if (l->method->needs_probabilities && actions.count)
        actions.shares = td_probabilities(
            &l->policy, l->learners.methods.items->weights->w + step.next, l->width, l->shares);
    return td_learn_step(&l->learners, step, NULL, transition->ending == TD_CUT, &actions,
                         &(double){0}, error);
}

td_status td_learner_value(td_learner *l, size_t state, size_t action, double *value,
                           td_error *error) {
    uint32_t key = 0;
    TRY(find_key(l, state, action, &key, error));
    TRY(td_solve_batches(&l->learners, error));
    *value = td_first_value(&l->learners, key);
    return TD_OK;
}

size_t td_learner_size(const td_learner *l) {
    return l->shape.features + l->shape.states * l->width;
}

td_status td_learner_values(td_learner *l, double *values, td_error *error) {
    TRY(td_solve_batches(&l->learners, error));
    for (size_t i = 0; i < td_learner_size(l); i++)
        values[i] = td_weight(l->learners.methods.items->weights, 0, 1 + i);
    return TD_OK;
}

void td_learner_free(td_learner *l) {
    if (l) td_arena_clear(&l->arena);
}
