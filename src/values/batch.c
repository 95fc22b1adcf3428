#include "values/batch.h"

#include "model/system.h"

static const double NEGLIGIBLE_TRACE = 0x1p-53;

typedef struct {
    double reward, leak, trace;
    bool seen;
} tally;

struct td_batch {
    td_arena *arena;
    double gamma, lambda;
    bool replaces;
    VECTOR(tally) tallies;   /* [keys] */
    VECTOR(uint32_t) active; /* the keys with a trace */
    uint32_t last_key;
    double repeats; /* of each target */
    td_arena link_arena;
    td_names link_ends;
    VECTOR(td_link) links;
    bool out_of_memory, solved;
};

static void free_links(void *object) { td_arena_clear(&((td_batch *)object)->link_arena); }

td_status td_create_batch(td_arena *arena, double gamma, double lambda, bool replaces,
                          td_batch **batch, td_error *error) {
    ALLOCATE(arena, *batch, 1);
    **batch = (td_batch){arena, gamma, lambda, .replaces = replaces};
    return td_on_clear(arena, free_links, *batch, error);
}

td_status td_batch_reserve(td_batch *batch, size_t keys, td_error *error) {
    RESERVE(batch->arena, batch->tallies, keys);
    RESERVE(batch->arena, batch->active, keys);
    return TD_OK;
}

void td_batch_forget(td_batch *batch) {
    free_links(batch);
    memset(batch->tallies.items, 0, batch->tallies.room * sizeof(tally));
    batch->active.count = 0;
    *batch = (td_batch){batch->arena,   batch->gamma,  batch->lambda, batch->replaces,
                        batch->tallies, batch->active, .repeats = 1,  .solved = true};
}

void td_batch_weigh(td_batch *batch, double weight) { batch->repeats = weight; }

static td_status add_link(td_batch *batch, td_link link, td_error *error) {
    const uint32_t ends[] = {link.from, link.to};
    size_t number = 0;
    RESERVE(&batch->link_arena, batch->links, batch->links.count + 1);
    TRY(td_intern(&batch->link_arena, &batch->link_ends, ends, sizeof ends, &number, error));
    if (number == batch->links.count)
        batch->links.items[batch->links.count++] = link;
    else
        batch->links.items[number].weight += link.weight;
    return TD_OK;
}

static void record(td_batch *batch, size_t from, double reward, double leak, double weight,
                   size_t to) {
    tally *row = &batch->tallies.items[from];
    row->seen = true;
    reward *= batch->repeats;
    leak *= batch->repeats;
    weight *= batch->repeats;
    row->reward += reward;
    row->leak += to == TD_END ? leak + weight : leak;
    batch->solved = false;
    td_error ignored;
    if (to != TD_END && weight > 0 &&
        add_link(batch, (td_link){(uint32_t)from, (uint32_t)to, weight}, &ignored) != TD_OK)
        batch->out_of_memory = true;
}

void td_batch_add(td_batch *batch, size_t from, double rewards, double discount, size_t to) {
    record(batch, from, rewards, 1 - discount, discount, to);
}

/* Hands the share `stopping` of every trace to the value of `to`, and lets the rest go on. */
static void spend_traces(td_batch *batch, double reward, double gamma, double stopping, size_t to) {
    size_t kept = 0;
    for (size_t a = 0; a < batch->active.count; a++) {
        const uint32_t key = batch->active.items[a];
        double *z = &batch->tallies.items[key].trace;
        const double stops = *z * gamma * (1 - stopping) > NEGLIGIBLE_TRACE ? stopping : 1;
        record(batch, key, *z * reward, *z * (1 - gamma), *z * gamma * stops, to);
        *z *= gamma * (1 - stops);
        if (*z > 0) batch->active.items[kept++] = key;
    }
    batch->active.count = kept;
}

void td_batch_trace(td_batch *batch, size_t from, double reward, size_t to) {
    double *z = &batch->tallies.items[from].trace;
    if (*z == 0) batch->active.items[batch->active.count++] = (uint32_t)from;
    *z = batch->replaces ? 1 : *z + 1;
    spend_traces(batch, reward, batch->gamma, 1 - batch->lambda, to);
    batch->last_key = (uint32_t)to;
}

void td_batch_end_episode(td_batch *batch) { spend_traces(batch, 0, 1, 1, batch->last_key); }

td_status td_batch_solve(td_batch *batch, td_weights *weights, size_t keys, size_t *endless,
                         td_error *error) {
    SCOPED_ARENA(arena);
    *endless = SIZE_MAX;
    NEED(!batch->out_of_memory);
    if (batch->solved) return TD_OK;

    td_system system;
    TRY(td_start_system(&arena, &system, keys, error));
    RESERVE(&arena, system.links, batch->links.count + batch->active.count + 1);
    for (size_t i = 0; i < batch->links.count; i++)
        PUSH(&arena, system.links, batch->links.items[i]);
    /* An episode that is still running counts as cut where it stands. */
    for (size_t a = 0; a < batch->active.count; a++) {
        const uint32_t key = batch->active.items[a];
        PUSH(&arena, system.links,
             (td_link){key, batch->last_key, batch->repeats * batch->tallies.items[key].trace});
    }
    for (size_t key = 0; key < keys; key++) {
        const tally row = batch->tallies.items[key];
        system.reward[key] = row.seen ? row.reward : weights->w[key];
        system.leak[key] = row.seen ? row.leak : 1;
    }
    TRY(td_solve_system(&system, weights->w, endless, error));
    batch->solved = true;
    return TD_OK;
}
