#include "io/transitions.h"

#include "base/number.h"
#include "io/endings.h"
#include "io/header.h"
#include "io/map.h"
#include "io/matrix_file.h"
#include "io/rewards.h"
#include "io/spare.h"
#include "io/spelling.h"

#include <math.h>
#include <strings.h>

enum {
    REQUIRED_ROLES = TD_BIT(TD_STATE_COLUMN) | TD_BIT(TD_NEXT_COLUMN) | TD_BIT(TD_REWARD_COLUMN),
    OPTIONAL_ROLES = TD_BIT(TD_ACTION_COLUMN) | TD_BIT(TD_PROBABILITY_COLUMN) | TD_ENDING_COLUMNS |
                     TD_BIT(TD_WEIGHT_COLUMN) | TD_BIT(TD_GAMMA_COLUMN) | TD_BIT(TD_START_COLUMN),
};

typedef struct {
    const td_field *state, *action, *next, *reward, *probability; /* NULL if the file has none */
    bool terminated;
} row_text;

static td_status keep_spelling(td_arena *arena, const char *text, td_listed_names *names,
                               td_error *error) {
    if (!td_has_exponent(text)) return TD_OK;
    RESERVE(arena, names->spellings, td_name_count(&names->set));
    NEED(names->spellings.items[td_name_count(&names->set) - 1] = td_format(arena, "%s", text));
    return TD_OK;
}

INLINE td_status read_name(td_records *r, const td_field *field, const char *what,
                           td_listed_names *names, uint32_t *number, td_error *error) {
    size_t found = 0;
    const size_t known = td_name_count(&names->set);
    TRY(td_field_intern(r, field, what, &names->set, &found, error));
    *number = (uint32_t)found;
    return found < known ? TD_OK : keep_spelling(r->arena, field->text, names, error);
}

INLINE td_status add_row(td_records *r, td_listing *listing, row_text text, td_error *error) {
    if (listing->rows.count == TD_MAX_OUTCOMES)
        return td_fail_at(r, error, "there are more than %d transitions; use fewer",
                          TD_MAX_OUTCOMES);
    PUSH(r->arena, listing->rows,
         (td_listed){.probability = 1,
                     .next = TD_NOWHERE,
                     .line = r->line & INT32_MAX,
                     .terminated = text.terminated});
    td_listed *row = &listing->rows.items[listing->rows.count - 1];
    TRY(read_name(r, text.state, "state", &listing->states, &row->state, error));
    if (text.action)
        TRY(read_name(r, text.action, "action", &listing->actions, &row->action, error));
    if (!text.terminated || !td_is_missing(text.next))
        TRY(read_name(r, text.next, "next state", &listing->states, &row->next, error));
    if (text.reward) TRY(td_field_number(r, text.reward, "reward", &row->reward, error));
    if (text.probability)
        TRY(td_field_number(r, text.probability, "probability", &row->probability, error));
    if (row->probability < 0 || row->probability > 1 + TD_PROBABILITY_SLACK)
        return td_fail_at(r, error, "the probability is %g; use 0 to 1", row->probability);
    return TD_OK;
}

static const td_field *optional_cell(const td_columns *c, td_role role) {
    return td_has(c, role) ? td_cell_at(c, role) : NULL;
}

/* A state's weight as a start may stand on any of its rows, or on all of them. */
static td_status read_start(const td_columns *c, td_listing *listing, uint32_t state,
                            td_error *error) {
    td_records *r = c->records;
    const td_field *cell = td_cell_at(c, TD_START_COLUMN);
    bool flag = false;
    double weight = 0;
    RESERVE(r->arena, listing->start_weights, state + 1U);
    double *known = &listing->start_weights.items[state];
    td_status status = TD_OK;
    if (td_is_flag(cell, &flag))
        weight = flag;
    else
        status = td_field_number(r, cell, "start", &weight, error);
    if (status == TD_OK && (weight < 0 || (weight > 0 && *known > 0 && weight != *known)))
        status = td_fail_at(r, error, "the start is %g; give each state one weight of 0 or more",
                            weight);
    *known = fmax(*known, weight);
    return td_or_ignore(c, TD_START_COLUMN, status, error);
}

static size_t widen(uint32_t number) { return number == TD_NOWHERE ? TD_NOT_FOUND : number; }

static td_status read_outcome(const td_columns *c, td_listing *listing, td_spares *spares,
                              td_error *error) {
    row_text text = {td_cell_at(c, TD_STATE_COLUMN), optional_cell(c, TD_ACTION_COLUMN),
                     td_cell_at(c, TD_NEXT_COLUMN),
                     .probability = optional_cell(c, TD_PROBABILITY_COLUMN)};
    td_ending ending = TD_RUNNING;
    double weight = 1;
    TRY(td_row_ending(c, !text.next->length, &ending, error));
    text.terminated = ending == TD_TERMINATED;
    if (td_has(c, TD_GAMMA_COLUMN)) TRY(td_row_gamma(c, &listing->gamma, error));
    if (td_has(c, TD_WEIGHT_COLUMN)) TRY(td_row_weight(c, &weight, error));
    td_expect_states(c, &listing->states.set);
    TRY(add_row(c->records, listing, text, error));
    td_listed *row = &listing->rows.items[listing->rows.count - 1];
    row->probability *= weight;
    if (td_has(c, TD_REWARD_COLUMN)) TRY(td_row_reward(c, &row->reward, error));
    if (td_has(c, TD_START_COLUMN)) TRY(read_start(c, listing, row->state, error));
    return td_watch_spares(spares,
                           &(td_logged){row->state, row->action, widen(row->next),
                                        .reward = row->reward, .ending = ending},
                           error);
}

static td_status read_csv(const td_columns *c, td_listing *listing, td_error *error) {
    SCOPED_ARENA(scratch);
    td_spares *spares = NULL;
    TRY(td_check_name_parts(c, error));
    TRY(td_start_spares(&scratch, c, true, &spares, error));
    if (!td_has(c, TD_ACTION_COLUMN))
        TRY(td_intern(c->records->arena, &listing->actions.set, "0", 1, &(size_t){0}, error));
    listing->has_weights = td_has(c, TD_WEIGHT_COLUMN);
    while (true) {
        TRY(td_read_row(c, error));
        if (!c->records->fields.count) break;
        TRY(read_outcome(c, listing, spares, error));
    }
    td_state_evidence *evidence = NULL;
    ALLOCATE(&scratch, evidence, td_name_count(&listing->states.set));
    double excess = 0; /* of the probabilities, over 1 for each state */
    for (size_t i = 0; spares && i < listing->rows.count; i++) {
        const td_listed *row = &listing->rows.items[i];
        excess += row->probability - !evidence[row->state].left;
        evidence[row->state].left = true;
    }
    /* Unless the rows are counts, a missing action would show in that excess. */
    if (!listing->has_weights && (excess < 0.5 || !td_has(c, TD_PROBABILITY_COLUMN)))
        td_rule_out_role(spares, TD_ACTION_COLUMN);
    bool has_start = !td_has(c, TD_START_COLUMN) || !listing->rows.count;
    for (size_t i = 0; i < listing->start_weights.room; i++)
        has_start |= listing->start_weights.items[i] > 0;
    if (!has_start)
        return td_or_ignore(
            c, TD_START_COLUMN,
            td_fail(error, "%s: no state is a start; give one a weight above 0", c->records->name),
            error);
    return td_judge_spares(spares, &listing->states.set, evidence, error);
}

enum { NUM_STATES, NUM_ACTIONS, START, END, TRANSITION, DISCOUNT, MDP_TYPE, EPISODIC, CONTINUING };
static const char *const KEYWORDS[] = {"numStates",  "numActions", "start",   "end",
                                       "transition", "discount",   "mdptype", "episodic",
                                       "continuing", NULL};
static const size_t ARGUMENTS[] = {1, 1, 1, SIZE_MAX, 5, 1, 1, 0, 0};

/* States and actions are numbers below the counts that the file declares. */
static td_status check_number(td_records *r, td_field field, const char *what, double count,
                              td_error *error) {
    double number = 0;
    if (td_parse_number(field.text, true, -0.5, count - 0.5, &number, error) == TD_OK) return TD_OK;
    return td_fail_at(r, error, "the %s is '%.60s'; use a whole number from 0 to %.0f", what,
                      field.text, count - 1);
}

static td_status read_state(td_records *r, td_field field, double count, td_listing *listing,
                            uint32_t *state, td_error *error) {
    TRY(check_number(r, field, "state", count, error));
    return read_name(r, &field, "state", &listing->states, state, error);
}

static td_status read_keyword(td_records *r, size_t keyword, double counts[2], td_listing *listing,
                              td_error *error) {
    const td_field *f = r->fields.items;
    switch (keyword) {
    case NUM_STATES:
    case NUM_ACTIONS: return td_field_number(r, &f[1], KEYWORDS[keyword], &counts[keyword], error);
    case START: return read_state(r, f[1], counts[NUM_STATES], listing, &listing->start, error);
    case DISCOUNT: return td_field_gamma(r, &f[1], &listing->gamma, error);
    case END:
        for (size_t i = 1; i < r->fields.count && strcmp(f[i].text, "-1") != 0; i++) {
            uint32_t state = 0;
            TRY(read_state(r, f[i], counts[NUM_STATES], listing, &state, error));
            PUSH(r->arena, listing->terminals, state);
        }
        return TD_OK;
    case TRANSITION:
        TRY(check_number(r, f[1], "state", counts[NUM_STATES], error));
        TRY(check_number(r, f[2], "action", counts[NUM_ACTIONS], error));
        TRY(check_number(r, f[3], "next state", counts[NUM_STATES], error));
        return add_row(r, listing, (row_text){&f[1], &f[2], &f[3], &f[4], &f[5], false}, error);
    default: return TD_OK;
    }
}

static td_status read_keywords(td_records *r, td_listing *listing, td_error *error) {
    double counts[2] = {TD_MAX_STATES, TD_MAX_STATES};
    for (size_t others = 0; r->fields.count;) {
        size_t keyword = 0;
        if (td_look_up("keyword", r->fields.items[0].text, KEYWORDS, &keyword, error) != TD_OK)
            return td_fail_at(r, error, "%s", error->message);
        if (keyword != END && r->fields.count != ARGUMENTS[keyword] + 1)
            return td_fail_at(r, error, "'%s' has %zu fields after it; give it %zu",
                              KEYWORDS[keyword], r->fields.count - 1, ARGUMENTS[keyword]);
        if (keyword != TRANSITION && ++others > 100)
            return td_fail_at(r, error, "'%s' is repeated too often; give it once",
                              KEYWORDS[keyword]);
        TRY(read_keyword(r, keyword, counts, listing, error));
        TRY(td_read_filled_record(r, error));
    }
    return TD_OK;
}

/* With no rewards of its own, a file has no other way to say that a state is the end, so one that
 * only leads to itself is terminal. */
static td_status pay_rewards(td_arena *arena, const td_rewards *rewards, td_listing *listing,
                             td_error *error) {
    SCOPED_ARENA(scratch);
    const td_names *states = &listing->states.set;
    bool *is_left = NULL;
    ALLOCATE(&scratch, is_left, td_name_count(states));
    for (size_t i = 0; i < listing->rows.count; i++) {
        td_listed *row = &listing->rows.items[i];
        row->reward =
            td_reward_into(rewards, row->next == TD_NOWHERE ? "" : td_name(states, row->next));
        is_left[row->state] |= row->probability > 0 && (row->next != row->state || row->terminated);
    }
    for (uint32_t state = 0; state < td_name_count(states); state++)
        if (!is_left[state]) PUSH(arena, listing->terminals, state);
    return td_check_rewarded(rewards, states, listing->source, error);
}

static td_status read_table(td_records *r, const td_naming *naming, bool lacks_rewards,
                            td_listing *listing, td_table_verdict *verdict, td_error *error) {
    const td_position start = r->next;
    const unsigned optional = lacks_rewards ? TD_BIT(TD_REWARD_COLUMN) : 0;
    const td_header_rules rules = {
        REQUIRED_ROLES & ~optional, OPTIONAL_ROLES | optional, naming,
        lacks_rewards
            ? "columns such as state,next_state,probability, or a matrix, which --layout matrix "
              "insists on"
            : "columns such as state,action,next_state,probability,reward, or a map such as S..G, "
              "or with "
              "--set legend one of other symbols"};
    td_columns columns = {0};
    bool is_near = false;
    if (naming->layout != TD_LAYOUT_MATRIX)
        TRY(td_find_header(r, rules, &columns, &is_near, error));
    if (columns.found && lacks_rewards) TRY(td_check_lacks_rewards(&columns, error));
    if (columns.found) return read_csv(&columns, listing, error);

    r->separator = TD_BLANKS;
    TRY(td_read_filled_record(r, error));
    if (r->fields.count && strcasecmp(r->fields.items[0].text, KEYWORDS[NUM_STATES]) == 0) {
        REFUSE_IF(lacks_rewards, "%s has rewards of its own; leave out --reward", r->name);
        r->can_rewind = false;
        return read_keywords(r, listing, error);
    }
    r->next = start;
    /* A matrix whose states are named `a` or `to` looks like a header that lacks a column. If the
     * file is no matrix either, the message about the header is the useful one. */
    const td_error no_header = *error;
    const td_status status =
        td_read_matrix(r, naming->layout == TD_LAYOUT_MATRIX, !lacks_rewards, listing, error);
    if (status != TD_OK && is_near) *error = no_header;
    TRY(status);
    REFUSE_IF(listing->rows.count && !lacks_rewards,
              "%s is a matrix, which has no rewards; add --reward 1 for each step, or --reward "
              "STATE=1 for entering that state",
              r->name);
    if (!listing->rows.count) *verdict = is_near || lacks_rewards ? TD_FAULTY_TABLE : TD_NO_TABLE;
    return TD_OK;
}

/* For a file that is no table. Unless it is a map, `error` keeps its message. */
static td_status refuse_additions(td_records *r, td_reading reading, td_error *error) {
    if (!td_reads_as_map(r, "")) return TD_FAILED;
    return td_misuse(error, "%s is a map, so %s", r->name,
                     reading.reward ? "--reward has no effect; pay each move with --set step=-1"
                                    : "--terminal has no effect; write G for a terminal cell");
}

td_status td_read_transitions(td_records *r, td_reading reading, td_listing *listing,
                              td_table_verdict *verdict, td_error *error) {
    *listing = (td_listing){.source = r->name, .gamma = NAN, .start = TD_NOWHERE};
    *verdict = TD_TABLE;
    td_naming naming;
    td_rewards *rewards = NULL;
    REFUSE_IF(reading.layout == TD_LAYOUT_BOOK || reading.layout == TD_LAYOUT_JOURNEYS,
              "--layout %s is for logs; use it with fit", td_layout_names[reading.layout]);
    TRY(td_read_naming(r->arena, reading, REQUIRED_ROLES | OPTIONAL_ROLES, "a table", &naming,
                       error));
    REFUSE_IF(reading.stops, "--stops is for logs; use it with fit");
    TRY(td_read_rewards(r->arena, reading.reward, &rewards, error));
    TRY(read_table(r, &naming, rewards, listing, verdict, error));
    if (*verdict != TD_TABLE)
        return rewards || reading.terminal ? refuse_additions(r, reading, error) : TD_OK;
    if (!listing->rows.count) return TD_OK;
    const td_names *states = &listing->states.set;
    TRY(td_check_terminals(reading.terminal, states, r->name, error));
    for (uint32_t state = 0; reading.terminal && state < td_name_count(states); state++)
        if (td_is_named_terminal(reading.terminal, td_name(states, state)))
            PUSH(r->arena, listing->terminals, state);
    TRY(td_check_spelling(listing, error));
    return rewards ? pay_rewards(r->arena, rewards, listing, error) : TD_OK;
}
