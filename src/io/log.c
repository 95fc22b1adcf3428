#include "io/log.h"

#include "base/simd.h"
#include "io/endings.h"
#include "io/header.h"
#include "io/journeys.h"
#include "io/log_lines.h"
#include "io/log_order.h"
#include "io/log_points.h"
#include "io/matrix_file.h"

#include <math.h>

enum {
    ORDER_ROLES = TD_BIT(TD_EPISODE_COLUMN) | TD_BIT(TD_STEP_COLUMN) | TD_BIT(TD_START_COLUMN),
    RARE_AMOUNTS =
        TD_BIT(TD_WEIGHT_COLUMN) | TD_BIT(TD_GAMMA_COLUMN) | TD_BIT(TD_PROPENSITY_COLUMN),
    HEADED_ROLES = TD_BIT(TD_STATE_COLUMN) | TD_BIT(TD_PATH_COLUMN) | TD_BIT(TD_REWARD_COLUMN) |
                   TD_BIT(TD_ACTION_COLUMN) | TD_BIT(TD_NEXT_COLUMN) | TD_ENDING_COLUMNS |
                   TD_BIT(TD_EPISODE_COLUMN) | TD_BIT(TD_STEP_COLUMN) | RARE_AMOUNTS,
};

static td_status read_rare_amounts(td_log *log, td_logged *row, td_error *error) {
    const td_columns *c = &log->columns;
    const td_field *propensity = td_cell_at(c, TD_PROPENSITY_COLUMN);
    TRY(td_row_weight(c, &row->weight, error));
    TRY(td_row_gamma(c, &log->gamma, error));
    if (!log->reads_propensities || td_is_missing(propensity)) return TD_OK;
    TRY(td_field_number(&log->records, propensity, "propensity", &row->propensity, error));
    return row->propensity > 0 && row->propensity <= 1 + TD_PROBABILITY_SLACK
               ? TD_OK
               : td_fail_at(&log->records, error,
                            "the propensity is %g; give the chance that the action had, above 0 "
                            "and up to 1",
                            row->propensity);
}

INLINE td_status read_amounts(td_log *log, td_logged *row, td_error *error) {
    const td_columns *c = &log->columns;
    if (!log->rewards) TRY(td_row_reward(c, &row->reward, error));
    return c->found & RARE_AMOUNTS ? read_rare_amounts(log, row, error) : TD_OK;
}

td_status td_read_amounts(td_log *log, td_logged *row, td_error *error) {
    return read_amounts(log, row, error);
}

/* `none` and `NA` may be names, but what a database writes for an empty cell is not. */
static td_status read_doubtful_state(td_log *log, const td_field *state, td_logged *row,
                                     td_error *error) {
    const td_records *r = &log->records;
    if (strcmp(state->text, "NULL") == 0 || strchr("\\#", *state->text))
        return td_fail_at(r, error, "the state is '%s', which stands for an empty cell; name it",
                          state->text);
    if (td_has(&log->columns, TD_NEXT_COLUMN))
        return td_fail_at(r, error,
                          "as a next state, '%s' means that there is none; rename the state",
                          state->text);
    return td_field_intern(r, state, "state", &log->states, &row->state, error);
}

INLINE td_status read_names(td_log *log, td_logged *row, td_error *error) {
    td_records *r = &log->records;
    const td_columns *c = &log->columns;
    const bool has_next = td_has(c, TD_NEXT_COLUMN);
    const td_field *state = td_cell_at(c, TD_STATE_COLUMN), *next = td_cell_at(c, TD_NEXT_COLUMN);
    td_expect_states(c, &log->states);
    if (state->length <= TD_SHORT_NAME && log->arrived.number_from_1 &&
        td_same_key(state->key, log->arrived))
        row->state = log->arrived.number_from_1 - 1;
    else if (RARELY(state->length && td_is_missing(state)))
        TRY(read_doubtful_state(log, state, row, error));
    else
        TRY(td_field_intern(r, state, "state", &log->states, &row->state, error));
    if (!has_next || td_is_missing(next)) return TD_OK;
    TRY(td_field_intern(r, next, "next state", &log->states, &row->next_state, error));
    log->arrived = (td_name_key){next->key.low, next->key.high, (uint32_t)row->next_state + 1};
    return TD_OK;
}

static td_status read_points(td_log *log, td_logged *row, td_error *error) {
    const td_columns *c = &log->columns;
    row->state = 0;
    TRY(td_read_log_point(log, TD_STATE_COLUMN, &row->point, error));
    if (!td_has(c, TD_NEXT_COLUMN) || td_is_missing(td_cell_at(c, TD_NEXT_COLUMN))) return TD_OK;
    row->next_state = 0;
    return td_read_log_point(log, TD_NEXT_COLUMN, &row->next_point, error);
}

INLINE td_status read_columns(td_log *log, td_logged *row, td_error *error) {
    td_records *r = &log->records;
    const td_columns *c = &log->columns;
    TRY(td_read_row(c, error));
    if (!r->fields.count) return TD_OK;
    TRY(td_has_points(log) ? read_points(log, row, error) : read_names(log, row, error));
    if (log->has_actions && td_cell_at(c, TD_ACTION_COLUMN)->length)
        TRY(td_field_intern(r, td_cell_at(c, TD_ACTION_COLUMN), "action", &log->actions,
                            &row->action, error));
    TRY(read_amounts(log, row, error));
    const bool lacks_next = row->next_state == TD_NOT_FOUND && td_has(c, TD_NEXT_COLUMN);
    /* A named episode's last row may lack its next state, as after SQL's LEAD. */
    const bool may_lack_next =
        td_has(c, TD_EPISODE_COLUMN) && (log->stops || c->found & TD_TERMINAL_COLUMNS);
    return td_row_ending(c, lacks_next && !may_lack_next, &row->ending, error);
}

static td_status read_row_of_columns(td_log *log, td_logged *row, td_error *error) {
    return read_columns(log, row, error);
}

td_status td_read_rows(td_log *log, td_logged *row, const td_logged *end, td_error *error) {
    const bool has_columns = log->read_layout == read_row_of_columns;
    for (; row < end; row++) {
        *row = td_no_row;
        if (log->order) {
            TRY(td_read_ordered_row(log, row, error));
        } else {
            TRY(has_columns ? read_columns(log, row, error) : log->read_layout(log, row, error));
            row->line = log->records.line;
        }
        if (row->state == TD_NOT_FOUND) break;
        if (log->spares && !log->order && (!log->journey || row->starts_episode))
            TRY(td_look_at_spares(log->spares, row, error));
    }
    for (; row < end; row++) *row = td_no_row;
    return TD_OK;
}

static td_status open_columns(td_log *log, td_error *error) {
    td_records *r = &log->records;
    td_columns *c = &log->columns;
    if (td_has(c, TD_PROBABILITY_COLUMN) && td_has(c, TD_NEXT_COLUMN) &&
        !td_has(c, TD_EPISODE_COLUMN))
        return td_fail(error,
                       "%s has probabilities, like a transition table; use solve or predict, or if "
                       "it is a log give --column ignore=%s or --column propensity=%s",
                       r->name, td_typed_role(c, TD_PROBABILITY_COLUMN).text,
                       td_typed_role(c, TD_PROBABILITY_COLUMN).text);
    if (log->rewards) TRY(td_check_lacks_rewards(c, error));
    log->read_layout = read_row_of_columns;
    if (c->state_kind == TD_PATHS) TRY(td_open_paths(log, error));
    if (td_has(c, TD_NEXT_COLUMN)) TRY(td_check_name_parts(c, error));
    if (c->state_kind == TD_POINTS) TRY(td_start_points(log, error));
    if (r->fields.count >= c->least_width) TRY(td_row_gamma(c, &log->gamma, error));
    log->has_actions = td_has(c, TD_ACTION_COLUMN);
    log->marks_endings = c->found & TD_TERMINAL_COLUMNS;
    log->numbers_episodes |=
        (c->found & (TD_BIT(TD_EPISODE_COLUMN) | TD_BIT(TD_START_COLUMN))) != 0;
    log->lists_visits = log->rewards && !log->journey && !td_has(c, TD_NEXT_COLUMN);
    const bool may_be_unsorted = c->found & (TD_BIT(TD_EPISODE_COLUMN) | TD_BIT(TD_STEP_COLUMN)),
               infers_terminals =
                   (td_has(c, TD_NEXT_COLUMN) || log->rewards) && !log->marks_endings,
               may_have_horizon =
                   c->found & TD_ENDING_COLUMNS && !td_has(c, TD_NEXT_COLUMN) && td_has_stops(log);
    if (may_be_unsorted || infers_terminals || may_have_horizon) TRY(td_keep_log(log, error));
    if (c->found & ORDER_ROLES) TRY(td_start_order(log, error));
    return td_start_spares(r->arena, c, false, &log->spares, error);
}

/* Leaves the message for a file that has no other layout either. */
static td_status try_columns(td_log *log, const td_naming *naming, td_error *error) {
    const unsigned required =
        TD_BIT(TD_STATE_COLUMN) | (log->rewards ? 0 : TD_BIT(TD_REWARD_COLUMN));
    const td_header_rules rules = {
        required, HEADED_ROLES | TD_BIT(TD_RUN_COLUMN) | TD_BIT(TD_PROBABILITY_COLUMN), naming,
        log->rewards
            ? "columns such as episode,state or path, or --layout journeys for lines such as A,B,C"
            : "columns such as state,reward,next_state,done, or episodes such as A,0,B,1"};
    TRY(td_find_header(&log->records, rules, &log->columns, &(bool){false}, error));
    return log->columns.found ? open_columns(log, error) : TD_OK;
}

static td_status open_without_rewards(td_log *log, const td_naming *naming, td_error *error) {
    REFUSE_IF(naming->layout == TD_LAYOUT_BOOK,
              "the book's notation has rewards; leave out --reward, or use --layout journeys");
    if (!naming->roles && naming->layout != TD_LAYOUT_COLUMNS)
        TRY(td_try_journeys(log, naming->layout == TD_LAYOUT_JOURNEYS, error));
    if (log->read_layout) return td_keep_log(log, error);
    TRY(try_columns(log, naming, error));
    if (log->read_layout) return TD_OK;
    td_listing matrix = {0};
    if (td_read_matrix(&log->records, false, true, &matrix, &(td_error){""}) == TD_OK &&
        matrix.rows.count)
        return td_fail(error, "%s is a matrix of probabilities, and not a log; use solve",
                       log->records.name);
    return TD_FAILED;
}

static td_status open_with_rewards(td_log *log, const td_naming *naming, td_error *error) {
    td_records *r = &log->records;
    const td_position start = r->next;
    td_error no_header;
    REFUSE_IF(naming->layout == TD_LAYOUT_JOURNEYS,
              "journeys have no rewards; add --reward 1 for each step, or --reward STATE=1 for "
              "entering that state");
    if (naming->layout == TD_LAYOUT_BOOK) {
        td_set_message(&no_header, "%s has no episodes; write one on each line, like A,0,B,1",
                       r->name);
    } else {
        TRY(try_columns(log, naming, error));
        if (log->read_layout) return TD_OK;
        no_header = *error;
        TRY(td_try_trajectory(log, error));
    }
    if (log->read_layout) return TD_OK;
    r->next = start;
    TRY(td_try_book(log, naming->layout == TD_LAYOUT_BOOK, error));
    *error = no_header;
    return log->read_layout ? TD_OK : TD_FAILED;
}

td_status td_open_log(td_arena *arena, FILE *file, const char *name, td_reading reading,
                      td_log *log, td_error *error) {
    *log = (td_log){.gamma = NAN,
                    .stops = reading.stops,
                    .horizons = {NAN, NAN},
                    .date_order = TD_DATE_ORDERS,
                    .terminals = reading.terminal};
    td_naming naming;
    REFUSE_IF(reading.layout == TD_LAYOUT_MATRIX,
              "--layout matrix is for tables; use it with solve");
    TRY(td_read_naming(arena, reading, HEADED_ROLES | ORDER_ROLES | TD_BIT(TD_FEATURES_COLUMN),
                       "a log", &naming, error));
    TRY(td_read_rewards(arena, reading.reward, &log->rewards, error));
    TRY(td_start_records(arena, file, name, &log->records, error));
    TRY((log->rewards ? open_without_rewards : open_with_rewards)(log, &naming, error));
    log->records.can_rewind = false;
    REFUSE_IF(
        td_has_points(log) &&
            (log->terminals || (log->rewards && log->rewards->on_entering.list.count)),
        "features have no states to enter; give no --terminal, and any --reward as one number");
    /* Under --reward, a state that is never left is an ending whatever the other stops are. */
    log->marks_endings |= log->terminals || (log->stops && !log->rewards);
    return TD_OK;
}

td_status td_keep_log(td_log *log, td_error *error) {
    if (log->may_be_read_again) return TD_OK;
    log->may_be_read_again = true;
    return td_set_bookmark(&log->records, error);
}

td_status td_need_next_actions(td_log *log, td_error *error) {
    /* With no column of next states, a row's next state and next action are lost together. */
    log->watches_next_actions = td_has(&log->columns, TD_NEXT_COLUMN);
    return log->watches_next_actions ? td_keep_log(log, error) : TD_OK;
}

td_status td_restart_log(td_log *log, td_error *error) {
    log->must_be_read_again = false;
    log->given = log->held = log->field = log->records.fields.count = 0;
    log->tally = (td_log_tally){0};
    if (log->order && td_restart_order(log)) return TD_OK;
    if (log->spares)
        TRY(td_start_spares(log->records.arena, &log->columns, false, &log->spares, error));
    return td_return_to_bookmark(&log->records, error);
}
