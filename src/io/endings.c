/* Every decision about endings, cuts and independent rows. docs/formats.md states the same rules.
 *
 * An ending makes the next state worth 0. A cut stops the episode, and the next state's value still
 * counts. The rules come in three stages: what a row says of itself, what the next row shows, and
 * what only the whole log shows.
 */
#include "io/endings.h"

#include "base/simd.h"
#include "io/journeys.h"
#include "io/log_points.h"
#include "io/stops.h"

#include <inttypes.h>
#include <math.h>

const td_logged td_no_row = {TD_NOT_FOUND, TD_NOT_FOUND, TD_NOT_FOUND,
                             TD_NOT_FOUND, .weight = 1,  .propensity = NAN};

const char *const td_ending_names[] = {"running", "terminated", "cut", NULL};

/* ---- What a row says of itself ---- */

td_status td_read_ending_word(const td_columns *c, td_ending *ending, td_error *error) {
    size_t index = 0;
    if (td_look_up("ending", td_cell_of(c, TD_ENDING_COLUMN).text, td_ending_names, &index,
                   error) != TD_OK)
        return td_or_ignore(c, TD_ENDING_COLUMN,
                            td_fail_at(c->records, error, "%s", error->message), error);
    *ending = (td_ending)index;
    return TD_OK;
}

/* ---- What the next row shows ---- */

/* With no column for endings, an episode that stops in a state that is never left has ended there.
 * A first reading goes by the rows so far, and settle_terminals checks it afterwards. */
static bool stops_at_terminal(const td_log *log, size_t state, bool is_break) {
    const td_state_evidence *seen = &log->evidence.items[state];
    if (log->stops == TD_STOPS_END && !(is_break && log->numbers_episodes)) return true;
    if (log->marks_endings || seen->left) return false;
    return seen->terminal || (!log->knows_terminals && (log->numbers_episodes || is_break));
}

/* Settles the ending of a step whose own row gives none. */
INLINE void look_at_next_row(td_log *log, td_logged *step, const td_logged *next) {
    const bool stops = td_stops_before(next);
    const bool may_go_on =
        step->next_state == TD_NOT_FOUND ||
        (step->next_state == next->state &&
         (!step->next_point ||
          memcmp(step->next_point, next->point, log->feature_names.count * sizeof(double)) == 0));
    if (!stops && may_go_on) {
        step->next_state = next->state;
        step->next_action = next->action;
        step->next_point = next->point;
        const bool reweighs = next->weight != step->weight;
        if (reweighs && !log->tally.weight_change) log->tally.weight_change = next->line;
        if (reweighs) step->ending = TD_CUT;
        if (next->is_last_state)
            step->ending = stops_at_terminal(log, next->state, false) ? TD_TERMINATED : TD_CUT;
        return;
    }
    log->tally.unended_ids += next->starts_episode && may_go_on;
    if (step->next_state == TD_NOT_FOUND) {
        /* By default, numbered episodes with no flags and no next states are whole. */
        const bool is_whole =
            log->stops ? log->stops == TD_STOPS_END : log->numbers_episodes && !log->marks_endings;
        step->ending = is_whole ? TD_TERMINATED : TD_CUT;
        return;
    }
    td_state_evidence *last = &log->evidence.items[step->next_state];
    step->ending = stops_at_terminal(log, step->next_state, !stops) ? TD_TERMINATED : TD_CUT;
    last->broke_here |= !stops;
    log->tally.breaks += !stops && step->ending == TD_CUT;
}

static void keep_least(uint64_t *least, uint64_t number) {
    if (!*least || number < *least) *least = number;
}

static void count_stop(td_log *log, const td_logged *step, const td_logged *next,
                       td_ending flagged) {
    td_log_tally *tally = &log->tally;
    const uint64_t length = tally->length;
    tally->length = 0;
    tally->longest = td_most(tally->longest, length);
    tally->new_ids += next->starts_episode;
    tally->unflagged_cuts += flagged == TD_RUNNING && step->ending == TD_CUT &&
                             (td_stops_before(next) || next->is_last_state);
    if (flagged == TD_RUNNING && !tally->backwards) tally->backwards = tally->ends_at_once;
    tally->ends_at_once =
        step->starts_episode && flagged == TD_TERMINATED && !next->starts_episode ? step->line : 0;
    if (flagged == TD_CUT) {
        tally->marked_cuts++;
        keep_least(&tally->shortest_marked_cut, length);
        tally->runs_past_cut |= td_has(&log->columns, TD_EPISODE_COLUMN) &&
                                next->state != TD_NOT_FOUND && !next->starts_episode;
    }
    if (step->ending == TD_TERMINATED) {
        tally->terminations++;
        keep_least(&tally->shortest_ended, length);
    }
    if (step->next_state == TD_NOT_FOUND) return;
    td_state_evidence *last = &log->evidence.items[step->next_state];
    last->cut_here |= step->ending == TD_CUT && flagged != TD_CUT;
    last->entered |= flagged == TD_CUT;
    if (step->ending != TD_TERMINATED) return;
    last->terminal = true;
    uint32_t *known = &log->ending_lengths.items[step->next_state];
    *known = !*known || *known == length ? (uint32_t)length : UINT32_MAX;
}

static bool ends_anywhere(const td_log *log) { return log->rewards && log->stops == TD_STOPS_END; }

/* In histories with no rewards or flags, a state that only leads to itself is not left. */
static bool may_absorb(const td_log *log) {
    return log->rewards && log->numbers_episodes && !log->marks_endings && !td_has_points(log);
}

/* Marks the rows that are no steps. The row after each must have been read. */
static td_status find_last_states(const td_log *log, td_logged *row, const td_logged *end,
                                  td_error *error) {
    const bool knows_terminals = log->marks_endings || log->knows_terminals;
    for (; row < end && row->state != TD_NOT_FOUND; row++) {
        const bool is_terminal =
            log->evidence.items[row->state].is_named_terminal ||
            (log->knows_terminals && may_absorb(log) && td_is_terminal(log, row->state));
        if (is_terminal && row->reward != 0 && !log->rewards)
            return td_fail_on_line(
                &log->records, row->line, error,
                "state '%.60s' is terminal, so the reward of its own row would be "
                "lost; move that to the row before, or mark the endings in a column",
                td_name(&log->states, row->state));
        row->is_last_state |= is_terminal || (log->lists_visits && row->ending == TD_RUNNING &&
                                              td_stops_before(row + 1));
        /* An episode that ends in a state that others leave takes one more step, to its end. */
        if (row->is_last_state && !is_terminal && ends_anywhere(log) && knows_terminals) {
            row->is_last_state = false;
            row->pays_nothing = true;
            row->ending = TD_TERMINATED;
        }
    }
    return TD_OK;
}

static td_status look_up_new_states(td_log *log, td_error *error) {
    for (size_t state = log->reward_into.count; state < td_name_count(&log->states); state++) {
        const char *name = td_name(&log->states, state);
        PUSH(log->records.arena, log->reward_into,
             log->rewards ? td_reward_into(log->rewards, name) : 0);
        log->evidence.items[state].is_named_terminal = td_is_named_terminal(log->terminals, name);
    }
    return TD_OK;
}

static void pay(const td_log *log, td_logged *step, const td_logged *end) {
    for (; step < end; step++)
        step->reward = step->pays_nothing ? 0
                       : step->next_state == TD_NOT_FOUND
                           ? log->rewards->each_step
                           : log->reward_into.items[step->next_state];
}

INLINE void settle_step(td_log *log, td_logged *step, const td_logged *next, bool absorbs) {
    td_state_evidence *here = &log->evidence.items[step->state];
    const td_ending flagged = step->ending;
    if (absorbs && flagged == TD_RUNNING &&
        step->state == (step->next_state == TD_NOT_FOUND ? next->state : step->next_state))
        here->stays = true;
    else
        here->left = true;
    log->tally.steps++;
    log->tally.length++;
    if (flagged == TD_RUNNING) look_at_next_row(log, step, next);
    if (flagged == TD_RUNNING && step->next_state != TD_NOT_FOUND)
        log->evidence.items[step->next_state].entered = true;
    if (RARELY(log->terminals) && td_evidence_of(log, step->next_state).is_named_terminal)
        step->ending = TD_TERMINATED;
    if (step->ending != TD_RUNNING) count_stop(log, step, next, flagged);
}

td_status td_read_steps(td_log *log, const td_logged **steps, size_t *count, td_error *error) {
    td_logged *const rows = log->rows, *step = rows;
    const size_t kept = log->held - log->given;
    const bool absorbs = may_absorb(log);
    *steps = memmove(rows, rows + log->given, kept * sizeof *rows);
    log->held = COUNT_OF(log->rows);
    if (kept && rows[kept - 1].state == TD_NOT_FOUND)
        for (size_t i = kept; i < log->held; i++) rows[i] = td_no_row;
    else
        TRY(td_read_rows(log, rows + kept, rows + log->held, error));
    TRY(td_reserve_evidence(log, error));
    if (log->rewards || log->terminals) {
        TRY(look_up_new_states(log, error));
        TRY(find_last_states(log, rows, rows + TD_LOG_BLOCK + 1, error));
    }
    if (td_has_stops(log)) TRY(td_watch_stops(log, rows, rows + TD_LOG_BLOCK, error));
    for (; step < rows + TD_LOG_BLOCK && step->state != TD_NOT_FOUND; step++) {
        if (!step->is_last_state) {
            settle_step(log, step, step + 1, absorbs);
            continue;
        }
        log->tally.last_states++;
        log->tally.unflagged_cuts += step->starts_episode && !td_is_terminal(log, step->state);
    }
    *count = log->given = (size_t)(step - rows);
    if (log->rewards) pay(log, rows, step);
    return TD_OK;
}

/* ---- What only the whole log shows ---- */

#define EACH_STATE(s, log)                                                                         \
    for (td_state_evidence * (s) = (log)->evidence.items;                                          \
         (s) < (log)->evidence.items + td_name_count(&(log)->states); (s)++)

/* Numbered episodes end in any state that is never left. With no numbers, such a state may just not
 * have been sampled, so it is terminal only if the rows break at such states and nowhere else.
 * Returns whether the first reading had them all right. */
static bool settle_terminals(td_log *log) {
    bool breaks_elsewhere = false, was_right = !ends_anywhere(log);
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
    if (!isnan(log->horizon)) return TD_OK; /* it was judged before that was set */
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
    if (!log->tally.terminations && !isnan(log->horizon))
        return td_fail(error,
                       "%s has endings only at its last step, where it does not show what follows "
                       "the other rows; add a next_state column, or use a --gamma below 1",
                       name);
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
