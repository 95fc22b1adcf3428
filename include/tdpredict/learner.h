/* A learner that you feed one transition at a time. It needs no environment. */
#ifndef TDPREDICT_LEARNER_H
#define TDPREDICT_LEARNER_H

#include <tdpredict/world.h>

TD_BEGIN_PUBLIC

typedef enum {
    TD_TD,
    TD_MC, /* every visit */
    TD_FIRST_VISIT_MC,
    TD_LAMBDA_RETURN,
    TD_SARSA,
    TD_EXPECTED_SARSA,
    TD_Q_LEARNING,
    TD_DOUBLE_Q,
} td_method;

typedef enum { TD_ACCUMULATING, TD_REPLACING, TD_TRUE_ONLINE } td_trace;

typedef enum {
    TD_ONLINE,
    TD_PER_EPISODE, /* summed, and applied at its end */
    TD_BATCH,       /* the exact fixed point on all that has been seen */
} td_update;

typedef struct {
    double size;
    bool averages; /* in place of `size`, the n-th update of a value steps by 1 / (n + prior) */
    double prior;
} td_alpha;

/* One way to learn. All zero but for alpha is TD(0). */
typedef struct {
    td_method method;
    td_alpha alpha;
    double lambda;
    td_trace trace;
    size_t n_step; /* 0 means 1 */
    td_update update;
    double epsilon; /* of the epsilon-greedy policy that Expected SARSA averages over */
} td_setting;

typedef struct {
    size_t state, action;
    double reward;
    size_t next_state, next_action; /* not read when the episode has terminated */
    td_ending ending;
} td_transition;

typedef struct td_learner td_learner;

/* With 0 actions it learns state values, and otherwise action values. */
td_status td_learner_create(const td_setting *setting, size_t states, size_t actions, double gamma,
                            double initial_value, td_learner **learner, td_error *error);
/* A transition that does not go on from the one before it cuts the episode there. */
td_status td_learner_feed(td_learner *learner, const td_transition *transition, td_error *error);
/* Writes [states] or [states][actions] values. */
td_status td_learner_values(td_learner *learner, double *values, td_error *error);
void td_learner_free(td_learner *learner);

TD_END_PUBLIC

#endif
