/* What a method says about itself. Help, checks, saving and the choice of driver all come from
 * this. Its update is beside it, in its own file: see methods/rule.h. */
#ifndef TD_METHODS_METHOD_H
#define TD_METHODS_METHOD_H

#include "methods/parameters.h"

/* What a method's target is made of, and so what its steps hold. They are in order of how long a
 * target waits, and code compares them. */
typedef enum {
    TD_NEXT_VALUE,         /* the reward, and the next state or pair */
    TD_NEXT_ACTIONS,       /* the reward, and every action of the next state */
    TD_N_STEP_RETURN,      /* the next n rewards, and the state after them */
    TD_RETURN,             /* the rest of the episode's rewards */
    TD_FIRST_VISIT_RETURN, /* the same, but only for an episode's first visit to each state */
    TD_LAMBDA_WEIGHTED,    /* every later reward and state, weighted by lambda */
} td_target;

/* Where repeating a method's updates on the same data would end. Section 6.3. */
typedef enum {
    TD_NO_BATCH_FORM,
    TD_BATCH_OF_TARGETS, /* each value is the mean of its targets, which is a linear system */
    TD_BATCH_OF_MODEL,   /* the values are optimal in the model that the data shows */
    TD_ALWAYS_BATCH,     /* it solves for its weights, and has no step size */
} td_batch_form;

typedef enum {
    TD_ON_POLICY_ONLY,
    TD_TAKES_RATIOS, /* on-policy, it runs in faster kernels that take s.rho to be 1 */
    TD_NEEDS_RATIOS, /* it always runs in the general kernels, where s.gamma is 0 at an ending */
} td_off_policy_form;

#define TD_TAKES_FIELD(name, ...) bool takes_##name;
typedef struct {
    size_t number; /* its row in methods/list.h */
    const char *name, *summary;
    td_target target;

    bool learns_actions;
    bool learns_optimal; /* whatever policy is followed */
    bool looks_further;  /* with --lambda or --n-step it is TD(lambda) or n-step TD */

    TD_TUNED_PARAMETERS(TD_TAKES_FIELD) /* takes_eta and the like */
    bool plans; /* its update is also made on steps from a model: see drive/dyna.h */

    /* What it needs of the values, and of a driver. */
    bool has_traces;                        /* and w->memory */
    td_own_vector own[TD_MOST_OWN_VECTORS]; /* see td_vector_kind */
    bool needs_probabilities;               /* of the next actions */
    bool needs_pi;        /* the target's probability of the action that was taken */
    bool needs_xi;        /* see td_parameters */
    bool needs_coin;      /* with each list of next actions */
    bool needs_only_best; /* of the next actions, which is all that `fit` on a table can give */

    /* What it can also be run with. */
    td_off_policy_form off_policy;
    td_batch_form batch;
    /* These two are for an update that adds only at s.x or along the traces, and in proportion to
     * alpha. It is then given an alpha of 1, and the values apply the step size. */
    bool on_networks;        /* whose traces accumulate, and decay by gamma lambda */
    bool averages_and_waits; /* step sizes of 1/n, and updates at the episode's end */
} td_method_type;

static inline bool td_takes_sampling(const td_method_type *method) {
    return method->target == TD_RETURN || method->target == TD_FIRST_VISIT_RETURN;
}

#endif
