/* A model under a fixed policy, laid out so that one lookup draws both action and outcome. */
#ifndef TD_MODEL_CHAIN_H
#define TD_MODEL_CHAIN_H

#include "model/model.h"

/* Where the next step is drawn from: a row of slots, whose length is a power of two. */
typedef struct {
    uint32_t first, mask;
} td_row;

typedef struct {
    double reward;
    td_row next;       /* after an ending, the row of all first steps */
    uint32_t from, to; /* states plus one; `to` is 0 at an ending */
    uint32_t threshold, alias;
} td_slot;

typedef struct {
    uint32_t pair, edge;
} td_slot_origin;

typedef struct {
    td_slot *slots;
    td_slot_origin *origins; /* beside the slots */
    size_t slot_count;
    td_row start;
    /* When every slot is as likely as its neighbours, one random word serves several steps. */
    bool even;
    unsigned bits_per_step; /* a power of two */
} td_chain;

/* `policy` has a probability for each pair. */
td_status td_build_chain(td_arena *arena, const td_model *model, const double *policy,
                         td_chain *chain, td_error *error);

typedef struct {
    td_rng rng;
    uint64_t word;
    unsigned bits_used; /* modulo 64 */
    td_row row;
} td_walker;

static inline const td_slot *td_settle_slot(const td_slot *slots, size_t column, uint64_t word) {
    const size_t alias = slots[column].alias;
    return &slots[word >> 32 < slots[column].threshold ? column : alias];
}

static inline const td_slot *td_walk(const td_chain *chain, td_walker *walker) {
    if (!walker->bits_used) walker->word = td_random_bits(&walker->rng);
    const size_t column =
        walker->row.first + (walker->word >> walker->bits_used & walker->row.mask);
    const td_slot *slot =
        chain->even ? &chain->slots[column] : td_settle_slot(chain->slots, column, walker->word);
    walker->bits_used = (walker->bits_used + chain->bits_per_step) % 64;
    walker->row = slot->next;
    return slot;
}

#endif
