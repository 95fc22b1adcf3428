#include "io/transitions.h"

#include "base/number.h"

#include <math.h>
#include <strings.h>

typedef struct {
    td_field state, action, next, reward, probability; /* with no text if the file has none */
    bool terminated;
} row_text;

static td_status intern_or_none(td_records *r, td_field field, const char *what, td_names *names,
                                uint32_t *number, td_error *error) {
    size_t found = 0;
    TRY(field.text ? td_field_intern(r, &field, what, names, &found, error)
                   : td_intern(r->arena, names, "0", 1, &found, error));
    *number = (uint32_t)found;
    return TD_OK;
}

static td_status add_row(td_records *r, td_listing *listing, row_text text, td_error *error) {
    td_listed row = {.probability = 1,
                     .next = TD_NOWHERE,
                     .line = (uint32_t)r->line,
                     .terminated = text.terminated};
    if (listing->rows.count == TD_MAX_OUTCOMES)
        return td_fail_at(r, error, "there are more than %d transitions; use fewer",
                          TD_MAX_OUTCOMES);
    TRY(intern_or_none(r, text.state, "state", &listing->states, &row.state, error));
    TRY(intern_or_none(r, text.action, "action", &listing->actions, &row.action, error));
    if (!text.terminated || !td_is_missing(&text.next))
        TRY(intern_or_none(r, text.next, "next state", &listing->states, &row.next, error));
    TRY(td_field_number(r, &text.reward, "reward", &row.reward, error));
    if (text.probability.text)
        TRY(td_field_number(r, &text.probability, "probability", &row.probability, error));
    if (row.probability < 0 || row.probability > 1 + TD_PROBABILITY_SLACK)
        return td_fail_at(r, error, "the probability is %g; use 0 to 1", row.probability);
    PUSH(r->arena, listing->rows, row);
    return TD_OK;
}

static td_status read_gamma(td_records *r, td_field field, td_listing *listing, td_error *error) {
    double gamma = 0;
    TRY(td_field_number(r, &field, "gamma", &gamma, error));
    if (gamma < 0 || gamma > 1 || (!isnan(listing->gamma) && gamma != listing->gamma))
        return td_fail_at(r, error, "gamma is %g; give the whole table one value from 0 to 1",
                          gamma);
    listing->gamma = gamma;
    return TD_OK;
}

static td_field optional_cell(const td_columns *c, td_column_kind kind) {
    return td_has(c, kind) ? td_cell_of(c, kind) : (td_field){0};
}

static td_status read_csv(const td_columns *c, td_listing *listing, td_error *error) {
    while (true) {
        TRY(td_read_row(c, error));
        if (!c->records->fields.count) return TD_OK;
        row_text text = {
            td_cell_of(c, TD_STATE_COLUMN),          optional_cell(c, TD_ACTION_COLUMN),
            td_cell_of(c, TD_NEXT_COLUMN),           td_cell_of(c, TD_REWARD_COLUMN),
            optional_cell(c, TD_PROBABILITY_COLUMN), false};
        td_ending ending = TD_RUNNING;
        TRY(td_row_ending(c, &ending, error));
        text.terminated = ending == TD_TERMINATED;
        if (optional_cell(c, TD_GAMMA_COLUMN).length)
            TRY(read_gamma(c->records, td_cell_of(c, TD_GAMMA_COLUMN), listing, error));
        TRY(add_row(c->records, listing, text, error));
    }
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
    return intern_or_none(r, field, "state", &listing->states, state, error);
}

static td_status read_keyword(td_records *r, size_t keyword, double counts[2], td_listing *listing,
                              td_error *error) {
    const td_field *f = r->fields.items;
    switch (keyword) {
    case NUM_STATES:
    case NUM_ACTIONS: return td_field_number(r, &f[1], KEYWORDS[keyword], &counts[keyword], error);
    case START: return read_state(r, f[1], counts[NUM_STATES], listing, &listing->start, error);
    case DISCOUNT: return read_gamma(r, f[1], listing, error);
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
        return add_row(r, listing, (row_text){f[1], f[2], f[3], f[4], f[5], false}, error);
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

td_status td_read_transitions(td_records *r, td_columns *columns, td_listing *listing, bool *found,
                              td_error *error) {
    *listing = (td_listing){.source = r->name, .gamma = NAN, .start = TD_NOWHERE, .is_typed = true};
    const td_position start = r->next;
    TRY(td_find_header(r,
                       TD_BIT(TD_STATE_COLUMN) | TD_BIT(TD_NEXT_COLUMN) | TD_BIT(TD_REWARD_COLUMN),
                       TD_BIT(TD_ACTION_COLUMN) | TD_BIT(TD_PROBABILITY_COLUMN) |
                           TD_ENDING_COLUMNS | TD_BIT(TD_GAMMA_COLUMN),
                       columns, error));
    *found = columns->found;
    if (*found) return read_csv(columns, listing, error);

    r->separator = TD_BLANKS;
    TRY(td_read_filled_record(r, error));
    *found = r->fields.count && strcasecmp(r->fields.items[0].text, KEYWORDS[NUM_STATES]) == 0;
    r->can_rewind = !*found;
    if (*found) return read_keywords(r, listing, error);
    r->next = start;
    return TD_OK;
}
