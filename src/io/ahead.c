#include "io/ahead.h"

#include "base/number.h"
#include "base/threads.h"
#include "io/fields.h"

#include <math.h>

/* A chunk's fields should fit in a core's own cache. */
enum { CHUNK_BYTES = 1 << 13, MOST_CHUNKS = 16, FEWEST_CONVERSIONS = 1 << 18 };

typedef struct {
    _Alignas(64) td_arena arena; /* its own, as it grows on another thread */
    const char *bytes;           /* in the records, while its task runs */
    td_byte_range range;
    VECTOR(double) numbers; /* of each row's numeric cells in turn; NaN if one is not plain */
    bool has_numbers;
    td_status status;
} chunk;

typedef struct {
    chunk chunks[MOST_CHUNKS];
    size_t count;
    uint64_t end;
} batch;

/* Each thread has its own buffers and cache of numbers. */
typedef struct {
    _Alignas(64) td_arena arena;
    td_lines lines;
    td_known_numbers known;
    uint64_t cells, conversions; /* numbers that it has read, and those that were not known */
} thread_state;

/* One batch is read while the next has its numbers read. */
typedef struct td_batches {
    batch both[2], *current, *coming;
    size_t next_chunk; /* of the current batch */
    td_lines at_hand;
    td_row_shape shape;
    bool needs_help;
    thread_state threads[TD_MOST_READING_THREADS];
} batches;

/* Reads the numbers of `count` fields that lie `stride` apart. One that is not plain is left
 * for the reader, which knows the file's decimal mark. */
static td_status read_numbers(batches *b, td_field *fields, size_t count, size_t stride,
                              td_error *error) {
    enum { DISTANCE = 24, NUMBERS_IN_CACHE = 1 << 12 };
    thread_state *own = &b->threads[td_thread_number()];
    own->cells += count;
    TRY(td_size_known_numbers(&own->arena, &own->known, error));
    const td_known_numbers known = own->known;
    const size_t expected = known.count > NUMBERS_IN_CACHE ? count : 0;
    for (size_t i = 0; i < td_least(expected, DISTANCE); i++)
        __builtin_prefetch(td_place_of_number(&known, &fields[i * stride]));
    for (size_t i = 0; i < count; i++) {
        td_field *field = &fields[i * stride];
        if (i + DISTANCE < expected)
            __builtin_prefetch(td_place_of_number(&known, field + DISTANCE * stride));
        field->has_number = td_recall_number(&known, field, &field->number);
        if (field->has_number) continue;
        own->conversions++;
        field->has_number = td_read_number(field->text, &field->number);
        if (field->has_number) td_remember_number(&own->known, field, field->number);
    }
    return TD_OK;
}

static td_status read_numbers_ahead(batches *b, chunk *c, td_row_shape shape, td_error *error) {
    USE_C_LOCALE;
    td_lines *l = &b->threads[td_thread_number()].lines;
    l->bytes = c->bytes;
    l->range = c->range;
    TRY(td_split_lines(&b->threads[td_thread_number()].arena, l, shape, true, error));
    TRY(read_numbers(b, l->fields.items, l->fields.count, 1, error));
    RESERVE(&c->arena, c->numbers, l->fields.count);
    for (size_t i = 0; i < l->fields.count; i++)
        c->numbers.items[i] = l->fields.items[i].has_number ? l->fields.items[i].number : NAN;
    return TD_OK;
}

/* The reader splits the lines again, as that is faster than fetching their fields from another
 * core.
 */
static td_status take_chunk(td_ahead *a, const chunk *c, td_error *error) {
    const td_records *r = a->records;
    const td_row_shape shape = a->batches->shape;
    td_lines *l = &a->batches->at_hand;
    NEED(c->status == TD_OK);
    l->range = c->range;
    if (l->range.start < r->dropped) return TD_OK;
    l->bytes = r->bytes.items + (l->range.start - r->dropped);
    TRY(td_split_lines(r->arena, l, shape, false, error));
    for (size_t place = 0, i = 0; place < shape.width;
         i += shape.uses[place++] == TD_NUMBER_CELLS) {
        td_field *cell = l->fields.items + place;
        if (shape.uses[place] != TD_NUMBER_CELLS) continue;
        if (!c->has_numbers)
            TRY(read_numbers(a->batches, cell, l->rows.count, shape.stride, error));
        for (size_t row = 0; c->has_numbers && row < l->rows.count; row++, cell += shape.stride) {
            cell->number = c->numbers.items[row * shape.numeric_count + i];
            cell->has_number = !isnan(cell->number);
        }
    }
    a->row = l->rows.items;
    a->rows_end = a->row + l->rows.count;
    a->fields = l->fields.items;
    return TD_OK;
}

/* Cuts the bytes after the current batch into chunks of whole lines, and has any helpers read
 * their numbers. */
static td_status start_coming_batch(const td_ahead *a, td_error *error) {
    td_records *r = a->records;
    batches *all = a->batches;
    batch *b = all->coming;
    const td_row_shape shape = all->shape;
    const thread_state *own = all->threads;
    /* A helper must split the lines too, which pays only where most numbers are new. */
    all->needs_help |= own->conversions > FEWEST_CONVERSIONS && 2 * own->conversions > own->cells;
    const bool is_helped = all->needs_help && td_has_helpers();
    const size_t most = is_helped ? MOST_CHUNKS : 1;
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
        c->has_numbers = is_helped;
        if (!is_helped) continue;
#pragma omp task depend(in : r->bytes)
        c->status = read_numbers_ahead(all, c, shape, &(td_error){""});
    }
    return TD_OK;
}

td_status td_catch_up(td_ahead *a, td_error *error) {
    batches *b = a->batches;
    const td_records *r = a->records;
    const uint64_t place = r->dropped + r->next.offset;
    while (true) {
        for (; a->row != a->rows_end && a->row->start < place; a->row++) a->fields += a->stride;
        if (a->row != a->rows_end) return TD_OK;
        if (b->next_chunk < b->current->count) {
            TRY(take_chunk(a, &b->current->chunks[b->next_chunk++], error));
            continue;
        }
        if (place < b->current->end || (r->at_end && r->next.offset == r->bytes.count))
            return TD_OK;
        if (b->needs_help) td_wait_for_bytes(a->records);
        batch *spent = b->current;
        b->current = b->coming;
        b->coming = spent;
        b->next_chunk = 0;
        TRY(start_coming_batch(a, error));
    }
}

static void free_chunks(void *object) {
    batches *b = object;
    for (size_t i = 0; i < 2 * MOST_CHUNKS; i++)
        td_arena_clear(&b->both[i % 2].chunks[i / 2].arena);
    for (size_t i = 0; i < TD_MOST_READING_THREADS; i++) td_arena_clear(&b->threads[i].arena);
}

td_status td_start_ahead(td_records *r, size_t width, size_t stride, td_cell_use *uses,
                         td_ahead **ahead, td_error *error) {
    batches *b = NULL;
    ALLOCATE(r->arena, b, 1);
    ALLOCATE(r->arena, *ahead, 1);
    b->current = &b->both[0];
    b->coming = &b->both[1];
    size_t count = 0;
    for (size_t place = 0; place < width; place++) {
        /* Beside semicolons, a point may part thousands, and only the reader can tell. */
        if (uses[place] == TD_NUMBER_CELLS && r->separator == ';') uses[place] = TD_KEYED_CELLS;
        count += uses[place] == TD_NUMBER_CELLS;
    }
    b->shape = (td_row_shape){width, stride, uses, count, r->separator};
    **ahead = (td_ahead){r, width, stride, .batches = b};
    return td_on_clear(r->arena, free_chunks, b, error);
}
