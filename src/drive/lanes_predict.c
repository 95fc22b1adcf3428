/* TD(0) for sixteen runs at once, one in each vector lane.
 *
 * One run alone waits on its own last update, and mispredicts a branch at each episode's end. Here
 * the runs hide each other's waits, and a block of steps has no branches: an ending is just a step
 * whose next row is the start's. The squared error is logged after every step, and picked out at
 * the endings afterwards.
 */
#include "base/simd.h"
#include "drive/job.h"
#include "learn/update.h"

#include <math.h>

enum {
    RUNS = TD_LOCKSTEP_RUNS,
    QUADS = RUNS / 4,
    BLOCK = 64,
    USUAL_ENDINGS = 8,
    BLOCKS_PER_TICK = 256
};

typedef struct {
    double value, exact;
} cell;

/* A chain's slots, as arrays of two numbers each, so that one index serves them all unscaled. */
typedef struct {
    uint64_t *steps;   /* the reward; the next row's index, above it its mask, and on top ENDS */
    uint32_t *keys;    /* byte offsets in the table, from and to */
    uint32_t *aliases; /* the threshold, and the other slot's index */
} slots;

static const uint64_t ENDS = UINT64_C(1) << 63;

typedef struct {
    size_t run;    /* SIZE_MAX when idle */
    double *sums;  /* the squared error after each episode */
    size_t filled; /* with episode 0 */
    uint64_t blocks_since_ending;
    td_rng rng;
} lane;

typedef struct {
    quad_bits words[BLOCK][QUADS], columns[BLOCK + 1][QUADS];
    quad_bits rows[QUADS], endings[QUADS];
    quad sums[BLOCK + 1][QUADS];
    lane lanes[RUNS];
    slots slots;
    cell (*table)[RUNS];
    const td_job *job;
    size_t started, finished;
    double first_sum;
} engine;

static uint64_t pack_row(td_row row) { return 2 * row.first | (uint64_t)row.mask << 32; }

/* Only the low half of the result counts. */
INLINE quad_bits pick_columns(quad_bits rows, quad_bits bits) {
    return rows + 2 * (bits & rows >> 32);
}

/* Takes step t in one quad of runs. `bits` are for the step after it, and `errors` get the
 * value's error before and after. */
INLINE void step(engine *e, slots s, char *table, size_t t, size_t q, quad_bits bits, double alpha,
                 double gamma, bool even, quad errors[2]) {
    const void *taken[4], *from[4], *to[4];
    size_t index[4];
    double *updated[4];
    quad reward, next_row, value, exact, next_value, unused;
    UNROLL
    for (size_t i = 0; i < 4; i++) {
        size_t at = (uint32_t)e->columns[t][q][i];
        if (!even)
            at ^= (at ^ s.aliases[at + 1]) & -(size_t)(e->words[t][q][i] >> 32 >= s.aliases[at]);
        taken[i] = s.steps + (index[i] = at);
    }
    quad_gather(taken, &reward, &next_row);
    if (t == BLOCK - 1) e->rows[q] = (quad_bits)next_row;
    e->columns[t + 1][q] = pick_columns((quad_bits)next_row, bits);
    e->endings[q] = e->endings[q] >> 1 | ((quad_bits)next_row & ENDS);
    UNROLL
    for (size_t i = 0; i < 4; i++) to[i] = (cell *)(table + s.keys[index[i] + 1]) + 4 * q + i;
    quad_gather(to, &next_value, &unused);
    const quad target = TD_TARGET(reward, gamma, next_value);
    UNROLL
    for (size_t i = 0; i < 4; i++)
        from[i] = updated[i] = &((cell *)(table + s.keys[index[i]]) + 4 * q + i)->value;
    quad_gather(from, &value, &exact);

    const quad learned = value + TD_CHANGE(alpha, target, value);

    UNROLL
    for (size_t i = 0; i < 4; i++) *updated[i] = learned[i];
    errors[0] = value - exact;
    errors[1] = learned - exact;
}

INLINE void step_all(engine *e, size_t t, double alpha, double gamma, unsigned bits_per_step,
                     bool even) {
    const size_t bits_used = (t + 1) % BLOCK * bits_per_step;
    const quad_bits shift = bits_used % 64 + (quad_bits){0};
    const slots s = e->slots;
    char *table = (char *)e->table;
    quad errors[QUADS][2];
    UNROLL
    for (size_t q = 0; q < QUADS; q++) {
        step(e, s, table, t, q, e->words[bits_used / 64][q] >> shift, alpha, gamma, even,
             errors[q]);
        KEEP_ORDER;
    }
    UNROLL
    for (size_t q = 0; q < QUADS; q++)
        e->sums[t + 1][q] =
            e->sums[t][q] + (errors[q][1] * errors[q][1] - errors[q][0] * errors[q][0]);
}

INLINE void run_block(engine *e, double alpha, double gamma, unsigned bits_per_step, bool even) {
    for (size_t q = 0; q < QUADS; q++) e->columns[0][q] = pick_columns(e->rows[q], e->words[0][q]);
    for (size_t t = 0; t < BLOCK - 1; t++) step_all(e, t, alpha, gamma, bits_per_step, even);
    step_all(e, BLOCK - 1, alpha, gamma, bits_per_step, even);
}

static void start_run(engine *e, size_t index) {
    const td_job *job = e->job;
    lane *l = &e->lanes[index];
    l->run = e->started < job->runs ? e->started++ : SIZE_MAX;
    l->rng = td_run_rng(job->plan, job->first_run + l->run);
    l->sums[0] = e->sums[0][index / 4][index % 4] = e->first_sum;
    l->filled = 1;
    l->blocks_since_ending = 0;
    e->rows[index / 4][index % 4] = pack_row(job->setup->chain.start);
    for (size_t key = 0; l->run != SIZE_MAX && key < job->setup->keys; key++)
        e->table[key][index].value = job->setup->initial[key];
}

static td_status finish_run(engine *e, lane *l, td_error *error) {
    const td_plan *plan = e->job->plan;
    const size_t marks = plan->mark_count;
    double *sums = l->sums, *record = e->job->records + l->run * marks;
    e->finished++;
    for (size_t mark = 1; plan->every > 1 && mark < marks; mark++)
        sums[mark] = sums[td_mark(plan, mark)];
    const double share = 1 / (double)e->job->setup->truth.count;
    double lowest = INFINITY, highest = sums[0];
    record[0] = sqrt(sums[0] * share);
#pragma omp simd reduction(min : lowest) reduction(max : highest)
    for (size_t mark = 1; mark < marks; mark++) {
        record[mark] = sqrt(sums[mark] * share);
        lowest = sums[mark] < lowest ? sums[mark] : lowest;
        highest = sums[mark] > highest ? sums[mark] : highest;
    }
    /* A sum that may have worn out needs recounting, which only the plain runner can stop for. */
    return lowest < TD_WORN_OUT * highest ? td_redo_run(e->job, l->run, td_run_sampled, error)
                                          : TD_OK;
}

static td_status collect(engine *e, size_t index, td_error *error) {
    lane *l = &e->lanes[index];
    const double *logged = (const double *)e->sums[1] + index;
    uint64_t endings = e->endings[index / 4][index % 4];
    l->blocks_since_ending = endings ? 0 : l->blocks_since_ending + 1;
    double *out = l->sums + l->filled;
    l->filled += (size_t)__builtin_popcountll(endings);
    do { /* copying a few too many is cheaper than a branch for each */
        UNROLL
        for (size_t i = 0; i < USUAL_ENDINGS; i++, endings &= endings - 1)
            *out++ = logged[RUNS * (size_t)__builtin_ctzll(endings | ENDS)];
    } while (endings);

    if (l->blocks_since_ending > TD_LONGEST_EPISODE / BLOCK)
        return td_episode_too_long(e->job, TD_LONGEST_EPISODE, error);
    if (l->filled <= e->job->plan->budget) return TD_OK;
    TRY(finish_run(e, l, error));
    start_run(e, index);
    return TD_OK;
}

static td_status set_up(td_arena *arena, engine *e, td_error *error) {
    const td_setup *setup = e->job->setup;
    const size_t count = setup->chain.slot_count;
    ALLOCATE(arena, e->slots.steps, 2 * count);
    ALLOCATE(arena, e->slots.keys, 2 * count);
    ALLOCATE(arena, e->slots.aliases, 2 * count);
    ALLOCATE(arena, e->table, setup->keys);
    for (size_t at = 0; at < 2 * count; at += 2) {
        const td_slot s = setup->chain.slots[at / 2];
        memcpy(&e->slots.steps[at], &s.reward, sizeof s.reward);
        e->slots.steps[at + 1] = pack_row(s.next) | (s.to == TD_END ? ENDS : 0);
        e->slots.keys[at] = s.from * (uint32_t)sizeof *e->table;
        e->slots.keys[at + 1] = s.to * (uint32_t)sizeof *e->table;
        e->slots.aliases[at] = s.threshold;
        e->slots.aliases[at + 1] = 2 * s.alias;
    }
    for (size_t i = 0; i < setup->truth.count; i++) {
        const size_t key = setup->truth.keys[i];
        e->first_sum += TD_SQUARED_ERROR(setup->initial[key], setup->truth.exact[key]);
        for (size_t index = 0; index < RUNS; index++)
            e->table[key][index].exact = setup->truth.exact[key];
    }
    for (size_t index = 0; index < RUNS; index++) {
        ALLOCATE(arena, e->lanes[index].sums, e->job->plan->budget + 1 + BLOCK + USUAL_ENDINGS);
        start_run(e, index);
    }
    return TD_OK;
}

td_status VARIANT(td_lockstep_predict)(const td_job *job, td_error *error) {
    SCOPED_ARENA(arena);
    const td_plan *plan = job->plan;
    const td_chain *chain = &job->setup->chain;
    const double alpha = plan->settings.items[job->first_setting].alpha.size;
    engine *e = NULL;
    ALLOCATE(&arena, e, 1);
    e->job = job;
    TRY(set_up(&arena, e, error));
    for (uint64_t blocks = 1; e->finished < job->runs; blocks++) {
        for (size_t word = 0; word < chain->bits_per_step; word++)
            for (size_t index = 0; index < RUNS; index++)
                e->words[word][index / 4][index % 4] = td_random_bits(&e->lanes[index].rng);
        if (chain->even)
            run_block(e, alpha, plan->task.gamma, chain->bits_per_step, true);
        else
            run_block(e, alpha, plan->task.gamma, 64, false);
        memcpy(e->sums[0], e->sums[BLOCK], sizeof e->sums[0]);
        for (size_t index = 0; index < RUNS; index++)
            if (e->lanes[index].run != SIZE_MAX) TRY(collect(e, index, error));
        if (blocks % BLOCKS_PER_TICK == 0) TRY(td_tick(job->watch, 0, error));
    }
    return td_tick(job->watch, job->runs * plan->budget, error);
}
