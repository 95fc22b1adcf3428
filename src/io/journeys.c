#include "io/journeys.h"

#include "io/endings.h"
#include "io/header.h"

enum { ARROW = '>', MOST_LINES_COMPARED = 1000 };

typedef struct td_journey {
    const td_field *states;
    size_t count;
    bool has_arrows, is_ever_long;

    /* In a path column. */
    td_logged last; /* what the row says of its last state */
    VECTOR(td_field) fields;
    VECTOR(char) text;
} journey;

static td_status give_state(td_log *log, td_logged *row, td_error *error) {
    const journey *j = log->journey;
    td_field state = j->states[log->field++];
    const bool is_last = log->field == j->count;
    if (j->has_arrows && !is_last && state.length &&
        state.text[state.length - 1] == '-') { /* a -> b */
        do state.text[--state.length] = '\0';
        while (state.length && state.text[state.length - 1] == ' ');
        td_set_field(&state, state.text, state.length);
    }
    if (is_last) *row = j->last;
    row->weight = j->last.weight;
    row->starts_episode = log->field == 1;
    if (is_last) log->field = 0;
    return td_field_intern(&log->records, &state, "state", &log->states, &row->state, error);
}

static td_status read_line(td_log *log, td_logged *row, td_error *error) {
    td_records *r = &log->records;
    journey *j = log->journey;
    if (!log->field) {
        TRY(td_read_filled_record(r, error));
        j->states = r->fields.items;
        j->count = r->fields.count;
        /* A data frame pads short journeys. */
        while (j->count > 1 && (strcmp(j->states[j->count - 1].text, "NA") == 0 ||
                                strcmp(j->states[j->count - 1].text, "nan") == 0))
            j->count--;
    }
    return j->count ? give_state(log, row, error) : TD_OK;
}

static td_status split_path(td_log *log, td_error *error) {
    journey *j = log->journey;
    const td_field *path = td_cell_at(&log->columns, TD_STATE_COLUMN);
    RESERVE(log->records.arena, j->text, path->length + 1 + TD_NAME_PADDING);
    RESERVE(log->records.arena, j->fields, 1);
    while (true) {
        td_scanner s = {path->text, path->text + path->length, j->text.items, .separator = ARROW};
        j->count = td_split_record(&s, j->fields.items, j->fields.room);
        if (*s.in) return td_fail_at(&log->records, error, "the path has a line break; remove it");
        if (j->count <= j->fields.room) break;
        RESERVE(log->records.arena, j->fields, j->count);
    }
    j->states = j->fields.items;
    j->is_ever_long |= j->count > 1;
    return TD_OK;
}

/* The row's reward and flags are those of a step from the journey's last state. */
static td_status read_path(td_log *log, td_logged *row, td_error *error) {
    const td_columns *c = &log->columns;
    journey *j = log->journey;
    if (log->field) return give_state(log, row, error);
    TRY(td_read_row(c, error));
    if (!log->records.fields.count) return TD_OK;
    TRY(split_path(log, error));
    j->last = td_no_row;
    TRY(td_read_amounts(log, &j->last, error));
    TRY(td_row_ending(c, false, &j->last.ending, error));
    if (!log->rewards && !log->marks_endings && j->last.ending == TD_RUNNING)
        j->last.ending = TD_TERMINATED;
    j->last.is_last_state = log->rewards && j->last.ending == TD_RUNNING;
    return give_state(log, row, error);
}

static td_status start_journeys(td_log *log, bool has_arrows, td_error *error) {
    ALLOCATE(log->records.arena, log->journey, 1);
    *log->journey = (journey){.has_arrows = has_arrows, .last = td_no_row};
    log->journey->last.is_last_state = log->numbers_episodes = true;
    return TD_OK;
}

td_status td_open_paths(td_log *log, td_error *error) {
    const td_columns *c = &log->columns;
    const unsigned stepwise =
        c->named & (TD_BIT(TD_ACTION_COLUMN) | TD_BIT(TD_NEXT_COLUMN) | TD_BIT(TD_STEP_COLUMN) |
                    TD_BIT(TD_START_COLUMN) | TD_BIT(TD_PROPENSITY_COLUMN));
    REFUSE_IF(stepwise,
              "--column %s has no effect on paths, which are whole episodes; leave it out",
              td_role_name((td_role)__builtin_ctz(stepwise)));
    log->columns.found &=
        ~(TD_BIT(TD_ACTION_COLUMN) | TD_BIT(TD_NEXT_COLUMN) | TD_BIT(TD_EPISODE_COLUMN) |
          TD_BIT(TD_STEP_COLUMN) | TD_BIT(TD_RUN_COLUMN) | TD_BIT(TD_PROPENSITY_COLUMN));
    log->read_layout = read_path;
    return start_journeys(log, true, error);
}

td_status td_judge_paths(const td_log *log, td_error *error) {
    const td_columns *c = &log->columns;
    if (c->state_kind != TD_PATHS || log->journey->is_ever_long ||
        (c->named & TD_BIT(TD_STATE_COLUMN) && !log->rewards))
        return TD_OK;
    const td_typed heading = td_typed_role(c, TD_STATE_COLUMN);
    return td_fail(error,
                   "%s: column '%s' holds no journey such as a > b > c; write them so, or if each "
                   "cell is one state give --column state=%s",
                   log->records.name, heading.text, heading.text);
}

/* How the first line's names recur in later lines, as a journey's do and a header's do not. */
typedef struct {
    td_names names;
    size_t width, recurring;
    bool *recurs; /* [names] */
    bool starts_again, moves, widths_differ, has_words;
    uint64_t number_columns; /* a bit for each of the first places that holds only numbers */
} first_line;

static void compare_line(const td_records *r, first_line *first) {
    for (size_t i = 0; i < td_least(r->fields.count, 64); i++)
        if (first->number_columns >> i & 1 && !td_is_number(r->fields.items[i]))
            first->number_columns ^= UINT64_C(1) << i;
    bool is_copy = r->fields.count == first->width; /* as a header that is repeated is */
    for (size_t i = 0, fresh = 0; is_copy && i < r->fields.count; i++) {
        const size_t name =
            td_find_name(&first->names, r->fields.items[i].text, r->fields.items[i].length);
        is_copy = name <= fresh && (name == i || td_name_count(&first->names) < first->width);
        fresh += name == fresh;
    }
    first->widths_differ |= r->fields.count != first->width;
    for (size_t i = 0; i < r->fields.count && !is_copy; i++) {
        const size_t name =
            td_find_name(&first->names, r->fields.items[i].text, r->fields.items[i].length);
        if (name == TD_NOT_FOUND) continue;
        first->recurring += !first->recurs[name];
        first->recurs[name] = true;
        first->starts_again |= !i && !name;
        first->moves |= name != i;
    }
}

/* A table's headings do not come again in its rows, and its columns each keep their own words. */
static td_status are_journeys(td_records *r, bool *are, td_error *error) {
    SCOPED_ARENA(arena);
    first_line first = {.width = r->fields.count};
    for (const td_field *field = r->fields.items; field < r->fields.items + first.width; field++) {
        TRY(td_intern(&arena, &first.names, field->text, field->length, &(size_t){0}, error));
        first.has_words |= !td_is_number(*field);
        if (field - r->fields.items < 64)
            first.number_columns |= (uint64_t)td_is_number(*field) << (field - r->fields.items);
        if (!field->length) return TD_OK;
    }
    ALLOCATE(&arena, first.recurs, first.width);
    for (size_t lines = 0; lines < MOST_LINES_COMPARED && r->next.offset < TD_LONGEST_LINE;
         lines++) {
        TRY(td_read_filled_record(r, error));
        if (!r->fields.count) break;
        compare_line(r, &first);
    }
    const size_t names = td_name_count(&first.names);
    *are = first.has_words &&
           (first.widths_differ ? 2 * first.recurring >= names + (names > 2)
                                : 2 * first.recurring > names && first.starts_again &&
                                      first.moves && !first.number_columns);
    return TD_OK;
}

/* Sets the first separator that parts one of the first lines. */
static td_status find_separator(td_records *r, td_position start, td_error *error) {
    for (const char *separator = ">" TD_SEPARATORS; *separator; separator++) {
        r->next = start;
        r->separator = *separator;
        for (size_t lines = 0; lines < TD_MOST_TITLE_LINES; lines++) {
            TRY(td_read_filled_record(r, error));
            if (r->fields.count > 1) return TD_OK;
            if (!r->fields.count) break;
        }
    }
    return TD_OK;
}

td_status td_try_journeys(td_log *log, bool is_asked_for, td_error *error) {
    td_records *r = &log->records;
    const td_position start = r->next;
    TRY(find_separator(r, start, error));
    const bool has_arrows = r->separator == ARROW;
    r->next = start;
    TRY(td_read_filled_record(r, error));
    bool are = is_asked_for || (has_arrows && r->fields.count > 1);
    for (size_t i = 0; !is_asked_for && has_arrows && i < r->fields.count; i++)
        are &= !strpbrk(r->fields.items[i].text, ";\t|,"); /* those would part columns */
    if (!are && r->fields.count && !(has_arrows && r->fields.count > 1))
        TRY(are_journeys(r, &are, error));
    r->next = start;
    if (!are) return TD_OK;
    log->read_layout = read_line;
    return start_journeys(log, has_arrows, error);
}
