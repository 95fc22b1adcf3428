#include "model/chain.h"

enum { MOST_LEAP_BYTES = 1 << 20 }; /* more would cost more in cache misses than it saves */

typedef struct {
    const td_model *model;
    const double *policy;
    bool by_pair;
    td_chain *chain;
    td_row *rows;   /* [states] */
    td_edge *edges; /* the row being built */
    double *work;
} builder;

static size_t steps_from(const builder *b, size_t state) {
    const td_model *model = b->model;
    size_t count = 0;
    for (size_t pair = model->first_pair[state]; pair < model->first_pair[state + 1]; pair++)
        if (b->policy[pair] > 0) count += model->first_edge[pair + 1] - model->first_edge[pair];
    return count;
}

static td_row place_row(td_chain *chain, size_t steps) {
    size_t length = 1;
    while (length < steps) length *= 2;
    const td_row row = {(uint32_t)chain->slot_count, (uint32_t)length - 1};
    chain->slot_count += length;
    while ((uint64_t)row.mask >> chain->bits_per_step) chain->bits_per_step *= 2;
    return row;
}

/* Fills a row with every step from the states that `sources` lead to. */
static void fill_row(const builder *b, td_row row, const td_edge *sources, size_t source_count) {
    const td_model *model = b->model;
    td_slot *slots = b->chain->slots + row.first;
    size_t count = 0;
    for (const td_edge *source = sources; source < sources + source_count; source++)
        for (uint32_t pair = model->first_pair[source->next];
             pair < model->first_pair[source->next + 1]; pair++)
            for (uint32_t e = model->first_edge[pair];
                 b->policy[pair] > 0 && e < model->first_edge[pair + 1]; e++) {
                const td_edge *edge = &model->edges[e];
                const uint64_t key = 1 + (b->by_pair ? pair : source->next);
                slots[count] =
                    (td_slot){.reward = edge->reward,
                              .next = edge->ends ? b->chain->start : b->rows[edge->next],
                              .keys = key | (row.first == b->chain->start.first ? 0 : key << 32)};
                b->chain->origins[row.first + count] = (td_slot_origin){pair, e};
                b->edges[count++].probability =
                    source->probability * b->policy[pair] * edge->probability;
            }
    while (count <= row.mask) b->edges[count++].probability = 0;

    td_build_alias(b->edges, count, b->work);
    for (size_t i = 0; i < count; i++) {
        slots[i].threshold = b->edges[i].threshold;
        slots[i].alias = row.first + b->edges[i].alias;
        if (b->edges[i].alias != i) b->chain->even = false;
    }
}

/* Row 0 of the leaps is the start's, and row 1 + s is state s's. Leap 0 leads to the start. */
static td_status list_leaps(td_arena *arena, const builder *b, td_error *error) {
    SCOPED_ARENA(scratch);
    td_chain *chain = b->chain;
    const size_t length = TD_LEAP_BITS / chain->bits_per_step, rows = 1 + b->model->states,
                 width = 1 << TD_LEAP_BITS, count = length * (1 + rows * width);
    if (length < 2 || count * sizeof(td_slot) > MOST_LEAP_BYTES) return TD_OK;
    td_row *leap_row = NULL; /* by the first slot of a row of steps */
    ALLOCATE(&scratch, leap_row, chain->slot_count);
    ALLOCATE(arena, chain->leaps, count);
    chain->leap_length = length;
    for (size_t row = 0; row < rows; row++)
        leap_row[row ? b->rows[row - 1].first : chain->start.first] =
            (td_row){(uint32_t)(1 + row * width), (uint32_t)width - 1};
    td_slot *out = chain->leaps;
    for (size_t i = 0; i < length; i++) out++->next = leap_row[chain->start.first];
    for (size_t leap = 0; leap < rows * width; leap++) {
        td_slot slot = {.next = leap < width ? chain->start : b->rows[leap / width - 1]};
        for (size_t i = 0; i < length; i++, out++) {
            *out = slot = chain->slots[td_draw_column(
                chain->slots, slot.next, leap % width >> i * chain->bits_per_step, true)];
            out->next = leap_row[slot.next.first];
        }
    }
    return TD_OK;
}

td_status td_build_chain(td_arena *arena, const td_model *model, const double *policy, bool by_pair,
                         td_chain *chain, td_error *error) {
    SCOPED_ARENA(scratch);
    *chain = (td_chain){.slot_count = 1, .even = true, .bits_per_step = 1};
    builder b = {.model = model, .policy = policy, .by_pair = by_pair, .chain = chain};
    ALLOCATE(&scratch, b.rows, model->states);

    size_t first_steps = 0;
    for (size_t i = 0; i < model->start_count; i++)
        first_steps += steps_from(&b, model->starts[i].next);
    chain->start = place_row(chain, first_steps);
    size_t longest = chain->start.mask;
    for (size_t state = 0; state < model->states; state++) {
        b.rows[state] = place_row(chain, steps_from(&b, state));
        longest = td_most(longest, b.rows[state].mask);
    }

    ALLOCATE(arena, chain->slots, chain->slot_count);
    ALLOCATE(arena, chain->origins, chain->slot_count);
    ALLOCATE(&scratch, b.edges, longest + 1);
    ALLOCATE(&scratch, b.work, longest + 1);
    chain->slots->next = chain->start;
    fill_row(&b, chain->start, model->starts, model->start_count);
    for (uint32_t state = 0; state < model->states; state++)
        fill_row(&b, b.rows[state], &(td_edge){.probability = 1, .next = state}, 1);
    if (!chain->even) chain->bits_per_step = 64;
    return list_leaps(arena, &b, error);
}

double td_typical_length(const td_chain *chain) {
    enum { STEPS = 2048 };
    td_walker walker = {0};
    td_walk_afresh(chain, &walker);
    double endings = 0;
    for (size_t t = 0; t < STEPS; t++) endings += !td_key_reached(td_walk(chain, &walker));
    return STEPS / (endings + 1);
}
