/* The one reader of text files: lines split into fields, as people and spreadsheets save them. */
#ifndef TD_IO_RECORDS_H
#define TD_IO_RECORDS_H

#include "io/known_numbers.h"

#include <stdio.h>
#include <sys/types.h>

enum { TD_LONGEST_LINE = 16 << 20, TD_MOST_FIELDS = 1 << 20, TD_MOST_EMPTY_LINES = 10000000 };

enum { TD_MOST_TITLE_LINES = 100 }; /* above the data */

typedef struct {
    size_t offset, line;
} td_position;

enum { TD_LONGEST_NUMBER = 64 };

typedef struct {
    td_arena *arena;
    FILE *file;
    const char *name;
    char separator;

    struct {
        td_field *items;
        size_t count;
    } fields;           /* none at the end of the file */
    size_t line;        /* where the record starts */
    bool is_comment;    /* it starts with # */
    bool starts_quoted; /* not kept up by io/ahead.h */

    VECTOR(td_field) own_fields;
    VECTOR(char) bytes, copy;
    uint64_t dropped; /* bytes that came before those. It only grows, also on reading again. */
    td_position next;
    bool can_rewind, at_end;
    bool saw_point, saw_comma; /* where they can only be decimal marks */
    size_t grouped_line;       /* beside semicolons, the first with a number such as 1.249; or 0 */
    td_known_numbers known_numbers;
    char *respelled; /* [TD_LONGEST_NUMBER], for td_field_name */

    /* For reading the file again. A pipe can be read only once, so it is copied to `spool`. */
    off_t origin; /* of the first byte; negative for a pipe */
    td_position bookmark;
    bool shares_file;  /* another reading may move it, */
    off_t file_offset; /* so this one keeps its own place */
    FILE *spool;
    size_t spooled;
} td_records;

/* Files that `arena` closes: one already open, one at a path, and one that reads a copy of `text`.
 */
td_status td_own_file(td_arena *arena, FILE *file, td_error *error);
td_status td_open_file(td_arena *arena, const char *path, FILE **file, td_error *error);
td_status td_open_text(td_arena *arena, const char *text, FILE **file, td_error *error);

/* Refuses what is plainly not text. Until `can_rewind` is cleared, any earlier value of `next` may
 * be put back. */
td_status td_start_records(td_arena *arena, FILE *file, const char *name, td_records *records,
                           td_error *error);

/* Marks the next record as the one to come back to. No record may have been read since `can_rewind`
 * was cleared. */
td_status td_set_bookmark(td_records *records, td_error *error);
td_status td_return_to_bookmark(td_records *records, td_error *error);
/* Opens other records at the bookmark of `first`, which must have returned to it before. */
td_status td_open_second_reading(const td_records *first, td_records *second, td_error *error);

/* Waits for the OpenMP tasks that depend on `bytes`. */
void td_wait_for_bytes(td_records *records);
/* Adds to `bytes`, and leaves a newline after the last. */
td_status td_read_more_bytes(td_records *records, td_error *error);

/* Reads the next record that has anything in it, comments included. */
td_status td_read_record(td_records *records, td_error *error);
/* The same without comments. */
td_status td_read_data_record(td_records *records, td_error *error);
/* The same without comments or trailing empty fields. */
td_status td_read_filled_record(td_records *records, td_error *error);

/* These fail with "FILE, line N: " before the message: of any line, or of the record at hand. */
#define td_fail_on_line(records, line, error, ...)                                                 \
    (td_set_message(error, __VA_ARGS__), td_blame_line((records)->name, line, error), TD_FAILED)
#define td_fail_at(records, error, ...)                                                            \
    td_fail_on_line(records, (records)->line, error, __VA_ARGS__)
void td_blame_line(const char *file, size_t line, td_error *error);

#endif
