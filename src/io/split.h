/* Splitting one record into fields. It touches nothing but its arguments, so any thread can. */
#ifndef TD_IO_SPLIT_H
#define TD_IO_SPLIT_H

#include "base/names.h"

/* Separators besides real ones. */
enum { TD_BLANKS = ' ', TD_WHOLE_LINE = '\n' };

/* Those that a file may use, in the order to try them: a comma may also be a decimal mark. */
#define TD_SEPARATORS ";\t|, "

/* Trimmed and unquoted, with a NUL after it. Valid until the next record. */
typedef struct {
    char *text;
    uint32_t length;
    bool has_number; /* it was read ahead */
    bool is_tidy;    /* it is a name that was made from others, and not as written */
    td_name_key key;
    double number;
} td_field;

/* `text` is a copy of the `original`, from which TD_NAME_PADDING bytes must be readable. Reading
 * what was only just written would stall, so the key comes from the original and is written in
 * place. */
static inline void td_set_field_from(td_field *field, char *text, const char *original,
                                     size_t length) {
    const td_name_key key = td_key_of_padded(original, length);
    field->text = text;
    field->length = (uint32_t)length;
    field->has_number = field->is_tidy = false;
    field->key.low = key.low;
    field->key.high = key.high;
}

static inline void td_set_field(td_field *field, char *text, size_t length) {
    td_set_field_from(field, text, text, length);
}

typedef struct {
    const char *in, *end; /* a newline stands at `end`, so that scans need no other bound */
    char *out;            /* has room for what is read, and TD_NAME_PADDING more */
    char separator;
    size_t inner_lines; /* that end within quotes */
    bool is_comment, starts_quoted, is_unclosed;
} td_scanner;

/* Copies the record's fields to `out`, and leaves `in` at the line end or NUL byte after them.
 * Gives their number, though it writes no more than `room` of them to `fields`. */
size_t td_split_record(td_scanner *scanner, td_field *fields, size_t room);

#endif
