/* The values of a given policy. */
#include "model/exact.h"

#include "model/reach.h"
#include "model/system.h"

#include <math.h>

td_expected_reward td_expect_reward(const td_model *model, size_t pair) {
    td_expected_reward r = {0, 0};
    EACH_EDGE (e, model, pair) {
        r.mean += e->probability * e->reward;
        r.size += e->probability * fabs(e->reward);
    }
    return fabs(r.mean) > 1e-15 * r.size ? r : (td_expected_reward){0, 0};
}

td_status td_evaluate_rewards(const td_model *model, const double *policy, const double *reward,
                              double gamma, const bool *within, double *v, size_t *endless,
                              td_error *error) {
    SCOPED_ARENA(arena);
    td_system system;
    TRY(td_start_system(&arena, &system, model->states, error));
    for (size_t pair = 0; pair < model->pairs; pair++) {
        const uint32_t state = model->state_of[pair];
        if (!(policy[pair] > 0) || (within && !within[state])) continue;
        system.reward[state] += policy[pair] * reward[pair];
        EACH_EDGE (e, model, pair) {
            const double chance = policy[pair] * e->probability;
            system.leak[state] += e->ends ? chance : chance * (1 - gamma);
            if (!e->ends) PUSH(&arena, system.links, (td_link){state, e->next, chance * gamma});
        }
    }
    return td_solve_finite_rows(&system, v, endless, error);
}

td_status td_check_finite(const td_model *model, const bool *needed, const double *v,
                          size_t endless, td_error *error) {
    /* Starting at `endless` names a state on the loop, where episodes reach it. */
    for (size_t i = 0; i < model->states; i++) {
        const size_t state = (endless + i) % model->states;
        if (needed[state] && isnan(v[state]))
            return td_fail(
                error,
                "from state '%s' rewards can go on for ever, so at gamma 1 it has no value; use "
                "a --gamma below 1, or --average if the task never ends",
                td_state_label(model->env, state).text);
    }
    return TD_OK;
}

td_status td_evaluate_policy(const td_model *model, const double *policy, double gamma,
                             const bool *within, double *v, td_error *error) {
    SCOPED_ARENA(arena);
    double *reward = NULL;
    ALLOCATE(&arena, reward, model->pairs);
    for (size_t pair = 0; pair < model->pairs; pair++)
        reward[pair] = td_expect_reward(model, pair).mean;
    size_t endless = SIZE_MAX;
    TRY(td_evaluate_rewards(model, policy, reward, gamma, within, v, &endless, error));
    if (endless == SIZE_MAX) return TD_OK;
    bool *reachable = NULL;
    if (!within) TRY(td_find_reachable(&arena, model, policy, &reachable, error));
    return td_check_finite(model, within ? within : reachable, v, endless, error);
}

void td_sweep_values(const td_model *model, const double *policy, double gamma, const double *v,
                     double *updated) {
    for (size_t state = 0; state < model->states; state++) {
        double mean = 0, best = -INFINITY;
        for (size_t pair = model->first_pair[state]; pair < model->first_pair[state + 1]; pair++) {
            const double q = td_action_value(model, pair, gamma, v);
            if (policy) mean += policy[pair] * q;
            best = fmax(best, q);
        }
        updated[state] = policy || !td_action_count(model, state) ? mean : best;
    }
}

/* What rounding may have done to a pair's action value. */
static double rounding_of(const td_model *model, size_t pair, double gamma, const double *v) {
    double size = 0;
    EACH_EDGE (e, model, pair)
        size += e->probability * (fabs(e->reward) + (e->ends ? 0 : gamma * fabs(v[e->next])));
    return 2e-13 * size;
}

void td_mark_best_actions(const td_model *model, double gamma, const double *v, bool *is_best) {
    for (size_t state = 0; state < model->states; state++) {
        const size_t first = model->first_pair[state], end = model->first_pair[state + 1];
        double best = -INFINITY; /* the highest that some action is sure to be worth */
        for (size_t pair = first; pair < end; pair++)
            best = fmax(best, td_action_value(model, pair, gamma, v) -
                                  rounding_of(model, pair, gamma, v));
        for (size_t pair = first; pair < end; pair++)
            is_best[pair] =
                td_action_value(model, pair, gamma, v) + rounding_of(model, pair, gamma, v) >= best;
    }
}

size_t td_improve_policy(const td_model *model, const bool *is_best, double *policy) {
    size_t changes = 0;
    for (size_t state = 0; state < model->states; state++) {
        const size_t first = model->first_pair[state], end = model->first_pair[state + 1];
        size_t chosen = end;
        for (size_t pair = first; pair < end; pair++)
            if (is_best[pair] && (chosen == end || policy[pair] == 1)) chosen = pair;
        if (chosen == end || policy[chosen] == 1) continue;
        for (size_t pair = first; pair < end; pair++) policy[pair] = pair == chosen;
        changes++;
    }
    return changes;
}
