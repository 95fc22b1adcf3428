/* A first pass marks every byte that could matter, with vector instructions and few branches. A
 * line whose marks are just its separators, and quotes around whole fields, is then split by those
 * alone. Any other goes to td_split_record. */
#include "io/lines.h"

#include "base/simd.h"

enum { BLOCK = 64, PART = sizeof(sixteen_bytes), MARKS_AT_ONCE = 8 };

/* A blank matters only beside an edge of its field. At the edge of a block, it is taken to. */
INLINE uint64_t mark_block(const char *block, char separator) {
    uint64_t edges = 0, blanks = 0, others = 0;
    UNROLL
    for (size_t i = 0; i < BLOCK; i += PART) {
        const sixteen_bytes bytes = load_bytes(block + i);
        edges |=
            (uint64_t)byte_flags((bytes == (int8_t)separator) | (bytes == '\n') | (bytes == '\r'))
            << i;
        blanks |= (uint64_t)byte_flags((bytes == ' ') | (bytes == '\t') | (bytes == (int8_t)0xc2) |
                                       (bytes == (int8_t)0xa0))
                  << i;
        others |= (uint64_t)byte_flags((bytes == '"') | (bytes == 0)) << i;
    }
    return edges | others | (blanks & (edges << 1 | edges >> 1 | 1 | UINT64_C(1) << (BLOCK - 1)));
}

/* The byte after the last is a NUL, so the last mark is never a separator or a line's end. */
static void find_marks(const char *text, size_t size, char separator, uint16_t *marks) {
    for (size_t at = 0; at <= size; at += BLOCK) {
        uint64_t bits = mark_block(text + at, separator);
        uint16_t *const end = marks + __builtin_popcountll(bits);
        for (; bits; marks += MARKS_AT_ONCE) { /* those past the end are overwritten */
            UNROLL
            for (size_t i = 0; i < MARKS_AT_ONCE; i++, bits &= bits - 1)
                marks[i] =
                    (uint16_t)(at + (size_t)__builtin_ctzll(bits | UINT64_C(1) << (BLOCK - 1)));
        }
        marks = end;
    }
}

typedef struct {
    const char *bytes;
    char *text;
    const uint16_t *mark; /* the first that has not been passed */
    size_t start;         /* of the line at hand */
} cursor;

/* Moves past the line only if it is plain. */
INLINE bool split_plain_line(cursor *c, td_row_shape shape, bool only_numeric, td_field *fields) {
    const uint16_t *mark = c->mark;
    size_t start = c->start, filled = 0;
    char after = shape.separator;
    if (RARELY(after == TD_BLANKS || c->bytes[start] == '#')) return false;
    for (size_t i = 0; i < shape.width; i++) {
        size_t end = *mark++, next = end + 1;
        if (RARELY(after != shape.separator)) return false;
        after = c->bytes[end];
        if (after == '"' && end == start) {
            while (c->bytes[*mark] == shape.separator || c->bytes[*mark] == ' ') mark++;
            if (c->bytes[*mark] != '"' || mark[1] != *mark + 1) return false;
            start++;
            end = *mark;
            next = end + 2;
            after = c->bytes[end + 1];
            mark += 2;
        }
        filled |= end - start;
        const bool is_kept = !only_numeric || shape.uses[i] == TD_NUMBER_CELLS;
        if (is_kept && end - start > TD_SHORT_NAME && shape.uses[i] == TD_TEXT_CELLS) {
            *fields++ = (td_field){c->text + start, .length = (uint32_t)(end - start)};
        } else if (is_kept) {
            td_set_field_from(fields++, c->text + start, c->bytes + start, end - start);
        }
        c->text[end] = '\0';
        start = next;
    }
    if (after == '\r' && c->bytes[start] == '\n') after = c->bytes[start++], mark++;
    if (RARELY(after != '\n' || !filled)) return false;
    c->mark = mark;
    c->start = start;
    return true;
}

/* Moves past any line. */
static bool split_odd_line(cursor *c, const td_lines *l, td_row_shape shape, bool only_numeric,
                           td_field *fields) {
    const char *end = memchr(c->bytes + c->start, '\n', l->range.end - l->range.start - c->start);
    td_scanner s = {c->bytes + c->start, end, c->text + c->start, .separator = shape.separator};
    td_field *all = only_numeric ? l->spare_row.items : fields;
    const bool is_row = td_split_record(&s, all, shape.width) == shape.width && !s.is_comment &&
                        !s.is_unclosed && s.in + (*s.in == '\r') == end;
    bool is_filled = false;
    for (size_t i = 0; is_row && i < shape.width; i++) {
        is_filled |= all[i].length > 0;
        if (only_numeric && shape.uses[i] == TD_NUMBER_CELLS) *fields++ = all[i];
    }
    c->start = (size_t)(end + 1 - c->bytes);
    while (*c->mark < c->start) c->mark++;
    return is_filled;
}

INLINE void split_marked_lines(td_lines *l, td_row_shape shape, bool only_numeric) {
    const td_byte_range range = l->range;
    const size_t stride = only_numeric ? shape.numeric_count : shape.stride;
    cursor c = {l->bytes, l->text.items, l->marks.items, 0};
    td_field *fields = l->fields.items;
    td_byte_range *row = l->rows.items;
    while (c.start < range.end - range.start) {
        const size_t start = c.start;
        if (RARELY(!split_plain_line(&c, shape, only_numeric, fields))) {
            cursor copy = c; /* which leaves `c` in registers */
            const bool is_row = split_odd_line(&copy, l, shape, only_numeric, fields);
            c = copy;
            if (!is_row) continue;
        }
        *row++ = (td_byte_range){range.start + start, range.start + c.start};
        fields += stride;
    }
    l->rows.count = (size_t)(row - l->rows.items);
    l->fields.count = l->rows.count * stride;
}

td_status td_split_lines(td_arena *arena, td_lines *l, td_row_shape shape, bool only_numeric,
                         td_error *error) {
    const size_t size = l->range.end - l->range.start;
    const size_t most_rows = size / shape.width + 1; /* as each field takes a byte at least */
    RESERVE(arena, l->text, size + BLOCK + TD_NAME_PADDING);
    RESERVE(arena, l->marks, size + BLOCK + MARKS_AT_ONCE);
    RESERVE(arena, l->rows, most_rows);
    RESERVE(arena, l->fields, most_rows * (only_numeric ? shape.numeric_count : shape.stride));
    RESERVE(arena, l->spare_row, shape.width);
    memcpy(l->text.items, l->bytes, size);
    l->text.items[size] = '\0';
    find_marks(l->text.items, size, shape.separator, l->marks.items);
    if (only_numeric)
        split_marked_lines(l, shape, true);
    else
        split_marked_lines(l, shape, false);
    return TD_OK;
}
