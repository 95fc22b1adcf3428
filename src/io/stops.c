/* An export of customers by month shows who leaves in its last month, but not where the others go
 * next. To learn from the first kind alone would make leaving look too likely, so at such a
 * horizon the endings are censored too. A time limit is a horizon in each episode's own time.
 * SARSA meets the same bias where a cut shows the next state, but not the next action. */
#include "io/stops.h"

#include <math.h>

static bool flags_endings(const td_log *log) { return log->columns.found & TD_TERMINAL_COLUMNS; }

/* Whether the cuts are flagged, and the episodes that just stop have ended. */
static bool flags_cuts_alone(const td_log *log) {
    return (log->columns.found & (TD_ENDING_COLUMNS | TD_BIT(TD_NEXT_COLUMN))) ==
               TD_BIT(TD_TRUNCATED_COLUMN) &&
           !log->rewards && td_stops_are_endings(log);
}

/* Otherwise an ending shows only in the row after it, and a cut hides that row like any other. */
static bool rows_show_endings(const td_log *log) {
    return flags_endings(log) || flags_cuts_alone(log);
}

static td_fate fate_of(const td_log *log, const td_logged *row, bool stops) {
    if (row->ending == TD_TERMINATED) return TD_ENDED;
    if (row->ending == TD_RUNNING && !stops) return TD_GOES_ON;
    if (row->ending == TD_RUNNING && (log->stops == TD_STOPS_END || flags_cuts_alone(log)))
        return TD_ENDED;
    return row->next_state == TD_NOT_FOUND ? TD_CENSORED : TD_GOES_ON;
}

/* Counts a step, and leaves it out if it is an ending at the horizon. A state that always ends has
 * no lost steps to outweigh, so its endings are kept. */
INLINE void count_fate(td_log *log, td_need need, td_logged *row, td_fate fate, bool is_last) {
    td_fate_tally *tally = &log->tally.stops.fates[need];
    const uint64_t length = ++tally->length;
    const double time = td_has(&log->columns, TD_STEP_COLUMN) ? row->time : (double)length,
                 steps = td_steps_in(row);
    if (is_last) tally->length = 0;
    tally->steps[fate] += steps;
    td_count_at_time(&tally->last, time, fate, steps);
    if (time != log->horizons[need] || fate != TD_ENDED || row->is_last_state ||
        !log->evidence.items[row->state].goes_on)
        return;
    row->left_out |= need == TD_NEEDS_ACTION ? TD_LEFT_OUT_BY_SARSA : TD_LEFT_OUT_BY_ALL;
    tally->left_out++;
}

/* For two rows that follow one another under one episode's name. */
static td_status compare_rows(td_log *log, const td_logged *row, const td_logged *next,
                              td_error *error) {
    td_stop_tally *tally = &log->tally.stops;
    const td_columns *c = &log->columns;
    if (td_has(c, TD_NEXT_COLUMN) && row->next_state == TD_NOT_FOUND && row->ending == TD_RUNNING &&
        !row->is_last_state)
        return td_fail_on_line(&log->records, row->line, error,
                               "the next state is missing, but the episode is not done; fill "
                               "in one or the other");
    tally->flag_pairs[row->ending == TD_TERMINATED][next->ending == TD_TERMINATED] = true;
    if (td_has(c, TD_STEP_COLUMN) && next->time == row->time && next->state == row->state &&
        next->action == row->action && next->reward == row->reward && !row->point &&
        !tally->duplicates++)
        tally->first_duplicate = next->line;
    return TD_OK;
}

td_status td_watch_stops(td_log *log, td_logged *row, const td_logged *end, td_error *error) {
    td_stop_tally *tally = &log->tally.stops;
    const bool knows_fates = rows_show_endings(log) || td_has(&log->columns, TD_NEXT_COLUMN);
    for (; row < end && row->state != TD_NOT_FOUND; row++) {
        td_state_evidence *seen = &log->evidence.items[row->state];
        const bool stops = td_stops_before(row + 1);
        const td_fate fate = seen->is_named_terminal ? TD_ENDED : fate_of(log, row, stops);
        if (!stops) TRY(compare_rows(log, row, row + 1, error));
        tally->stops_midway += stops && seen->goes_on;
        seen->goes_on |= knows_fates ? fate != TD_ENDED : !stops;
        count_fate(log, TD_NEEDS_STATE, row, fate, stops || row->ending != TD_RUNNING);
    }
    return TD_OK;
}

void td_watch_next_actions(td_log *log, td_logged *step, const td_logged *end) {
    for (; step < end; step++) {
        if (step->is_last_state) continue;
        const td_fate fate = step->ending == TD_TERMINATED ? TD_ENDED
                             : td_shows_next(step, true)   ? TD_GOES_ON
                                                           : TD_CENSORED;
        log->evidence.items[step->state].goes_on |= fate != TD_ENDED;
        count_fate(log, TD_NEEDS_ACTION, step, fate, step->ending != TD_RUNNING);
    }
}

static td_status ask_about_stops(const td_log *log, const char *doubt, td_error *error) {
    return td_fail(error,
                   "%s: %s; give --stops end if an episode is over when its rows stop, or --stops "
                   "cut if it goes on unseen",
                   log->records.name, doubt);
}

/* With one ending, such as a purchase, and every other stop a cut, each state is sure to reach it.
 */
static td_status check_outcomes_differ(const td_log *log, td_error *error) {
    double paid = NAN;
    if (!log->tally.unflagged_cuts || !log->tally.terminations) return TD_OK;
    for (size_t state = 0; state < log->reward_into.count; state++) {
        const double reward = log->reward_into.items[state];
        const bool ends = td_is_terminal(log, state);
        if (ends && isnan(paid)) paid = reward;
        if (reward != (ends ? paid : 0) || paid == 0) return TD_OK;
    }
    return ask_about_stops(
        log, "some episodes stop short of an ending, and every ending that is seen pays the same",
        error);
}

/* Numbered episodes with no flags are taken to be whole, unless they look as if the record ended.
 */
static td_status check_episodes_are_whole(const td_log *log, td_error *error) {
    enum { MANY_EPISODES = 30 };
    const td_log_tally *tally = &log->tally;
    const bool stop_on_one_date =
        td_has(&log->columns, TD_STEP_COLUMN)
            ? log->has_times && td_is_horizon(&tally->stops.fates[TD_NEEDS_STATE].last)
            : td_find_spare_horizon(log->spares, true) != TD_NOT_FOUND;
    if (stop_on_one_date && tally->stops.stops_midway)
        return ask_about_stops(
            log, "several episodes stop on the last date, and no column marks endings", error);
    if (tally->terminations >= MANY_EPISODES && tally->shortest_ended == tally->longest &&
        2 * tally->stops.stops_midway > tally->terminations)
        return ask_about_stops(
            log, "all the episodes have one length, and stop in states that others leave", error);
    return TD_OK;
}

/* A flag such as "ever churned" is joined onto all of a customer's rows. */
static td_status check_flags_mark_steps(const td_log *log, td_error *error) {
    const td_columns *c = &log->columns;
    const td_stop_tally *tally = &log->tally.stops;
    const bool has_steps = td_has(c, TD_STEP_COLUMN);
    if (!td_has(c, TD_EPISODE_COLUMN) || td_has(c, TD_RUN_COLUMN) || td_has(c, TD_NEXT_COLUMN) ||
        !tally->flag_pairs[true][true] || tally->flag_pairs[true][false] ||
        tally->flag_pairs[false][true] || !(has_steps || tally->flag_pairs[false][false]))
        return TD_OK;
    return td_fail(error,
                   "%s: episodes go on after their ending, as its flag is on all their rows; keep "
                   "it on the last row only, or if each row is an episode give --column "
                   "episode=%s,%s",
                   log->records.name, td_typed_role(c, TD_EPISODE_COLUMN).text,
                   has_steps ? td_typed_role(c, TD_STEP_COLUMN).text : "HEADING");
}

/* With no step column, time is an episode's own length, and that shows only a time limit. */
static bool stops_at_horizon(const td_log *log, const td_fate_tally *tally) {
    return td_is_horizon(&tally->last) &&
           (td_has(&log->columns, TD_STEP_COLUMN) ||
            2 * tally->last.steps[TD_CENSORED] > tally->steps[TD_CENSORED]);
}

static double censored_before_horizon(const td_log *log, const td_fate_tally *tally) {
    return tally->steps[TD_CENSORED] -
           (stops_at_horizon(log, tally) ? tally->last.steps[TD_CENSORED] : 0);
}

bool td_leans_to_endings(const td_log *log, td_need need) {
    const td_fate_tally *tally = &log->tally.stops.fates[need];
    return (need == TD_NEEDS_ACTION || rows_show_endings(log)) && tally->steps[TD_ENDED] > 0 &&
           censored_before_horizon(log, tally) > 1;
}

/* To lose a share of the steps, and none of the endings, raises the chance of ending by about that
 * share. By chance alone, n endings are uncertain by a share of 1 / sqrt(n). */
static bool bias_matters(const td_log *log, const td_fate_tally *tally) {
    const double least_share = 0.01, least_standard_errors = 0.5, *steps = tally->steps;
    const double share = censored_before_horizon(log, tally) /
                         (steps[TD_GOES_ON] + steps[TD_ENDED] + steps[TD_CENSORED]);
    return share > least_share && share * sqrt(steps[TD_ENDED]) > least_standard_errors;
}

#define OR_NAME_DATES ", or if the log stops on one date give --column step=HEADING"

const char *td_cure_for_censoring(const td_log *log, td_need need) {
    const bool has_steps = td_has(&log->columns, TD_STEP_COLUMN);
    if (need == TD_NEEDS_ACTION)
        return has_steps ? "use td or q-learning" : "use td or q-learning" OR_NAME_DATES;
    return has_steps ? "give each its next_state" : "give each its next_state" OR_NAME_DATES;
}

/* Leaves out the endings at a horizon, and asks about any bias that this does not remove. */
static td_status judge_censoring(td_log *log, td_need need, td_error *error) {
    const td_fate_tally *tally = &log->tally.stops.fates[need];
    const bool of_actions = need == TD_NEEDS_ACTION, leans = td_leans_to_endings(log, need);
    if (tally->steps[TD_CENSORED] > 1 && tally->steps[TD_GOES_ON] == 0)
        return td_fail(error,
                       "%s never shows %s, as %.0f are cut after one row; join it to the rows that "
                       "follow, or %s",
                       log->records.name,
                       of_actions ? "an episode's next action" : "where an episode goes on to",
                       tally->steps[TD_CENSORED],
                       of_actions ? "use td or q-learning" : "add a next_state column");
    const size_t place = td_find_spare_horizon(log->spares, false);
    if (leans && place != TD_NOT_FOUND)
        return td_ask_about_column(&log->columns, place, TD_BIT(TD_STEP_COLUMN), error);
    /* In other logs, --stops would change where the episodes end. */
    if (leans && !log->stops && rows_show_endings(log) && bias_matters(log, tally))
        return td_fail(error,
                       "%s: %.0f steps are cut before their next %s, so the values would lean "
                       "toward the endings; %s, or accept that with --stops %s",
                       log->records.name, censored_before_horizon(log, tally),
                       of_actions ? "action" : "state", td_cure_for_censoring(log, need),
                       flags_endings(log) ? "cut" : "end");
    if (!stops_at_horizon(log, tally) || tally->last.steps[TD_ENDED] == 0) return TD_OK;
    log->horizons[need] = tally->last.time;
    log->must_be_read_again = true;
    return TD_OK;
}

static td_status judge_endings(td_log *log, td_error *error) {
    if (flags_endings(log)) TRY(check_flags_mark_steps(log, error));
    if (rows_show_endings(log)) return judge_censoring(log, TD_NEEDS_STATE, error);
    if (log->stops || !log->numbers_episodes) return TD_OK;
    if (log->rewards) return check_outcomes_differ(log, error);
    return log->marks_endings || log->journey || td_has(&log->columns, TD_NEXT_COLUMN)
               ? TD_OK
               : check_episodes_are_whole(log, error);
}

td_status td_judge_stops(td_log *log, td_error *error) {
    if (log->needs_no_steps) return TD_OK;
    TRY(judge_endings(log, error));
    /* Independent samples have no next actions at all, and td_need_whole_paths says so. */
    return td_holds_samples(log) ? TD_OK : judge_censoring(log, TD_NEEDS_ACTION, error);
}
