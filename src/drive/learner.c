/* The public learner, which is fed a transition at a time. */
#include "drive/learners.h"
#include "methods/setting.h"
#include "policy/choose.h"

#include <math.h>

struct td_learner {
    td_arena arena;
    td_setting setting;
    const td_method_type *method;
    td_learners learners;
    size_t states, width;
    size_t expected_key; /* where the running episode stands */
    td_chooser policy;   /* for a method that needs its probabilities */
    double *shares;
    td_rng rng; /* for a method that needs a coin */
};

static td_status start(td_learner *l, double gamma, double initial_value, td_error *error) {
    const size_t keys = 1 + l->states * l->width;
    double *initial = NULL;
    ALLOCATE(&l->arena, initial, keys);
    ALLOCATE(&l->arena, l->shares, l->width);
    for (size_t key = 1; key < keys; key++) initial[key] = initial_value;
    TRY(td_create_learners(&l->arena, (td_learning){&l->setting, 1, gamma, .keys = keys},
                           &l->learners, error));
    td_reset_learners(&l->learners, &(td_start){.weights = initial});
    td_release(&l->arena, initial);
    return TD_OK;
}

td_status td_learner_create(const td_setting *setting, size_t states, size_t actions, double gamma,
                            double initial_value, td_learner **learner, td_error *error) {
    *learner = NULL;
    TRY(td_check_setting(setting, false, false, error));
    TRY(td_check_gamma(gamma, error));
    const td_method_type *named = td_named_method(setting->method);
    const size_t width = td_most(actions, 1);
    REFUSE_IF(!states || states > TD_MAX_OUTCOMES / width || !isfinite(initial_value),
              "a learner needs 1 to %d values, and a finite initial one", TD_MAX_OUTCOMES);
    REFUSE_IF(named->learns_actions && !actions,
              "%s learns action values; give the number of actions", named->name);
    REFUSE_IF(setting->update == TD_BATCH && named->batch != TD_BATCH_OF_TARGETS,
              "%s has no batch form here; update online", named->name);

    td_arena arena = {0};
    td_learner *l = NULL;
    ALLOCATE(&arena, l, 1);
    *l = (td_learner){arena,
                      *setting,
                      td_method_of(setting),
                      .states = states,
                      .width = width,
                      .policy = td_make_chooser(TD_EGREEDY, setting->epsilon, 0)};
    const td_status status = start(l, gamma, initial_value, error);
    if (status == TD_OK)
        *learner = l;
    else
        td_learner_free(l);
    return status;
}

static td_status find_key(const td_learner *l, size_t state, size_t action, uint32_t *key,
                          td_error *error) {
    if (l->width == 1) action = 0;
    REFUSE_IF(state >= l->states || action >= l->width,
              "state %zu, action %zu is out of range for a learner of %zu states and %zu actions",
              state, action, l->states, l->width);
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
        TRY(td_learn_steps(&l->learners, NULL, 0, true, NULL, error));
    l->expected_key = step.next;
    td_successors actions = {.count = step.next == TD_END ? 0 : l->width,
                             .coin = l->method->needs_coin && td_toss(td_random_bits(&l->rng))};
    if (l->method->needs_probabilities && actions.count)
        actions.shares = td_probabilities(
            &l->policy, l->learners.methods.items->weights->w + step.next, l->width, l->shares);
    return td_learn_step(&l->learners, step, transition->ending == TD_CUT, &actions, &(double){0},
                         error);
}

td_status td_learner_values(td_learner *l, double *values, td_error *error) {
    TRY(td_solve_batches(&l->learners, error));
    for (size_t i = 0; i < l->states * l->width; i++)
        values[i] = td_first_value(&l->learners, 1 + i);
    return TD_OK;
}

void td_learner_free(td_learner *l) {
    if (l) td_arena_clear(&l->arena);
}
