/* Learning from a log. It is read as a stream, once for each thing that is asked of it:
 *
 *     survey      only where learning must first know the log's ranges, actions or length
 *     learning    learn.c, into learners or into the counts of a model
 *     afterwards  errors.c, holdout.c, importance.c, or the rows report
 */
#ifndef TD_DRIVE_LOG_FITTING_H
#define TD_DRIVE_LOG_FITTING_H

#include "base/moments.h"
#include "drive/learners.h"
#include "drive/progress.h"
#include "io/log.h"
#include "io/step_rows.h"
#include "methods/setting.h"

typedef struct {
    uint32_t state, action;
    bool is_listed; /* the log or --init has shown the pair; a true value alone does not */
} td_key_meaning;

/* What one setting has learnt. */
typedef struct {
    td_learners learners;
    struct td_log_features *features; /* NULL for a table */
    struct td_log_network *network;   /* in place of the learners */
    struct td_greedy_actions *greedy; /* for a table whose method takes the best next action */
    struct td_errors *errors;         /* with --se */
} td_fitted;

/* Which of the log's steps are held out. */
typedef struct {
    double share;
    uint64_t first_step; /* of those, in a log that is one stream; otherwise 0 */
} td_holdout;

typedef struct {
    td_arena *arena;
    td_listener listener;
    size_t threads;
    td_log *log;
    bool is_read; /* the log must be restarted for the next pass */

    td_settings settings;
    td_fitted *fitted;          /* [settings] */
    struct td_log_model *model; /* in place of `fitted` */
    const td_saved *saved;      /* optional: what learning goes on from */
    td_arena *learners_arena;   /* for `fitted` and `model`, which may grow on another thread */
    td_holdout holdout;
    double gamma, initial_value, scale;
    bool by_pair;

    /* keys.c. A state's key is its number plus one. Pairs have theirs in order of first sight. */
    td_doubles state_initial; /* [states] */
    VECTOR(td_key_meaning) keys;
    td_doubles visits, initial, exact; /* [keys] */
    td_names pairs;
    VECTOR(uint32_t) listed, measured; /* keys: those that are listed, and those with true values */
    td_gauge truth;
    bool has_truth, has_learners;

    /* Counts from the last pass that learnt or surveyed. */
    uint64_t steps, episodes, unusable;
    td_range *ranges; /* [dimensions], where states are points */

    /* feed.c. Steps go to the learners in stretches, unless something is needed between them. */
    bool by_single_steps, lists_actions, is_in_episode;
    struct td_stretch *filling, *handed;
    double weight;            /* of the steps at hand */
    uint64_t unit;            /* of the steps at hand (see errors.h), counted from 1 */
    struct td_units *units;   /* while standard errors are summed */
    struct td_replay *replay; /* if the rows are kept, to be learnt later */
    td_rng rng;
    td_step_rows *rows; /* for the steps report */

    /* learn.c. The RMS error: a time, then one for each setting, row after row. */
    td_doubles curve;
    uint64_t every;
    size_t most_rows; /* of the curve, or 0 for no thinning */
} td_fitting;

/* ---- passes.c ---- */

typedef td_status td_block_visitor(void *data, const td_logged *steps, size_t count,
                                   td_error *error);
typedef td_status td_step_visitor(void *data, const td_logged *step, td_error *error);
/* These read the log from its start. Rows that are only a last state come too. */
td_status td_visit_blocks(td_fitting *r, td_block_visitor *visit, void *data, td_error *error);
td_status td_visit_steps(td_fitting *r, td_step_visitor *visit, void *data, td_error *error);
/* Finds the counts, the keys and the ranges, and learns nothing. */
td_status td_survey_log(td_fitting *r, td_error *error);

/* Puts a saved fit's ranges, if it has them, in place of those of this log. */
void td_restore_ranges(const td_fitting *r, td_range *ranges, size_t dimensions);
/* Whether the log, once read, is a few long sequences that never end, and not episodes. */
bool td_is_stream(const td_fitting *r);

/* How far a pass has come, for td_held_weight. All zero is the start. */
typedef struct {
    uint64_t steps, episodes;
} td_log_progress;
/* The part of the step's weight that is held out. Call it for each step in turn. */
double td_held_weight(const td_holdout *holdout, td_log_progress *place, const td_logged *step);

/* ---- keys.c ---- */

td_status td_add_new_states(td_fitting *r, td_error *error);
/* A pair that `is_taken` becomes one of its state's actions. */
td_status td_find_pair(td_fitting *r, size_t state, size_t action, bool is_taken, uint32_t *key,
                       td_error *error);
/* Warms the cache for a pair that will soon be looked for. */
void td_expect_pair(const td_fitting *r, size_t state, size_t action);
/* TD_END if there is no such state or pair. */
uint32_t td_known_key(const td_fitting *r, size_t state, size_t action);
/* Before the log is read: initial or true values, by name. */
td_status td_give_fit_values(td_fitting *r, const td_entries_file *entries, bool is_truth,
                             td_error *error);
/* As td_rank_names, but names that were made from columns go by their parts. */
td_status td_rank_states(td_arena *arena, const td_fitting *r, uint32_t **order, uint32_t **rank,
                         td_error *error);
/* The listed pairs, by state and then action, each in natural order. */
td_status td_order_pairs(td_arena *arena, const td_fitting *r, uint32_t **keys, td_error *error);

/* ---- feed.c ---- */

/* Gives rows' steps to the learners or the model, each to count `weight` times. A new `unit` begins
 * a new sum of errors. */
td_status td_feed_rows(td_fitting *r, const td_logged *rows, size_t count, double weight,
                       uint64_t unit, td_error *error);
/* stretches.c. Learns all the steps that are waiting. With `is_cut`, the episode stops after them.
 */
td_status td_learn_stretches(td_fitting *r, bool is_cut, td_error *error);

/* ---- learn.c ---- */

td_status td_start_learners(td_fitting *r, td_error *error);
td_status td_learn_log(td_fitting *r, td_error *error);
/* Finds the batch fixed points, or says in the log's own names why one does not exist. */
td_status td_solve_fitted(td_fitting *r, td_error *error);

/* ---- estimates.c ---- */

/* Where a row is, or leads: a state or a point, and for action values an action. */
typedef struct {
    size_t state, action;
    const double *point;
} td_location;

/* With no action, of the state as a whole; among action values, that is its best action's. */
td_status td_estimate_at(td_fitting *r, size_t setting, td_location at, td_estimate *estimate,
                         td_error *error);
/* The value that the row's reward is followed by, before it is discounted. */
td_status td_value_after(td_fitting *r, size_t setting, const td_logged *row, double *value,
                         td_error *error);

static inline td_location td_location_of(const td_logged *row, bool with_action) {
    return (td_location){row->state, with_action ? row->action : TD_NOT_FOUND, row->point};
}

static inline td_status td_check_action(const td_fitting *r, const td_logged *row,
                                        td_error *error) {
    if (!r->by_pair || row->action != TD_NOT_FOUND) return TD_OK;
    return td_fail_on_line(&r->log->records, row->line, error,
                           "the action is empty; name it, or learn state values");
}

static inline bool td_lists_next_actions(const td_setting *setting) {
    return td_method_of(setting)->target == TD_NEXT_ACTIONS;
}

#endif
