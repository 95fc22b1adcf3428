/* Feeding a log to learners, in one pass. Memory grows with the states and not with the rows. */
#ifndef TD_DRIVE_FROM_LOG_H
#define TD_DRIVE_FROM_LOG_H

#include "env/listed.h"
#include "experiment/settings.h"
#include "io/entries.h"
#include "io/log.h"
#include "io/saved.h"
#include "io/step_rows.h"
#include "io/table.h"
#include "learn/team.h"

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
    const td_options *options;
    td_log *log;
    td_settings settings;
    td_team *teams; /* one for each setting */
    double gamma, initial_value, scale;
    bool by_pair;

    VECTOR(td_state_facts) states;
    VECTOR(td_key_facts) keys;
    td_names pairs;
    td_doubles initial, exact; /* [keys] */
    VECTOR(uint32_t) measured;
    td_truth truth;

    uint64_t steps, episodes, unusable;
    VECTOR(td_logged) repeated; /* the episode at hand, if its weight has it learnt several times */
    size_t stretch, waiting; /* steps go to the teams in stretches, if no value is needed between */
    td_step_rows *rows;      /* for the steps report */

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

/* Before the fitting: initial or true values, by name. */
td_status td_give_fit_values(td_fitting *fitting, const td_entries_file *entries, bool is_truth,
                             td_error *error);
td_status td_drive_log(td_fitting *fitting, td_error *error);

/* The value of a key, for the steps report. */
td_value_of td_fitted_value;

/* After it: the values, or the RMS error as a curve or summary. */
td_status td_report_fitted_values(td_fitting *fitting, td_table *table, td_error *error);
td_status td_report_fitted_error(td_fitting *fitting, td_report report, td_table *table,
                                 td_error *error);

#endif
