/* A model under a fixed policy, laid out so that one lookup draws both action and outcome. */
#ifndef TD_MODEL_CHAIN_H
#define TD_MODEL_CHAIN_H

#include "base/simd.h"
#include "model/model.h"

/* Where the next step is drawn from: a row of slots, whose length is a power of two. */
typedef struct {
    uint32_t first, mask;
} td_row;

/* One step. A key is a state or a pair, plus one. */
typedef struct {
    double reward;
    /* The low half is the step's key. The high half is the key that the step before it reached:
     * the same, or 0 if that step ended an episode. */
    uint64_t keys;
    td_row next; /* after an ending, the row of all first steps */
    uint32_t threshold, alias;
} td_slot;

static inline uint32_t td_key_of(const td_slot *slot) { return (uint32_t)slot->keys; }
static inline uint32_t td_key_reached(const td_slot *slot) { return (uint32_t)(slot->keys >> 32); }

typedef struct {
    uint32_t pair, edge;
} td_slot_origin;

enum { TD_LEAP_BITS = 4 };

typedef struct {
    td_slot *slots;          /* slot 0 is a step from nowhere to the start */
    td_slot_origin *origins; /* beside the slots */
    size_t slot_count;
    td_row start;
    /* All the slots of each row are equally likely, so one random word serves several steps. */
    bool even;
    unsigned bits_per_step; /* a power of two */
    /* Optional, where a step needs fewer random bits than TD_LEAP_BITS. A leap is the two or four
     * steps that one value of that many bits gives, listed in advance so that one lookup draws them
     * all. Within a leap, `next` is a row of leaps. */
    td_slot *leaps;
    size_t leap_length;
} td_chain;

/* `policy` has a probability for each pair. With `by_pair`, keys are pairs and not states. */
td_status td_build_chain(td_arena *arena, const td_model *model, const double *policy, bool by_pair,
                         td_chain *chain, td_error *error);

typedef struct {
    td_rng rng;
    uint64_t word;
    unsigned bits_used;   /* modulo 64 */
    const td_slot *ahead; /* the step about to be taken */
} td_walker;

/* The place of a step from `row`. The low bits of `bits` pick a column; where the chain is not
 * `even`, the high half then picks between that column and its alias. */
static inline size_t td_draw_column(const td_slot *slots, td_row row, uint64_t bits, bool even) {
    const uint32_t column = row.first + ((uint32_t)bits & row.mask);
    if (even) return column;
    const uint32_t alias = slots[column].alias;
    /* With no branch, as none could be predicted. */
    return column ^ ((column ^ alias) & -(uint32_t)(bits >> 32 >= slots[column].threshold));
}

/* In a large chain, a column and then its alias would each wait for memory. Asking for a short row
 * whole makes that one wait. It must be inlined, or GCC drops a call that only prefetches. */
INLINE void td_expect_row(const td_chain *chain, td_row row) {
    enum { SLOTS_IN_CACHE = 1 << 15, SHORT_ROW = 16, SLOTS_IN_LINE = 64 / sizeof(td_slot) };
    if (chain->even || chain->slot_count <= SLOTS_IN_CACHE) return;
    for (size_t i = 0; i < SHORT_ROW; i += SLOTS_IN_LINE)
        __builtin_prefetch(chain->slots + row.first + (i & row.mask));
}

/* Moves `ahead` on by a step, and returns it. */
static inline const td_slot *td_walk(const td_chain *chain, td_walker *walker) {
    if (!walker->bits_used) walker->word = td_random_bits(&walker->rng);
    td_expect_row(chain, walker->ahead->next);
    walker->ahead = chain->slots + td_draw_column(chain->slots, walker->ahead->next,
                                                  walker->word >> walker->bits_used, chain->even);
    walker->bits_used = (walker->bits_used + chain->bits_per_step) % 64;
    return walker->ahead;
}

/* td_walk, for a walker whose `ahead` is in `leaps`. It gives the same steps with fewer lookups. */
static inline const td_slot *td_leap(const td_chain *chain, td_walker *walker) {
    const unsigned used = walker->bits_used;
    walker->bits_used = (used + chain->bits_per_step) % 64;
    if (used % TD_LEAP_BITS) return ++walker->ahead;
    if (!used) walker->word = td_random_bits(&walker->rng);
    return walker->ahead =
               chain->leaps + chain->leap_length * td_draw_column(NULL, walker->ahead->next,
                                                                  walker->word >> used, true);
}

/* Draws an episode's first step, as a run begins or after a cut. */
static inline void td_walk_afresh(const td_chain *chain, td_walker *walker) {
    walker->ahead = chain->slots;
    td_walk(chain, walker);
}

/* A rough mean length of episodes, from a short walk that is the same every time. */
double td_typical_length(const td_chain *chain);

#endif
