/* Dyna's model: what has followed each pair that has been tried. Section 8.2.
 *
 * The book's keeps only the last outcome, which is wrong where outcomes are random. This one draws
 * each next state as often as it has come, with its mean reward. Where outcomes are certain, the
 * two are the same. */
#ifndef TD_DRIVE_DYNA_H
#define TD_DRIVE_DYNA_H

#include "model/model.h"

#define TD_DYNA_END UINT32_MAX

typedef struct {
    uint32_t pair, next; /* a state, or TD_DYNA_END */
    double reward;
} td_dyna_step;

typedef struct td_dyna td_dyna;

td_status td_create_dyna(td_arena *arena, const td_model *model, td_dyna **dyna, td_error *error);
/* Begins a run. */
void td_forget_steps(td_dyna *dyna);
td_status td_remember_step(td_dyna *dyna, td_dyna_step step, td_error *error);
/* A state that has been seen, an action that has been tried there, and what may follow. */
td_dyna_step td_imagine_step(const td_dyna *dyna, td_rng *rng);

#endif
