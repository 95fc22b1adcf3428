/* An export of customers by month shows who leaves in its last month, but not where the others go
 * next. To learn from the first kind alone would make leaving look too likely, so at such a
 * horizon the endings are censored too. A time limit is a horizon in each episode's own time. */
#include "io/stops.h"

#include <inttypes.h>
#include <math.h>

static bool flags_endings(const td_log *log) { return log->columns.found & TD_TERMINAL_COLUMNS; }

static td_fate fate_of(const td_log *log, const td_logged *row, bool stops) {
    if (row->ending == TD_TERMINATED) return TD_ENDED;
    const bool is_cut = row->ending == TD_CUT || stops;
    if (row->ending == TD_RUNNING && is_cut && log->stops == TD_STOPS_END) return TD_ENDED;
    return is_cut && row->next_state == TD_NOT_FOUND ? TD_CENSORED : TD_GOES_ON;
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
    const bool has_steps = td_has(&log->columns, TD_STEP_COLUMN);
    for (; row < end && row->state != TD_NOT_FOUND; row++) {
        td_state_evidence *seen = &log->evidence.items[row->state];
        const bool stops = td_stops_before(row + 1);
        const uint64_t length = ++tally->length;
        const double time = has_steps ? row->time : (double)length;
        const td_fate fate = seen->is_named_terminal ? TD_ENDED : fate_of(log, row, stops);
        if (stops || row->ending != TD_RUNNING) tally->length = 0;
        if (!stops) TRY(compare_rows(log, row, row + 1, error));
        tally->steps[fate]++;
        tally->stops_midway += stops && seen->goes_on;
        seen->goes_on |= !stops;
        td_count_at_time(&tally->last, time, fate);
        if (time != log->horizon || row->ending != TD_TERMINATED) continue;
        row->ending = TD_CUT;
        row->next_state = TD_NOT_FOUND;
        row->next_point = NULL;
    }
    return TD_OK;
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
    const bool stop_on_one_date = td_has(&log->columns, TD_STEP_COLUMN)
                                      ? log->has_times && td_is_horizon(&tally->stops.last)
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
static bool has_horizon(const td_log *log) {
    const td_stop_tally *tally = &log->tally.stops;
    return td_is_horizon(&tally->last) &&
           (td_has(&log->columns, TD_STEP_COLUMN) ||
            tally->steps[TD_CENSORED] - tally->last.steps[TD_CENSORED] < 2);
}

bool td_leans_to_endings(const td_log *log) {
    const td_stop_tally *tally = &log->tally.stops;
    return flags_endings(log) && tally->steps[TD_ENDED] &&
           tally->steps[TD_CENSORED] > 1 + (has_horizon(log) ? tally->last.steps[TD_CENSORED] : 0);
}

static td_status find_horizon(td_log *log, td_error *error) {
    const td_stop_tally *tally = &log->tally.stops;
    if (tally->steps[TD_CENSORED] > 1 && !tally->steps[TD_GOES_ON])
        return td_fail(error,
                       "%s never shows where an episode goes on to, as %" PRIu64
                       " are cut after one row; join it to the rows that follow, or add a "
                       "next_state column",
                       log->records.name, tally->steps[TD_CENSORED]);
    const size_t place = td_find_spare_horizon(log->spares, false);
    if (place != TD_NOT_FOUND && td_leans_to_endings(log))
        return td_ask_about_column(&log->columns, place, TD_BIT(TD_STEP_COLUMN), error);
    if (!has_horizon(log) || !tally->last.steps[TD_ENDED]) return TD_OK;
    log->horizon = tally->last.time;
    log->must_be_read_again = true;
    return TD_OK;
}

td_status td_judge_stops(td_log *log, td_error *error) {
    if (log->needs_no_steps) return TD_OK;
    if (flags_endings(log)) {
        TRY(check_flags_mark_steps(log, error));
        return find_horizon(log, error);
    }
    if (log->stops || !log->numbers_episodes) return TD_OK;
    if (log->rewards) return check_outcomes_differ(log, error);
    return log->marks_endings || log->journey || td_has(&log->columns, TD_NEXT_COLUMN)
               ? TD_OK
               : check_episodes_are_whole(log, error);
}
