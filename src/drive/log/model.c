/* Counting a log's transitions. model_values.c values policies by them. */
#include "drive/log/model.h"

#include "base/sort.h"

#include <stdlib.h>

static double error_into(const td_log_model *m, size_t node, double reward, double discount,
                         uint32_t outcome) {
    const double next = outcome & TD_ENDS ? 0 : m->values[m->first_state + outcome - 1];
    return reward + discount * next - m->values[node];
}

void td_expect_outcome(const td_log_model *m, td_step step) {
    if (m->error_sums) {
        __builtin_prefetch(&m->values[step.x]);
        __builtin_prefetch(&m->values[m->first_state + (step.next & ~TD_ENDS)]);
        __builtin_prefetch(&m->error_sums[step.x], 1);
        return;
    }
    td_prefetch_link(&m->counts, step.x, step.next);
    td_prefetch_link(&m->rewards, step.x, step.next);
}

td_status td_feed_model(td_log_model *m, const td_step *steps, size_t count, double weight,
                        td_error *error) {
    for (const td_step *s = steps; s < steps + count; s++) {
        const size_t node = s->x == TD_END ? m->start : s->x;
        if (m->error_sums) {
            m->error_sums[node] +=
                weight * error_into(m, node, s->reward, s->x == TD_END ? 1 : m->gamma, s->next);
        } else if (s->x == TD_END) {
            TRY(td_add_to_link(m->arena, &m->starts, (td_link){1, s->next, weight}, error));
        } else {
            TRY(td_add_to_link(m->arena, &m->counts, (td_link){s->x, s->next, weight}, error));
            TRY(td_add_to_link(m->arena, &m->rewards, (td_link){s->x, s->next, weight * s->reward},
                               error));
        }
    }
    return TD_OK;
}

typedef struct {
    const uint32_t *state, *action;
} ranks;

static int in_natural_order(const void *left, const void *right, void *data) {
    const td_listed *a = left, *b = right;
    const ranks *rank = data;
    if (a->state != b->state) return rank->state[a->state] < rank->state[b->state] ? -1 : 1;
    if (a->action != b->action) return rank->action[a->action] < rank->action[b->action] ? -1 : 1;
    if (a->next == b->next) return a->terminated - b->terminated;
    return b->next == TD_NOWHERE ||
                   (a->next != TD_NOWHERE && rank->state[a->next] < rank->state[b->next])
               ? -1
               : 1;
}

td_status td_list_model(td_arena *arena, const td_fitting *r, td_listing *listing,
                        td_error *error) {
    const td_log_model *m = r->model;
    uint32_t *order = NULL, *state_rank = NULL, *action_rank = NULL;
    *listing = (td_listing){r->log->records.name,
                            {.set = r->log->states},
                            {.set = r->log->actions},
                            .start = TD_NOWHERE,
                            .gamma = NAN,
                            .has_weights = true};
    RESERVE(arena, listing->rows, m->counts.count);
    EACH_LINK (link, &m->counts) {
        const td_key_meaning facts = r->keys.items[link->from];
        listing->rows.items[listing->rows.count++] =
            (td_listed){link->weight,
                        td_link_slot(&m->rewards, link->from, link->to)->weight / link->weight,
                        facts.state,
                        facts.action,
                        (link->to & ~TD_ENDS) - 1,
                        link->from & INT32_MAX,
                        link->to & TD_ENDS};
    }
    TRY(td_rank_states(arena, r, &order, &state_rank, error));
    TRY(td_rank_names(arena, &r->log->actions, &order, &action_rank, error));
    td_sort(listing->rows.items, listing->rows.count, sizeof(td_listed), in_natural_order,
            &(ranks){state_rank, action_rank});
    return TD_OK;
}
