/* Prediction for sixteen runs at once, one in each vector lane. Each block of steps is sampled, and
 * then learnt, stopping at the rounds where some lane has something to do. */
#include "drive/lanes/sampler.h"

enum {
    LANES = TD_RUN_LANES,
    ROUNDS = TD_BLOCK_ROUNDS,
    USUAL_ENDINGS = 10, /* in a block */
    BLOCKS_PER_TICK = 256,
    MOST_HELD_BLOCKS = 512, /* while whole returns wait for their episodes' ends */
};

typedef td_step_block block;

typedef struct {
    td_sampler sampler;
    VECTOR(block *) blocks; /* those up to `held` are sampled and not yet learnt */
    size_t held;

    td_lanes lanes;
    uint64_t steps[LANES];                /* of each run, before the block */
    quad (*discounts)[ROUNDS][TD_QUADS];  /* for whole returns that may be cut, by held block */
    uint32_t *visited_in, episode[LANES]; /* for first visits */
    /* An error that is tracked, and wanted after every episode, is logged after every round and
     * picked out afterwards. That is much cheaper than stopping at each ending. */
    bool logs_error;
    double *sums[LANES];
} predictor;

/* G(t) = R(t+1) + gamma G(t+1), back through all the held blocks. The first `known` are changed to
 * hold their returns, as drive/returns.c would give them. The rest have episodes that go on. */
INLINE void add_up_returns(predictor *e, size_t known, bool has_cuts) {
    const quad gamma = e->lanes.parameters.gamma + (quad){0};
    quad g[TD_QUADS] = {{0}}, discount[TD_QUADS] = {{0}};
    quad_bits stop[TD_QUADS] = {{0}};
    for (size_t i = e->held; i-- > 0;) {
        block *b = e->blocks.items[i];
        quad_bits lasts[TD_QUADS]; /* the top bits are of the steps that end their episodes */
        for (size_t q = 0; q < TD_QUADS; q++) lasts[q] = b->endings[q] | b->empty[q];
        for (size_t t = ROUNDS; t-- > 0;) {
            td_round *round = &b->rounds[t];
            UNROLL
            for (size_t q = 0; q < TD_QUADS; q++) {
                const quad_flags is_last = (quad_flags)lasts[q] < 0;
                lasts[q] += lasts[q];
                g[q] = round->reward[q] + (quad)((quad_flags)gamma & ~is_last) * g[q];
                if (i < known) round->reward[q] = g[q];
                if (!has_cuts) continue;
                const quad further = discount[q] * gamma;
                discount[q] = quad_select(
                    is_last, gamma, (quad)((quad_flags)further & (further > TD_FAINTEST_POWER)));
                stop[q] =
                    (quad_bits)quad_select(is_last, (quad)(round[1].keys[q] >> 32), (quad)stop[q]);
                if (i >= known) continue;
                round[1].keys[q] = (round[1].keys[q] & UINT32_MAX) | stop[q] << 32;
                e->discounts[i][t][q] = discount[q];
            }
        }
    }
}

static void drop_later_visits(predictor *e, block *b, size_t lane) {
    const uint64_t end = TD_IN_LANE(e->lanes.offsets, lane), endings = TD_IN_LANE(b->endings, lane);
    uint32_t episode = e->episode[lane] + (b->starting >> lane & 1);
    if (RARELY(episode >
               UINT32_MAX - 2 * ROUNDS)) { /* renumber, and keep the present episode's marks */
        for (size_t key = 0; key < e->lanes.job->setup->keys; key++)
            e->visited_in[end + key] = e->visited_in[end + key] == episode;
        episode = 1;
    }
    for (size_t t = 0; t < ROUNDS; t++) {
        uint64_t *keys = (uint64_t *)b->rounds[t].keys + lane;
        double *reward = (double *)b->rounds[t].reward + lane;
        const bool is_first = e->visited_in[(uint32_t)*keys] != episode;
        e->visited_in[(uint32_t)*keys] = episode;
        const uint64_t dropped = (uint64_t)is_first - 1;
        uint64_t *next_keys = (uint64_t *)b->rounds[t + 1].keys + lane;
        *keys ^= (*keys ^ end) & dropped >> 32;
        if (e->discounts) *next_keys ^= (*next_keys ^ end << 32) & dropped << 32;
        *reward = kept_if(is_first, *reward);
        episode += (uint32_t)(endings >> t & 1);
    }
    e->episode[lane] = episode;
}

static void learn_rounds(predictor *e, size_t index, size_t first, size_t end) {
    td_lanes *all = &e->lanes;
    block *b = e->blocks.items[index];
    const td_rounds rounds = {b->rounds + first,
                              end - first,
                              td_quads_for(all->busy),
                              all->parameters.gamma,
                              e->discounts ? (const quad(*)[TD_QUADS])e->discounts[index] + first
                                           : NULL,
                              NULL,
                              e->logs_error,
                              all->plan->measure == TD_MEASURE_TD_ERROR};
    all->kernel(all->weights, &rounds, &all->parameters);
    for (size_t t = first; td_measures_rewards(all->plan) && t < end; t++)
        for (size_t q = 0; q < TD_QUADS; q++) all->rewards[q] += b->rounds[t].reward[q];
}

/* The bits of a word up to and including bit t. */
INLINE uint64_t up_to(size_t t) { return UINT64_MAX >> (63 - t); }

/* The rounds of this block at which a lane reaches a mark. */
static uint64_t find_marks(const predictor *e, const block *b, size_t lane) {
    const td_plan *plan = e->lanes.plan;
    const td_lane *l = &e->lanes.lanes[lane];
    uint64_t ticks = plan->by_steps ? ~TD_IN_LANE(b->empty, lane) : TD_IN_LANE(b->endings, lane),
             marks = 0;
    uint64_t time = plan->by_steps ? e->steps[lane] : l->episodes;
    if (td_marks_every_time(plan)) return ticks;
    if (time + (uint64_t)__builtin_popcountll(ticks) < l->next_mark) return 0;
    for (size_t mark = l->mark; ticks && mark < plan->mark_count; ticks &= ticks - 1)
        if (++time == td_mark(plan, mark)) {
            marks |= ticks & -ticks;
            mark++;
        }
    return marks;
}

static void learn_with_stops(predictor *e, size_t index) {
    td_lanes *all = &e->lanes;
    const td_plan *plan = all->plan;
    const block *b = e->blocks.items[index];
    const bool anneals = td_anneals(plan), has_traces = all->method->has_traces;
    uint64_t marks[LANES], episodes[LANES], stops = UINT64_C(1) << (ROUNDS - 1);
    uint16_t stopping[ROUNDS] = {0}; /* the lanes that have something to do after each round */
    for (unsigned left = all->busy; left; left &= left - 1) {
        const size_t lane = (size_t)__builtin_ctz(left);
        const uint64_t endings = TD_IN_LANE(b->endings, lane), empty = TD_IN_LANE(b->empty, lane);
        uint64_t rounds = marks[lane] = find_marks(e, b, lane);
        if (has_traces) rounds |= endings | empty;
        if (anneals) rounds |= plan->by_steps ? ~empty : endings;
        episodes[lane] = all->lanes[lane].episodes;
        for (stops |= rounds; rounds; rounds &= rounds - 1)
            stopping[__builtin_ctzll(rounds)] |= (uint16_t)(1U << lane);
    }
    for (size_t first = 0; stops && all->busy; stops &= stops - 1) {
        const size_t t = (size_t)__builtin_ctzll(stops);
        learn_rounds(e, index, first, t + 1);
        first = t + 1;
        for (unsigned left = stopping[t] & all->busy; left; left &= left - 1) {
            const size_t lane = (size_t)__builtin_ctz(left);
            const uint64_t endings = TD_IN_LANE(b->endings, lane),
                           empty = TD_IN_LANE(b->empty, lane);
            const uint64_t steps =
                e->steps[lane] + (uint64_t)__builtin_popcountll(~empty & up_to(t));
            td_lane *l = &all->lanes[lane];
            l->episodes = episodes[lane] + (uint64_t)__builtin_popcountll(endings & up_to(t));
            if (has_traces && (endings | empty) >> t & 1)
                td_one_lane_kernels.end_episode(all->weights, lane);
            if (anneals)
                all->weights->alpha[lane] =
                    td_alpha_at(plan, all->setting, plan->by_steps ? steps : l->episodes);
            if (marks[lane] >> t & 1) td_record_mark(all, lane, steps);
        }
    }
    for (unsigned left = all->busy; left; left &= left - 1) {
        const size_t lane = (size_t)__builtin_ctz(left);
        all->lanes[lane].episodes =
            episodes[lane] + (uint64_t)__builtin_popcountll(TD_IN_LANE(b->endings, lane));
        e->steps[lane] += (uint64_t)__builtin_popcountll(~TD_IN_LANE(b->empty, lane));
    }
}

/* A sum that may have lost its digits needs recounting, which only a driver that stops can do. */
static td_status finish_logged_run(predictor *e, size_t lane, td_error *error) {
    td_lanes *all = &e->lanes;
    const double *sums = e->sums[lane], share = 1 / (double)all->job->setup->truth.count;
    double *record = all->lanes[lane].record, lowest = INFINITY,
           highest = all->weights->peak_error[lane];
    const size_t episodes = all->plan->budget;
#pragma omp simd reduction(min : lowest) reduction(max : highest)
    for (size_t i = 0; i < episodes; i++) {
        record[1 + i] = sqrt(sums[i] * share);
        lowest = sums[i] < lowest ? sums[i] : lowest;
        highest = sums[i] > highest ? sums[i] : highest;
    }
    all->busy &= ~(1U << lane);
    return lowest < TD_LOST_DIGITS * highest
               ? td_redo_run(all->job, all->lanes[lane].run, td_drive_samples, error)
               : TD_OK;
}

static td_status learn_and_log(predictor *e, size_t index, td_error *error) {
    td_lanes *all = &e->lanes;
    learn_rounds(e, index, 0, ROUNDS);
    for (unsigned left = all->busy; left; left &= left - 1) {
        const size_t lane = (size_t)__builtin_ctz(left);
        td_lane *l = &all->lanes[lane];
        const double *logged = (const double *)e->blocks.items[index]->rounds->reward + lane;
        uint64_t endings = TD_IN_LANE(e->blocks.items[index]->endings, lane);
        double *out = e->sums[lane] + l->episodes;
        l->episodes += (uint64_t)__builtin_popcountll(endings);
        do { /* copying a few too many is cheaper than a branch for each */
#pragma GCC unroll 10
            for (size_t i = 0; i < USUAL_ENDINGS; i++, endings &= endings - 1)
                *out++ = logged[sizeof(td_round) / sizeof *logged * lowest_bit(endings)];
        } while (endings);
        if (l->episodes >= all->plan->budget) TRY(finish_logged_run(e, lane, error));
    }
    return TD_OK;
}

/* Learns the first `count` held blocks, and puts them back for reuse. */
static td_status learn_blocks(predictor *e, size_t count, td_error *error) {
    for (size_t i = 0; i < count; i++) {
        block *b = e->blocks.items[i];
        for (unsigned left = b->starting; left; left &= left - 1) {
            const size_t lane = (size_t)__builtin_ctz(left);
            td_start_lane(&e->lanes, lane, b->runs[lane]);
            e->steps[lane] = 0;
        }
        for (size_t lane = 0; e->visited_in && lane < LANES; lane++) drop_later_visits(e, b, lane);
        if (e->logs_error)
            TRY(learn_and_log(e, i, error));
        else
            learn_with_stops(e, i);
    }
    e->held -= count;
    for (size_t i = 0; i < e->held; i++) {
        block *learnt = e->blocks.items[i];
        e->blocks.items[i] = e->blocks.items[count + i];
        e->blocks.items[count + i] = learnt;
    }
    return TD_OK;
}

/* How many held blocks have all their whole returns, if that is worth a pass through them all. */
static size_t blocks_with_returns(const predictor *e, bool is_last) {
    const size_t unknown = td_least(td_longest_unended(&e->sampler) + 1, e->held);
    if (is_last) return e->held;
    return e->held - unknown >= td_least(4 * unknown, MOST_HELD_BLOCKS / 4) ? e->held - unknown : 0;
}

static td_status set_up(td_arena *arena, const td_job *job, predictor *e, td_error *error) {
    const td_plan *plan = job->plan;
    td_lanes *all = &e->lanes;
    TRY(td_open_lanes(arena, job, VARIANT(td_run_kernels), all, error));
    VARIANT(td_open_sampler)(all, &e->sampler);
    e->logs_error = all->weights->tracks_error && !all->method->has_traces &&
                    td_marks_every_time(plan) && !plan->by_steps && !td_anneals(plan);
    if (all->method->target == TD_FIRST_VISIT_RETURN)
        ALLOCATE(arena, e->visited_in, LANES * all->weights->lane_stride);
    for (size_t lane = 0; e->logs_error && lane < LANES; lane++)
        ALLOCATE(arena, e->sums[lane], plan->budget + ROUNDS + USUAL_ENDINGS);
    return TD_OK;
}

static td_status hold_block(td_arena *arena, predictor *e, bool has_discounts, td_error *error) {
    if (e->held++ < e->blocks.count) return TD_OK;
    block *fresh = NULL;
    const size_t room = e->blocks.room;
    ALLOCATE(arena, fresh, 1);
    PUSH(arena, e->blocks, fresh);
    if (!has_discounts || room == e->blocks.room) return TD_OK;
    td_release(arena, e->discounts);
    ALLOCATE(arena, e->discounts, e->blocks.room);
    return TD_OK;
}

td_status VARIANT(td_predict_in_lanes)(const td_job *job, td_error *error) {
    SCOPED_ARENA(arena);
    predictor *e = NULL;
    ALLOCATE(&arena, e, 1);
    TRY(set_up(&arena, job, e, error));
    const bool waits = e->lanes.method->target != TD_NEXT_VALUE, has_cuts = job->plan->max_steps;
    for (uint64_t blocks = 1; !td_has_sampled_all(&e->sampler); blocks++) {
        /* Sixteen long episodes are too much to hold, so those are learnt one run at a time. */
        if (e->held == MOST_HELD_BLOCKS) return td_drive_samples(job, error);
        TRY(hold_block(&arena, e, waits && has_cuts, error));
        VARIANT(td_sample_block)(&e->sampler, e->blocks.items[e->held - 1]);
        const size_t known = waits ? blocks_with_returns(e, td_has_sampled_all(&e->sampler)) : 1;
        if (waits && known && has_cuts) add_up_returns(e, known, true);
        if (waits && known && !has_cuts) add_up_returns(e, known, false);
        TRY(learn_blocks(e, known, error));
        if (blocks % BLOCKS_PER_TICK) continue;
        if (td_longest_unended(&e->sampler) > TD_LONGEST_EPISODE / ROUNDS && !job->plan->by_steps &&
            !has_cuts)
            return td_episode_too_long(job, TD_LONGEST_EPISODE, error);
        TRY(td_tick(job->progress, 0, error));
    }
    return td_tick(job->progress, job->runs * job->plan->budget, error);
}
