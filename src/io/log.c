#include "io/log.h"

#include "io/endings.h"
#include "io/header.h"
#include "io/log_order.h"

#include <math.h>

const td_logged td_no_row = {TD_NOT_FOUND, TD_NOT_FOUND, TD_NOT_FOUND, TD_NOT_FOUND, .weight = 1};

enum {
    REQUIRED_ROLES = TD_BIT(TD_STATE_COLUMN) | TD_BIT(TD_REWARD_COLUMN),
    ORDER_ROLES = TD_BIT(TD_EPISODE_COLUMN) | TD_BIT(TD_STEP_COLUMN) | TD_BIT(TD_START_COLUMN),
    OPTIONAL_ROLES = TD_BIT(TD_ACTION_COLUMN) | TD_BIT(TD_NEXT_COLUMN) | TD_ENDING_COLUMNS |
                     TD_BIT(TD_EPISODE_COLUMN) | TD_BIT(TD_STEP_COLUMN) | TD_BIT(TD_WEIGHT_COLUMN) |
                     TD_BIT(TD_GAMMA_COLUMN),
};

static td_status read_columns(td_log *log, td_logged *row, td_error *error) {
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
    if (c->found & (TD_BIT(TD_WEIGHT_COLUMN) | TD_BIT(TD_GAMMA_COLUMN))) {
        TRY(td_row_weight(c, &row->weight, error));
        TRY(td_row_gamma(c, &log->gamma, error));
    }
    const td_field *next = td_cell_at(c, TD_NEXT_COLUMN);
    const bool lacks_next = td_has(c, TD_NEXT_COLUMN) && td_is_missing(next);
    if (td_has(c, TD_NEXT_COLUMN) && !lacks_next) {
        TRY(td_field_intern(r, next, "next state", &log->states, &row->next_state, error));
        log->arrived = (td_name_key){next->key.low, next->key.high, (uint32_t)row->next_state + 1};
    }
    return td_row_ending(c, lacks_next, &row->ending, error);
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
    TRY(td_field_gamma(r, &r->fields.items[0], &log->gamma, error));
    log->read_layout = read_trajectory;
    log->has_actions = true;
    return TD_OK;
}

/* Several lines of numbers, all of one width, may as well be columns that have no header. */
static td_status check_not_columns(td_records *r, td_error *error) {
    const size_t width = r->fields.count, first_line = r->line;
    size_t lines = 0;
    for (; r->fields.count && lines < TD_MOST_TITLE_LINES; lines++) {
        if (r->fields.count != width) return TD_OK;
        for (size_t i = 0; i < width; i++) {
            const td_field cell = r->fields.items[i];
            const bool is_true_or_false = cell.length > 3 && td_is_flag(&cell, &(bool){false});
            if (!td_is_number(cell) && !is_true_or_false) return TD_OK;
        }
        TRY(td_read_filled_record(r, error));
    }
    r->line = first_line;
    return lines < 2 ? TD_OK
                     : td_fail_at(r, error,
                                  "the lines are all %zu numbers with no header, so they could be "
                                  "episodes or columns; say which with --layout book or --layout "
                                  "columns",
                                  width);
}

/* A line above the first episode is a title, unless it could be an episode parted by spaces. */
static td_status check_title(td_records *r, td_position start, td_error *error) {
    r->next = start;
    r->separator = TD_BLANKS;
    TRY(td_read_filled_record(r, error));
    bool alternates = r->fields.count >= 4;
    for (size_t i = 1; i < r->fields.count; i += 2) alternates &= td_is_number(r->fields.items[i]);
    return alternates ? td_fail_at(r, error,
                                   "the line could be an episode; write it with commas, like "
                                   "A,0,B,1, or start it with '# '")
                      : TD_OK;
}

static td_status try_book(td_log *log, bool is_asked_for, td_error *error) {
    td_records *r = &log->records;
    for (int titles = 0; titles < TD_MOST_TITLE_LINES; titles++) {
        const td_position start = r->next;
        bool is_title = true;
        for (const char *separator = ";\t|,"; *separator; separator++) {
            r->next = start;
            r->separator = *separator;
            TRY(td_read_filled_record(r, error));
            is_title = is_title && r->fields.count == 1;
            if (r->fields.count < 2 || !td_is_number(r->fields.items[1])) continue;
            if (!is_asked_for) TRY(check_not_columns(r, error));
            r->next = start;
            r->fields.count = 0;
            log->read_layout = read_book;
            log->marks_endings = true;
            return TD_OK;
        }
        if (!is_title) break;
        TRY(check_title(r, start, error));
    }
    return TD_OK;
}

static td_status open_columns(td_log *log, td_error *error) {
    td_records *r = &log->records;
    td_columns *c = &log->columns;
    if (td_has(c, TD_PROBABILITY_COLUMN) && td_has(c, TD_NEXT_COLUMN) &&
        !td_has(c, TD_EPISODE_COLUMN))
        return td_fail(error,
                       "%s has probabilities, like a transition table; use solve or predict, or if "
                       "it is a log give --column ignore=%s",
                       r->name, td_typed_role(c, TD_PROBABILITY_COLUMN).text);
    if (td_has(c, TD_NEXT_COLUMN)) TRY(td_check_name_parts(c, error));
    if (r->fields.count >= c->least_width) TRY(td_row_gamma(c, &log->gamma, error));
    log->read_layout = read_columns;
    log->has_actions = td_has(c, TD_ACTION_COLUMN);
    log->marks_endings = c->found & TD_TERMINAL_COLUMNS;
    log->numbers_episodes = c->found & (TD_BIT(TD_EPISODE_COLUMN) | TD_BIT(TD_START_COLUMN));
    log->may_be_read_again = c->found & (TD_BIT(TD_EPISODE_COLUMN) | TD_BIT(TD_STEP_COLUMN)) ||
                             (td_has(c, TD_NEXT_COLUMN) && !log->marks_endings);
    if (log->may_be_read_again) TRY(td_set_bookmark(r, error));
    if (c->found & ORDER_ROLES) TRY(td_start_order(log, error));
    return td_start_spares(r->arena, c, false, &log->spares, error);
}

td_status td_open_log(td_arena *arena, FILE *file, const char *name, td_reading reading,
                      td_log *log, td_error *error) {
    *log = (td_log){.gamma = NAN};
    td_records *r = &log->records;
    td_naming naming;
    td_error no_header;
    TRY(td_read_naming(arena, reading, REQUIRED_ROLES | OPTIONAL_ROLES | ORDER_ROLES, "a log",
                       &naming, error));
    TRY(td_start_records(arena, file, name, r, error));
    const td_position start = r->next;
    if (naming.layout == TD_LAYOUT_BOOK) {
        td_set_message(&no_header, "%s has no episodes; write one on each line, like A,0,B,1",
                       name);
    } else {
        const td_header_rules rules = {
            REQUIRED_ROLES, OPTIONAL_ROLES | TD_BIT(TD_RUN_COLUMN) | TD_BIT(TD_PROBABILITY_COLUMN),
            &naming, "columns such as state,reward,next_state,done, or episodes such as A,0,B,1"};
        TRY(td_find_header(r, rules, &log->columns, &(bool){false}, error));
        if (log->columns.found) return open_columns(log, error);
        no_header = *error;
        TRY(try_trajectory(log, error));
    }
    if (!log->read_layout) {
        r->next = start;
        TRY(try_book(log, naming.layout == TD_LAYOUT_BOOK, error));
    }
    r->can_rewind = false;
    if (!log->read_layout) *error = no_header;
    return log->read_layout ? TD_OK : TD_FAILED;
}

td_status td_restart_log(td_log *log, td_error *error) {
    log->must_be_read_again = false;
    log->ahead.line = 0;
    log->tally = (td_log_tally){0};
    if (log->order && td_restart_order(log)) return TD_OK;
    TRY(td_start_spares(log->records.arena, &log->columns, false, &log->spares, error));
    return td_return_to_bookmark(&log->records, error);
}
