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

typedef enum {
    TD_NO_BATCH_FORM,
    TD_BATCH_OF_TARGETS, /* its updates sum to 0 where a linear system holds */
    TD_BATCH_OF_MODEL,   /* they do so at the optimal values of the model that the data shows */
    TD_ALWAYS_BATCH,
} td_batch_form;

typedef enum {
    TD_ON_POLICY_ONLY,
    TD_TAKES_RATIOS,
    TD_NEEDS_RATIOS, /* it is made for them, so it has no faster kernels for where they are all 1 */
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
    bool has_traces;
    td_own_vector own[TD_MOST_OWN_VECTORS];
    bool needs_probabilities; /* of the next actions */
    bool needs_pi;            /* the target's probability of the action that was taken */
    bool needs_xi;            /* see td_parameters */
    bool needs_coin;          /* with each list of next actions */

    /* What it can also be run with. */
    td_off_policy_form off_policy;
    bool on_networks;
    bool averages_and_waits; /* step sizes of 1/n, and updates at the episode's end */
    td_batch_form batch;
} td_method_type;

static inline bool td_takes_sampling(const td_method_type *method) {
    return method->target == TD_RETURN || method->target == TD_FIRST_VISIT_RETURN;
}

#endif
