#include "io/header.h"

#include "io/headings.h"

#include <ctype.h>

enum { MOST_COLUMNS = 100000, LONGEST_LIST = 150 };

/* Reads the line at `start`. NumPy writes its header after a #. */
static td_status split_line(td_records *r, td_position start, char separator, td_error *error) {
    r->next = start;
    r->separator = separator;
    TRY(td_read_record(r, error));
    if (separator == TD_BLANKS && r->fields.count > 1 && strcmp(r->fields.items[0].text, "#") == 0)
        memmove(r->fields.items, r->fields.items + 1, --r->fields.count * sizeof(td_field));
    return TD_OK;
}

/* Numbers are headings only as pandas writes them, from 0 up. S,1,R,0 is an episode. */
static bool is_data(const td_records *r) {
    const td_field *fields = r->fields.items;
    size_t numbers = 0, counting = 0;
    for (size_t i = 0; i < r->fields.count; i++) {
        numbers += td_is_number(fields[i]);
        counting += fields[i].length &&
                    td_as_column_number(fields[i].text) + !fields->length == i &&
                    isdigit((unsigned char)*fields[i].text);
    }
    if (counting + !fields->length == r->fields.count) return false;
    return numbers == r->fields.count ||
           (r->fields.count > 3 && td_is_number(fields[1]) && td_is_number(fields[3]));
}

static td_status read_as_header(td_header_search *s, td_position start, char separator,
                                td_header_line *line, td_error *error) {
    SCOPED_ARENA(scratch);
    td_records *r = s->records;
    TRY(split_line(r, start, separator, error));
    *line = (td_header_line){.columns.width = r->fields.count,
                             .separator = separator,
                             .is_comment = r->is_comment,
                             .is_quoted = r->starts_quoted,
                             .line = r->line,
                             .start = start,
                             .after = r->next};
    if (!r->fields.count || r->fields.count > MOST_COLUMNS || is_data(r)) return TD_OK;
    const char **headings = NULL;
    ALLOCATE(&scratch, headings, r->fields.count);
    for (size_t i = 0; i < r->fields.count; i++) headings[i] = r->fields.items[i].text;
    return td_give_roles(s, headings, r->fields.count, line, error);
}

/* Tries the line at records->next with each separator, and moves past it. */
static td_status best_reading(td_header_search *s, td_header_line *best, td_error *error) {
    const td_position start = s->records->next;
    *best = (td_header_line){0};
    for (const char *separator = TD_SEPARATORS; *separator; separator++) {
        td_header_line line;
        TRY(read_as_header(s, start, *separator, &line, error));
        const bool splits_first = best->columns.width < 2 && line.columns.width >= 2;
        if (!best->separator || line.known > best->known ||
            (line.known == best->known && splits_first))
            *best = line;
    }
    s->records->next = best->after;
    return TD_OK;
}

static bool is_complete(const td_header_search *s, const td_header_line *line) {
    return line->known && !line->unknown && !(s->rules.required & ~line->columns.found);
}

static td_status read_first_row(td_records *r, const td_header_line *header, td_error *error) {
    r->next = header->after;
    r->separator = header->separator;
    return td_read_data_record(r, error);
}

/* A comment or a sentence may well use the words. It is a header only if the next row fits it. */
static td_status fits_its_rows(td_records *r, const td_header_line *line, bool *fits,
                               td_error *error) {
    TRY(read_first_row(r, line, error));
    const size_t width = line->columns.width;
    *fits = r->fields.count == width ||
            (!line->is_comment && (line->known == width || r->fields.count == width + 1));
    r->next = line->after;
    return TD_OK;
}

/* Rule 4: no line that could be data is skipped as a title. */
static td_status check_titles(const td_header_search *s, td_position start,
                              const td_header_line *header, td_error *error) {
    td_records *r = s->records;
    const td_columns *c = &header->columns;
    const td_role number = td_has(c, TD_REWARD_COLUMN) ? TD_REWARD_COLUMN : TD_VALUE_COLUMN;
    const size_t state_place = *c->parts[TD_STATE_COLUMN].places,
                 number_place = *c->parts[number].places;
    r->next = start;
    r->separator = header->separator;
    while (true) {
        TRY(td_read_filled_record(r, error));
        if (!r->fields.count || r->line >= header->line) return TD_OK;
        const td_field *fields = r->fields.items;
        if (r->fields.count > td_most(state_place, number_place) && fields[state_place].length &&
            (td_has(c, number) ? td_is_number(fields[number_place]) : r->fields.count == c->width))
            return td_fail_at(
                r, error,
                "a row stands above the header on line %zu; move it below, or start it with '# '",
                header->line);
    }
}

/* R's write.table starts each row with a name that has no heading. A row that is one field too
 * long could also end in a stray separator, or hold a decimal comma. */
static td_status find_row_names(const td_header_search *s, const td_header_line *header,
                                bool *has_row_names, td_error *error) {
    td_records *r = s->records;
    TRY(read_first_row(r, header, error));
    if (r->fields.count != header->columns.width + 1) return TD_OK;
    const bool ends_empty = !r->fields.items[r->fields.count - 1].length;
    const size_t first = td_as_column_number(r->fields.items[0].text);
    for (size_t i = 0; i < s->naming.columns.count; i++)
        *has_row_names |= strcmp(s->naming.columns.items[i].heading, TD_ROW_NAMES) == 0;
    *has_row_names |= header->is_quoted && r->starts_quoted && (first || !ends_empty);
    if (*has_row_names || first != 1 || s->naming.layout) return TD_OK;

    const size_t line = r->line;
    TRY(td_read_record(r, error));
    if (!r->fields.count || td_as_column_number(r->fields.items[0].text) != 2) return TD_OK;
    return td_fail_on_line(
        r, line, error,
        "the rows have one field more than the header, and the first could be R's "
        "row names; %s",
        s->rules.naming ? "if it is not, give --layout columns, and if it is, "
                          "--column ignore=row.names"
                        : "give every column a heading");
}

/* Rule 2 again: an everyday heading must fit its column. The first row shows the plain misfits, and
 * io/endings.c judges the rest. */
static void drop_misfits(const td_header_search *s, td_columns *c) {
    const td_records *r = s->records;
    for (td_role role = 0; role < TD_ROLES && r->fields.count >= c->least_width; role++) {
        if (!(c->everyday & TD_BIT(role))) continue;
        const size_t place = *c->parts[role].places;
        const td_field cell = r->fields.items[place];
        bool flag = false, fits = true;
        if (role == TD_TRUNCATED_COLUMN) fits = td_is_flag(&cell, &flag);
        if (role == TD_START_COLUMN) fits = td_is_flag(&cell, &flag) || td_is_number(cell);
        /* Rows that were counted up have no episodes or steps. A patient's visits do. */
        if (role == TD_WEIGHT_COLUMN)
            fits = (!cell.length || td_is_number(cell)) &&
                   !(c->found & (TD_BIT(TD_EPISODE_COLUMN) | TD_BIT(TD_STEP_COLUMN)));
        if (role == TD_STEP_COLUMN)
            fits = !cell.length || td_is_number(cell) || isdigit((unsigned char)*cell.text);
        if (fits) continue;
        c->found &= ~TD_BIT(role);
        c->is_spare[place] = !s->naming.ignores_others;
    }
}

/* Gives `headings` their roles for good. */
static td_status adopt(td_header_search *s, const char **headings, size_t width,
                       td_header_line *header, td_columns *c, td_error *error) {
    td_records *r = s->records;
    TRY(td_give_roles(s, headings, width, header, error));
    *c = header->columns;
    c->headings = headings;
    c->bin_widths = s->bin_widths.items;
    r->line = header->line;
    if (header->contested) {
        const td_role role = (td_role)__builtin_ctz(header->contested);
        if (!s->rules.naming)
            return td_fail_at(r, error, "two columns are both '%s'; rename one",
                              td_role_name(role));
        const td_role named = role == TD_RUN_COLUMN ? TD_EPISODE_COLUMN : role;
        return td_fail_at(r, error,
                          "two columns are both '%s'; choose with --column %s=%s or --column %s=%s",
                          td_role_name(role), td_role_name(named), td_typed_role(c, role).text,
                          td_role_name(named), td_typed_heading(c, header->rivals[role]).text);
    }
    ALLOCATE(r->arena, c->is_spare, width);
    for (size_t i = 0; i < width; i++)
        c->is_spare[i] = !s->taken.items[i] && !s->naming.ignores_others;
    TRY(read_first_row(r, header, error));
    drop_misfits(s, c);
    r->next = header->after;
    r->can_rewind = false;
    if (td_has(c, TD_RUN_COLUMN))
        td_fill_role(c, TD_EPISODE_COLUMN, *c->parts[TD_RUN_COLUMN].places);
    for (td_role role = 0; role < TD_ROLES; role++) {
        const size_t most = td_most_parts(role);
        REFUSE_IF(c->parts[role].count > most, "--column: %u columns are the %s; name at most %zu",
                  c->parts[role].count, td_role_name(role), most);
    }
    return td_place_cells(c, error);
}

static td_status adopt_header(td_header_search *s, td_position start, td_header_line *header,
                              td_columns *c, td_error *error) {
    td_records *r = s->records;
    bool has_row_names = false;
    TRY(check_titles(s, start, header, error));
    TRY(find_row_names(s, header, &has_row_names, error));
    TRY(split_line(r, header->start, header->separator, error));
    const td_name_key state_heading =
        r->fields.items[*header->columns.parts[TD_STATE_COLUMN].places].key;
    const size_t width = r->fields.count + has_row_names;
    const char **headings = NULL;
    ALLOCATE(r->arena, headings, width);
    headings[0] = TD_ROW_NAMES;
    for (size_t i = 0; i < r->fields.count; i++)
        NEED(headings[i + has_row_names] = td_format(r->arena, "%s", r->fields.items[i].text));
    TRY(adopt(s, headings, width, header, c, error));
    c->state_heading = state_heading;
    return TD_OK;
}

static td_error ask_for_roles(unsigned roles, const char *heading) {
    td_error options = {""};
    for (td_role role = 0; role < TD_ROLES; role++)
        if (roles & TD_BIT(role))
            td_set_message(&options, "%s --column %s=%s", options.message, td_role_name(role),
                           heading);
    return options;
}

/* With --layout columns and no header, the columns are named by number. */
static td_status adopt_numbers(td_header_search *s, td_position start, td_columns *c,
                               td_error *error) {
    td_records *r = s->records;
    td_header_line first = {.after = start};
    size_t width = 0;
    for (const char *separator = TD_SEPARATORS; *separator && width < 2; separator++) {
        first.separator = *separator;
        TRY(read_first_row(r, &first, error));
        width = td_least(r->fields.count, MOST_COLUMNS);
    }
    const char **headings = NULL;
    ALLOCATE(r->arena, headings, width);
    for (size_t i = 0; i < width; i++) NEED(headings[i] = td_format(r->arena, "%zu", i + 1));
    TRY(td_give_roles(s, headings, width, &first, error));
    if (first.unknown)
        return td_fail_at(r, error, "the row has %zu columns, so there is no '%.40s'; use 1 to %zu",
                          width, first.unknown, width);
    if (!is_complete(s, &first))
        return td_fail(
            error, "%s has no header, so its columns are numbered from 1; name them with%s",
            r->name, ask_for_roles(s->rules.required & ~first.columns.found, "NUMBER").message);
    TRY(adopt(s, headings, width, &first, c, error));
    c->state_heading =
        (td_name_key){.low = 1}; /* no field has this key: it has a byte, and no length */
    return TD_OK;
}

static td_status list_headings(td_records *r, const td_header_line *line, td_error *list,
                               td_error *error) {
    TRY(split_line(r, line->start, line->separator, error));
    size_t i = 0;
    for (; i < r->fields.count && strlen(list->message) < LONGEST_LIST; i++)
        td_set_message(list, "%s%s'%.30s'", list->message, i ? ", " : "", r->fields.items[i].text);
    if (i < r->fields.count)
        td_set_message(list, "%s and %zu more", list->message, r->fields.count - i);
    return TD_OK;
}

static bool is_ascii(const char *text) {
    while (*text && !(*text & 0x80)) text++;
    return !*text;
}

static td_status explain_no_header(const td_header_search *s, const td_header_line *nearest,
                                   bool is_near, td_error *error) {
    td_records *r = s->records;
    td_error list = {""};
    if (!nearest->columns.width) {
        td_set_message(error, "%s: %s; expected %s", r->name,
                       r->bytes.count ? "found no header" : "the file is empty", s->rules.expected);
        return TD_OK;
    }
    TRY(list_headings(r, nearest, &list, error));
    const unsigned missing = s->rules.required & ~nearest->columns.found & ~s->naming.roles;
    if (nearest->unknown)
        td_set_message(error,
                       "found no single heading '%.40s' among %s; give --column one of those, or "
                       "its number from 1%s",
                       nearest->unknown, list.message,
                       is_ascii(nearest->unknown) ? "" : ", or save the file as UTF-8");
    else if (is_near && missing)
        td_set_message(error, "the header has no '%s' column, only %s; expected %s",
                       td_role_name((td_role)__builtin_ctz(missing)), list.message,
                       s->rules.expected);
    else
        td_set_message(error, "found no header, only %s; expected %s", list.message,
                       s->rules.expected);
    if (s->rules.naming && !nearest->unknown && missing && nearest->columns.records)
        td_set_message(error, "%s; or name the columns with%s", error->message,
                       ask_for_roles(missing, "HEADING").message);
    else if (s->rules.naming && !nearest->unknown)
        td_set_message(error, "%s; or if it has no header, give --layout columns", error->message);
    if (s->rules.naming && !nearest->unknown && missing & TD_BIT(TD_REWARD_COLUMN))
        td_set_message(error, "%s; or if it has no rewards, give --reward", error->message);
    td_blame_line(r->name, nearest->line, error);
    return TD_OK;
}

/* One known word is no sign of a header, as a state may be named S. */
static bool is_nearer(const td_header_line *line, const td_header_line *nearest) {
    const size_t known = line->known > 1 ? line->known : 0,
                 most_known = nearest->known > 1 ? nearest->known : 0;
    if (known != most_known) return known > most_known;
    const bool is_prose = line->is_comment || line->separator == TD_BLANKS,
               was_prose = nearest->is_comment || nearest->separator == TD_BLANKS;
    if (!nearest->columns.width || is_prose == was_prose)
        return line->columns.width > nearest->columns.width;
    return was_prose && line->columns.width > 1;
}

static bool is_json(const td_records *r) {
    const char *text = r->bytes.items + r->next.offset, *end = r->bytes.items + r->bytes.count;
    while (text < end && strchr("[ \t\r\n", *text)) text++;
    return text + 1 < end && *text == '{' && strchr("\" \t\r\n", text[1]);
}

td_status td_find_header(td_records *r, td_header_rules rules, td_columns *columns, bool *is_near,
                         td_error *error) {
    const td_position start = r->next;
    td_header_search s = {.records = r, .rules = rules};
    if (rules.naming) s.naming = *rules.naming;
    *columns = (td_columns){.records = r};
    if (is_json(r))
        return td_fail(error, "%s is JSON, which is not read; save it as text with %s", r->name,
                       rules.expected);
    const bool may_have_none =
        s.naming.layout == TD_LAYOUT_COLUMNS && td_names_only_numbers(&s.naming);
    if (may_have_none && !(rules.required & ~s.naming.roles))
        return adopt_numbers(&s, start, columns, error);

    td_header_line doubtful = {0}, nearest = {0};
    for (size_t titles = 0; titles < TD_MOST_TITLE_LINES; titles++) {
        td_header_line line;
        TRY(best_reading(&s, &line, error));
        if (!line.columns.width) break;
        if (is_nearer(&line, &nearest)) nearest = line;
        if (!is_complete(&s, &line)) continue;
        if (!line.is_comment && line.separator != TD_BLANKS)
            return adopt_header(&s, start, &line, columns, error);
        bool fits = false;
        TRY(fits_its_rows(r, &line, &fits, error));
        if (fits && (!doubtful.separator || doubtful.is_comment)) doubtful = line;
    }
    if (doubtful.separator) return adopt_header(&s, start, &doubtful, columns, error);
    if (may_have_none && nearest.columns.width) return adopt_numbers(&s, start, columns, error);

    *is_near = nearest.known > 1 && !nearest.is_comment && nearest.separator != TD_BLANKS;
    TRY(explain_no_header(&s, &nearest, *is_near, error));
    r->next = start;
    return s.naming.roles || s.naming.layout ? TD_FAILED : TD_OK;
}
