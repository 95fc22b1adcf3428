/* A numbered environment as a world, so that the agent needs to know only one kind. */
#ifndef TD_GAMES_SUCCESSORS_H
#define TD_GAMES_SUCCESSORS_H

#include "drive/plan.h"

#define TD_NO_PAIR UINT32_MAX

/* A state of that world. Where actions have values, an after-state is a state with its action.
 * Where states do, it is the state that the action is sure to lead to. */
typedef struct {
    uint32_t state, pair;
} td_place;

typedef struct {
    td_world world;
    const td_model *model;
    const td_setup *setup;
    td_walker walker;
    const td_slot *ahead; /* under a fixed policy, the step about to be taken */
    /* A world's callbacks cannot fail, so they end the episode and leave this. */
    td_status status;
    td_error error;
} td_adaptor;

void td_adapt(const td_plan *plan, const td_setup *setup, td_adaptor *adaptor);
void td_adaptor_start_run(td_adaptor *adaptor, td_rng rng);
td_place td_place_of_key(const td_adaptor *adaptor, size_t key);
/* The state that an after-state leads to, or "" if that is left to chance. */
void td_name_destination(const td_adaptor *adaptor, const td_place *after, char *text);

#endif
