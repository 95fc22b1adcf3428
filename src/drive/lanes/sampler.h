/* Samples a job's runs from a chain, sixteen at once and a block of rounds at a time.
 *
 * An ending is no branch: the step after it is simply the next episode's first. A run starts only
 * at a block's first round, with an empty step: one from key 0, which teaches nothing. An empty
 * step also follows each cut, in place of the step that was drawn ahead and is not taken.
 */
#ifndef TD_DRIVE_LANES_SAMPLER_H
#define TD_DRIVE_LANES_SAMPLER_H

#include "drive/lanes/lanes.h"

enum { TD_BLOCK_ROUNDS = 64 }; /* a bit each in a word */

typedef struct {
    td_round rounds[TD_BLOCK_ROUNDS + 1]; /* the last is the next block's first */
    /* For each lane, a bit for each round. */
    quad_bits endings[TD_QUADS]; /* and cuts */
    quad_bits empty[TD_QUADS];
    unsigned starting; /* the lanes whose runs start here */
    size_t runs[TD_RUN_LANES];
} td_step_block;

typedef struct {
    const td_lanes *lanes;
    const td_slot *slots; /* the chain's, or its leaps */
    quad_bits words[TD_BLOCK_ROUNDS][TD_QUADS];
    const td_slot *ahead[TD_RUN_LANES]; /* the step about to be taken, */
    td_round round_ahead;               /* as a round, */
    quad_bits length[TD_QUADS];         /* and how long its episode is so far */
    quad_bits unended_blocks[TD_QUADS];
    td_rng rng[TD_RUN_LANES];
    int64_t time_left[TD_RUN_LANES];
    unsigned sampling; /* a bit for each lane whose run has steps to come */
    size_t started;    /* runs */
} td_sampler;

void VARIANT(td_open_sampler)(const td_lanes *lanes, td_sampler *sampler);
void VARIANT(td_sample_block)(td_sampler *sampler, td_step_block *block);

static inline bool td_has_sampled_all(const td_sampler *s) {
    return !s->sampling && s->started == s->lanes->job->runs;
}

/* How many blocks the longest running episode has lasted. */
static inline uint64_t td_longest_unended(const td_sampler *s) {
    uint64_t longest = 0;
    for (size_t lane = 0; lane < TD_RUN_LANES; lane++)
        longest =
            td_most(longest, s->sampling >> lane & 1 ? TD_IN_LANE(s->unended_blocks, lane) : 0);
    return longest;
}

#endif
