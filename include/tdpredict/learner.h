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
    TD_LSTD,
    TD_TDC,
    TD_GTD2,
    TD_PROXIMAL_GTD2,
    TD_TDRC,
    TD_HTD,
    TD_EMPHATIC,
    TD_TREE_BACKUP,
    TD_VTRACE,
    TD_ABTD,
    TD_DYNA_Q, /* in td_control */
} td_method;

typedef enum { TD_ACCUMULATING, TD_REPLACING, TD_TRUE_ONLINE } td_trace;

typedef enum {
    TD_ONLINE,
    TD_PER_EPISODE, /* summed, and applied at its end */
    TD_BATCH,       /* the exact fixed point on all that has been seen */
    TD_EXPECTED,    /* in td_predict, a sweep of expected updates in place of each step */
} td_update;

/* How off-policy Monte Carlo weighs its returns. The default is weighted. */
typedef enum { TD_DEFAULT_SAMPLING, TD_WEIGHTED, TD_ORDINARY } td_sampling;

typedef struct {
    double size;
    /* In place of `size`, the n-th update of a value steps by numerator / (n + prior)^power. */
    bool averages;
    double prior;
    double numerator, power; /* 0 means 1 */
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
    double eta;     /* a gradient method's second step size, over alpha; 0 means 1 */
    bool has_followon;
    double followon; /* the decay of emphatic TD's follow-on trace; without it, gamma */
    td_sampling sampling;
} td_setting;

typedef struct {
    size_t state, action;
    double reward;
    size_t next_state, next_action; /* not read when the episode has terminated */
    td_ending ending;
} td_transition;

/* A feature vector, in any order. Features that are not listed are 0. */
typedef struct {
    const td_feature *items;
    size_t count;
} td_vector;

typedef struct {
    td_vector x;
    double reward;
    td_vector next; /* not read when the episode has terminated */
    td_ending ending;
    double probability; /* of the action under the target; only Tree Backup reads it */
} td_feature_transition;

typedef struct td_learner td_learner;

/* A table. With 0 actions it learns state values, and otherwise action values. */
td_status td_learner_create(const td_setting *setting, size_t states, size_t actions, double gamma,
                            double initial_value, td_learner **learner, td_error *error);
/* A transition that does not go on from the one before it cuts the episode there. */
td_status td_learner_feed(td_learner *learner, const td_transition *transition, td_error *error);
/* `action` is not read for state values. */
td_status td_learner_value(td_learner *learner, size_t state, size_t action, double *value,
                           td_error *error);

/* A linear learner, which is fed feature vectors. Its weights start at `weights`, or with NULL at
 * 0. For action values, give it the features of pairs. */
td_status td_learner_create_linear(const td_setting *setting, size_t features, double gamma,
                                   const double *weights, td_learner **learner, td_error *error);
/* `rho` is the importance ratio: the action's probability under the target, over that under the
 * behavior. On-policy it is 1. With the features of pairs, `rho` and `probability` are of the next
 * action, and are 1 at an ending. As above, an `x` that is not the last `next` cuts the episode. */
td_status td_learner_feed_features(td_learner *learner, const td_feature_transition *transition,
                                   double rho, td_error *error);
td_status td_learner_value_of(td_learner *learner, td_vector x, double *value, td_error *error);

/* How many numbers the next call writes. */
size_t td_learner_size(const td_learner *learner);
/* Writes [states] or [states][actions] values, or a linear learner's [features] weights. */
td_status td_learner_values(td_learner *learner, double *values, td_error *error);

/* The file holds what has been learnt, and not the setting or the episode that is under way. It
 * replaces no file but that of a learner of the same shape. */
td_status td_learner_save(td_learner *learner, const char *path, td_error *error);
td_status td_learner_load(const td_setting *setting, const char *path, td_learner **learner,
                          td_error *error);
void td_learner_free(td_learner *learner);

TD_END_PUBLIC

#endif
