/* What the user is told beside a fit's table: how the log was read, and what it lacks. */
#include "drive/log/model.h"
#include "io/stops.h"
#include "report/fit/reports.h"

#include <inttypes.h>

#define NOTE(...) TRY(td_add_note(table, td_format(&table->arena, __VA_ARGS__), error))

static td_status note_states(const td_log *log, td_table *table, td_error *error) {
    enum { MOST_TYPED_NAMES = 1000 }; /* more than that are codes, in which case may well count */
    SCOPED_ARENA(scratch);
    const size_t states = td_name_count(&log->states);
    for (size_t state = 0; log->rewards && state < states; state++)
        if (td_evidence_of(log, state).stays && td_is_terminal(log, state)) {
            NOTE("state '%.60s' only ever leads to itself, so episodes end on entering it; if they "
                 "do not, name the endings with --terminal",
                 td_name(&log->states, state));
            break;
        }
    td_names lowered = {0};
    for (size_t state = 0, first = 0; states <= MOST_TYPED_NAMES && state < states; state++) {
        TRY(td_intern_lowered(&scratch, &lowered, td_name(&log->states, state), &first, error));
        if (first == state) continue;
        NOTE("'%.60s' and '%.60s' differ only in case, and are two states",
             td_name(&log->states, first), td_name(&log->states, state));
        break;
    }
    return TD_OK;
}

static td_status note_stops(const td_fitting *r, td_table *table, td_error *error) {
    const td_log *log = r->log;
    const td_log_tally *tally = &log->tally;
    if (log->rewards && log->numbers_episodes && !log->stops && !log->needs_no_steps &&
        tally->unflagged_cuts)
        NOTE("%" PRIu64 " of %" PRIu64 " episodes stop short of an ending, and count as cut; if "
             "they are over, give --stops end",
             tally->unflagged_cuts,
             tally->unflagged_cuts + tally->terminations + tally->marked_cuts);
    if (r->unusable)
        NOTE("%" PRIu64 " of %" PRIu64
             " rows taught nothing, as the log is cut before their next %s",
             r->unusable, r->steps, r->by_pair && !r->model ? "action" : "state");
    if (td_endings_left_out(log))
        NOTE("the endings at the last step (%" PRIu64
             ") are left out too, as alone they would make "
             "endings look too likely",
             td_endings_left_out(log));
    const td_need need =
        td_leans_to_endings(log, TD_NEEDS_STATE) ? TD_NEEDS_STATE : TD_NEEDS_ACTION;
    if (td_leans_to_endings(log, need) && !log->needs_no_steps)
        NOTE("the values lean toward the endings, as only steps that go on are lost; %s",
             td_cure_for_censoring(log, need));
    return TD_OK;
}

td_status td_add_fit_notes(const td_fitting *r, td_table *table, td_error *error) {
    const td_stop_tally *rows = &r->log->tally.stops;
    if (r->model && r->model->gap)
        NOTE("%s, so what depends on that is nan; --init X counts all such gaps as worth X",
             r->model->gap);
    TRY(note_states(r->log, table, error));
    if (rows->duplicates)
        NOTE("rows that repeat the one before at the same time count as further steps (%" PRIu64
             " of them, as on line %zu); remove any that are duplicates",
             rows->duplicates, rows->first_duplicate);
    return note_stops(r, table, error);
}
