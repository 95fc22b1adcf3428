#include "io/map.h"

#include "env/grid.h"

#include <ctype.h>

typedef struct {
    size_t cells, strangers;
    char stranger;
    bool has_gap;
} row_facts;

/* Squeezes out what a spreadsheet or a Python list puts round the letters. */
static row_facts squeeze(char *row) {
    row_facts facts = {0};
    bool after_separator = true, gap = false;
    for (const char *c = row; *c; c++) {
        const char letter = (char)toupper((unsigned char)*c);
        if (strchr(",;\t", letter)) {
            gap = gap || after_separator;
            after_separator = true;
        } else if (!strchr(" \"'[]", letter)) {
            if (!strchr(TD_MAP_LETTERS, letter) && !facts.strangers++) facts.stranger = *c;
            facts.has_gap = facts.has_gap || (gap && facts.cells);
            after_separator = gap = false;
            row[facts.cells++] = letter;
        }
    }
    return facts;
}

td_status td_read_map(td_records *r, const char **map, td_error *error) {
    VECTOR(char) text = {0};
    size_t width = 0;
    *map = NULL;
    r->separator = TD_WHOLE_LINE;
    r->can_rewind = false;
    for (size_t skipped = 0; skipped < 100;) {
        TRY(td_read_record(r, error));
        if (!r->fields.count) break;
        char *row = r->fields.items[0].text;
        const bool may_be_comment = row[0] == '#' && row[1] == ' ';
        const row_facts facts = squeeze(row);
        const bool is_title = !width && 3 * facts.strangers > facts.cells;
        if (!facts.cells || (facts.strangers && may_be_comment) || is_title) {
            skipped += !width;
            continue;
        }
        if (facts.strangers)
            return td_fail_at(r, error, "'%c' is not a map letter; use those of %s", facts.stranger,
                              TD_MAP_LETTERS);
        if (facts.has_gap)
            return td_fail_at(r, error, "the row has an empty cell; write . for floor");
        if (width && facts.cells != width)
            return td_fail_at(r, error,
                              "the row has %zu cells and the first has %zu; make them equal",
                              facts.cells, width);
        if (text.count > TD_MAX_STATES)
            return td_fail_at(r, error, "the map has more than %d cells; make it smaller",
                              TD_MAX_STATES);
        width = facts.cells;
        RESERVE(r->arena, text, text.count + width + 2);
        memcpy(text.items + text.count, row, width);
        text.count += width;
        text.items[text.count++] = '\n';
    }
    *map = text.items;
    return TD_OK;
}
