/* One row of a log, as it passes from the file to a learner. */
#ifndef TD_IO_LOGGED_H
#define TD_IO_LOGGED_H

#include "base/names.h"

#include <tdpredict/world.h>

/* Which methods must not learn from an ending, as the steps beside it are lost (see stops.c). */
enum { TD_LEFT_OUT_BY_ALL = 1, TD_LEFT_OUT_BY_SARSA = 2 /* or any that needs the next action */ };

/* States and actions are numbers in the file's names, or TD_NOT_FOUND where it does not say. */
typedef struct {
    size_t state, action, next_state, next_action;
    double reward;
    double weight;     /* how many times it counts */
    double time;       /* by the step column */
    double propensity; /* the chance that the action had; NaN if the row does not say */
    const double *point, *next_point; /* where states are points */
    size_t line;
    td_ending ending;
    bool starts_episode; /* by the episode, step or start column */
    bool is_last_state;  /* a row with a state alone, which only tells where the one before led */
    bool pays_nothing;   /* under --reward: it is the step by which --stops end ends an episode */
    uint8_t left_out;    /* a set of TD_LEFT_OUT_BY_... */
} td_logged;

/* Whether a method may learn what followed a row: an ending, or a state and if need be its action.
 */
static inline bool td_shows_next(const td_logged *row, bool needs_action) {
    if (row->ending == TD_TERMINATED)
        return !(row->left_out & (TD_LEFT_OUT_BY_ALL | (needs_action ? TD_LEFT_OUT_BY_SARSA : 0)));
    return row->next_state != TD_NOT_FOUND && (!needs_action || row->next_action != TD_NOT_FOUND);
}

/* Whether the rows of an episode stop before `next`. */
static inline bool td_stops_before(const td_logged *next) {
    return next->state == TD_NOT_FOUND || next->starts_episode;
}

/* What follows a step, as far as the log shows. A censored one is cut before its next state. */
typedef enum { TD_GOES_ON, TD_ENDED, TD_CENSORED, TD_FATES } td_fate;

/* The steps at the latest time so far. */
typedef struct {
    double time;
    double steps[TD_FATES];
    bool is_set;
} td_last_time;

/* A weight stands for that many steps, and a share of a step shows as much as a whole one. */
static inline double td_steps_in(const td_logged *row) {
    return row->weight > 1 ? row->weight : row->weight > 0;
}

static inline void td_count_at_time(td_last_time *last, double time, td_fate fate, double steps) {
    if (steps == 0) return;
    if (!last->is_set || time > last->time) *last = (td_last_time){time, .is_set = true};
    if (time == last->time) last->steps[fate] += steps;
}

/* Whether the record stops at that time, with several episodes still under way. */
static inline bool td_is_horizon(const td_last_time *last) {
    return last->steps[TD_CENSORED] > 1 && last->steps[TD_GOES_ON] == 0;
}

/* This also stands for the end of the file. */
extern const td_logged td_no_row;

/* What the rows show about a state. It is one byte, so that many states fit in the cache. */
typedef struct {
    bool left : 1;              /* it has rows of its own */
    bool stays : 1;             /* in data with no rewards, it has rows that lead back to it */
    bool goes_on : 1;           /* it has a row that does not end its episode */
    bool entered : 1;           /* by a step that is not flagged as an ending */
    bool terminal : 1;          /* an episode ends in it */
    bool is_named_terminal : 1; /* by --terminal */
    bool broke_here : 1;        /* the row after a step into it does not go on from it */
    bool cut_here : 1;          /* with no flag to say so */
} td_state_evidence;

#endif
