/* The one reader of text files: lines split into fields, as people and spreadsheets save them. */
#ifndef TD_IO_RECORDS_H
#define TD_IO_RECORDS_H

#include "base/arena.h"

#include <stdio.h>

enum { TD_LONGEST_LINE = 16 << 20, TD_MOST_FIELDS = 1 << 20, TD_MOST_EMPTY_LINES = 10000000 };

/* Separators besides real ones. */
enum { TD_BLANKS = ' ', TD_WHOLE_LINE = '\n' };

/* Trimmed and unquoted, with a NUL after it. Valid until the next record. */
typedef struct {
    char *text;
    size_t length;
} td_field;

typedef struct {
    size_t offset, line;
} td_position;

typedef struct {
    td_arena *arena;
    FILE *file;
    const char *name;
    char separator;

    VECTOR(td_field) fields; /* none at the end of the file */
    size_t line;             /* where the record starts */
    bool is_comment;         /* it starts with # */

    VECTOR(char) bytes, copy;
    td_position next;
    bool can_rewind, at_end;
    bool saw_point, saw_comma; /* as decimal marks */
} td_records;

/* Opens a file that `arena` closes. */
td_status td_open_file(td_arena *arena, const char *path, FILE **file, td_error *error);

/* Refuses what is plainly not text. Until `can_rewind` is cleared, any earlier value of `next` may
 * be put back. */
td_status td_start_records(td_arena *arena, FILE *file, const char *name, td_records *records,
                           td_error *error);

/* Reads the next record that has anything in it, comments included. */
td_status td_read_record(td_records *records, td_error *error);
/* The same without comments or trailing empty fields. */
td_status td_read_filled_record(td_records *records, td_error *error);

/* Fails with "FILE, line N: " before the message. */
#define td_fail_at(records, error, ...)                                                            \
    (td_set_message(error, __VA_ARGS__), td_blame_line((records)->name, (records)->line, error),   \
     TD_FAILED)
void td_blame_line(const char *file, size_t line, td_error *error);

#endif
