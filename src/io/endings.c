/* Where each step of a log ends or cuts its episode. docs/logs.md states the same rules.
 *
 * An ending makes the next state worth 0. A cut stops the episode, and the next state's value still
 * counts. A row may say so itself, or the next row may show it. log_checks.c has what only the
 * whole log shows.
 */
#include "io/endings.h"

#include "io/stops.h"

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
        step->ending = td_stops_are_endings(log) ? TD_TERMINATED : TD_CUT;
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
        if (row->is_last_state && !is_terminal && td_ends_anywhere(log) && knows_terminals) {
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
    if (log->watches_next_actions) td_watch_next_actions(log, rows, step);
    if (log->rewards) pay(log, rows, step);
    return TD_OK;
}
