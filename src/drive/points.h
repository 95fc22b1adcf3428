/* The continuous states that an agent has at hand. Each has a slot, which stands for its number. */
#ifndef TD_DRIVE_POINTS_H
#define TD_DRIVE_POINTS_H

#include "drive/estimator.h"
#include "values/slots.h"

/* A slot's pairs count from slot * actions. */
typedef struct {
    const td_env *env;
    const td_setup *setup;
    size_t dimensions, actions;
    td_slots slots;
    td_learners *learners; /* optional: they are told of new keys */
    td_doubles coordinates;
    double *work; /* for the basis */

    /* [pairs], where the policy is fixed. */
    td_doubles policy, behavior;
    VECTOR(td_ratio) ratios;
} td_points;

td_status td_open_points(td_arena *arena, const td_job *job, td_points *points, td_error *error);
/* For inputs that are keys. `points` must last as long as the encoding. */
td_encoding td_encode_points(td_points *points);

static inline double *td_point_in(const td_points *p, size_t slot) {
    return p->coordinates.items + slot * p->dimensions;
}

td_status td_add_slot(td_points *points, td_error *error);

/* Lends the next slot. Write its point, and then have that described. */
static inline td_status td_lend_slot(td_points *p, size_t *slot, td_error *error) {
    *slot = td_next_slot(&p->slots);
    return *slot < p->slots.room.count ? TD_OK : td_add_slot(p, error);
}

/* Works out the features of the slot's point, and what the policy does there. */
td_status td_describe_point(td_points *points, size_t slot, td_error *error);

#endif
