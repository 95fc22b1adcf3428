#include "io/columns.h"

#include <ctype.h>
#include <string.h>

enum { MOST_TITLE_LINES = 100, LONGEST_HEADING = 40 };

/* Without case, spaces or punctuation. Of two columns of one kind, the earlier name here wins. */
static const char *const ALIASES[TD_COLUMN_KINDS][14] = {
    [TD_STATE_COLUMN] = {"state", "idstatefrom", "fromstate", "statefrom", "currentstate", "s",
                         "st", "from", "observation", "obs", "states"},
    [TD_ACTION_COLUMN] = {"action", "idaction", "a", "at", "act", "actions"},
    [TD_REWARD_COLUMN] = {"reward", "r", "rt", "rt1", "rew", "rewards"},
    [TD_NEXT_COLUMN] = {"nextstate", "idstateto", "tostate", "stateto", "newstate", "sp", "st1",
                        "s2", "snext", "sprime", "next", "to", "nextobs"},
    [TD_PROBABILITY_COLUMN] = {"probability", "prob", "p"},
    [TD_DONE_COLUMN] = {"done", "dones", "isdone"},
    [TD_TERMINATED_COLUMN] = {"terminated", "terminal", "isterminal", "terminals"},
    [TD_TRUNCATED_COLUMN] = {"truncated", "timeout", "timeouts"},
    [TD_ENDING_COLUMN] = {"ending"},
    [TD_EPISODE_COLUMN] = {"episode", "episodeid", "ep", "trajectory", "game", "trial"},
    [TD_VALUE_COLUMN] = {"value", "exact", "v", "q"},
    [TD_GAMMA_COLUMN] = {"gamma", "discount"},
};

/* Returns the heading's rank among the kind's aliases, or TD_NOT_FOUND. */
static size_t rank_of(td_field heading, td_column_kind kind) {
    char plain[LONGEST_HEADING + 1];
    size_t length = 0;
    /* s_t-1 is not s_t+1. */
    if (heading.length > LONGEST_HEADING || strstr(heading.text, "-1")) return TD_NOT_FOUND;
    for (size_t i = 0; i < heading.length; i++) {
        const unsigned char c = (unsigned char)heading.text[i];
        if (isalnum(c)) plain[length++] = (char)tolower(c);
        if (c == '\'' && length && i + 1 == heading.length) plain[length++] = 'p'; /* s' */
    }
    plain[length] = '\0';
    const char *name =
        !strcmp(plain, "statep") || !strcmp(plain, "nextobservation") ? "nextstate" : plain;
    for (size_t rank = 0; ALIASES[kind][rank]; rank++)
        if (strcmp(name, ALIASES[kind][rank]) == 0) return rank;
    return TD_NOT_FOUND;
}

/* Reads the present record as a header. `twice` gets the kinds that two columns have equal claim
 * to. */
static td_columns match(td_records *records, unsigned wanted, unsigned *twice) {
    td_columns c = {.records = records, .width = records->fields.count};
    *twice = 0;
    /* S,1,R,0 is an episode in the book's notation. */
    if (c.width > 3 && td_is_number(records->fields.items[1]) &&
        td_is_number(records->fields.items[3]))
        return c;
    for (td_column_kind kind = 0; kind < TD_COLUMN_KINDS; kind++) {
        size_t best = TD_NOT_FOUND;
        for (size_t i = 0; wanted & TD_BIT(kind) && i < c.width; i++) {
            const size_t rank = rank_of(records->fields.items[i], kind);
            if (rank == TD_NOT_FOUND || rank > best) continue;
            *twice = rank == best ? *twice | TD_BIT(kind) : *twice & ~TD_BIT(kind);
            best = rank;
            c.place[kind] = i;
            c.found |= TD_BIT(kind);
        }
        c.least_width = td_most(c.least_width, c.place[kind] + 1);
    }
    if (td_has(&c, TD_STATE_COLUMN)) c.state_heading = td_cell_at(&c, TD_STATE_COLUMN)->key;
    return c;
}

typedef struct {
    td_columns columns;
    unsigned twice;
    char separator;
    size_t line;
    bool is_comment;
    td_position after;
} candidate;

/* Tries the line at records->next with each separator, and moves past it. */
static td_status best_reading(td_records *records, unsigned wanted, candidate *best,
                              td_error *error) {
    const td_position start = records->next;
    *best = (candidate){0};
    for (const char *separator = ",;\t| "; *separator; separator++) {
        records->next = start;
        records->separator = *separator;
        TRY(td_read_record(records, error));
        if (*separator == TD_BLANKS && records->fields.count > 1 &&
            strcmp(records->fields.items[0].text, "#") == 0)
            memmove(records->fields.items, records->fields.items + 1,
                    --records->fields.count * sizeof(td_field));
        candidate c = {.separator = *separator,
                       .line = records->line,
                       .is_comment = records->is_comment,
                       .after = records->next};
        c.columns = match(records, wanted, &c.twice);
        /* A sentence may well use the words. Headings apart by spaces must all be known. */
        const int known = __builtin_popcount(c.columns.found);
        if (*separator == TD_BLANKS && (size_t)known + 1 < c.columns.width) continue;
        if (!best->separator || known > __builtin_popcount(best->columns.found)) *best = c;
    }
    records->next = best->after;
    return TD_OK;
}

/* What stands above the header is a title, unless it has the shape of a row. */
static td_status check_titles(td_records *records, td_position start, const candidate *header,
                              td_error *error) {
    records->next = start;
    while (true) {
        TRY(td_read_filled_record(records, error));
        if (!records->fields.count || records->line >= header->line) return TD_OK;
        size_t filled = 0, numbers = 0;
        for (size_t i = 0; i < records->fields.count; i++) {
            filled += records->fields.items[i].length > 0;
            numbers += td_is_number(records->fields.items[i]);
        }
        if (numbers && filled == header->columns.width && filled > 2)
            return td_fail_at(
                records, error,
                "a row stands above the header on line %zu; move it below, or start it with '# '",
                header->line);
    }
}

static td_status adopt(td_records *records, td_position start, const candidate *header,
                       td_columns *columns, td_error *error) {
    records->separator = header->separator;
    records->line = header->line;
    if (header->twice)
        return td_fail_at(records, error, "two columns are both '%s'; rename one",
                          ALIASES[__builtin_ctz(header->twice)][0]);
    TRY(check_titles(records, start, header, error));
    *columns = header->columns;
    records->next = header->after;
    records->can_rewind = false;
    return TD_OK;
}

td_status td_find_header(td_records *records, unsigned required, unsigned optional,
                         td_columns *columns, td_error *error) {
    const td_position start = records->next;
    /* NumPy writes its header as a comment, and one parted by spaces may be a title. */
    candidate doubtful = {0};
    int most_known = 1;
    *columns = (td_columns){.records = records};
    for (size_t line = 0; line < MOST_TITLE_LINES; line++) {
        candidate c;
        TRY(best_reading(records, required | optional, &c, error));
        if (!c.columns.width) break;
        const unsigned missing = required & ~c.columns.found;
        if (!missing && !c.is_comment && c.separator != TD_BLANKS)
            return adopt(records, start, &c, columns, error);
        if (!missing && (!doubtful.separator || doubtful.is_comment)) doubtful = c;
        if (missing && __builtin_popcount(c.columns.found) > most_known) {
            most_known = __builtin_popcount(c.columns.found);
            columns->nearest_line = c.line;
            columns->lacking = missing & TD_BIT(TD_NEXT_COLUMN)
                                   ? "next_state"
                                   : ALIASES[__builtin_ctz(missing)][0];
        }
    }
    if (doubtful.separator) {
        records->next = doubtful.after;
        records->separator = doubtful.separator;
        TRY(td_read_filled_record(records, error));
        if (!doubtful.is_comment || records->fields.count == doubtful.columns.width)
            return adopt(records, start, &doubtful, columns, error);
    }
    records->next = start;
    return TD_OK;
}

td_status td_no_header(const td_columns *columns, const char *expected, td_error *error) {
    const char *name = columns->records->name;
    if (columns->lacking)
        return td_fail(error, "%s, line %zu: the header has no '%s' column; expected %s", name,
                       columns->nearest_line, columns->lacking, expected);
    return td_fail(error, "%s: %s; expected %s", name,
                   columns->records->bytes.count ? "found no header" : "the file is empty",
                   expected);
}

/* As where two files have been put end to end. */
static bool repeats_header(const td_columns *c) {
    if (!td_same_key(td_cell_at(c, TD_STATE_COLUMN)->key, c->state_heading)) return false;
    for (td_column_kind kind = 0; kind < TD_COLUMN_KINDS; kind++)
        if (td_has(c, kind) && rank_of(td_cell_of(c, kind), kind) == TD_NOT_FOUND) return false;
    return true;
}

td_status td_read_odd_row(const td_columns *c, bool is_read, td_error *error) {
    td_records *r = c->records;
    for (size_t skipped = 0; skipped < TD_MOST_EMPTY_LINES; skipped++) {
        if (skipped || !is_read) TRY(td_read_record(r, error));
        const size_t count = r->fields.count;
        if (!count) return TD_OK;
        if (r->is_comment) {
            const char *first = r->fields.items[0].text;
            const bool filled = r->separator != TD_BLANKS && count > 1 && r->fields.items[1].length;
            if (count == c->width && (first[1] ? first[1] != ' ' : filled))
                return td_fail_at(r, error,
                                  "'%.60s' could start a comment or a row; put a space after the # "
                                  "of a comment, or quote a name",
                                  first);
            continue;
        }
        if (count < c->least_width)
            return td_fail_at(
                r, error,
                "the row has %zu fields and the header %zu; fill it in, or start it with '# '",
                count, c->width);
        for (size_t i = c->width; i < count; i++)
            if (r->fields.items[i].length)
                return td_fail_at(r, error,
                                  "the row has %zu fields and the header %zu; quote any field that "
                                  "holds the separator",
                                  count, c->width);
        if (!repeats_header(c)) return TD_OK;
    }
    return td_fail_at(r, error, "more than %d lines in a row hold no data; remove them",
                      TD_MOST_EMPTY_LINES);
}

const char *const td_ending_names[] = {"running", "terminated", "cut", NULL};

td_status td_row_ending(const td_columns *c, td_ending *ending, td_error *error) {
    if (td_has(c, TD_ENDING_COLUMN) && td_cell_of(c, TD_ENDING_COLUMN).length) {
        size_t index = 0;
        if (td_look_up("ending", td_cell_of(c, TD_ENDING_COLUMN).text, td_ending_names, &index,
                       error) != TD_OK)
            return td_fail_at(c->records, error, "%s", error->message);
        *ending = (td_ending)index;
        return TD_OK;
    }
    bool done = false, terminated = false, truncated = false;
    TRY(td_row_flag(c, TD_DONE_COLUMN, &done, error));
    TRY(td_row_flag(c, TD_TERMINATED_COLUMN, &terminated, error));
    TRY(td_row_flag(c, TD_TRUNCATED_COLUMN, &truncated, error));
    /* Beside the other flags, `done` means either of them. */
    if (terminated || (done && !truncated && !td_has(c, TD_TERMINATED_COLUMN)))
        *ending = TD_TERMINATED;
    else if (done || truncated)
        *ending = TD_CUT;
    return TD_OK;
}
