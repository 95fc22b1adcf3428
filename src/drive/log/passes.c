#include "base/threads.h"
#include "drive/log/fitting.h"

enum { BLOCKS_PER_TICK = 1 << 10, FEWEST_EPISODES = 30 };

typedef struct {
    td_fitting *fitting;
    td_block_visitor *visit;
    void *data;
} pass;

static td_status read_through(void *data, td_error *error) {
    const pass *p = data;
    td_progress progress = TD_PROGRESS(p->fitting->listener, 0);
    for (uint64_t blocks = 1;; blocks++) {
        const td_logged *steps = NULL;
        size_t count = 0;
        TRY(td_read_steps(p->fitting->log, &steps, &count, error));
        TRY(td_add_new_states(p->fitting, error));
        if (!count) return TD_OK;
        TRY(p->visit(p->data, steps, count, error));
        if (blocks % BLOCKS_PER_TICK == 0) TRY(td_tick(&progress, 0, error));
    }
}

td_status td_visit_blocks(td_fitting *r, td_block_visitor *visit, void *data, td_error *error) {
    if (r->is_read) TRY(td_restart_log(r->log, error));
    r->is_read = true;
    return td_share_tasks(r->threads, read_through, &(pass){r, visit, data}, error);
}

typedef struct {
    td_step_visitor *visit;
    void *data;
} each_step;

static td_status visit_each(void *data, const td_logged *steps, size_t count, td_error *error) {
    const each_step *each = data;
    for (size_t t = 0; t < count; t++) TRY(each->visit(each->data, &steps[t], error));
    return TD_OK;
}

td_status td_visit_steps(td_fitting *r, td_step_visitor *visit, void *data, td_error *error) {
    return td_visit_blocks(r, visit_each, &(each_step){visit, data}, error);
}

static void widen_ranges(td_fitting *r, const double *point) {
    for (size_t d = 0; point && d < r->log->feature_names.count; d++) {
        td_range *range = &r->ranges[d];
        range->low = point[d] < range->low ? point[d] : range->low;
        range->high = point[d] > range->high ? point[d] : range->high;
    }
}

static td_status survey_step(void *data, const td_logged *step, td_error *error) {
    td_fitting *r = data;
    widen_ranges(r, step->point);
    if (step->is_last_state) return TD_OK;
    if (step->ending == TD_CUT) widen_ranges(r, step->next_point);
    r->steps += step->weight > 0;
    r->episodes += step->weight > 0 && step->ending != TD_RUNNING;
    return TD_OK;
}

td_status td_survey_log(td_fitting *r, td_error *error) {
    ALLOCATE(r->arena, r->ranges, r->log->feature_names.count);
    for (size_t d = 0; d < r->log->feature_names.count; d++)
        r->ranges[d] = (td_range){INFINITY, -INFINITY};
    return td_visit_steps(r, survey_step, r, error);
}

void td_restore_ranges(const td_fitting *r, td_range *ranges, size_t dimensions) {
    if (!r->saved) return;
    const td_doubles saved = r->saved->of_log[TD_SAVED_RANGES];
    for (size_t d = 0; d < dimensions && saved.count >= 2 * dimensions; d++)
        ranges[d] = (td_range){saved.items[2 * d], saved.items[2 * d + 1]};
}

bool td_is_stream(const td_fitting *r) {
    return !r->log->tally.terminations && r->episodes < FEWEST_EPISODES;
}

/* Multiples of the golden ratio spread evenly and never repeat, so the share is nearly exact and no
 * rhythm in the log can line up with it. An episode's repeats are shared out as if each were one.
 */
double td_held_weight(const td_holdout *holdout, td_log_progress *place, const td_logged *step) {
    const double spread =
        (double)((place->episodes + 1) * UINT64_C(0x9e3779b97f4a7c15) >> 11) * 0x1p-53;
    if (step->weight == 0) return 0;
    place->episodes += step->ending != TD_RUNNING;
    if (holdout->first_step) return place->steps++ < holdout->first_step ? 0 : step->weight;
    if (step->weight != floor(step->weight)) return holdout->share + spread >= 1 ? step->weight : 0;
    return floor(step->weight * holdout->share + spread);
}
