#include "io/map_title.h"

#include "base/arena.h"
#include "env/grid.h"

#include <ctype.h>

static size_t character_size(const char *c) {
    size_t size = 1;
    while ((unsigned char)*c >= 0xc0 && size < 4 && (c[size] & 0xc0) == 0x80) size++;
    return size;
}

/* In UTF-8, blocks and arrows start with 0xe2, and emoji with 0xf0. */
static bool is_letter(unsigned char c) {
    return isalpha(c) || (c >= 0xc3 && c != 0xe2 && c != 0xf0);
}

/* Gives the token's number of cells, or 0 if it has a foreign character. */
static size_t survey_token(td_map_line *line, const char *token, size_t length) {
    size_t characters = 0, map_letters = 0, foreign = 0;
    const char *first_foreign = NULL;
    bool has_letter = false, has_vowel = false, varies = false;
    for (const char *c = token; c < token + length; c += character_size(c), characters++) {
        const unsigned char byte = (unsigned char)*c;
        if (byte == TD_EXIT || strchr(TD_MAP_LETTERS, toupper(byte))) {
            map_letters++;
            continue;
        }
        if (!*line->foreign) memcpy(line->foreign, c, character_size(c));
        if (!is_letter(byte) && !isdigit(byte)) continue;
        if (!foreign++) first_foreign = c;
        has_letter = has_letter || is_letter(byte);
        has_vowel = has_vowel || strchr("aeiu", byte); /* an o is often a cell */
        varies = varies || strncmp(c, first_foreign, character_size(c)) != 0;
    }
    line->tokens++;
    line->characters += characters;
    line->map_letters += map_letters;
    const bool is_mostly_foreign = has_letter && varies && 3 * foreign > characters;
    line->words +=
        is_mostly_foreign || (has_vowel && characters > 2 && isalpha((unsigned char)*token));
    line->lone_cells += length == 1 && map_letters;
    return map_letters == characters ? characters : 0;
}

td_map_line td_survey_map_line(const char *text) {
    td_map_line line = {.is_comment = text[0] == '#' && text[1] == ' ',
                        .is_underline = !text[strspn(text, "-=")]};
    for (size_t run = 0;;) {
        const size_t gap = strspn(text, TD_MAP_PUNCTUATION);
        if (!text[gap]) return line;
        bool starts_field = !line.tokens;
        for (const char *end = text + gap; text < end; text++)
            starts_field = starts_field || strchr(TD_MAP_SEPARATORS, *text);
        line.fields += starts_field;
        const size_t length = strcspn(text, TD_MAP_PUNCTUATION),
                     cells = survey_token(&line, text, length);
        run = cells ? run + cells : 0;
        line.longest_run = td_most(line.longest_run, run);
        text += length;
    }
}

bool td_could_be_row(const td_map_line *line, size_t width, bool spaced) {
    if (line->tokens == 1 && line->characters == width) return true;
    if (!line->words) return !line->is_underline;
    if (line->longest_run >= td_most(width, 2)) return true; /* a row with a label or a remark */
    if (2 * line->lone_cells > line->tokens) return !line->is_comment || line->tokens == width;
    return !line->is_comment && width > 1 &&
           (line->fields == width || (line->tokens == width && (spaced || line->lone_cells)));
}
