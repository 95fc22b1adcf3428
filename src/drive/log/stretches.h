/* Steps go to the learners in long stretches. A full one is an OpenMP task, so it may be learnt
 * while the next is read. Until td_learn_stretches, nothing else may touch the learners, the model
 * or the visits. */
#ifndef TD_DRIVE_LOG_STRETCHES_H
#define TD_DRIVE_LOG_STRETCHES_H

#include "drive/log/fitting.h"

enum { TD_STRETCH = 4096 };

/* Consecutive steps with one weight and one unit. */
typedef struct {
    size_t end;    /* in the stretch */
    double weight; /* of each */
    uint64_t unit; /* while standard errors are summed */
    bool is_cut;   /* the episode stops after them */
} td_segment;

typedef struct td_stretch {
    td_step steps[TD_STRETCH];
    td_segment segments[TD_STRETCH];
    size_t count, segment_count;
    td_status status;
    td_error error;
} td_stretch;

/* Starts a task to learn the full stretch, and begins to fill the other. */
td_status td_hand_over_stretch(td_fitting *r, td_error *error);

/* Ends the segment at hand. Later steps have the fitting's `weight` and `unit` as they are then. */
static inline td_status td_end_segment(td_fitting *r, bool is_cut, td_error *error) {
    td_stretch *s = r->filling;
    s->segments[s->segment_count++] = (td_segment){s->count, r->weight, r->unit, is_cut};
    return s->count == TD_STRETCH || s->segment_count == TD_STRETCH ? td_hand_over_stretch(r, error)
                                                                    : TD_OK;
}

static inline td_status td_add_to_stretch(td_fitting *r, td_step step, bool is_cut,
                                          td_error *error) {
    td_stretch *s = r->filling;
    s->steps[s->count++] = step;
    return is_cut || s->count == TD_STRETCH ? td_end_segment(r, is_cut, error) : TD_OK;
}

/* Gives the learners the keys that are new to them. */
td_status td_add_new_keys(td_fitting *r, td_error *error);
/* Gives the steps from now on the segment's weight and unit. */
void td_begin_segment(td_fitting *r, td_segment segment);
/* Adds the steps to their keys' visits. */
void td_count_steps(td_fitting *r, const td_step *steps, size_t count, double weight);

#endif
