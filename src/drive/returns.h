/* Turns steps into the longer returns that some methods learn from. Each comes out as one step,
 * whose reward is all the rewards of the return, and whose next key is where the return stops.
 * Its ratio is the product of its steps' ratios. */
#ifndef TD_DRIVE_RETURNS_H
#define TD_DRIVE_RETURNS_H

#include "drive/kernel.h"

/* The longest episode that is held in memory, and that a run will wait for. */
enum { TD_LONGEST_EPISODE = 50000000 };

/* Where the returns go. */
typedef struct {
    void (*learn)(void *data, const td_steps *steps);
    void *data;
} td_sink;

/* Working space of the lambda-return, one for each step. */
typedef struct {
    double rewards, weight;
    uint32_t next_visit, last_visit, place;
} td_lambda_terms;

/* The whole returns of the last `known` steps of those just taken in, which ended an episode. They
 * are the same for every n, so they are worked out once. They fill `steps` from its end. */
enum { TD_MOST_SHARED_RETURNS = 512 };
typedef struct {
    td_step steps[TD_MOST_SHARED_RETURNS];
    size_t known;
} td_last_returns;

typedef struct {
    td_arena *arena;
    td_target target;
    size_t n;
    double gamma, lambda;
    td_sink sink;
    td_last_returns *shared; /* for n-step returns */
    bool has_ratios;

    /* The steps whose returns are not known yet, from `first` on. */
    td_step *waiting;
    size_t first, count, room;
    td_ratio *ratios; /* beside those steps; NULL on-policy */

    VECTOR(double) powers; /* of gamma, or for the lambda-return of gamma * lambda */
    /* [keys]: the episode of the last visit, or the step of the next one */
    VECTOR(uint32_t) visits;
    uint32_t episode; /* its number, for first visits */

    /* n-step returns: see returns.c. */
    VECTOR(double) suffixes;
    double prefix;
    size_t phase;
    bool in_block;
    VECTOR(double) ratio_suffixes;
    double ratio_prefix;
    size_t ratios_left;

    /* The lambda-return: see lambda_returns.c. */
    VECTOR(td_lambda_terms) lambda_terms;
    VECTOR(uint32_t) heads, head_keys;
    VECTOR(double) head_weights;
} td_returns;

/* Readies returns whose first eight fields are set, and which must not move afterwards. */
td_status td_open_returns(td_returns *returns, size_t keys, td_error *error);
td_status td_reserve_keys(td_returns *returns, size_t keys, td_error *error);
/* Begins a run. */
void td_reset_returns(td_returns *returns);

/* Takes in steps, after the last of which the episode may be `cut`. Only whole returns, and first
 * visits', may be given several episodes at once. */
td_status td_take_steps(td_returns *returns, const td_step *steps, const td_ratio *ratios,
                        size_t count, bool cut, td_error *error);

/* A quick td_take_steps for a step in mid-episode, where returns are whole. It may decline. */
static inline bool td_hold_step(td_returns *r, td_step step) {
    if (r->count + 1 >= r->room) return false;
    r->waiting[r->count++] = step;
    return true;
}

/* The next power of a discount. It is 0 where it would be subnormal, which is slow. */
#define TD_FAINTEST_POWER 1e-290
static inline double td_next_power(double power, double discount) {
    return power * discount > TD_FAINTEST_POWER ? power * discount : 0;
}

/* For lambda_returns.c and control in lanes: makes `powers` reach to the `highest`. */
td_status td_raise_powers(td_returns *returns, size_t highest, td_error *error);
td_status td_give_lambda_returns(td_returns *returns, const td_step *episode, size_t count,
                                 td_error *error);

#endif
