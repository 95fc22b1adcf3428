#include "drive/lanes/sampler.h"

enum { LANES = TD_RUN_LANES, ROUNDS = TD_BLOCK_ROUNDS };

static const uint64_t TOP_BIT = UINT64_C(1) << 63;

void VARIANT(td_open_sampler)(const td_lanes *lanes, td_sampler *s) {
    const td_chain *chain = &lanes->job->setup->chain;
    s->lanes = lanes;
    s->slots = chain->leaps && !lanes->plan->max_steps ? chain->leaps : chain->slots;
    /* A lane with no run takes steps that nothing reads. */
    for (size_t lane = 0; lane < LANES; lane++) {
        s->ahead[lane] = s->slots;
        TD_IN_LANE(s->round_ahead.keys, lane) = TD_IN_LANE(lanes->offsets, lane);
    }
}

/* Ends the episodes that are at their limit. The step drawn ahead becomes an empty one. `ends` has
 * the top bits of the lanes whose step has just ended an episode, and gets those of the cuts too.
 */
INLINE void cut_episodes(td_sampler *s, td_step_block *b, size_t t, size_t q, quad_bits *ends) {
    s->length[q] = (s->length[q] + 1) & ~(quad_bits)((quad_flags)*ends < 0);
    const quad_bits cuts = (quad_bits)(s->length[q] == s->lanes->plan->max_steps);
    if (!quad_signs(cuts)) return;
    td_round *next = &b->rounds[t + 1];
    *ends |= cuts;
    b->empty[q] |= cuts & UINT64_C(2) << t;
    next->keys[q] ^= (next->keys[q] ^ s->lanes->offsets[q]) & cuts >> 32;
    next->reward[q] = (quad)((quad_bits)next->reward[q] & ~cuts);
    UNROLL
    for (size_t i = 0; i < 4; i++) s->ahead[4 * q + i] = cuts[i] ? s->slots : s->ahead[4 * q + i];
}

/* How steps are drawn from `s->slots`: each draw takes so many bits and gives so many steps. */
typedef struct {
    unsigned bits;
    size_t steps;
    bool even, has_cuts;
} drawing;

/* Draws what follows round t in quad q. `ahead` is that quad's. */
INLINE void draw(td_sampler *s, td_step_block *b, size_t t, size_t q, const td_slot **ahead,
                 quad_bits *endings, drawing d) {
    const td_slot *slots = s->slots;
    const size_t used = t / d.steps * d.bits;
    const quad_bits offsets = s->lanes->offsets[q] | s->lanes->offsets[q] << 32;
    const uint64_t *words = (const uint64_t *)&s->words[used / 64][q];
    const td_slot *drawn[4];
    UNROLL
    for (size_t i = 0; i < 4; i++) {
        const size_t column =
            td_draw_column(slots, ahead[i][d.steps - 1].next, words[i] >> used % 64, d.even);
        ahead[i] = drawn[i] = slots + d.steps * column;
    }
    UNROLL
    for (size_t k = 0; k < d.steps; k++) {
        td_round *next = &b->rounds[t + k + 1];
        quad keys;
        quad_gather((const void *[]){drawn[0] + k, drawn[1] + k, drawn[2] + k, drawn[3] + k},
                    &next->reward[q], &keys);
        next->keys[q] = (quad_bits)keys + offsets;
        quad_bits ends = (quad_bits)keys - (UINT64_C(1) << 32); /* negative where 0 was reached */
        if (d.has_cuts) cut_episodes(s, b, t, q, &ends);
        *endings = *endings >> 1 | (ends & TOP_BIT);
    }
}

/* Each draw waits for the one before, so all the lanes take turns. */
INLINE void sample_steps(td_sampler *s, td_step_block *b, drawing d) {
    for (size_t t = 0; t < ROUNDS; t++) {
        UNROLL
        for (size_t q = 0; q < TD_QUADS; q++) draw(s, b, t, q, s->ahead + 4 * q, &b->endings[q], d);
    }
}

/* A leap draws several steps at once: see model/chain.h. That is work enough to hide the wait, so
 * one quad can stay in registers for the whole block. */
INLINE void sample_leaps(td_sampler *s, td_step_block *b, size_t steps) {
    for (size_t q = 0; q < TD_QUADS; q++) {
        const td_slot *ahead[4];
        quad_bits endings = {0};
        memcpy(ahead, s->ahead + 4 * q, sizeof ahead);
        for (size_t t = 0; t < ROUNDS; t += steps)
            draw(s, b, t, q, ahead, &endings, (drawing){TD_LEAP_BITS, steps, true, false});
        memcpy(s->ahead + 4 * q, ahead, sizeof ahead);
        b->endings[q] = endings;
    }
}

static void start_sampling(td_sampler *s, td_step_block *b) {
    const td_job *job = s->lanes->job;
    b->starting = 0;
    for (unsigned free = ~s->sampling & ((1U << LANES) - 1); free && s->started < job->runs;
         free &= free - 1) {
        const size_t lane = (size_t)__builtin_ctz(free);
        b->starting |= 1U << lane;
        b->runs[lane] = s->started++;
        s->rng[lane] = td_run_rng(job->plan, job->first_run + b->runs[lane]);
        s->time_left[lane] = (int64_t)td_mark(job->plan, job->plan->mark_count - 1);
        s->ahead[lane] = s->slots;
        TD_IN_LANE(s->round_ahead.keys, lane) = TD_IN_LANE(s->lanes->offsets, lane);
        TD_IN_LANE(s->round_ahead.reward, lane) = 0;
    }
    s->sampling |= b->starting;
}

INLINE quad_flags is_empty(const td_sampler *s, const td_round *round, size_t q) {
    return (quad_flags)((round->keys[q] & UINT32_MAX) == s->lanes->offsets[q]);
}

void VARIANT(td_sample_block)(td_sampler *s, td_step_block *b) {
    const td_plan *plan = s->lanes->plan;
    const td_chain *chain = &s->lanes->job->setup->chain;
    start_sampling(s, b);
    b->rounds[0] = s->round_ahead;
    for (size_t q = 0; q < TD_QUADS; q++) b->empty[q] = (quad_bits)is_empty(s, b->rounds, q) & 1;
    for (size_t word = 0; word < chain->bits_per_step; word++)
        td_draw_words(s->rng, s->words[word]);
    if (plan->max_steps)
        sample_steps(s, b, (drawing){chain->bits_per_step, 1, chain->even, true});
    else if (!chain->even)
        sample_steps(s, b, (drawing){64, 1, false, false});
    else if (!chain->leaps)
        sample_steps(s, b, (drawing){chain->bits_per_step, 1, true, false});
    else if (chain->leap_length == TD_LEAP_BITS)
        sample_leaps(s, b, TD_LEAP_BITS);
    else
        sample_leaps(s, b, TD_LEAP_BITS / 2);
    s->round_ahead = b->rounds[ROUNDS];

    for (size_t q = 0; q < TD_QUADS; q++) {
        s->unended_blocks[q] = (s->unended_blocks[q] + 1) & (quad_bits)(b->endings[q] == 0);
        b->endings[q] &= ~b->empty[q];
    }
    for (size_t lane = 0; lane < LANES; lane++) {
        const int64_t time = __builtin_popcountll(plan->by_steps ? ~TD_IN_LANE(b->empty, lane)
                                                                 : TD_IN_LANE(b->endings, lane));
        s->sampling &= ~((unsigned)((s->time_left[lane] -= time) <= 0) << lane);
    }
}
