/* A method with its values, as an agent sees them: a table, linear features or a network. */
#ifndef TD_DRIVE_ESTIMATOR_H
#define TD_DRIVE_ESTIMATOR_H

#include "drive/job.h"

/* How an agent's inputs become keys or features. On numbered states an input is a uint32_t key. In
 * a world it is a state, and these are the world's own callbacks. */
typedef struct {
    size_t size; /* of an input */
    void *data;
    size_t (*number)(void *data, const void *input); /* a key less one; NULL if it is a key */
    void (*encode)(void *data, const void *input, td_list *features);
    void (*encode_change)(void *data, const void *from, const void *to, td_list *features);
    int (*mirrors)(void *data, const void *input); /* optional: swaps the halves of the outputs */
    const td_features *features; /* the rows of keys that the agent lends to continuous states */
} td_encoding;

typedef struct td_estimator td_estimator;

/* What followed the last visit. With neither `next` nor `actions`, the reward is the whole target.
 */
typedef struct {
    const double *reward; /* [outputs] */
    const void *next;
    const td_successors *actions;
    bool stops;            /* the episode ends here, or is cut */
    const td_ratio *ratio; /* NULL if it is 1 */
} td_step_result;

typedef struct {
    td_status (*start_run)(td_estimator *self, uint64_t run, td_error *error);
    void (*set_alpha)(td_estimator *self, double alpha);
    /* Writes [count][outputs] estimates for an array of inputs. */
    td_status (*evaluate)(td_estimator *self, const void *inputs, size_t count, double *outputs,
                          td_error *error);
    /* The agent is here now. */
    td_status (*visit)(td_estimator *self, const void *input, bool learning, td_error *error);
    /* Learns about the last visit. `delta` gets the first output's one-step TD error, if
     * `wants_delta` or if that is free. */
    td_status (*learn)(td_estimator *self, const td_step_result *result, double *delta,
                       td_error *error);
    /* No later reward is credited to what has gone before. */
    td_status (*cut)(td_estimator *self, bool episode_over, bool learning, td_error *error);
    /* Writes what the plan records at a mark. Each setting's is `stride` after the one before. */
    td_status (*observe)(td_estimator *self, double *out, size_t stride, td_error *error);
    td_status (*save)(td_estimator *self, td_arena *arena, td_saved *saved, td_error *error);
} td_estimator_type;

struct td_estimator {
    const td_estimator_type *type;
    td_arena *arena;
    const td_job *job;
    td_encoding encoding;
    bool wants_delta;
    double gamma[TD_MAX_REWARDS];
    td_learners *learners; /* behind a table or features; NULL for a network */
};

/* `base` has its arena, job, encoding and wants_delta filled in. */
td_status td_linear_estimator(td_estimator base, td_estimator **estimator, td_error *error);
td_status td_net_estimator(td_estimator base, td_estimator **estimator, td_error *error);

#endif
