/* The actor's rows of the steps and choices reports. */
#include "drive/actor.h"

static td_label state_label(const td_actor *a, size_t state) {
    return a->points ? td_point_label(&a->model->env->space, td_point_in(a->points, state))
                     : td_next_state_label(a->model->env, state);
}

static td_label action_label(const td_actor *a, size_t state, size_t pair) {
    return a->points ? td_action_label(a->model->env, 0, pair % a->points->actions)
                     : td_action_label(a->model->env, state, a->model->action_of[pair]);
}

/* Empty if the pair leaves its next state to chance. */
static td_label destination_label(const td_model *model, size_t pair) {
    const bool is_certain =
        model->edges && td_edges_begin(model, pair) + 1 == td_edges_end(model, pair);
    return td_next_state_label(model->env,
                               is_certain ? td_edges_begin(model, pair)->next : SIZE_MAX);
}

td_status td_show_actions(const td_actor *a, size_t state, const double *values, size_t chosen,
                          td_error *error) {
    const td_span pairs = td_pairs_of(a, state);
    for (size_t i = 0; i < pairs.count; i++) {
        const td_choice_row row = {a->agent.episode,
                                   a->agent.length + 1,
                                   state_label(a, state),
                                   action_label(a, state, pairs.first + i),
                                   destination_label(a->model, pairs.first + i),
                                   values ? values[i] : NAN,
                                   i == chosen};
        TRY(td_put_choice_row(a->agent.job->rows, &row, error));
    }
    return TD_OK;
}

td_status td_show_action_step(const td_actor *a, uint32_t key, uint32_t pair, size_t next,
                              td_error *error) {
    const td_agent *agent = &a->agent;
    const td_label state = state_label(a, a->state), action = action_label(a, a->state, pair),
                   next_state = state_label(a, next);
    return td_hold_step_row(agent->step_rows,
                            (td_step_row){agent->episode, state.text, action.text, next_state.text,
                                          agent->reward, agent->delta, agent->ending},
                            agent->estimator ? &key : NULL, error);
}
