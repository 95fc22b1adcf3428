#include "io/log_lines.h"

#include "io/header.h"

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
    if (log->field + 1 >= r->fields.count)
        row->ending = log->stops == TD_STOPS_CUT ? TD_CUT : TD_TERMINATED;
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
td_status td_try_trajectory(td_log *log, td_error *error) {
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
    if (lines < 2) return TD_OK;
    return td_fail_on_line(r, first_line, error,
                           "the lines are all %zu numbers with no header, so they could be "
                           "episodes or columns; say which with --layout book or --layout "
                           "columns (for a matrix, use solve --layout matrix)",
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

td_status td_try_book(td_log *log, bool is_asked_for, td_error *error) {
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
