/* What a map may have besides map letters: the symbols of a legend, and exits written as numbers.
 */
#ifndef TD_IO_MAP_SYMBOLS_H
#define TD_IO_MAP_SYMBOLS_H

#include "env/grid.h"

typedef struct {
    const char *symbol;
    char letter;
    double reward; /* if that is TD_EXIT */
} td_map_symbol;

typedef struct {
    VECTOR(td_map_symbol) legend;
    bool has_digits;       /* among those symbols */
    VECTOR(char) line;     /* the last that was translated */
    VECTOR(double) exits;  /* in that line */
    size_t unsigned_exits; /* those of them that were typed as a number with no sign */
} td_map_symbols;

/* Reads SYMBOL:LETTER,... where a number may stand for the letter. */
td_status td_read_legend(td_arena *arena, const char *text, td_map_symbols *symbols,
                         td_error *error);

/* Writes the line in map letters, as far as it can be. A number must stand apart. */
td_status td_translate_map_line(td_arena *arena, const char *text, td_map_symbols *symbols,
                                td_error *error);

#endif
