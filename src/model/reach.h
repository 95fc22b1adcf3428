/* Which states can be reached, and how to get from each to an ending. */
#ifndef TD_MODEL_REACH_H
#define TD_MODEL_REACH_H

#include "model/model.h"

/* Marks the states that episodes can visit. A NULL policy may take any action. */
td_status td_find_reachable(td_arena *arena, const td_model *model, const double *policy,
                            bool **reachable, td_error *error);

/* For each state, the pairs that can lead into it without ending. */
typedef struct {
    uint32_t *first; /* [states + 1] */
    uint32_t *pairs;
} td_entries;

td_status td_find_entries(td_arena *arena, const td_model *model, td_entries *entries,
                          td_error *error);

/* Searches back from the endings and from the states already `safe`, through pairs whose `allowed`
 * is above 0 (all, if NULL). Each state found becomes safe, and its `choice` is the pair most
 * likely to bring it nearer; of equals, the first. */
td_status td_find_ways_out(const td_model *model, const td_entries *entries, const double *allowed,
                           bool *safe, uint32_t *choice, td_error *error);

/* The same from the `goals` alone. */
td_status td_find_ways_to(const td_model *model, const td_entries *entries, const double *allowed,
                          bool *goals, uint32_t *choice, td_error *error);

/* Marks every state that can reach one that is `marked`. */
td_status td_mark_ancestors(const td_model *model, const td_entries *entries, bool *marked,
                            td_error *error);

/* Sets `allowed` to 0 for each pair that can lead to a state with no allowed pair, until there are
 * no more such pairs. */
td_status td_prune_dead_ends(const td_model *model, const td_entries *entries, double *allowed,
                             td_error *error);

/* A reachable state from which the policy cannot end, or SIZE_MAX. */
td_status td_find_trap(const td_model *model, const double *policy, const bool *reachable,
                       size_t *trap, td_error *error);

#endif
