#include "io/map_symbols.h"

#include "base/number.h"
#include "io/map_title.h"

#include <ctype.h>

td_status td_read_legend(td_arena *arena, const char *text, td_map_symbols *s, td_error *error) {
    char *rest = td_format(arena, "%s", text);
    NEED(rest);
    while (*text && rest) {
        char *item = strsep(&rest, ",");
        item += strspn(item, " ");
        char *colon = *item ? strchr(item + 1, ':') : NULL;
        td_map_symbol entry = {item, TD_EXIT, 0};
        const bool is_letter = colon && colon[1] && !colon[2] &&
                               strchr(TD_MAP_LETTERS, toupper((unsigned char)colon[1]));
        REFUSE_IF(!colon || (!is_letter && !td_read_number(colon + 1, &entry.reward)) ||
                      strcspn(item, TD_MAP_PUNCTUATION) < (size_t)(colon - item),
                  "--set legend: '%.60s' is not SYMBOL:LETTER; write it like 1:#, with a letter of "
                  "%s or an exit's reward",
                  item, TD_MAP_LETTERS);
        if (is_letter) entry.letter = colon[1];
        *colon = '\0';
        for (size_t i = 0; i < s->legend.count; i++)
            REFUSE_IF(strcmp(s->legend.items[i].symbol, item) == 0,
                      "--set legend: '%.60s' is given twice; keep one", item);
        s->has_digits |= isdigit((unsigned char)*item) != 0;
        PUSH(arena, s->legend, entry);
    }
    return TD_OK;
}

/* The longest symbol that the text starts with, or NULL. */
static const td_map_symbol *find_symbol(const td_map_symbols *s, const char *text) {
    const td_map_symbol *found = NULL;
    for (size_t i = 0; i < s->legend.count; i++) {
        const td_map_symbol *entry = &s->legend.items[i];
        if (strncmp(text, entry->symbol, strlen(entry->symbol)) == 0 &&
            (!found || strlen(entry->symbol) > strlen(found->symbol)))
            found = entry;
    }
    return found;
}

static bool is_made_of_symbols(const td_map_symbols *s, const char *text, const char *end) {
    for (const td_map_symbol *entry = NULL; text < end && (entry = find_symbol(s, text));)
        text += strlen(entry->symbol);
    return text == end;
}

/* A point is also floor, so a number needs a digit on each side of one: .5 and 1. are two cells. */
static bool read_exit(const char *text, size_t length, double *reward) {
    char number[32];
    return length < sizeof number && isdigit((unsigned char)text[length - 1]) &&
           isdigit((unsigned char)text[*text == '+' || *text == '-']) &&
           snprintf(number, sizeof number, "%.*s", (int)length, text) > 0 &&
           td_read_number(number, reward);
}

/* NumPy prints the symbol 3 as 3. or 3.0e+00. */
static const td_map_symbol *find_as_number(const td_map_symbols *s, const char *text,
                                           size_t length) {
    char copy[32];
    double typed = 0, symbol = 0;
    snprintf(copy, sizeof copy, "%.*s", (int)length, text);
    for (size_t i = 0; length < sizeof copy && i < s->legend.count; i++)
        if (isdigit((unsigned char)*copy) && strchr(copy, '.') && td_read_number(copy, &typed) &&
            td_read_number(s->legend.items[i].symbol, &symbol) && typed == symbol)
            return &s->legend.items[i];
    return NULL;
}

/* Reads the cell that starts the text, and gives its length. `token` is the length up to the next
 * punctuation, or 0 within a token. */
static size_t read_cell(const td_map_symbols *s, const char *text, size_t token,
                        td_map_symbol *cell) {
    const td_map_symbol *entry = NULL;
    if (token && !is_made_of_symbols(s, text, text + token)) {
        *cell = (td_map_symbol){NULL, TD_EXIT, 0};
        if ((entry = find_as_number(s, text, token))) *cell = *entry;
        /* Among symbols that are digits, another digit is more likely a slip than an exit. */
        if (entry || (!(s->has_digits && isdigit((unsigned char)*text)) &&
                      read_exit(text, token, &cell->reward)))
            return token;
    }
    entry = find_symbol(s, text);
    *cell = entry ? *entry : (td_map_symbol){NULL, (char)(*text == TD_EXIT ? '?' : *text), 0};
    return entry ? strlen(entry->symbol) : 1;
}

td_status td_translate_map_line(td_arena *arena, const char *text, td_map_symbols *s,
                                td_error *error) {
    s->line.count = s->exits.count = s->unsigned_exits = 0;
    for (const char *c = text; *c;) {
        const bool starts_token = c == text || strchr(TD_MAP_PUNCTUATION, c[-1]);
        td_map_symbol cell;
        const bool is_unsigned = isdigit((unsigned char)*c);
        c += read_cell(s, c, starts_token ? strcspn(c, TD_MAP_PUNCTUATION) : 0, &cell);
        PUSH(arena, s->line, cell.letter);
        if (cell.letter == TD_EXIT) PUSH(arena, s->exits, cell.reward);
        s->unsigned_exits += cell.letter == TD_EXIT && !cell.symbol && is_unsigned;
    }
    PUSH(arena, s->line, '\0');
    return TD_OK;
}
