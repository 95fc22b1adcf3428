#include "io/map.h"

#include "io/map_labels.h"
#include "io/map_symbols.h"
#include "io/map_title.h"

#include <ctype.h>

typedef struct {
    td_map_line survey;
    size_t number;
} title;

typedef struct {
    td_records *records;
    td_map_symbols *symbols; /* optional */
    td_map *map;
    VECTOR(char) text;
    bool has_letters;     /* and not only numbers */
    size_t unsigned_line; /* the first with an exit such as 1, which could be a symbol; or 0 */
    size_t heading_line;  /* the first that has nothing but such exits; or 0 */
    td_map_edges edges;
    size_t first_line, margin; /* of the first row, and the empty cells before it */
    size_t width;              /* 0 until a row is complete */
    size_t cells;              /* in the row being read */
    size_t depth;              /* of open brackets */
    bool lists_strings;        /* the cells are quoted and in brackets, as Python prints them */
    bool spaced;               /* the first row's cells stand apart */
    size_t grouped_line;       /* a line such as "SFF FHG", which may be one row or several; or 0 */
    /* The first row that has an empty line above it, and rows above that; or 0. */
    size_t parted_line;
    bool has_adjacent_rows;
    size_t title_count;
    title titles[TD_MOST_TITLE_LINES]; /* to be judged once the width is known */
} reader;

/* Blanks what Python writes round a list: `lake = array(`, the b of b'S', and `dtype='|S1'`. */
static void blank_python(char *line, bool in_list) {
    const size_t before = strcspn(line, "[");
    if (!line[before] && !in_list) return;
    size_t end = line[before] ? before : 0;
    while (end && line[end - 1] == ' ') end--;
    if (end && strchr("=(", line[end - 1]) && (isalpha((unsigned char)*line) || *line == '_'))
        for (size_t i = 0; i < end; i++)
            if (line[i] != '(') line[i] = ' ';
    char *type = strstr(line, "dtype=");
    if (type) memset(type, ' ', strcspn(type, ")"));
    for (char *c = line; *c; c++)
        if (*c == 'b' && (c[1] == '\'' || c[1] == '"') && (c == line || strchr("[, ", c[-1])))
            *c = ' ';
}

static td_status end_row(reader *m, td_error *error) {
    if (!m->cells) return TD_OK;
    if (m->width && m->cells != m->width)
        return td_fail_at(m->records, error,
                          "the row has %zu cells and the first has %zu; make them equal", m->cells,
                          m->width);
    m->width = m->cells;
    m->cells = 0;
    RESERVE(m->records->arena, m->text, m->text.count + 2); /* a NUL stays after the text */
    m->text.items[m->text.count++] = '\n';
    return TD_OK;
}

static size_t count_cells(const char *from, const char *to) {
    size_t count = 0;
    for (; from < to; from++) count += !strchr(TD_MAP_PUNCTUATION, *from);
    return count;
}

static td_status add_cells(reader *m, const char *from, const char *to, td_error *error) {
    if (m->text.count > TD_MAX_STATES)
        return td_fail_at(m->records, error, "the map has more than %d cells; make it smaller",
                          TD_MAX_STATES);
    RESERVE(m->records->arena, m->text, m->text.count + (size_t)(to - from));
    for (; from < to; from++)
        if (!strchr(TD_MAP_PUNCTUATION, *from)) {
            m->text.items[m->text.count++] = (char)toupper((unsigned char)*from);
            m->cells++;
        }
    return TD_OK;
}

/* Only an empty cell between two others shows: those at the edges are a spreadsheet's margins. */
static bool has_gap(const char *line) {
    size_t separators = 0;
    for (line += strspn(line, TD_MAP_PUNCTUATION); *line; line++) {
        if (strchr(TD_MAP_SEPARATORS, *line))
            separators++;
        else if (strchr(TD_MAP_PUNCTUATION, *line))
            continue;
        else if (separators > 1)
            return true;
        else
            separators = 0;
    }
    return false;
}

static td_status refuse_empty_cell(const reader *m, td_error *error) {
    return td_fail_at(m->records, error, "the row has an empty cell; write . for floor");
}

/* A string of several letters is a row, and a string of one is a cell. */
static td_status read_string(reader *m, const char *from, const char *to, td_error *error) {
    const bool is_row = count_cells(from, to) > 1;
    if (m->depth && to > from &&
        (!count_cells(from, to) || memmem(from, (size_t)(to - from), "  ", 2)))
        return refuse_empty_cell(m, error);
    m->lists_strings = m->lists_strings || m->depth;
    if (is_row) TRY(end_row(m, error));
    TRY(add_cells(m, from, to, error));
    return is_row ? end_row(m, error) : TD_OK;
}

/* Reads a line of map letters and punctuation. A row ends with its line, string or list. */
static td_status read_rows(reader *m, const char *line, td_error *error) {
    if (has_gap(line)) return refuse_empty_cell(m, error);
    size_t cells_at_bracket = 0;
    for (const char *c = line; *c; c++) {
        const char *closing = *c == '"' || *c == '\'' ? strchr(c + 1, *c) : NULL;
        if (closing) {
            TRY(read_string(m, c + 1, closing, error));
            c = closing;
        } else if (*c == '[' || *c == '(') {
            m->depth++;
            cells_at_bracket = m->cells;
        } else if (*c == ']' || *c == ')') {
            m->depth -= m->depth > 0;
            /* [S] alone only marks a cell. */
            if (m->lists_strings || m->cells > cells_at_bracket + 1) TRY(end_row(m, error));
        } else if (*c == ';' && m->depth) {
            TRY(end_row(m, error));
        } else if (m->lists_strings && *c != TD_EXIT && !strchr(TD_MAP_PUNCTUATION, *c)) {
            return td_fail_at(m->records, error,
                              "'%.20s' is outside the list's quotes; write out every row in full, "
                              "and nothing else",
                              c);
        } else {
            TRY(add_cells(m, c, c + 1, error));
        }
    }
    /* NumPy and JSON wrap a long inner list over several lines. */
    return m->lists_strings && m->depth > 1 ? TD_OK : end_row(m, error);
}

static td_status refuse_foreign_letter(const reader *m, const title *line, td_error *error) {
    return td_fail_on_line(
        m->records, line->number, error,
        "'%s' is not a map letter; use S start, G goal, . or F floor, # wall, H hole, C "
        "cliff, T trash%s, or write a comment as '# some words'",
        line->survey.foreign, m->symbols ? " or --set legend=SYMBOL:LETTER,..." : "");
}

static td_status check_titles(reader *m, td_error *error) {
    for (const title *t = m->titles; t < m->titles + m->title_count; t++)
        if (td_could_be_row(&t->survey, m->width, m->spaced))
            return refuse_foreign_letter(m, t, error);
    m->title_count = 0;
    return TD_OK;
}

/* JSON, or headings with a row of other data below them. */
static bool is_another_format(const reader *m, const char *text, const td_map_line *line) {
    const td_map_line *above = m->title_count ? &m->titles[m->title_count - 1].survey : NULL;
    return text[strspn(text, "[ ")] == '{' || m->title_count == TD_MOST_TITLE_LINES ||
           (above && !above->is_comment && 2 * above->words >= above->fields && above->fields > 1 &&
            above->fields == line->fields && line->words < line->fields);
}

static td_status take_exits(reader *m, size_t cells, td_error *error) {
    const td_map_symbols *s = m->symbols;
    for (size_t i = 0; i < s->exits.count; i++)
        PUSH(m->records->arena, m->map->exits, s->exits.items[i]);
    m->has_letters |= s->exits.count < cells;
    if (s->unsigned_exits && !m->unsigned_line) m->unsigned_line = m->records->line;
    if (s->unsigned_exits == cells && !m->heading_line) m->heading_line = m->records->line;
    return TD_OK;
}

static td_status check_numbers(const reader *m, td_error *error) {
    const bool has_digits = m->symbols && m->symbols->has_digits;
    if (!m->unsigned_line && !has_digits) return TD_OK;
    m->records->line = m->heading_line ? m->heading_line
                       : has_digits    ? m->first_line
                                       : m->unsigned_line;
    if (m->heading_line || td_has_labels(&m->edges, has_digits ? 3 : 2))
        return td_fail_at(
            m->records, error, "the numbers could label rows or columns; remove them, or write %s",
            has_digits ? "the cells with nothing between them" : "exits with a sign, such as +1");
    if (has_digits || strpbrk(m->text.items, ".F")) return TD_OK;
    return td_fail_at(m->records, error,
                      "the numbers could be exits or kinds of cell; say which with --set "
                      "legend=0:.,1:#, or write exits with a sign, such as +1");
}

/* Beside semicolons or tabs, a comma between digits is a decimal mark. Where blanks or quotes part
 * the cells it could also group thousands, and the line is refused. */
static bool mend_decimal_commas(char *line) {
    const bool is_decimal = strpbrk(line, ";\t") && !strchr(line, '[');
    bool has_blanks = false, is_quoted = false, is_clear = true;
    for (const char *c = line; *c && c[1]; c++)
        has_blanks |= c[1] == ' ' && c[2] && !strchr(TD_MAP_PUNCTUATION, *c) && c[2] != ',';
    for (char *c = line; *c; c++) {
        is_quoted ^= *c == '"';
        if (*c != ',' || c == line || !isdigit((unsigned char)c[-1]) ||
            !isdigit((unsigned char)c[1]))
            continue;
        if (is_decimal) *c = '.';
        is_clear &= is_decimal || !(has_blanks || is_quoted);
    }
    return is_clear;
}

/* A spreadsheet's margin is the same on every row. Where it is not, blank cells are meant as floor.
 */
static td_status check_margin(reader *m, const char *row, td_error *error) {
    size_t margin = 0;
    for (const char *c = row; *c && strchr(TD_MAP_PUNCTUATION, *c); c++)
        margin += *c == ',' || *c == ';';
    if (!m->first_line) {
        m->first_line = m->records->line;
        m->margin = margin;
    }
    return margin == m->margin || m->depth ? TD_OK : refuse_empty_cell(m, error);
}

/* A # is also a wall, so a comment after a row needs a blank on each side of it, and then words. */
static void cut_comment(char *text) {
    for (char *mark = text; (mark = strstr(mark, "# ")); mark++) {
        if (mark == text || !strchr(" \t", mark[-1])) continue;
        const char *rest = mark + 1 + strspn(mark + 1, " ");
        if (!td_survey_map_line(rest).words || !isalpha((unsigned char)*rest) ||
            (strchr(TD_MAP_LETTERS, toupper((unsigned char)*rest)) &&
             !isalpha((unsigned char)rest[1])))
            continue;
        *mark = '\0';
        if (td_survey_map_line(text).words) *mark = '#'; /* it is all a title */
        return;
    }
}

static td_status read_line(reader *m, char *text, bool *has_cells, bool *is_foreign,
                           td_error *error) {
    td_records *r = m->records;
    blank_python(text, m->depth);
    cut_comment(text);
    const bool has_clear_commas = mend_decimal_commas(text);
    const title typed = {td_survey_map_line(text), r->line};
    title line = typed;
    if (m->symbols) {
        TRY(td_translate_map_line(r->arena, text, m->symbols, error));
        line.survey = td_survey_map_line(m->symbols->line.items);
    }
    const bool has_legend = m->symbols && m->symbols->legend.count;
    *is_foreign = !m->text.count && *(has_legend ? line : typed).survey.foreign &&
                  is_another_format(m, text, &typed.survey);
    if (*is_foreign) return TD_OK;
    if (*line.survey.foreign && !m->text.count) {
        m->titles[m->title_count++] = has_legend ? line : typed;
        return TD_OK;
    }
    if (*line.survey.foreign)
        return !typed.survey.is_comment || td_could_be_row(&line.survey, m->width, m->spaced)
                   ? refuse_foreign_letter(m, &line, error)
                   : TD_OK;
    *has_cells = line.survey.tokens;
    if (!m->width) m->spaced = line.survey.tokens > 1;
    if (line.survey.tokens > 1 && !line.survey.lone_cells) m->grouped_line = r->line;
    if (*has_cells) TRY(check_margin(m, text, error));
    if (*has_cells && m->symbols) {
        td_watch_edges(&m->edges, text);
        TRY(take_exits(m, line.survey.characters, error));
    }
    if (!has_clear_commas)
        return td_fail_at(r, error, "a comma could be within a number; write it like 0.5 or 1000");
    TRY(read_rows(m, m->symbols ? m->symbols->line.items : text, error));
    return m->width ? check_titles(m, error) : TD_OK;
}

static td_status check_map(const reader *m, td_error *error) {
    td_records *r = m->records;
    const char *rows = m->map->rows = m->text.items;
    if (m->grouped_line && m->text.count == m->width + 1)
        return td_fail_on_line(
            r, m->grouped_line, error,
            "this could be one row or several; give each row a line, with no gaps");
    /* An empty line after every row is only double spacing. */
    if (m->parted_line && m->has_adjacent_rows)
        return td_fail_on_line(
            r, m->parted_line, error,
            "an empty line parts this row from those above, as if it began another "
            "map; remove that line, or keep one map");
    if (strchr(rows, 'T') && !strchr(rows, 'G') && !m->map->exits.count)
        return td_fail(error,
                       "%s has no goal, and T is trash, which pays only at a goal; write G for a "
                       "terminal cell",
                       r->name);
    return check_numbers(m, error);
}

static td_status read_lines(reader *m, td_error *error) {
    td_records *r = m->records;
    r->separator = TD_WHOLE_LINE;
    r->can_rewind = false;
    bool is_parted = false; /* from the last row, by an empty line */
    for (size_t idle = 0; idle < TD_MOST_EMPTY_LINES; idle++) {
        const size_t expected_line = r->next.line;
        const bool is_below_rows = m->width && !m->depth;
        TRY(td_read_record(r, error));
        if (!r->fields.count) break;
        bool has_cells = false, is_foreign = false;
        TRY(read_line(m, r->fields.items[0].text, &has_cells, &is_foreign, error));
        if (is_foreign) return TD_OK;
        is_parted |= r->line > expected_line;
        if (!has_cells) continue;
        if (is_below_rows && is_parted && !m->parted_line) m->parted_line = r->line;
        m->has_adjacent_rows |= is_below_rows && !is_parted;
        is_parted = false;
        idle = 0;
    }
    if (r->fields.count)
        return td_fail_at(r, error, "more than %d lines in a row hold no cells; remove them",
                          TD_MOST_EMPTY_LINES);
    if (m->cells) return td_fail_at(r, error, "the list is never closed; add the closing ]");
    /* With no clean row at all, it is a map if some line is mostly map letters. */
    for (const title *t = m->titles; t < m->titles + m->title_count; t++)
        if (!t->survey.words && !t->survey.is_comment &&
            2 * t->survey.map_letters > t->survey.characters)
            return check_titles(m, error);
    return m->width ? check_map(m, error) : TD_OK;
}

td_status td_read_map(td_records *r, const char *legend, td_map *map, td_error *error) {
    td_map_symbols symbols = {0};
    reader m = {r, legend ? &symbols : NULL, .map = map};
    *map = (td_map){0};
    if (legend) TRY(td_read_legend(r->arena, legend, &symbols, error));
    const td_status status = read_lines(&m, error);
    if (m.has_letters || !map->exits.count || symbols.legend.count)
        return m.heading_line ? check_numbers(&m, error) : status;
    map->rows = NULL; /* it has nothing but numbers */
    return TD_OK;
}

bool td_reads_as_map(td_records *r, const char *legend) {
    td_map map = {0};
    return td_read_map(r, legend, &map, &(td_error){""}) == TD_OK && map.rows;
}
