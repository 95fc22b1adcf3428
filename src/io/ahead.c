#include "io/ahead.h"

#include "base/number.h"
#include "base/simd.h"
#include "base/threads.h"
#include "io/fields.h"

/* A chunk's fields should fit in a core's own cache. */
enum { CHUNK_BYTES = 1 << 14, MOST_CHUNKS = 8, BLOCK = sizeof(sixteen_bytes) };

typedef struct {
    td_arena arena;    /* its own, as it grows on another thread */
    const char *bytes; /* in the records, until it has been split */
    td_byte_range range;
    VECTOR(char) text; /* a copy of the bytes, in which each field ends in a NUL */
    VECTOR(td_byte_range) rows;
    VECTOR(td_field) fields;
    td_known_number *known_numbers;
    td_status status;
} chunk;

typedef struct {
    chunk chunks[MOST_CHUNKS];
    size_t count;
    uint64_t end;
} batch;

/* One batch is read while the next is split. */
typedef struct td_batches {
    batch both[2], *current, *coming;
    size_t next_chunk; /* of the current batch */
} batches;

/* Most lines have nothing to trim or unquote. This splits such a one in place, a block at a time,
 * with no branch on a field's length. It gives the next line, or NULL if this one is not plain. */
static char *split_plain_line(char *line, char separator, td_field *fields, size_t width) {
    char *start = line;
    td_field *field = fields;
    if (separator == TD_BLANKS || *line == '#') return NULL;
    for (char *block = line; field < fields + width; block += BLOCK) {
        const sixteen_bytes bytes = load_bytes(block);
        const uint32_t separators = byte_flags(bytes == (int8_t)separator);
        const uint32_t others = byte_flags(bytes < '#') & ~separators; /* signed: past ASCII too */
        char last = '\0';
        for (uint32_t ends = (separators | others) & (others ^ (others - 1)); ends;
             ends &= ends - 1) {
            char *end = block + __builtin_ctz(ends);
            td_set_field(field++, start, (size_t)(end - start));
            last = *end;
            *end = '\0';
            start = end + 1;
        }
        if (!others) continue;
        if (last == '\r') last = *start++;
        return last == '\n' && field == fields + width ? start : NULL;
    }
    return NULL;
}

static bool is_filled(const td_field *fields, size_t width) {
    for (size_t i = 0; i < width; i++)
        if (fields[i].length) return true;
    return false;
}

/* Gives the offset of the line after the one at `offset`. */
static size_t split_line(chunk *c, size_t offset, char separator, td_field *fields, size_t width,
                         bool *is_split) {
    const char *next = split_plain_line(c->text.items + offset, separator, fields, width);
    *is_split = next;
    if (next) return (size_t)(next - c->text.items);

    const char *end = memchr(c->bytes + offset, '\n', c->range.end - c->range.start - offset);
    td_scanner s = {c->bytes + offset, end, c->text.items + offset, .separator = separator};
    *is_split = td_split_record(&s, fields, width) == width && !s.is_comment && !s.is_unclosed &&
                s.in + (*s.in == '\r') == end;
    return (size_t)(end + 1 - c->bytes);
}

/* A number that is not plain is left for the reader, which knows the file's decimal mark. */
static void read_number(chunk *c, td_field *field) {
    field->has_number = td_recall_number(c->known_numbers, field, &field->number);
    if (field->has_number) return;
    field->has_number = td_read_number(field->text, &field->number);
    if (field->has_number) td_remember_number(c->known_numbers, field, field->number);
}

static td_status split_chunk(chunk *c, const td_ahead *a, char separator, td_error *error) {
    USE_C_LOCALE;
    const size_t size = c->range.end - c->range.start, width = a->width;
    c->rows.count = c->fields.count = 0;
    if (!c->known_numbers) ALLOCATE(&c->arena, c->known_numbers, TD_KNOWN_NUMBERS);
    RESERVE(&c->arena, c->text, size + BLOCK + TD_NAME_PADDING);
    memcpy(c->text.items, c->bytes, size);
    for (size_t offset = 0, next = 0; offset < size; offset = next) {
        RESERVE(&c->arena, c->fields, c->fields.count + width + BLOCK);
        td_field *fields = c->fields.items + c->fields.count;
        bool is_split = false;
        next = split_line(c, offset, separator, fields, width, &is_split);
        if (!is_split || !is_filled(fields, width)) continue;
        PUSH(&c->arena, c->rows, (td_byte_range){c->range.start + offset, c->range.start + next});
        c->fields.count += width;
    }
    for (size_t place = 0; place < width && separator != ';'; place++)
        for (size_t i = place; a->is_numeric[place] && i < c->fields.count; i += width)
            read_number(c, &c->fields.items[i]);
    return TD_OK;
}

/* Cuts the bytes after the current batch into chunks of whole lines, and has them split. */
static td_status start_coming_batch(const td_ahead *a, td_error *error) {
    td_records *r = a->records;
    batch *b = a->batches->coming;
    const size_t most = td_has_helpers() ? MOST_CHUNKS : 1;
    const char separator = r->separator;
    b->count = 0;
    b->end = td_most(a->batches->current->end, r->dropped + r->next.offset);
    while (!r->at_end && r->dropped + r->bytes.count < b->end + (most + 1) * CHUNK_BYTES)
        TRY(td_read_more_bytes(r, error));
    while (b->count < most && b->end < r->dropped + r->bytes.count) {
        const char *start = r->bytes.items + (b->end - r->dropped), *end = NULL;
        const size_t left = r->dropped + r->bytes.count - b->end;
        end = start + td_least(left, CHUNK_BYTES);
        while (end > start && end[-1] != '\n') end--;
        if (end == start) { /* the reader takes a line that is so long */
            b->end += td_least(left, CHUNK_BYTES);
            break;
        }
        chunk *c = &b->chunks[b->count++];
        c->bytes = start;
        c->range = (td_byte_range){b->end, b->end + (size_t)(end - start)};
        b->end = c->range.end;
#pragma omp task
        c->status = split_chunk(c, a, separator, &(td_error){""});
    }
    return TD_OK;
}

td_status td_catch_up(td_ahead *a, td_error *error) {
    batches *b = a->batches;
    const td_records *r = a->records;
    const uint64_t place = r->dropped + r->next.offset;
    while (true) {
        for (; a->row != a->rows_end && a->row->start < place; a->row++) a->fields += a->width;
        if (a->row != a->rows_end) return TD_OK;
        if (b->next_chunk < b->current->count) {
            const chunk *c = &b->current->chunks[b->next_chunk++];
            NEED(c->status == TD_OK);
            a->row = c->rows.items;
            a->rows_end = c->rows.count ? a->row + c->rows.count : a->row;
            a->fields = c->fields.items;
            continue;
        }
        if (place < b->current->end || (r->at_end && r->next.offset == r->bytes.count))
            return TD_OK;
#pragma omp taskwait
        batch *spent = b->current;
        b->current = b->coming;
        b->coming = spent;
        b->next_chunk = 0;
        TRY(start_coming_batch(a, error));
    }
}

static void free_chunks(void *object) {
    for (size_t i = 0; i < 2 * MOST_CHUNKS; i++)
        td_arena_clear(&((batches *)object)->both[i % 2].chunks[i / 2].arena);
}

td_status td_start_ahead(td_records *r, size_t width, const bool *is_numeric, td_ahead **ahead,
                         td_error *error) {
    batches *b = NULL;
    ALLOCATE(r->arena, b, 1);
    ALLOCATE(r->arena, *ahead, 1);
    b->current = &b->both[0];
    b->coming = &b->both[1];
    **ahead = (td_ahead){r, width, is_numeric, .batches = b};
    return td_on_clear(r->arena, free_chunks, b, error);
}
