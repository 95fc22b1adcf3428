/* Giving roles to the columns of one line that may be the header. header.c chooses the line. */
#ifndef TD_IO_HEADINGS_H
#define TD_IO_HEADINGS_H

#include "io/header.h"

/* One line, split by one separator and read as a header. */
typedef struct {
    td_columns columns;
    size_t known;        /* columns that were found by their headings */
    const char *unknown; /* a heading that the user named, and that is not there just once */
    unsigned contested;  /* roles that two columns have equal claim to */
    size_t rivals[TD_ROLES];
    char separator;
    bool is_comment, is_quoted;
    size_t line;
    td_position start, after;
} td_header_line;

typedef struct {
    td_records *records;
    td_header_rules rules;
    td_naming naming;
    VECTOR(td_plain_heading) plain; /* of the line at hand */
    VECTOR(bool) taken;
    VECTOR(double) bin_widths;
} td_header_search;

/* Fills in the line's columns, and what is unknown or contested about them. */
td_status td_give_roles(td_header_search *s, const char *const *headings, size_t width,
                        td_header_line *line, td_error *error);
/* Adds a column to those that have the role. */
void td_fill_role(td_columns *columns, td_role role, size_t place);
/* Whether --column gives nothing but columns' numbers. */
bool td_names_only_numbers(const td_naming *naming);
/* 0 if the text is not a whole number. */
size_t td_as_column_number(const char *text);

#endif
