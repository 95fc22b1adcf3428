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

/* A key's inputs: its state's coordinates or features, or else one input for each state, and then
 * one for each action. */
void td_encode_key(const td_numbered *numbered, size_t key, td_list *features);
/* For inputs that are keys. `numbered` must last as long as the encoding. */
td_encoding td_encode_keys(td_numbered *numbered);

/* A point's inputs are its coordinates, each from -1 to 1, or 0 if it never varies. */
void td_add_coordinates(td_list *features, const td_range *ranges, const double *point,
                        size_t dimensions);
/* Their mean x . x, if they are spread evenly. */
static inline double td_size_of_coordinates(size_t dimensions) { return (double)dimensions / 3; }

/* The mean x . x of a sample of states' inputs, which is the same every time. */
td_status td_measure_inputs(const td_task *task, const td_setup *setup, double *size,
                            td_error *error);

#endif
