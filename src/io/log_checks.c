/* What only the whole log shows: which states are terminal, whether its columns were given the
 * right roles, and whether it has what a learner needs. */
#include "io/journeys.h"
#include "io/log_points.h"
#include "io/stops.h"

#include <inttypes.h>
#include <math.h>

/* Numbered episodes end in any state that is never left. With no numbers, such a state may just not
 * have been sampled, so it is terminal only if the rows break at such states and nowhere else.
 * Returns whether the first reading had them all right. */
static bool settle_terminals(td_log *log) {
    bool breaks_elsewhere = false, was_right = !td_ends_anywhere(log);
    EACH_STATE (s, log) breaks_elsewhere |= s->broke_here && s->left;
    EACH_STATE (s, log) {
        const bool is_terminal =
            !s->left && (log->numbers_episodes ? s->terminal || s->cut_here
                                               : s->broke_here && !breaks_elsewhere);
        was_right &= is_terminal ? !s->cut_here && !s->stays : !s->terminal;
        s->left |= s->stays && !is_terminal;
        s->terminal = is_terminal;
    }
    log->knows_terminals = true;
    return was_right;
}

static td_status ask(const td_log *log, td_role role, const char *doubt, td_error *error) {
    const td_columns *c = &log->columns;
    const td_typed heading = td_typed_role(c, role);
    return td_fail(error,
                   "%s: column '%.40s' %s; say what it is with --column %s=%s or --column "
                   "ignore=%s",
                   log->records.name, c->headings[*c->parts[role].places], doubt,
                   td_role_name(role), heading.text, heading.text);
}

/* `sp` or `to` is the next state if the rows go on by it, or if it holds much the same names as the
 * state. Beside `s` or `from`, in a log of bare samples, it needs no such proof. */
static td_status check_next_states(const td_log *log, td_error *error) {
    const unsigned everyday = log->columns.everyday;
    const td_log_tally *tally = &log->tally;
    if (!(everyday & TD_BIT(TD_NEXT_COLUMN)) ||
        (everyday & TD_BIT(TD_STATE_COLUMN) && !td_has_episodes(log)))
        return TD_OK;
    size_t left = 0, also_entered = 0, broke = 0;
    EACH_STATE (s, log) {
        left += s->left;
        also_entered += s->left && s->entered;
        broke += s->broke_here;
    }
    const bool goes_on = !broke || 2 * tally->longest > tally->steps ||
                         2 * (tally->breaks + tally->terminations) < tally->steps;
    return (goes_on && (also_entered || !broke)) || 2 * also_entered > left
               ? TD_OK
               : ask(log, TD_NEXT_COLUMN, "does not hold the states that follow", error);
}

/* `timeout` is a time limit if no episode goes on past it. */
static td_status check_timeouts(const td_log *log, td_error *error) {
    const td_log_tally *tally = &log->tally;
    const bool fits = td_has(&log->columns, TD_EPISODE_COLUMN)
                          ? !tally->runs_past_cut
                          : tally->longest <= tally->shortest_marked_cut;
    return fits || !tally->marked_cuts || !(log->columns.everyday & TD_BIT(TD_TRUNCATED_COLUMN))
               ? TD_OK
               : ask(log, TD_TRUNCATED_COLUMN, "does not act like a time limit", error);
}

static td_status check_episode_ids(const td_log *log, td_error *error) {
    const td_log_tally *tally = &log->tally;
    if (tally->backwards && !(log->columns.named & TD_BIT(TD_EPISODE_COLUMN)) &&
        !td_has(&log->columns, TD_RUN_COLUMN) && td_has(&log->columns, TD_EPISODE_COLUMN))
        return td_fail_on_line(
            &log->records, tally->backwards, error,
            "the episode begins with its ending, and then goes on; put "
            "the rows in order, or give --column step=HEADING, or if that is right "
            "--column episode=%s",
            td_typed_role(&log->columns, TD_EPISODE_COLUMN).text);
    const bool counts_rows = log->marks_endings && !log->stops &&
                             tally->new_ids + 1 == tally->steps && tally->unended_ids &&
                             td_has(&log->columns, TD_EPISODE_COLUMN);
    return counts_rows && !(log->columns.named & TD_BIT(TD_EPISODE_COLUMN))
               ? ask(log, TD_EPISODE_COLUMN, "changes on every row, also where no episode is done",
                     error)
               : TD_OK;
}

/* Gym's old `done` is also set at a time limit. That shows where some episodes end early, and all
 * the others stop at one length in states that are not terminal. */
static td_status check_time_limit(const td_log *log, td_error *error) {
    const td_columns *c = &log->columns;
    const td_log_tally *tally = &log->tally;
    if ((c->found & TD_ENDING_COLUMNS) != TD_BIT(TD_DONE_COLUMN) ||
        c->named & TD_BIT(TD_DONE_COLUMN) || tally->shortest_ended == tally->longest)
        return TD_OK;
    bool lands_live = false;
    EACH_STATE (s, log) {
        if (!s->left || !s->terminal) continue;
        if (log->ending_lengths.items[s - log->evidence.items] != tally->longest) return TD_OK;
        lands_live = true;
    }
    if (!lands_live) return TD_OK;
    const td_typed heading = td_typed_role(c, TD_DONE_COLUMN);
    return td_fail(error,
                   "%s: every '%.40s' that lands in a state that others leave is at step %" PRIu64
                   ", like a time limit; say what it is with --column truncated=%s or --column "
                   "terminated=%s",
                   log->records.name, c->headings[c->place[TD_DONE_COLUMN]], tally->longest,
                   heading.text, heading.text);
}

/* A reading that was given up, such as one of rows out of order, proves nothing about states. */
static td_status forget_evidence(td_log *log, td_error *error) {
    TRY(td_reserve_evidence(log, error));
    EACH_STATE (s, log) {
        *s = (td_state_evidence){.is_named_terminal = s->is_named_terminal};
        log->ending_lengths.items[s - log->evidence.items] = 0;
    }
    return TD_OK;
}

td_status td_judge_log(td_log *log, td_error *error) {
    if (log->must_be_read_again) return forget_evidence(log, error);
    if (td_has_horizon(log)) return TD_OK; /* it was judged before that was found */
    if (log->tally.steps || log->tally.last_states) TRY(td_judge_paths(log, error));
    if (!log->tally.steps && !(log->needs_no_steps && log->tally.last_states))
        return td_fail(
            error,
            log->tally.last_states
                ? "%s has no steps, as no episode leaves its first state; check the episodes' names"
                : "%s has no steps; add rows below the header",
            log->records.name);
    TRY(td_reserve_evidence(log, error));
    if (!log->marks_endings && !log->knows_terminals && !settle_terminals(log)) {
        log->must_be_read_again = true;
        return TD_OK;
    }
    TRY(td_check_terminals(log->terminals, &log->states, log->records.name, error));
    TRY(check_next_states(log, error));
    TRY(td_judge_measurements(log, error));
    TRY(td_judge_spares(log->spares, &log->states, log->evidence.items, error));
    TRY(check_timeouts(log, error));
    TRY(check_episode_ids(log, error));
    TRY(check_time_limit(log, error));
    TRY(td_judge_stops(log, error));
    log->spares = NULL; /* no later reading need watch them */
    return TD_OK;
}

/* A few breaks are cuts. Over a third of the rows, they show that the rows are separate samples.
 * So does any break among weighted rows, as those are counts of transitions. */
bool td_holds_samples(const td_log *log) {
    const td_log_tally *tally = &log->tally;
    if (tally->breaks && td_has(&log->columns, TD_WEIGHT_COLUMN) && !log->numbers_episodes)
        return true;
    return tally->breaks > 1 && 3 * tally->breaks > tally->steps - tally->terminations;
}

td_status td_need_whole_paths(const td_log *log, const char *who, bool needs_episodes,
                              td_error *error) {
    const td_log_tally *tally = &log->tally;
    if (td_holds_samples(log))
        return td_fail(error,
                       "'%s' needs whole paths, and %s holds independent samples: %" PRIu64
                       " of %" PRIu64 " rows do not go on from the one before; use one-step td or "
                       "q-learning, or if episodes are interleaved give --column episode=HEADING",
                       who, log->records.name, tally->breaks, tally->steps);
    if (!needs_episodes || !tally->weight_change) return TD_OK;
    return td_fail_on_line(&log->records, tally->weight_change, error,
                           "the weight changes within an episode, and '%s' needs whole ones; "
                           "use one-step td, or give --column ignore=%s",
                           who, td_typed_role(&log->columns, TD_WEIGHT_COLUMN).text);
}

td_status td_need_endings(const td_log *log, td_error *error) {
    const char *name = log->records.name;
    if (log->tally.terminations && log->tally.terminations == td_endings_left_out(log))
        return td_fail(error,
                       "%s has endings only at its last step, where it does not show what follows "
                       "the other rows; %s, or use a --gamma below 1",
                       name,
                       isnan(log->horizons[TD_NEEDS_STATE]) ? "use td or q-learning"
                                                            : "add a next_state column");
    if (log->tally.terminations || log->tally.marked_cuts) return TD_OK;
    if (log->stops == TD_STOPS_CUT || (log->rewards && !log->marks_endings))
        return td_fail(error,
                       "no episode in %s ever ends%s; name the "
                       "states that end one with --terminal STATE, or use a --gamma below 1",
                       name,
                       log->numbers_episodes && !log->stops
                           ? ", as each stops in a state that others leave"
                           : "");
    return td_fail(error,
                   "no episode in %s ever ends, so it needs a --gamma below 1, or a column that "
                   "marks the endings: --column terminated=HEADING or --column episode=HEADING",
                   log->records.name);
}
