#include "io/records.h"

#include "base/simd.h"

#include <errno.h>
#include <string.h>

enum { CHUNK = 1 << 16, BLOCK = sizeof(sixteen_bytes), MOST_SPOOLED_GIB = 8 };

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

/* Reads on, and leaves a newline after the last byte so that scans need no other bound. */
static td_status refill(td_records *r, td_error *error) {
    const size_t unread = r->bytes.count - r->next.offset;
    if ((r->can_rewind ? r->bytes.count / 2 : unread) > TD_LONGEST_LINE)
        return td_fail(error,
                       "%s, line %zu: the line is longer than %d MiB; check for an unclosed quote",
                       r->name, r->next.line, TD_LONGEST_LINE >> 20);
    if (!r->can_rewind) {
        memmove(r->bytes.items, r->bytes.items + r->next.offset, unread);
        r->bytes.count = unread;
        r->next.offset = 0;
    }
    const size_t wanted = td_most(CHUNK, unread / 2);
    RESERVE(r->arena, r->bytes, r->bytes.count + wanted + 1 + BLOCK);
    RESERVE(r->arena, r->copy, r->bytes.room);
    char *fresh = r->bytes.items + r->bytes.count;
    const size_t got = fread(fresh, 1, wanted, r->file);
    if (ferror(r->file)) return td_fail(error, "cannot read '%s': %s", r->name, strerror(errno));
    spool(r, fresh, got);
    r->at_end = got < wanted;
    r->bytes.count += got;
    fresh[got] = '\n';
    return TD_OK;
}

static bool starts_with(const td_records *r, const char *mark) {
    return r->bytes.count >= strlen(mark) && memcmp(r->bytes.items, mark, strlen(mark)) == 0;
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
    RESERVE(arena, r->fields, 1);
    ALLOCATE(arena, r->known_numbers, TD_KNOWN_NUMBERS);
    ALLOCATE(arena, r->respelled, TD_LONGEST_NUMBER);
    TRY(refill(r, error));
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
        TRY(refill(r, error));
    }
    if (r->spool && fflush(r->spool) == 0) {
        r->file = r->spool;
        r->spool = NULL;
        r->origin = 0;
    }
    if (r->origin < 0 || fseeko(r->file, r->origin + (off_t)r->bookmark.offset, SEEK_SET) != 0)
        return td_fail(error,
                       "%s must be read twice, and there is no room for a copy of it (the limit is "
                       "%d GiB); save it to a file first",
                       r->name, MOST_SPOOLED_GIB);
    r->bytes.count = 0;
    r->next = (td_position){0, r->bookmark.line};
    return refill(r, error);
}

static bool is_line_end(char c) { return c == '\n' || c == '\r' || !c; }

/* The length of the space, tab or no-break space here, unless it is the separator. */
static size_t blank_at(const char *c, char separator) {
    if (*c == ' ' || (*c == '\t' && separator != '\t')) return 1;
    return c[0] == '\xc2' && c[1] == '\xa0' ? 2 : 0;
}

typedef struct {
    const char *in, *end;
    char *out;
    size_t lines;
    char separator;
} scanner;

static void copy_quoted(scanner *s) {
    for (s->in++; s->in < s->end && *s->in && (*s->in != '"' || *++s->in == '"'); s->in++) {
        if (s->in[0] == '\r' && s->in[1] == '\n') continue;
        s->lines += *s->in == '\n';
        *s->out++ = *s->in;
    }
}

static void copy_plain(scanner *s, const char *kept) {
    const char separator = s->separator, other = (char)(separator == TD_BLANKS ? '\t' : separator);
    const char *in = s->in;
    char *out = s->out;
    for (char c = *in;
         c != separator && ((unsigned char)c > '\r' || (!is_line_end(c) && c != other)); c = *++in)
        *out++ = c;
    while (out > kept &&
           (out[-1] == ' ' || out[-1] == '\t' || (out - 1 > kept && blank_at(out - 2, ',') == 2)))
        out -= out[-1] == '\xa0' ? 2 : 1;
    s->in = in;
    s->out = out;
}

/* Splits the record at r->next. It is whole unless the scan stops at the end of the bytes. */
static td_status split(td_records *r, scanner *s, bool *unclosed, td_error *error) {
    r->fields.count = 0;
    while (true) {
        for (size_t blank = 0; (blank = blank_at(s->in, s->separator));) s->in += blank;
        if (!r->fields.count) {
            r->is_comment = *s->in == '#';
            r->starts_quoted = *s->in == '"';
        }
        char *start = s->out;
        if (*s->in == '"' && s->separator != TD_WHOLE_LINE && !r->is_comment) {
            copy_quoted(s);
            *unclosed = s->in == s->end && s->in[-1] != '"';
        }
        copy_plain(s, s->out);
        if (r->fields.count == TD_MOST_FIELDS)
            return td_fail_at(r, error, "the line has more than %d fields; split it",
                              TD_MOST_FIELDS);
        const size_t length = (size_t)(s->out - start);
        PUSH(r->arena, r->fields, (td_field){start, length, td_key_of_padded(start, length)});
        *s->out++ = '\0';
        if (is_line_end(*s->in)) return TD_OK;
        s->in++;
    }
}

static td_status read_line(td_records *r, td_error *error) {
    r->line = r->next.line;
    while (true) {
        scanner s = {r->bytes.items + r->next.offset, r->bytes.items + r->bytes.count,
                     r->copy.items, 1, r->separator};
        bool unclosed = false;
        TRY(split(r, &s, &unclosed, error));
        if (!*s.in)
            return td_fail_at(
                r, error, "this is UTF-16 or binary data, not plain text; save it as CSV UTF-8");
        if (s.in + 1 >= s.end && !r->at_end) {
            TRY(refill(r, error));
            continue;
        }
        RESERVE(r->arena, r->fields, r->fields.count + 2 * BLOCK); /* for td_read_plain_record */
        if (unclosed) return td_fail_at(r, error, "a quote is never closed; add the closing \"");
        s.in += s.in[0] == '\r' && s.in[1] == '\n' ? 2 : 1;
        r->next = (td_position){td_least((size_t)(s.in - r->bytes.items), r->bytes.count),
                                r->line + s.lines};
        return TD_OK;
    }
}

/* It goes a block at a time, with no branch on a field's length. */
bool td_read_plain_record(td_records *r) {
    char *const line = r->bytes.items + r->next.offset, *start = line;
    td_field *field = r->fields.items;
    const int8_t separator = (int8_t)r->separator;
    if (separator == TD_BLANKS || *line == '#') return false;
    for (char *block = line; (size_t)(field - r->fields.items) + BLOCK < r->fields.room;
         block += BLOCK) {
        const sixteen_bytes bytes = load_bytes(block);
        const uint32_t separators = byte_flags(bytes == separator);
        const uint32_t others = byte_flags(bytes < '#') & ~separators; /* signed: past ASCII too */
        for (uint32_t ends = (separators | others) & (others ^ (others - 1)); ends;
             ends &= ends - 1) {
            char *end = block + __builtin_ctz(ends);
            *field++ = (td_field){start, (size_t)(end - start),
                                  td_key_of_padded(start, (size_t)(end - start))};
            start = end + 1;
        }
        if (!others) continue;
        start += start[-1] == '\r' && *start == '\n';
        if (start[-1] != '\n' || start > r->bytes.items + r->bytes.count ||
            !r->fields.items->length)
            return false;
        r->fields.count = (size_t)(field - r->fields.items);

        r->is_comment = false;
        r->next.offset = (size_t)(start - r->bytes.items);
        KEEP_ORDER; /* one wide write of both would delay the next line */
        r->line = r->next.line++;
        return true;
    }
    return false;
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

td_status td_read_filled_record(td_records *r, td_error *error) {
    TRY(read_skipping(r, true, error));
    while (r->fields.count && !r->fields.items[r->fields.count - 1].length) r->fields.count--;
    return TD_OK;
}
