#include "games/rows.h"

#include "base/sort.h"

td_status td_present_utility(void *agent, const void *learned, double *value, td_error *error) {
    td_estimator *e = ((td_agent *)agent)->estimator;
    double outputs[TD_MAX_REWARDS] = {NAN};
    if (e) TRY(e->type->evaluate(e, learned, 1, outputs, error));
    *value = td_utility(agent, outputs);
    return TD_OK;
}

static td_label state_label(const td_world_agent *a, const void *state) {
    td_label label = {"?"};
    if (a->world->name)
        a->world->name(a->data, state, label.text);
    else if (a->world->number)
        label = td_state_label(a->agent.plan->task.env, a->world->number(a->data, state));
    return label;
}

static td_label move_label(const td_world_agent *a, const void *state, const void *after) {
    td_label label = {""};
    if (!a->world->name_move) return state_label(a, after);
    a->world->name_move(a->data, state, after, label.text);
    return label;
}

td_status td_show_step(td_world_agent *a, const void *learned, td_error *error) {
    const td_agent *agent = &a->agent;
    const td_label state = state_label(a, a->state), next = state_label(a, a->next),
                   action = a->pick->has_no_choice ? (td_label){""}
                                                   : move_label(a, a->state, a->pick->after);
    return td_hold_step_row(agent->step_rows,
                            (td_step_row){agent->episode, state.text, action.text, next.text,
                                          agent->reward, agent->delta, agent->ending},
                            agent->estimator ? learned : NULL, error);
}

/* Actions keep their order; the moves of a world are ranked. */
td_status td_show_choices(td_world_agent *a, const void *state, size_t chosen, td_error *error) {
    SCOPED_ARENA(scratch);
    const td_agent *agent = &a->agent;
    uint32_t *order = NULL;
    ALLOCATE(&scratch, order, a->list.count);
    if (td_is_world(agent->plan->task.env))
        td_rank_by_value(a->values.items, a->list.count, order);
    else
        for (uint32_t i = 0; i < a->list.count; i++) order[i] = i;
    for (const uint32_t *i = order; i < order + a->list.count; i++) {
        const td_choice_row row = {agent->episode,
                                   agent->length + 1,
                                   state_label(a, state),
                                   move_label(a, state, td_choice_at(a, *i)),
                                   state_label(a, td_choice_at(a, *i)),
                                   agent->estimator ? a->values.items[*i] : NAN,
                                   *i == chosen};
        TRY(td_put_choice_row(agent->job->rows, &row, error));
    }
    return TD_OK;
}
