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

td_status td_find_policies(td_points *points, size_t slot, td_error *error);

/* Works out the features of the slot's point, and what a fixed policy does there. */
INLINE td_status td_describe_point(td_points *p, size_t slot, td_error *error) {
    const double *point = td_point_in(p, slot);
    const td_basis *basis = p->setup->basis;
    for (const double *x = point; x < point + p->dimensions; x++)
        if (RARELY(!isfinite(*x)))
            return td_fail(error, "%s gives the state %s; every coordinate must be finite",
                           p->env->name, td_point_label(&p->env->space, point).text);
    const td_features *f = &p->slots.features;
    const size_t first = td_slot_row(&p->slots, slot).first;
    if (basis)
        basis->evaluate(basis, point, f->indices.items + first, f->values.items + first, p->work);
    return p->setup->policy ? td_find_policies(p, slot, error) : TD_OK;
}

#endif
