/* One row of a log, as it passes from the file to a learner. */
#ifndef TD_IO_LOGGED_H
#define TD_IO_LOGGED_H

#include "base/names.h"

#include <tdpredict/world.h>

/* States and actions are numbers in the file's names, or TD_NOT_FOUND where it does not say. */
typedef struct {
    size_t state, action, next_state, next_action;
    double reward;
    double weight; /* how many times it counts */
    double time;   /* by the step column */
    size_t line;
    td_ending ending;
    bool starts_episode; /* by the episode, step or start column */
    bool is_last_state;  /* a row with a state alone, which only tells where the one before led */
} td_logged;

/* This also stands for the end of the file. */
extern const td_logged td_no_row;

/* What the rows show about a state. */
typedef struct {
    bool left;              /* it has rows of its own */
    bool entered;           /* by a step that is not flagged as an ending */
    bool terminal;          /* an episode ends in it */
    bool broke_here;        /* the row after a step into it does not go on from it */
    bool cut_here;          /* with no flag to say so */
    uint32_t ending_length; /* of the episodes that end in it; UINT32_MAX if they differ */
} td_state_evidence;

#endif
