/* Logs of episodes or transitions, read as a stream of steps.
 *
 *     log.c         the file's layout, and its rows as they are written
 *     log_lines.c   the layouts with no header, and journeys.c those with no rewards
 *     log_points.c  states that are numbers, and not names
 *     log_times.c   the step column
 *     log_order.c   which episode each row belongs to, and in what order
 *     endings.c     where episodes end or are cut
 *     stops.c       whether episodes that just stop could bias the answer
 *     log_checks.c  what only the whole log shows
 *     spare.c       whether a column that has no role could change the answer
 *
 * Most logs are read once, in memory that does not grow with their rows. Where a later row shows
 * that earlier ones were misjudged, the log is read again with that knowledge.
 */
#ifndef TD_IO_LOG_H
#define TD_IO_LOG_H

#include "io/columns.h"
#include "io/logged.h"
#include "io/rewards.h"
#include "io/spare.h"
#include "io/times.h"

/* The fates of a log's steps. */
typedef struct {
    uint64_t length; /* of the episode at hand */
    double steps[TD_FATES];
    td_last_time last;
    uint64_t left_out; /* endings, at the horizon */
} td_fate_tally;

/* What a method needs to see after a step that does not end its episode. */
typedef enum { TD_NEEDS_STATE, TD_NEEDS_ACTION, TD_NEEDS } td_need;

/* What stops.c counts. */
typedef struct {
    td_fate_tally fates[TD_NEEDS];
    uint64_t stops_midway;  /* in states from which other episodes go on */
    bool flag_pairs[2][2];  /* seen within an episode: [a row is flagged][so is the next] */
    uint64_t duplicates;    /* rows that repeat the one before, at the same time */
    size_t first_duplicate; /* its line */
} td_stop_tally;

/* Counts from one reading. */
typedef struct {
    uint64_t steps, last_states, terminations, marked_cuts;
    uint64_t unflagged_cuts; /* episodes whose rows stop short of an ending */
    td_stop_tally stops;
    uint64_t breaks;      /* steps that the next row does not go on from, within an episode */
    uint64_t new_ids;     /* steps after which the episode column changes */
    uint64_t unended_ids; /* those of them that are not flagged, and may well go on */
    size_t weight_change; /* a line on which the weight changes within an episode, or 0 */

    /* Lengths of episodes, which show a time limit. */
    uint64_t length, longest, shortest_ended, shortest_marked_cut;
    bool runs_past_cut; /* the episode column goes on after a flagged cut */

    /* Lines of an episode's first row, where that is flagged as its ending. */
    size_t ends_at_once; /* in the episode at hand */
    size_t backwards;    /* in one that then goes on, and has no other ending */
} td_log_tally;

/* Steps are given a block at a time. The rows after them show how the last ones end. */
enum { TD_LOG_BLOCK = 64, TD_ROWS_AHEAD = 2 };

typedef struct td_log td_log;

struct td_log {
    td_records records;
    td_columns columns;
    td_names states, actions;
    double gamma; /* NaN if the file has none */
    bool has_actions, marks_endings, numbers_episodes;
    bool may_be_read_again, must_be_read_again;
    VECTOR(const char *) feature_names;                          /* none unless states are points */
    bool takes_measurements, reads_propensities, needs_no_steps; /* for the caller to set */

    /* log.c */
    td_status (*read_layout)(td_log *log, td_logged *row, td_error *error);
    td_name_key arrived; /* the last next state, which spares looking up most rows' states */
    size_t field;        /* how far into a line that holds an episode */
    struct td_journey *journey;
    double *points;
    size_t points_read;

    struct td_log_order *order; /* NULL if no column bears on it */
    td_spares *spares;          /* NULL if there are none */

    /* log_times.c */
    bool has_times;           /* the steps are dates or times, so two rows may share one */
    bool has_plain_steps;     /* some step is not a number that ends like a year */
    td_date_order date_order; /* TD_DATE_ORDERS until a row shows it */

    /* endings.c */
    td_stops stops;
    double horizons[TD_NEEDS];  /* the times at which endings are left out (see stops.c); or NaN */
    bool watches_next_actions;  /* see td_need_next_actions */
    const char *terminals;      /* as --terminal lists them; or NULL */
    td_rewards *rewards;        /* NULL if the file has its own */
    VECTOR(double) reward_into; /* [states] */
    bool lists_visits;          /* a row is just a state, so an episode's last row is no step */
    td_logged rows[TD_LOG_BLOCK + TD_ROWS_AHEAD];
    size_t given, held;                 /* of those rows: the steps that were last given, and all */
    VECTOR(td_state_evidence) evidence; /* [states] */
    /* [states]: of the episodes that end in each; UINT32_MAX if they differ */
    VECTOR(uint32_t) ending_lengths;
    bool knows_terminals; /* from an earlier reading */
    td_log_tally tally;
};

td_status td_open_log(td_arena *arena, FILE *file, const char *name, td_reading reading,
                      td_log *log, td_error *error);
/* Lets the log be restarted even if it is a pipe. Call it before the first step. */
td_status td_keep_log(td_log *log, td_error *error);
/* Says that some method loses a step that is cut before its next action. Call it before the first
 * step. */
td_status td_need_next_actions(td_log *log, td_error *error);
/* Gives the next steps, which last until the next call; at the end of the log, none. Names may be
 * added before the first. A row that `is_last_state` comes too, though it is no step. */
td_status td_read_steps(td_log *log, const td_logged **steps, size_t *count, td_error *error);
/* Call it after the last step. It fails if the file leaves its meaning open. If it sets
 * `must_be_read_again`, the steps were not right, and are to be read anew after td_restart_log. */
td_status td_judge_log(td_log *log, td_error *error);
td_status td_restart_log(td_log *log, td_error *error);

/* For endings.c: fills `rows` up to `end`. After the log's last row, the rest are td_no_row. */
td_status td_read_rows(td_log *log, td_logged *rows, const td_logged *end, td_error *error);
/* For the layouts: a row's reward, weight, discount and propensity. */
td_status td_read_amounts(td_log *log, td_logged *row, td_error *error);

static inline bool td_has_points(const td_log *log) { return log->feature_names.count; }

/* Whether a row of the file is just one step. */
static inline bool td_has_rows_of_steps(const td_log *log) {
    return log->columns.found && !log->journey;
}

/* Whether time can be counted in episodes. */
static inline bool td_has_episodes(const td_log *log) {
    return log->marks_endings || log->numbers_episodes ||
           td_has(&log->columns, TD_TRUNCATED_COLUMN);
}

/* Whether episodes can stop short of an ending, other than at the end of the file. */
static inline bool td_has_stops(const td_log *log) {
    return log->numbers_episodes ||
           log->columns.found & (TD_BIT(TD_TRUNCATED_COLUMN) | TD_BIT(TD_ENDING_COLUMN));
}

static inline td_status td_reserve_evidence(td_log *log, td_error *error) {
    if (log->evidence.room > td_name_count(&log->states)) return TD_OK;
    RESERVE(log->records.arena, log->ending_lengths, 2 * td_name_count(&log->states) + 1);
    RESERVE(log->records.arena, log->evidence, log->ending_lengths.room);
    return TD_OK;
}

static inline td_state_evidence td_evidence_of(const td_log *log, size_t state) {
    return state < log->evidence.room ? log->evidence.items[state] : (td_state_evidence){0};
}

#define EACH_STATE(s, log)                                                                         \
    for (td_state_evidence * (s) = (log)->evidence.items;                                          \
         (s) < (log)->evidence.items + td_name_count(&(log)->states); (s)++)

static inline bool td_is_terminal(const td_log *log, size_t state) {
    const td_state_evidence seen = td_evidence_of(log, state);
    return seen.is_named_terminal || (seen.terminal && !seen.left);
}

/* Whether the rows are independent samples, and not paths. */
bool td_holds_samples(const td_log *log);

/* After td_judge_log, these refuse a log that lacks what a learner needs. `who` names the learner.
 */
td_status td_need_whole_paths(const td_log *log, const char *who, bool needs_episodes,
                              td_error *error);
td_status td_need_endings(const td_log *log, td_error *error);

#endif
