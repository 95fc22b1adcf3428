#include "report/greedy.h"

#include "model/exact.h"

size_t td_likeliest_pair(const td_model *model, const double *policy, size_t state) {
    size_t best = model->first_pair[state];
    for (size_t pair = best; pair < model->first_pair[state + 1]; pair++)
        if (policy[pair] > policy[best]) best = pair;
    return best;
}

td_status td_view_values(td_arena *arena, const td_model *model, const td_setup *setup,
                         const double *by_key, const double *policy, td_view *view,
                         td_error *error) {
    const td_values values = setup->values;
    double *q = NULL, *v = NULL, *greedy = NULL;
    ALLOCATE(arena, q, model->pairs);
    ALLOCATE(arena, v, model->states);
    bool *is_best = NULL;
    ALLOCATE(arena, greedy, model->pairs);
    ALLOCATE(arena, is_best, model->pairs);
    for (size_t pair = 0; pair < model->pairs; pair++)
        q[pair] = values == TD_ACTION_VALUES
                      ? by_key[1 + pair]
                      : td_action_value(model, pair, values == TD_STATE_VALUES ? setup->gamma : 1,
                                        by_key + 1);
    for (size_t state = 0; state < model->states; state++) {
        if (!td_action_count(model, state)) continue;
        const size_t best = td_likeliest_pair(model, q, state);
        greedy[best] = 1;
        for (size_t pair = best; pair < model->first_pair[state + 1]; pair++)
            is_best[pair] = !policy && q[pair] == q[best];
    }
    *view =
        (td_view){policy ? policy : greedy, values == TD_ACTION_VALUES ? v : by_key + 1, is_best};
    for (size_t pair = 0; pair < model->pairs; pair++)
        if (view->policy[pair] > 0) v[model->state_of[pair]] += view->policy[pair] * q[pair];
    return TD_OK;
}

static td_status name_moves(td_arena *arena, const td_model *model, const double *policy,
                            td_route *r, td_error *error) {
    td_label last = {""};
    size_t repeats = 0, end_of_name = 0;
    RESERVE(arena, r->text, 1);
    for (size_t i = 0; i + 1 < r->states.count; i++) {
        const size_t state = r->states.items[i];
        const td_label action = td_action_label(
            model->env, state, model->action_of[td_likeliest_pair(model, policy, state)]);
        RESERVE(arena, r->text, r->text.count + 2 * sizeof action.text);
        if (i && strcmp(action.text, last.text) == 0) {
            r->text.count =
                end_of_name + (size_t)sprintf(r->text.items + end_of_name, "*%zu", ++repeats);
        } else {
            end_of_name = r->text.count +=
                (size_t)sprintf(r->text.items + r->text.count, i ? " %s" : "%s", action.text);
            repeats = 1;
        }
        last = action;
    }
    return TD_OK;
}

static double worth_of(const td_edge *edge, const double *v) {
    return edge->reward + (edge->ends ? 0 : v[edge->next]);
}

/* Of the outcomes that lead somewhere new, the likeliest, and of those the best. */
static const td_edge *likeliest_edge(const td_model *model, size_t pair, const double *v,
                                     const bool *seen) {
    const td_edge *best = NULL;
    EACH_EDGE (e, model, pair) {
        if (!e->ends && seen[e->next]) continue;
        if (!best || e->probability > best->probability + 1e-9 ||
            (e->probability > best->probability - 1e-9 && worth_of(e, v) > worth_of(best, v)))
            best = e;
    }
    return best ? best : td_edges_begin(model, pair);
}

td_status td_follow_route(td_arena *arena, const td_model *model, td_view view, size_t start,
                          td_route *r, td_error *error) {
    bool *seen = NULL;
    ALLOCATE(arena, seen, model->states);
    *r = (td_route){0};
    PUSH(arena, r->states, (uint32_t)start);
    for (size_t state = start; !r->loops;) {
        seen[state] = true;
        const td_edge *edge =
            likeliest_edge(model, td_likeliest_pair(model, view.policy, state), view.v, seen);
        r->reward_sum += edge->reward;
        PUSH(arena, r->states, edge->next);
        if (edge->ends) break;
        r->loops = seen[state = edge->next];
    }
    return name_moves(arena, model, view.policy, r, error);
}
