/* A step's successors, where there is one run. Include it after the methods. */
#ifndef TD_DRIVE_KERNELS_SUCCESSORS_H
#define TD_DRIVE_KERNELS_SUCCESSORS_H

#include "drive/kernel.h"

struct successors {
    size_t first;
    const uint32_t *keys;
    const double *values, *shares;
};

INLINE key successor(step s, size_t i) {
    return s.successors->keys ? s.successors->keys[i] : s.successors->first + i;
}

INLINE real successor_value(const values *w, step s, size_t i) {
    return s.successors->values ? s.successors->values[i] * ONE : value(w, successor(s, i));
}

INLINE run_real successor_share(step s, size_t i) { return s.successors->shares[i]; }

/* Fills in the step's successors, which `room` holds. With no `given`, the episode has ended. */
INLINE void find_successors(step *s, const td_method_type *method, const td_successors *given,
                            successors *room) {
    static const double nothing = 0, certain = 1;
    s->successors = room;
    if (method->target == TD_LAMBDA_WEIGHTED && given) {
        if (!given->keys)
            __builtin_unreachable(); /* which takes the tests out of the method's loop */
        s->successor_count = given->count;
        *room = (successors){.keys = given->keys, .shares = given->shares};
    }
    if (method->target != TD_NEXT_ACTIONS) return;
    if (given) s->coin = ONE > (given->coin ? 0 : 1);
    if (!given || !(given->count || given->actions_beside)) {
        s->successor_count = 1;
        *room = (successors){TD_END, NULL, &nothing, &certain};
    } else if (given->actions_beside) {
        const td_span actions = given->actions_beside[s->next];
        s->successor_count = actions.count;
        *room = (successors){.first = actions.first, .shares = given->shares + actions.first};
    } else {
        s->successor_count = given->count;
        *room = (successors){s->next, given->keys, given->values, given->shares};
        if (given->scale != 0) s->gamma *= given->scale;
    }
}

#endif
