/* Tells a title or comment from a row of a map that has foreign cells, which must not be skipped.
 */
#ifndef TD_IO_MAP_TITLE_H
#define TD_IO_MAP_TITLE_H

#include <stdbool.h>
#include <stddef.h>

/* What spreadsheets and lists put round the cells. */
#define TD_MAP_SEPARATORS ",;\t"
#define TD_MAP_PUNCTUATION TD_MAP_SEPARATORS " \"'[]()"

/* A token is what lies between punctuation. */
typedef struct {
    size_t fields, tokens, characters;
    size_t map_letters;
    size_t words;       /* tokens such as "maze", but not "*G**", "+1" or "xxxx" */
    size_t lone_cells;  /* tokens that are one map letter */
    size_t longest_run; /* of cells, in adjacent tokens that have only map letters */
    bool is_comment;    /* it starts with "# " */
    bool is_underline;
    char foreign[5]; /* the first character that is not a map letter, or "" */
} td_map_line;

td_map_line td_survey_map_line(const char *text);

/* Whether a line with a foreign character could be a row of a map that is `width` cells wide.
 * `spaced` says that the map's cells stand apart. */
bool td_could_be_row(const td_map_line *line, size_t width, bool spaced);

#endif
