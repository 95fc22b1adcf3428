/* Numbered states as a network sees them, and as a callback does. */
#ifndef TD_DRIVE_INPUTS_H
#define TD_DRIVE_INPUTS_H

#include "drive/estimator.h"

#define TD_NO_PAIR UINT32_MAX

/* A state, and the pair that is taken there or that led there. */
typedef struct {
    uint32_t state, pair;
} td_place;

typedef struct {
    const td_model *model;
    const td_setup *setup;
} td_numbered;

/* A key's inputs: its state's features or else one input for each state, and then one for each
 * action. */
void td_encode_key(const td_numbered *numbered, size_t key, td_list *features);
/* For inputs that are keys. `numbered` must last as long as the encoding. */
td_encoding td_encode_keys(td_numbered *numbered);

#endif
