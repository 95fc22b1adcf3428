/* The model that a log shows: how often each state or pair led to each outcome, and what it paid.
 * The best policy, or any other, is then valued in it as if it were the truth. Section 6.3 calls
 * that the certainty-equivalence estimate.
 *
 * Its values are those of nodes: each key, then each state, and last the start. A pair leads on to
 * states, a state to the pairs that the policy takes, and the start to the episodes' first states.
 */
#ifndef TD_DRIVE_LOG_MODEL_H
#define TD_DRIVE_LOG_MODEL_H

#include "drive/log/fitting.h"
#include "env/listed.h"

/* An outcome is the next state's number plus one, or 0 if there is none; and perhaps this bit. */
#define TD_ENDS (UINT32_C(1) << 31)

static inline uint32_t td_outcome_of(const td_logged *row) {
    return (uint32_t)(row->next_state + 1) | (row->ending == TD_TERMINATED ? TD_ENDS : 0);
}

typedef struct td_log_model {
    td_arena *arena;
    td_link_sums counts, rewards; /* from keys to outcomes */
    td_link_sums starts;          /* from 1 to first states, as outcomes */

    /* Once a policy has been valued. */
    td_system system;
    size_t first_state, start; /* nodes */
    double gamma;
    double *policy;  /* [keys] */
    double *values;  /* [nodes] */
    bool *is_known;  /* [nodes] */
    const char *gap; /* the first thing that the policy needs and the log lacks; or NULL */
    struct td_errors *errors;
    double *error_sums; /* optional: steps add their errors here, and are not counted */
} td_log_model;

/* Warms the cache for a step that is soon to come. */
void td_expect_outcome(const td_log_model *model, td_step step);
/* Each step's `next` is its outcome. One from TD_END leads to an episode's first state. */
td_status td_feed_model(td_log_model *model, const td_step *steps, size_t count, double weight,
                        td_error *error);

/* The model's transitions in natural order, each with its count for a probability and its mean
 * reward. `line` is the key. */
td_status td_list_model(td_arena *arena, const td_fitting *r, td_listing *listing, td_error *error);

typedef struct {
    td_policy kind;                 /* uniform over each state's logged actions, or else the best */
    const td_entries_file *entries; /* in place of that */
    double unseen; /* the value of what the log never shows; NaN makes all that needs it unknown */
} td_policy_to_value;

td_status td_value_in_model(td_fitting *r, td_policy_to_value policy, td_error *error);

/* TD_END if the log has no such pair. */
static inline size_t td_node_at(const td_fitting *r, td_location at) {
    return at.action == TD_NOT_FOUND ? r->model->first_state + at.state
                                     : td_known_key(r, at.state, at.action);
}

td_estimate td_model_estimate(const td_fitting *r, size_t node);

#endif
