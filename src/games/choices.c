/* The after-states on offer, and what each is worth to the player who is to move. */
#include "games/agent.h"

double td_utility(const td_world_agent *a, const double *rewards) {
    if (!a->world->utility) return rewards[0];
    double worth = 0;
    for (size_t k = 0; k < a->outputs; k++) worth += a->world->utility[k] * rewards[k];
    return worth;
}

td_status td_list_choices(td_world_agent *a, const void *state, td_error *error) {
    const size_t size = a->world->state_size;
    a->list.count = 0;
    if (a->world->next_states)
        FILL_LIST(a->agent.arena, a->list, size, a->world->next_states(a->data, state, &a->list));
    a->has_no_choice = !a->list.count;
    if (!a->has_no_choice) return TD_OK;
    if (!a->world->move)
        return td_fail(
            error,
            "%s lists no next states, has no move, and has not ended; end the episode in arrive",
            a->agent.plan->task.env->name);
    FILL_LIST(a->agent.arena, a->list, size, td_add(&a->list, state, size));
    return TD_OK;
}

/* Estimates each after-state, and adds what picking it pays at once. */
static td_status estimate_with_arrivals(td_world_agent *a, td_error *error) {
    td_estimator *e = a->agent.estimator;
    const size_t count = a->list.count, outputs = a->outputs;
    double *rewards = memset(a->work.items, 0, count * outputs * sizeof *rewards),
           *estimates = a->estimates.items;
    for (size_t first = 0, i = 0; i <= count; i++) {
        if (i < count &&
            (!a->world->arrive ||
             a->world->arrive(a->data, td_choice_at(a, i), rewards + i * outputs) != TD_TERMINATED))
            continue;
        /* Nothing is asked of the estimator about an after-state that ends the episode. */
        TRY(e->type->evaluate(e, td_choice_at(a, first), i - first, estimates + first * outputs,
                              error));
        if (i < count) memset(estimates + i * outputs, 0, outputs * sizeof *estimates);
        first = i + 1;
    }
    for (size_t k = 0; k < outputs; k++) {
        const double gamma = td_learns_afterstates(a) ? 1 : e->gamma[k];
        for (size_t at = k; at < count * outputs; at += outputs)
            estimates[at] = rewards[at] + gamma * estimates[at];
    }
    return TD_OK;
}

td_status td_value_choices(td_world_agent *a, const void *state, td_error *error) {
    td_estimator *e = a->agent.estimator;
    const size_t count = a->list.count;
    RESERVE(a->agent.arena, a->estimates, count * a->outputs);
    RESERVE(a->agent.arena, a->work, count * a->outputs);
    RESERVE(a->agent.arena, a->values, count);
    if (!e)
        memset(a->estimates.items, 0, count * a->outputs * sizeof(double));
    else if ((a->world->arrive || !td_learns_afterstates(a)) && !a->has_no_choice)
        TRY(estimate_with_arrivals(a, error));
    else
        TRY(e->type->evaluate(e, a->list.items, count, a->estimates.items, error));

    td_weigh_choices(a, state);
    return TD_OK;
}

void td_weigh_choices(td_world_agent *a, const void *state) {
    const size_t count = a->list.count;
    const double sign = td_player_at(a, state) ? -1 : 1;
    const double *utility = a->world->utility, *estimates = a->estimates.items;
    double *restrict values = a->values.items;
    for (size_t k = 0, outputs = a->outputs; k < (utility ? outputs : 1); k++) {
        const double worth = utility ? sign * utility[k] : sign;
        for (size_t i = 0; i < count; i++)
            values[i] = (k ? values[i] : 0) + worth * estimates[i * outputs + k];
    }
}
