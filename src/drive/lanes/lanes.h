/* What the two drivers with runs in lanes have in common: which run each lane has, and its marks.
 */
#ifndef TD_DRIVE_LANES_LANES_H
#define TD_DRIVE_LANES_LANES_H

#include "drive/job.h"

enum {
    TD_MOST_LANE_KEYS = 1 << 17,  /* beyond which sixteen tables at once only thrash the cache */
    TD_MOST_LANE_STEPS = 1 << 12, /* of an n-step return */
};

typedef struct {
    size_t run, mark;
    uint64_t next_mark;
    uint64_t episodes, episodes_at_mark, steps_at_mark;
    double *record;
} td_lane;

typedef struct {
    quad rewards[TD_QUADS];      /* since each lane's last mark */
    quad_bits offsets[TD_QUADS]; /* of each lane's table */
    td_lane lanes[TD_RUN_LANES];
    unsigned busy; /* a bit for each lane whose run has a mark to come */

    const td_job *job;
    const td_plan *plan;
    const td_setting *setting;
    const td_method_type *method;
    td_rounds_kernel *kernel;
    td_parameters parameters;
    td_weights *weights;
    td_start start;
} td_lanes;

#define TD_IN_LANE(quads, lane) (quads)[(lane) / 4][(lane) % 4]

td_status td_open_lanes(td_arena *arena, const td_job *job, td_rounds_kernel *const *kernels,
                        td_lanes *lanes, td_error *error);
/* Begins the job's run number `run`, and records its mark at time 0 if it has one. */
void td_start_lane(td_lanes *lanes, size_t lane, size_t run);
void td_record_values(td_lanes *lanes, size_t lane);

/* Draws each lane's next random word. Inlined, its wide products would be spilled to memory. */
__attribute__((noinline, unused)) static void td_draw_words(td_rng *restrict rng,
                                                            quad_bits *restrict words) {
#pragma GCC unroll 16
    for (size_t lane = 0; lane < TD_RUN_LANES; lane++)
        ((uint64_t *)words)[lane] = td_random_bits(&rng[lane]);
}

/* Records the lane's next mark, which it has reached after that many steps. */
static inline void td_record_mark(td_lanes *all, size_t lane, uint64_t steps) {
    const td_plan *plan = all->plan;
    td_lane *l = &all->lanes[lane];
    if (plan->measure && !td_is_of_values(plan->measure)) {
        const td_window window = {
            TD_IN_LANE(all->rewards, lane), all->weights->squared_deltas[lane],
            l->episodes - l->episodes_at_mark, steps - l->steps_at_mark, steps - l->steps_at_mark};
        l->record[l->mark] = td_measure_window(plan->measure, window, l->episodes);
        TD_IN_LANE(all->rewards, lane) = all->weights->squared_deltas[lane] = 0;
        l->episodes_at_mark = l->episodes;
        l->steps_at_mark = steps;
    } else {
        td_record_values(all, lane);
    }
    l->next_mark = td_mark(plan, td_least(++l->mark, plan->mark_count - 1));
    if (RARELY(l->mark == plan->mark_count)) all->busy &= ~(1U << lane);
}

/* How many quads have to be learnt, to take in all these lanes. */
static inline size_t td_quads_for(unsigned lanes) {
    return lanes ? (size_t)(31 - __builtin_clz(lanes)) / 4 + 1 : 0;
}

#endif
