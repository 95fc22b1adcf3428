#include "io/records.h"

#include <errno.h>
#include <string.h>

enum { CHUNK = 1 << 16, MOST_SPOOLED_GIB = 8 };

void td_blame_line(const char *file, size_t line, td_error *error) {
    td_set_message(error, "%s, line %zu: %s", file, line, error->message);
}

static void close_file(void *file) { fclose(file); }

td_status td_own_file(td_arena *arena, FILE *file, td_error *error) {
    return td_on_clear(arena, close_file, file, error);
}

td_status td_open_file(td_arena *arena, const char *path, FILE **file, td_error *error) {
    *file = fopen(path, "re");
    if (!*file)
        return td_fail(error, "cannot open '%s': %s; check the path", path, strerror(errno));
    return td_own_file(arena, *file, error);
}

td_status td_open_text(td_arena *arena, const char *text, FILE **file, td_error *error) {
    char *copy = text ? td_format(arena, "%s", text) : NULL;
    NEED(*file = copy ? fmemopen(copy, strlen(copy), "r") : NULL);
    return td_own_file(arena, *file, error);
}

/* The copy may never be needed, so a full disk or an endless pipe only gives it up. */
static void spool(td_records *r, const char *bytes, size_t count) {
    r->spooled += count;
    if (r->spool &&
        (r->spooled >> 30 >= MOST_SPOOLED_GIB || fwrite(bytes, 1, count, r->spool) < count))
        r->spool = NULL;
}

void td_wait_for_bytes(td_records *r) {
#pragma omp task if (0) depend(inout : r->bytes)
    {}
}

td_status td_read_more_bytes(td_records *r, td_error *error) {
    td_wait_for_bytes(r);
    const size_t unread = r->bytes.count - r->next.offset;
    if ((r->can_rewind ? r->bytes.count / 2 : unread) > TD_LONGEST_LINE)
        return td_fail_on_line(r, r->next.line, error,
                               "the line is longer than %d MiB; check for an unclosed quote",
                               TD_LONGEST_LINE >> 20);
    if (!r->can_rewind) {
        memmove(r->bytes.items, r->bytes.items + r->next.offset, unread);
        r->bytes.count = unread;
        r->dropped += r->next.offset;
        r->next.offset = 0;
    }
    const size_t wanted = td_most(CHUNK, unread / 2);
    RESERVE(r->arena, r->bytes, r->bytes.count + wanted + 1 + TD_NAME_PADDING);
    RESERVE(r->arena, r->copy, r->bytes.room);
    char *fresh = r->bytes.items + r->bytes.count;
    if (r->shares_file) fseeko(r->file, r->file_offset, SEEK_SET);
    const size_t got = fread(fresh, 1, wanted, r->file);
    if (ferror(r->file)) return td_fail(error, "cannot read '%s': %s", r->name, strerror(errno));
    spool(r, fresh, got);
    r->file_offset += (off_t)got;
    r->at_end = got < wanted;
    r->bytes.count += got;
    fresh[got] = '\n';
    return TD_OK;
}

static bool starts_with(const td_records *r, const char *mark) {
    return r->bytes.count >= strlen(mark) && memcmp(r->bytes.items, mark, strlen(mark)) == 0;
}

static td_status make_room(td_records *r, td_error *error) {
    RESERVE(r->arena, r->bytes, 1);
    RESERVE(r->arena, r->own_fields, 1);
    r->fields.items = r->own_fields.items;
    TRY(td_size_known_numbers(r->arena, &r->known_numbers, error));
    ALLOCATE(r->arena, r->respelled, TD_LONGEST_NUMBER);
    return TD_OK;
}

td_status td_start_records(td_arena *arena, FILE *file, const char *name, td_records *r,
                           td_error *error) {
    *r = (td_records){.arena = arena,
                      .file = file,
                      .name = name,
                      .separator = ',',
                      .next.line = 1,
                      .origin = ftello(file),
                      .can_rewind = true};
    TRY(make_room(r, error));
    TRY(td_read_more_bytes(r, error));
    if (starts_with(r, "\xff\xfe") || starts_with(r, "\xfe\xff"))
        return td_fail(error, "%s is UTF-16 text; save it as CSV UTF-8", name);
    if (starts_with(r, "PK\x03\x04") || starts_with(r, "\xd0\xcf\x11\xe0"))
        return td_fail(error, "%s is a spreadsheet or zip file; save it as CSV", name);
    if (starts_with(r, "\x1f\x8b"))
        return td_fail(error, "%s is compressed; unpack it with gunzip", name);
    if (starts_with(r, "\xef\xbb\xbf")) r->next.offset = 3;
    return TD_OK;
}

td_status td_set_bookmark(td_records *r, td_error *error) {
    r->bookmark = r->next;
    if (r->origin >= 0) return TD_OK;
    r->spool = tmpfile();
    if (r->spool) TRY(td_own_file(r->arena, r->spool, error));
    spool(r, r->bytes.items, r->bytes.count);
    return TD_OK;
}

td_status td_return_to_bookmark(td_records *r, td_error *error) {
    while (r->spool && !r->at_end) {
        r->next.offset = r->bytes.count;
        TRY(td_read_more_bytes(r, error));
    }
    if (r->spool && fflush(r->spool) == 0) {
        r->file = r->spool;
        r->spool = NULL;
        r->origin = 0;
    }
    r->file_offset = r->origin + (off_t)r->bookmark.offset;
    if (r->origin < 0 || fseeko(r->file, r->file_offset, SEEK_SET) != 0)
        return td_fail(error,
                       "%s must be read twice, and there is no room for a copy of it (the limit is "
                       "%d GiB); save it to a file first",
                       r->name, MOST_SPOOLED_GIB);
    r->dropped += r->bytes.count;
    r->bytes.count = 0;
    r->next = (td_position){0, r->bookmark.line};
    r->shares_file = true;
    return td_read_more_bytes(r, error);
}

td_status td_open_second_reading(const td_records *first, td_records *r, td_error *error) {
    *r = (td_records){first->arena,
                      first->file,
                      first->name,
                      first->separator,
                      .origin = first->origin,
                      .bookmark = first->bookmark};
    TRY(make_room(r, error));
    return td_return_to_bookmark(r, error);
}

static td_status read_line(td_records *r, td_error *error) {
    r->line = r->next.line;
    while (true) {
        td_scanner s = {r->bytes.items + r->next.offset, r->bytes.items + r->bytes.count,
                        r->copy.items, .separator = r->separator};
        const size_t count = td_split_record(&s, r->own_fields.items, r->own_fields.room);
        if (count > TD_MOST_FIELDS)
            return td_fail_at(r, error, "the line has more than %d fields; split it",
                              TD_MOST_FIELDS);
        if (!*s.in)
            return td_fail_at(
                r, error, "this is UTF-16 or binary data, not plain text; save it as CSV UTF-8");
        if (s.in + 1 >= s.end && !r->at_end) {
            TRY(td_read_more_bytes(r, error));
            continue;
        }
        if (count > r->own_fields.room) {
            RESERVE(r->arena, r->own_fields, count);
            continue;
        }
        if (s.is_unclosed)
            return td_fail_at(r, error, "a quote is never closed; add the closing \"");
        r->fields.items = r->own_fields.items;
        r->fields.count = count;
        r->is_comment = s.is_comment;
        r->starts_quoted = s.starts_quoted;
        s.in += s.in[0] == '\r' && s.in[1] == '\n' ? 2 : 1;
        r->next = (td_position){td_least((size_t)(s.in - r->bytes.items), r->bytes.count),
                                r->line + 1 + s.inner_lines};
        return TD_OK;
    }
}

static td_status read_skipping(td_records *r, bool skip_comments, td_error *error) {
    for (size_t skipped = 0; skipped < TD_MOST_EMPTY_LINES; skipped++) {
        if (r->at_end && r->next.offset == r->bytes.count) {
            r->fields.count = 0;
            return TD_OK;
        }
        TRY(read_line(r, error));
        for (size_t i = 0; i < r->fields.count && !(skip_comments && r->is_comment); i++)
            if (r->fields.items[i].length) return TD_OK;
    }
    return td_fail_at(r, error, "more than %d lines in a row hold no data; remove them",
                      TD_MOST_EMPTY_LINES);
}

td_status td_read_record(td_records *r, td_error *error) { return read_skipping(r, false, error); }

td_status td_read_data_record(td_records *r, td_error *error) {
    return read_skipping(r, true, error);
}

td_status td_read_filled_record(td_records *r, td_error *error) {
    TRY(read_skipping(r, true, error));
    while (r->fields.count && !r->fields.items[r->fields.count - 1].length) r->fields.count--;
    return TD_OK;
}
