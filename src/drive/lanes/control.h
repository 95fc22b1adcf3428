/* Control in a table for sixteen runs at once, one in each vector lane. A round is one step of
 * every run. control_rounds.c takes the rounds, and control.c does what is due to single runs
 * between them. */
#ifndef TD_DRIVE_LANES_CONTROL_H
#define TD_DRIVE_LANES_CONTROL_H

#include "drive/lanes/lanes.h"

enum { TD_USUAL_WIDTH = 4 }; /* of a row of actions; narrower ones are padded to it */

typedef struct {
    double reward;
    uint32_t next_first; /* the next state's first key; after an ending, the first start state's */
    uint16_t next_count;
    int16_t ends; /* -1 or 0, which makes it the sign of the second word */
} td_lane_move;

/* One round of an n-step return's window, and its suffix: see drive/returns.c. */
typedef struct {
    quad_bits x[TD_QUADS];
    quad reward[TD_QUADS], suffix[TD_QUADS];
} td_past_round;

typedef struct {
    /* The step being taken. Keys here are without their lanes' offsets. */
    quad_bits key[TD_QUADS], link[TD_QUADS]; /* a link is the last 8 bytes of a td_lane_move */
    quad_bits words[TD_QUADS], next_key[TD_QUADS], last_key[TD_QUADS], next_row[TD_QUADS];
    quad_bits outcome_words[TD_QUADS], explore_below[TD_QUADS];
    quad epsilon[TD_QUADS], discounts[1][TD_QUADS];
    td_round round[2];
    td_lane_actions actions;
    td_rounds rounds;

    td_lanes lanes;
    td_rng rng[TD_RUN_LANES];
    td_chooser choosers[TD_RUN_LANES];
    uint64_t run_began[TD_RUN_LANES];
    quad_bits episode_began[TD_QUADS];

    /* n-step returns. Runs begin in rounds that are multiples of n, so all share their blocks. */
    size_t n, phase;
    td_past_round *past; /* [n] */
    quad prefix[TD_QUADS];
    td_returns tails; /* the returns that an episode's end leaves shorter than n */
    td_step *tail;    /* [n] */
    size_t tail_lane;

    const td_model *model;
    td_lane_move *moves; /* by key if the model is deterministic, and else beside its edges */
    bool anneals, has_full_rows;
    bool keeps_start_choice; /* a round's choice in the start state can begin the next episode */
    /* With no traces and a step size of at most 1, each value is an average of targets. Otherwise
     * the largest size of any value that was chosen among is kept, as it may fall again. */
    bool may_diverge;
    quad largest[TD_QUADS];
    size_t started;
    uint64_t now, next_stop; /* in rounds */
    uint64_t ticked, finished_time;
    td_status status;
    td_error *error;
} td_control_lanes;

#define LANE(field, lane) TD_IN_LANE(e->field, lane)

/* Takes rounds until `next_stop`. */
void td_take_rounds_portable(td_control_lanes *e), td_take_rounds_avx2(td_control_lanes *e);

/* The round has ended a lane's episode. */
void td_terminate_episode(td_control_lanes *e, size_t lane);
/* Sets every lane's step size for the present step, and its policy for that many steps `ahead`. */
void td_follow_step_schedules(td_control_lanes *e, uint64_t ahead);

#endif
