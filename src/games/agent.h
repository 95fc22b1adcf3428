/* An agent in a world, one step at a time.
 *
 * With state values it learns v(state) from the whole step. With action or after-state values it
 * learns w(after-state) from the world's half of the step and its own next pick.
 */
#ifndef TD_GAMES_AGENT_H
#define TD_GAMES_AGENT_H

#include "drive/estimator.h"
#include "games/successors.h"
#include "io/step_rows.h"
#include "io/table.h"

/* An after-state, and what picking it does at once. */
typedef struct {
    void *after;
    double reward[TD_MAX_REWARDS];
    td_ending ending;
    const double
        *estimate; /* of that reward and all that follows, until the next choice; or NULL */
    bool deferred; /* there was nothing to pick, and `after` is the state itself */
} td_pick;

typedef struct {
    td_arena *arena;
    const td_plan *plan;
    const td_setting *setting;
    const td_setup *setup;
    const td_world *world;
    void *data;
    td_adaptor adaptor;
    td_estimator *estimator; /* NULL when playing without a learner */
    size_t outputs;

    /* How it acts. */
    td_rng rng;
    td_chooser chooser;
    td_player own; /* a callback in place of the chooser */
    bool learning;
    const td_player *opponent; /* NULL in self-play */
    int side;                  /* the player that is not the opponent */

    /* The choice at hand. */
    td_list list;
    bool deferred;
    td_doubles estimates, values, work;

    /* The episode. */
    void *state, *next;
    td_pick picks[2], *pick, *next_pick;
    bool in_episode, has_pick;
    uint64_t episode, length;
    td_ending ending;
    double reward, reward_sum; /* the last step's worth, and the episode's */
    double delta, scale;
    bool diverged;

    td_table *rows; /* for the steps and choices reports */
    td_step_rows *step_rows;
} td_agent;

td_status td_agent_create(td_arena *arena, const td_plan *plan, size_t setting, td_agent *agent,
                          td_error *error);
/* Takes a step, beginning an episode if need be. */
td_status td_agent_step(td_agent *agent, td_error *error);
/* Lists the choices at a state, and with `scored` fills in their values. */
td_status td_agent_consider(td_agent *agent, const void *state, bool scored, td_error *error);
/* What a reward vector is worth to player 0. */
double td_agent_worth(const td_agent *agent, const double *rewards);

static inline const void *td_agent_candidate(const td_agent *agent, size_t index) {
    return (const char *)agent->list.items + index * agent->world->state_size;
}

#endif
