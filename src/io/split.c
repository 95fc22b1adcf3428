#include "io/split.h"

static bool is_line_end(char c) { return c == '\n' || c == '\r' || !c; }

/* The length of the space, tab or no-break space here, unless it is the separator. */
static size_t blank_at(const char *c, char separator) {
    if (*c == ' ' || (*c == '\t' && separator != '\t')) return 1;
    return c[0] == '\xc2' && c[1] == '\xa0' ? 2 : 0;
}

/* Gives whether it found the closing quote. */
static bool copy_quoted(td_scanner *s) {
    const char *in = s->in + 1;
    char *out = s->out;
    bool is_closed = false;
    for (; in < s->end && *in; in++) {
        if (*in == '"' && (is_closed = *++in != '"')) break;
        if (in[0] == '\r' && in[1] == '\n') continue;
        s->inner_lines += *in == '\n';
        *out++ = *in;
    }
    s->in = in;
    s->out = out;
    return is_closed;
}

static void copy_plain(td_scanner *s, const char *kept) {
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

size_t td_split_record(td_scanner *s, td_field *fields, size_t room) {
    for (size_t count = 0;; s->in++) {
        for (size_t blank = 0; (blank = blank_at(s->in, s->separator));) s->in += blank;
        if (!count) {
            s->is_comment = *s->in == '#';
            s->starts_quoted = *s->in == '"';
        }
        char *start = s->out;
        if (*s->in == '"' && s->separator != TD_WHOLE_LINE && !s->is_comment)
            s->is_unclosed = !copy_quoted(s);
        copy_plain(s, s->out);
        if (count < room) td_set_field(&fields[count], start, (size_t)(s->out - start));
        count++;
        *s->out++ = '\0';
        if (is_line_end(*s->in)) return count;
    }
}
