/* The public learner: a team of one. */
#include "learn/team.h"
#include "learn/update.h"
#include "policy/choose.h"

#include <math.h>

struct td_learner {
    td_arena arena;
    td_setting setting;
    td_team team;
    size_t states, width;
    size_t expected_key; /* where the running episode stands */
    double *next_values;
};

static td_status start(td_learner *l, double gamma, double initial_value, td_error *error) {
    const size_t keys = 1 + l->states * l->width;
    double *initial = NULL;
    ALLOCATE(&l->arena, initial, keys);
    ALLOCATE(&l->arena, l->next_values, l->width);
    for (size_t key = 1; key < keys; key++) initial[key] = initial_value;

    TRY(td_team_create(
        &l->arena,
        (td_team_plan){.settings = &l->setting, .count = 1, .gamma = gamma, .keys = keys}, &l->team,
        error));
    td_team_reset(&l->team, initial);
    td_release(&l->arena, initial);
    return TD_OK;
}

td_status td_learner_create(const td_setting *setting, size_t states, size_t actions, double gamma,
                            double initial_value, td_learner **learner, td_error *error) {
    *learner = NULL;
    TRY(td_check_setting(setting, error));
    TRY(td_check_gamma(gamma, error));
    const td_method_facts *method = &td_methods[setting->method];
    const size_t width = td_most(actions, 1);
    if (!states || states > TD_MAX_OUTCOMES / width || !isfinite(initial_value))
        return td_misuse(error, "a learner needs 1 to %d values, and a finite initial one",
                         TD_MAX_OUTCOMES);
    if (method->learns_actions && !actions)
        return td_misuse(error, "%s learns action values; give the number of actions",
                         td_method_names[setting->method]);
    if (method->looks_at_all_actions && setting->update == TD_BATCH)
        return td_misuse(error, "%s has no batch form here; update online",
                         td_method_names[setting->method]);

    td_arena arena = {0};
    td_learner *l = NULL;
    ALLOCATE(&arena, l, 1);
    *l = (td_learner){.arena = arena, .setting = *setting, .states = states, .width = width};
    const td_status status = start(l, gamma, initial_value, error);
    if (status == TD_OK)
        *learner = l;
    else
        td_learner_free(l);
    return status;
}

static td_status find_key(const td_learner *l, size_t state, size_t action, size_t *key,
                          td_error *error) {
    if (l->width == 1) action = 0;
    if (state >= l->states || action >= l->width)
        return td_misuse(
            error,
            "state %zu, action %zu is out of range for a learner of %zu states and %zu actions",
            state, action, l->states, l->width);
    *key = 1 + state * l->width + action;
    return TD_OK;
}

td_status td_learner_feed(td_learner *l, const td_transition *transition, td_error *error) {
    const bool looks_at_all = td_methods[l->setting.method].looks_at_all_actions;
    size_t from = TD_END, to = TD_END;
    double reward = transition->reward;
    TRY(find_key(l, transition->state, transition->action, &from, error));
    if (transition->ending != TD_TERMINATED)
        TRY(find_key(l, transition->next_state, looks_at_all ? 0 : transition->next_action, &to,
                     error));
    if (!isfinite(reward)) return td_misuse(error, "the reward is %g; it must be finite", reward);

    /* The first key of a state stands for it, where the next action is not known. */
    if ((looks_at_all ? from - (from - 1) % l->width : from) != l->expected_key)
        td_team_learn(&l->team, 0, true);
    l->expected_key = to;
    if (looks_at_all && to != TD_END) {
        const td_member *member = l->team.members;
        member->kernels->read(member, to, l->width, l->next_values);
        const td_chooser policy = td_make_chooser(
            l->setting.method == TD_Q_LEARNING ? TD_GREEDY : TD_EGREEDY, l->setting.epsilon, 0);
        reward =
            TD_TARGET(reward, member->gamma, td_expect(&policy, l->next_values, l->width, NULL));
        to = TD_END;
    }
    return td_team_step(&l->team, from, reward, to, transition->ending != TD_RUNNING, error);
}

td_status td_learner_values(td_learner *l, double *values, td_error *error) {
    TRY(td_team_solve(&l->team, error));
    l->team.members->kernels->read(l->team.members, 1, l->states * l->width, values);
    return TD_OK;
}

void td_learner_free(td_learner *l) {
    if (l) td_arena_clear(&l->arena);
}
