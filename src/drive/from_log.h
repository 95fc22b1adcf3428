/* Feeding a log to learners, in one pass. Memory grows with the states and not with the rows. */
#ifndef TD_DRIVE_FROM_LOG_H
#define TD_DRIVE_FROM_LOG_H

#include "drive/learners.h"
#include "drive/progress.h"
#include "env/listed.h"
#include "io/entries.h"
#include "io/log.h"
#include "io/saved.h"
#include "io/step_rows.h"
#include "methods/setting.h"

enum { TD_LOG_STRETCH = 256 };

typedef struct {
    double initial;
    uint32_t last_key; /* of its pairs */
} td_state_facts;

typedef struct {
    double visits;
    uint32_t state, action;
    uint32_t earlier_key; /* the state's pair before this one */
    bool is_listed;       /* among its state's pairs; a true value alone does not make it so */
} td_key_facts;

typedef struct {
    td_arena *arena;
    td_listener listener;
    td_log *log;
    td_settings settings;
    td_learners *learners; /* one for each setting */
    double gamma, initial_value, scale;
    bool by_pair, has_truth;

    VECTOR(td_state_facts) states;
    VECTOR(td_key_facts) keys;
    td_names pairs;
    td_doubles initial, exact; /* [keys] */
    VECTOR(uint32_t) measured;
    td_gauge truth;

    uint64_t steps, episodes, unusable;
    VECTOR(td_logged) repeated; /* the episode at hand, if its weight has it learnt several times */
    /* Steps go to the learners in stretches, unless a value is needed between them. */
    bool by_single_steps;
    td_step stretch[TD_LOG_STRETCH];
    size_t waiting;
    double weight; /* of those steps */

    /* For the methods that look at all the next actions. */
    bool lists_actions; /* some setting does */
    VECTOR(uint32_t) next_keys;
    td_rng rng;

    td_step_rows *rows; /* for the steps report */

    /* The RMS error: a time, then one for each setting, row after row. */
    td_doubles curve;
    bool by_steps;
    uint64_t every;
    size_t most_rows; /* of the curve, or 0 for no thinning */

    /* For batch Q-learning: the transitions seen, with counts in place of probabilities. */
    bool lists_transitions;
    td_names seen;
    td_listing listing;
} td_fitting;

/* Before the log is read: initial or true values, by name. */
td_status td_give_fit_values(td_fitting *fitting, const td_entries_file *entries, bool is_truth,
                             td_error *error);
td_status td_drive_log(td_fitting *fitting, td_error *error);

/* The value of a key, for the steps report. */
td_value_of td_fitted_value;

#endif
