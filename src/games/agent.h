/* An agent that moves by picking an after-state: in a game, or in any other world.
 *
 * With state values it learns v(state) from the whole step. With after-state values it learns
 * w(after-state) from the world's half of the step and its own next pick.
 */
#ifndef TD_GAMES_AGENT_H
#define TD_GAMES_AGENT_H

#include "drive/agent.h"
#include "drive/inputs.h"

/* An after-state, and what picking it does at once. */
typedef struct {
    void *after;
    double reward[TD_MAX_REWARDS];
    td_ending ending;
    /* The estimate of that reward plus all that follows it; or NULL. The next choice overwrites
     * it. */
    const double *estimate;
    bool has_no_choice; /* there was nothing to pick, and `after` is the state itself */
} td_pick;

typedef struct {
    td_agent agent;
    const td_world *world;
    void *data;           /* for the world's callbacks */
    td_numbered numbered; /* what `data` points to, if the states are numbered */
    size_t outputs;
    td_player own;                    /* a callback in place of the chooser */
    struct td_look_ahead *look_ahead; /* with --ply */
    int side;                         /* the player that is not the opponent */

    /* The choice at hand. */
    td_list list;
    bool has_no_choice;
    td_doubles estimates, values, work;

    /* The step being taken. */
    void *state, *next;
    td_pick picks[2], *pick, *next_pick;
    bool has_pick;
} td_world_agent;

/* The driver for worlds, and for control by the values of numbered states. */
td_driver td_drive_afterstates;

/* The agent points into itself, so it must stay at this address. */
td_status td_open_world_agent(td_arena *arena, const td_job *job, td_world_agent *agent,
                              td_error *error);
/* Takes a step, beginning an episode if need be. */
td_status td_step_in_world(td_agent *agent, td_error *error);

/* games/choices.c. Lists the after-states of a state; and then fills in their values. */
td_status td_list_choices(td_world_agent *agent, const void *state, td_error *error);
td_status td_value_choices(td_world_agent *agent, const void *state, td_error *error);
/* Works out the values anew from the estimates. */
void td_weigh_choices(td_world_agent *agent, const void *state);
/* What a reward vector is worth to player 0. */
double td_utility(const td_world_agent *agent, const double *rewards);

static inline const void *td_choice_at(const td_world_agent *agent, size_t index) {
    return (const char *)agent->list.items + index * agent->world->state_size;
}

static inline int td_player_at(const td_world_agent *agent, const void *state) {
    return agent->world->player ? agent->world->player(agent->data, state) : 0;
}

static inline bool td_learns_afterstates(const td_world_agent *agent) {
    return agent->agent.setup->values != TD_STATE_VALUES;
}

#endif
