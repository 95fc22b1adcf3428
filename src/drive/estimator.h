/* The agent's value function: a table, linear features or a network, seen through a world. */
#ifndef TD_DRIVE_ESTIMATOR_H
#define TD_DRIVE_ESTIMATOR_H

#include "drive/plan.h"

typedef struct td_estimator td_estimator;

typedef struct {
    void (*start_run)(td_estimator *self, uint64_t run);
    /* Writes [count][outputs] estimates for an array of states. */
    td_status (*evaluate)(td_estimator *self, const void *states, size_t count, double *outputs,
                          td_error *error);
    /* The agent is here now. */
    td_status (*visit)(td_estimator *self, const void *state, bool learning, td_error *error);
    /* Moves the estimate of the last visit toward reward + gamma * estimate(next), where `next` may
     * be NULL. `delta` gets the first output's TD error, if `wants_delta` or if that is free. */
    td_status (*learn)(td_estimator *self, const double *reward, const void *next, bool ended,
                       double *delta, td_error *error);
    /* No later reward is credited to what has gone before. */
    void (*cut)(td_estimator *self, bool episode_over, bool learning);
    /* Writes the value of every key, or with `rms` the error. */
    td_status (*observe)(td_estimator *self, bool rms, double *out, td_error *error);
    td_status (*save)(td_estimator *self, td_arena *arena, td_saved *saved, td_error *error);
} td_estimator_type;

struct td_estimator {
    const td_estimator_type *type;
    td_arena *arena;
    const td_plan *plan;
    const td_setup *setup;
    const td_setting *setting;
    const td_world *world;
    void *data; /* the world's */
    bool wants_delta;
    double alpha;
    double gamma[TD_MAX_REWARDS];
};

/* `base` has all but its type and gamma filled in. */
td_status td_table_estimator(td_estimator base, td_estimator **estimator, td_error *error);
td_status td_net_estimator(td_estimator base, td_estimator **estimator, td_error *error);

#endif
