#include "values/batch.h"

#include <stdlib.h>

static const double NEGLIGIBLE_TRACE = 0x1p-53;

/* Traces link each key to all that follow it. Past this many links, the steps are kept instead. */
enum { MOST_LINKS_OF_TRACES = 1 << 17, MOST_LINKS_FOR_EACH_KEY = 4, MOST_TRACES = 512 };

/* What a key's targets add up to, besides their links. */
typedef struct {
    double reward, leak;
} tally;

typedef struct {
    double trace;
    uint64_t visited_at; /* by the clock */
} recency;

struct td_batch {
    td_arena *arena;
    double lambda;
    bool replaces;
    VECTOR(tally) tallies;    /* [keys] */
    VECTOR(bool) has_targets; /* [keys] */
    VECTOR(recency) recent;   /* [keys] */
    VECTOR(uint32_t) active;  /* the keys with a trace */
    uint32_t last_key;
    uint64_t clock, episode_began;
    double repeats; /* of each target */
    td_arena link_arena;
    td_link_sums links;
    td_paths paths;
    size_t path_room;
    bool out_of_memory, solved;

    /* See td_batch_sum_errors. The paths' steps from `first_summed` on are waiting for it. */
    const double *values;
    double *error_sums;
    size_t first_summed;
};

static void free_links(void *object) {
    td_batch *batch = object;
    td_arena_clear(&batch->link_arena);
    free(batch->paths.steps);
}

td_status td_create_batch(td_arena *arena, double gamma, double lambda, bool replaces,
                          td_batch **batch, td_error *error) {
    ALLOCATE(arena, *batch, 1);
    **batch = (td_batch){arena, lambda, replaces, .repeats = 1,
                         .paths = {.gamma = gamma, .decay = gamma * lambda}};
    return td_on_clear(arena, free_links, *batch, error);
}

td_status td_batch_reserve(td_batch *batch, size_t keys, td_error *error) {
    RESERVE(batch->arena, batch->tallies, keys);
    RESERVE(batch->arena, batch->has_targets, keys);
    RESERVE(batch->arena, batch->recent, keys);
    RESERVE(batch->arena, batch->active, keys);
    batch->tallies.count = keys;
    return TD_OK;
}

void td_batch_forget(td_batch *batch) {
    const size_t keys = batch->tallies.count;
    td_arena_clear(&batch->link_arena);
    batch->links = (td_link_sums){0};
    memset(batch->tallies.items, 0, keys * sizeof(tally));
    memset(batch->has_targets.items, 0, keys * sizeof(bool));
    memset(batch->recent.items, 0, keys * sizeof(recency));
    batch->active.count = batch->paths.count = 0;
    batch->repeats = 1;
    batch->solved = true;
}

void td_batch_weigh(td_batch *batch, double weight) { batch->repeats = weight; }

void td_batch_expect(const td_batch *batch, size_t from, size_t to) {
    if (batch->error_sums) {
        __builtin_prefetch(&batch->values[from]);
        __builtin_prefetch(&batch->error_sums[from], 1);
        return;
    }
    __builtin_prefetch(&batch->tallies.items[from], 1);
    td_prefetch_link(&batch->links, (uint32_t)from, (uint32_t)to);
}

static void add_link(td_batch *batch, td_link link) {
    td_error ignored;
    if (link.weight > 0 &&
        td_add_to_link(&batch->link_arena, &batch->links, link, &ignored) != TD_OK)
        batch->out_of_memory = true;
}

static void record(td_batch *batch, size_t from, double reward, double leak, double weight,
                   size_t to) {
    tally *row = &batch->tallies.items[from];
    batch->has_targets.items[from] = true;
    batch->solved = false;
    row->reward += batch->repeats * reward;
    row->leak += batch->repeats * (to == TD_END ? leak + weight : leak);
    if (to != TD_END)
        add_link(batch, (td_link){(uint32_t)from, (uint32_t)to, batch->repeats * weight});
}

static double error_of(const td_batch *batch, size_t from, double rewards, double discount,
                       size_t to) {
    return rewards + discount * batch->values[to] - batch->values[from];
}

void td_batch_add(td_batch *batch, size_t from, double rewards, double discount, size_t to) {
    if (batch->error_sums)
        batch->error_sums[from] += batch->repeats * error_of(batch, from, rewards, discount, to);
    else
        record(batch, from, rewards, 1 - discount, discount, to);
}

/* Paths can fill most of the memory, so they grow in place, where an arena would copy them. */
static void keep_step(td_batch *batch, td_path_step step) {
    td_paths *paths = &batch->paths;
    if (paths->count == batch->path_room) {
        const size_t room = paths->count + paths->count / 8 + 256;
        td_path_step *larger = realloc(paths->steps, room * sizeof *larger);
        batch->out_of_memory |= !larger;
        if (!larger) return;
        paths->steps = larger;
        batch->path_room = room;
    }
    paths->steps[paths->count++] = step;
}

static void sum_waiting_errors(td_batch *batch) {
    td_paths *paths = &batch->paths;
    for (double sum = 0; paths->count > batch->first_summed;) {
        const td_path_step s = paths->steps[--paths->count];
        sum = error_of(batch, s.from, s.reward, paths->gamma, s.to) + paths->decay * sum;
        batch->error_sums[s.from] += s.share * sum;
    }
}

void td_batch_sum_errors(td_batch *batch, const double *values, double *sums) {
    if (batch->error_sums) sum_waiting_errors(batch);
    batch->values = values;
    batch->error_sums = sums;
    batch->first_summed = batch->paths.count;
}

/* Hands the share `stopping` of every trace to the value of `to`, and lets the rest go on. */
static void spend_traces(td_batch *batch, double reward, double gamma, double stopping, size_t to) {
    size_t kept = 0;
    for (size_t a = 0; a < batch->active.count; a++) {
        const uint32_t key = batch->active.items[a];
        double *z = &batch->recent.items[key].trace;
        const double stops = *z * gamma * (1 - stopping) > NEGLIGIBLE_TRACE ? stopping : 1;
        record(batch, key, *z * reward, *z * (1 - gamma), *z * gamma * stops, to);
        *z *= gamma * (1 - stops);
        if (*z > 0) batch->active.items[kept++] = key;
    }
    batch->active.count = kept;
}

/* What a visit adds to its key's trace. A replacing trace is topped up to 1. */
static double visit(td_batch *batch, size_t key) {
    if (!batch->replaces) return 1;
    const uint64_t last = batch->recent.items[key].visited_at;
    batch->recent.items[key].visited_at = ++batch->clock;
    return last > batch->episode_began ? 1 - pow(batch->paths.decay, (double)(batch->clock - last))
                                       : 1;
}

void td_batch_trace(td_batch *batch, size_t from, double reward, size_t to) {
    const double added = visit(batch, from);
    if (batch->error_sums || batch->paths.count || batch->active.count > MOST_TRACES ||
        batch->links.count >
            MOST_LINKS_OF_TRACES + MOST_LINKS_FOR_EACH_KEY * batch->tallies.count) {
        keep_step(batch,
                  (td_path_step){(uint32_t)from, (uint32_t)to, reward, batch->repeats * added});
        batch->has_targets.items[from] = true;
        batch->solved &= batch->error_sums != NULL;
    } else {
        double *z = &batch->recent.items[from].trace;
        if (*z == 0) batch->active.items[batch->active.count++] = (uint32_t)from;
        *z += added;
    }
    spend_traces(batch, reward, batch->paths.gamma, 1 - batch->lambda, to);
    batch->last_key = (uint32_t)to;
}

void td_batch_end_episode(td_batch *batch) {
    spend_traces(batch, 0, 1, 1, batch->last_key);
    batch->episode_began = batch->clock;
    if (batch->error_sums)
        sum_waiting_errors(batch);
    else if (batch->paths.count)
        keep_step(batch, (td_path_step){.from = TD_END});
}

td_status td_batch_system(td_arena *arena, const td_batch *batch, const double *values, size_t keys,
                          td_system *system, td_error *error) {
    NEED(!batch->out_of_memory);
    TRY(td_start_system(arena, system, keys, error));
    system->paths = batch->paths;
    RESERVE(arena, system->links, batch->links.count + batch->active.count + 1);
    EACH_LINK (link, &batch->links) system->links.items[system->links.count++] = *link;
    /* An episode that is still running counts as cut where it stands. */
    for (size_t a = 0; a < batch->active.count; a++) {
        const uint32_t key = batch->active.items[a];
        PUSH(arena, system->links,
             (td_link){key, batch->last_key, batch->repeats * batch->recent.items[key].trace});
    }
    for (size_t key = 0; key < keys; key++) {
        const bool has_targets = batch->has_targets.items[key];
        system->reward[key] = has_targets ? batch->tallies.items[key].reward : values[key];
        system->leak[key] = has_targets ? batch->tallies.items[key].leak : 1;
    }
    return TD_OK;
}

td_paths td_batch_paths(const td_batch *batch) { return batch->paths; }

bool td_batch_has_targets(const td_batch *batch, size_t key) {
    return batch->has_targets.items[key];
}

td_status td_batch_add_system(td_batch *batch, const td_system *system, const bool *has_targets,
                              td_error *error) {
    for (size_t key = 0; key < system->size; key++)
        if (has_targets[key]) record(batch, key, system->reward[key], system->leak[key], 0, TD_END);
    for (size_t k = 0; k < system->links.count; k++) add_link(batch, system->links.items[k]);
    for (size_t t = 0; t < system->paths.count; t++) keep_step(batch, system->paths.steps[t]);
    NEED(!batch->out_of_memory);
    return TD_OK;
}

td_status td_batch_solve(td_batch *batch, double *values, size_t keys, size_t *endless,
                         td_error *error) {
    SCOPED_ARENA(arena);
    td_system system;
    *endless = SIZE_MAX;
    NEED(!batch->out_of_memory);
    if (batch->solved) return TD_OK;
    TRY(td_batch_system(&arena, batch, values, keys, &system, error));
    TRY(td_solve_system(&system, values, endless, error));
    batch->solved = true;
    return TD_OK;
}
