/* What the update rules work on.
 *
 * A key is whatever has a value (a state, a pair or an after-state) numbered from 1, so that SARSA
 * is TD on pairs. Key 0 is the end of an episode, and is always worth 0.
 *
 * A member is one rule with up to TD_WIDE step sizes, which it holds side by side in vector lanes.
 */
#ifndef TD_LEARN_MEMBER_H
#define TD_LEARN_MEMBER_H

#include "methods/setting.h"
#include "values/features.h"

enum { TD_END = 0, TD_WIDE = 12 };

typedef struct {
    uint32_t from, to;
    double reward;
    double tail; /* once the episode has ended, the discounted sum of this reward and the rest */
} td_step;

/* Working space of the lambda-return, one for each step. */
typedef struct {
    double rewards, weight, power;
    uint32_t next, previous, place, head;
} td_lookahead;

/* The steps of the present episode that some member still needs. */
typedef struct {
    td_step *steps; /* [count] */
    size_t count;
    bool ended;
    const double *discount; /* [count + 1], the powers of gamma */
    td_lookahead *lookahead;
    uint32_t *marks; /* [keys], working space that is left at 0 */
} td_path;

/* True values, for the RMS error. */
typedef struct {
    const double *exact;  /* [keys], NaN where not measured */
    const uint32_t *keys; /* [count], those that are */
    size_t count;
    bool complete; /* no other key is ever visited */
} td_truth;

typedef struct td_member td_member;

typedef struct {
    size_t lanes;
    /* Each takes in the steps from member->cursor on, as far as it can. */
    void (*rules[TD_RULE_COUNT])(td_member *member, const td_path *path);
    void (*apply_episode)(td_member *member, const td_path *path);
    /* Writes [count][lanes] values. */
    void (*read)(const td_member *member, size_t first_key, size_t count, double *values);
    /* Writes [lanes] RMS errors. Only `changed` keys have new values; all may, if it is NULL. */
    void (*measure)(td_member *member, const uint32_t *changed, size_t count, double *rms);
} td_kernels;

extern const td_kernels td_kernels_narrow, td_kernels_portable, td_kernels_avx2;

/* Arrays of weights are [weights][lanes]. In a table, the weights are the keys' values. */
struct td_member {
    td_setting setting;
    td_rule rule;
    size_t settings; /* lanes in use */
    const td_kernels *kernels;
    double alpha[TD_WIDE], gamma;
    size_t cursor;

    double *weights;
    double *pending;             /* the weights to be, while updates wait for the episode's end */
    const td_features *features; /* NULL for a table */
    double *visits;              /* [weights], for steps of 1/n */
    struct td_batch *batch;

    /* See rules/n_step.c. */
    VECTOR(double) suffixes; /* discounted sums of rewards, from each step to its block's end */
    double prefix;           /* the same, of the next block's rewards so far */
    size_t offset;           /* of the cursor in its block */

    /* See rules/traces.c. */
    double *traces;
    double *freshness; /* [weights]; 0 where there is no trace */
    uint32_t *active;
    size_t active_count;
    double fade, owed[TD_WIDE], old_value[TD_WIDE];

    /* See rules/meter.c. */
    const td_truth *truth;
    bool measures_each_step;
    double *counted; /* [keys][lanes], each key's share of `squared_error` */
    double squared_error[TD_WIDE], peak[TD_WIDE];
};

#endif
