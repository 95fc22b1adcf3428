#include "io/log.h"

#include <math.h>
#include <strings.h>

static td_status read_episode(td_log *log, td_logged *row, td_error *error) {
    td_field episode = td_cell_of(&log->columns, TD_EPISODE_COLUMN);
    if (!episode.length && log->episode.count)
        return TD_OK; /* written on an episode's first row only */
    TRY(td_field_name(&log->records, &episode, "episode", error));
    row->starts_episode = episode.length != log->episode.count ||
                          memcmp(episode.text, log->episode.items, episode.length) != 0;
    if (!row->starts_episode) return TD_OK;
    if (td_find_name(&log->unfinished, episode.text, episode.length) != TD_NOT_FOUND)
        return td_fail_at(&log->records, error,
                          "episode '%.60s' comes back after another; sort the rows by episode, or "
                          "give each its own number",
                          episode.text);
    size_t number = 0;
    if (log->episode.count && log->was_running)
        TRY(td_intern(log->records.arena, &log->unfinished, log->episode.items, log->episode.count,
                      &number, error));
    RESERVE(log->records.arena, log->episode, episode.length);
    memcpy(log->episode.items, episode.text, log->episode.count = episode.length);
    return TD_OK;
}

static td_status read_csv(td_log *log, td_logged *row, td_error *error) {
    td_records *r = &log->records;
    const td_columns *c = &log->columns;
    TRY(td_read_row(c, error));
    if (!r->fields.count) return TD_OK;
    const td_field *state = td_cell_at(c, TD_STATE_COLUMN);
    if (state->length <= TD_SHORT_NAME && log->arrived.successor &&
        td_same_key(state->key, log->arrived))
        row->state = log->arrived.successor - 1;
    else if (state->length && td_is_missing(state) && td_has(c, TD_NEXT_COLUMN))
        return td_fail_at(r, error,
                          "as a next state, '%s' means that there is none; rename the state",
                          state->text);
    else
        TRY(td_field_intern(r, state, "state", &log->states, &row->state, error));
    if (log->has_actions && td_cell_at(c, TD_ACTION_COLUMN)->length)
        TRY(td_field_intern(r, td_cell_at(c, TD_ACTION_COLUMN), "action", &log->actions,
                            &row->action, error));
    TRY(td_field_number(r, td_cell_at(c, TD_REWARD_COLUMN), "reward", &row->reward, error));
    if (c->found & TD_ENDING_COLUMNS) TRY(td_row_ending(c, &row->ending, error));
    if (td_has(c, TD_EPISODE_COLUMN)) TRY(read_episode(log, row, error));
    if (!td_has(c, TD_NEXT_COLUMN)) return TD_OK;

    const td_field *next = td_cell_at(c, TD_NEXT_COLUMN);
    if (!td_is_missing(next)) {
        TRY(td_field_intern(r, next, "next state", &log->states, &row->next_state, error));
        log->arrived = (td_name_key){next->key.low, next->key.high, (uint32_t)row->next_state + 1};
        return TD_OK;
    }
    if (!(c->found & TD_ENDING_COLUMNS)) row->ending = TD_TERMINATED;
    if (row->ending == TD_RUNNING)
        return td_fail_at(
            r, error,
            "the next state is missing, but the episode is not done; fill in one or the other");
    return TD_OK;
}

/* One episode a line: state, reward, state, reward ... and perhaps the terminal state. */
static td_status read_book(td_log *log, td_logged *row, td_error *error) {
    td_records *r = &log->records;
    if (log->field + 1 >= r->fields.count) {
        TRY(td_read_filled_record(r, error));
        log->field = 0;
        if (!r->fields.count) return TD_OK;
        if (r->fields.count == 1)
            return td_fail_at(r, error, "'%.60s' has no reward; write an episode like A,0,B,1",
                              r->fields.items[0].text);
    }
    const td_field *fields = r->fields.items + log->field;
    TRY(td_field_intern(r, &fields[0], "state", &log->states, &row->state, error));
    TRY(td_field_number(r, &fields[1], "reward", &row->reward, error));
    log->field += 2;
    if (log->field + 1 >= r->fields.count) row->ending = TD_TERMINATED;
    if (log->field + 1 != r->fields.count) return TD_OK;
    return td_field_intern(r, &fields[2], "state", &log->states, &row->next_state, error);
}

/* CS747: state, action and reward on each line, and a last state alone. */
static td_status read_trajectory(td_log *log, td_logged *row, td_error *error) {
    td_records *r = &log->records;
    TRY(td_read_filled_record(r, error));
    if (!r->fields.count) return TD_OK;
    row->is_last_state = r->fields.count == 1;
    if (!row->is_last_state && r->fields.count != 3)
        return td_fail_at(r, error, "the line has %zu fields; write state, action and reward",
                          r->fields.count);
    TRY(td_field_intern(r, &r->fields.items[0], "state", &log->states, &row->state, error));
    if (row->is_last_state) return TD_OK;
    TRY(td_field_intern(r, &r->fields.items[1], "action", &log->actions, &row->action, error));
    return td_field_number(r, &r->fields.items[2], "reward", &row->reward, error);
}

/* It starts with the number of states, the number of actions and gamma, a line each. */
static td_status try_trajectory(td_log *log, td_error *error) {
    td_records *r = &log->records;
    r->separator = TD_BLANKS;
    for (int line = 0; line < 3; line++) {
        TRY(td_read_filled_record(r, error));
        if (r->fields.count != 1 || !td_is_number(r->fields.items[0]) ||
            (line < 2 && strchr(r->fields.items[0].text, ',')))
            return TD_OK;
    }
    TRY(td_field_number(r, &r->fields.items[0], "gamma", &log->gamma, error));
    if (log->gamma < 0 || log->gamma > 1)
        return td_fail_at(r, error, "gamma is %g; use 0 to 1", log->gamma);
    log->read = read_trajectory;
    log->has_actions = true;
    return TD_OK;
}

/* Lines of a single field above the first episode are a title. */
static td_status try_book(td_log *log, td_error *error) {
    td_records *r = &log->records;
    for (int titles = 0; titles < 100; titles++) {
        const td_position start = r->next;
        bool is_title = true;
        for (const char *separator = ";\t|,"; *separator; separator++) {
            r->next = start;
            r->separator = *separator;
            TRY(td_read_filled_record(r, error));
            is_title = is_title && r->fields.count == 1;
            if (r->fields.count < 2 || !td_is_number(r->fields.items[1])) continue;
            log->read = read_book;
            log->marks_endings = log->has_episodes = true;
            return TD_OK;
        }
        if (!is_title) break;
    }
    return TD_OK;
}

td_status td_open_log(td_arena *arena, FILE *file, const char *name, td_log *log, td_error *error) {
    *log = (td_log){.gamma = NAN};
    td_records *r = &log->records;
    TRY(td_start_records(arena, file, name, r, error));
    const td_position start = r->next;
    TRY(td_find_header(r, TD_BIT(TD_STATE_COLUMN) | TD_BIT(TD_REWARD_COLUMN),
                       TD_BIT(TD_ACTION_COLUMN) | TD_BIT(TD_NEXT_COLUMN) |
                           TD_BIT(TD_EPISODE_COLUMN) | TD_BIT(TD_PROBABILITY_COLUMN) |
                           TD_ENDING_COLUMNS,
                       &log->columns, error));
    const unsigned telling = TD_BIT(TD_PROBABILITY_COLUMN) | TD_BIT(TD_NEXT_COLUMN);
    if ((log->columns.found & (telling | TD_BIT(TD_EPISODE_COLUMN))) == telling)
        return td_fail(error,
                       "%s has probabilities, like a transition table; use solve or predict, or if "
                       "it is a log rename that column",
                       name);
    if (log->columns.found) {
        log->read = read_csv;
        log->has_actions = td_has(&log->columns, TD_ACTION_COLUMN);
        log->marks_endings = log->columns.found & TD_ENDING_COLUMNS;
        log->has_episodes = log->marks_endings || td_has(&log->columns, TD_EPISODE_COLUMN);
    }
    if (!log->read) TRY(try_trajectory(log, error));
    if (!log->read) {
        r->next = start;
        TRY(try_book(log, error));
    }
    r->can_rewind = false;
    if (log->read) return TD_OK;
    return td_no_header(&log->columns,
                        "columns such as state,reward,next_state,done, or episodes such as A,0,B,1",
                        error);
}

static td_status read_ahead(td_log *log, td_error *error) {
    log->was_running = log->ahead.ending == TD_RUNNING;
    log->ahead = (td_logged){.state = TD_NOT_FOUND,
                             .action = TD_NOT_FOUND,
                             .next_state = TD_NOT_FOUND,
                             .next_action = TD_NOT_FOUND};
    TRY(log->read(log, &log->ahead, error));
    log->ahead.line = td_most(log->records.line, 1);
    return TD_OK;
}

td_status td_read_step(td_log *log, td_logged *step, td_error *error) {
    if (!log->ahead.line) TRY(read_ahead(log, error));
    while (log->ahead.is_last_state) TRY(read_ahead(log, error));
    *step = log->ahead;
    if (step->state == TD_NOT_FOUND) return TD_OK;
    TRY(read_ahead(log, error));
    if (step->ending != TD_RUNNING) return TD_OK;

    const td_logged *next = &log->ahead;
    if (next->state == TD_NOT_FOUND || next->starts_episode) {
        /* Numbered episodes with no flags and no next states can only be whole ones. */
        const bool whole =
            log->has_episodes && !log->marks_endings && step->next_state == TD_NOT_FOUND;
        step->ending = whole ? TD_TERMINATED : TD_CUT;
    } else if (step->next_state == TD_NOT_FOUND || step->next_state == next->state) {
        step->next_state = next->state;
        step->next_action = next->action;
        if (next->is_last_state) step->ending = TD_CUT;
    } else {
        step->ending = TD_CUT;
        log->breaks++;
    }
    return TD_OK;
}
