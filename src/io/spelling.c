#include "io/spelling.h"

#include <stdio.h>

typedef struct {
    bool has_rows, is_meant; /* it is marked as terminal, or written more than once */
    uint32_t line;           /* that leads to it */
} name_use;

static const char *state_with_rows(const td_names *states, const name_use *uses, const char *name) {
    const size_t state = td_find_name(states, name, strlen(name));
    return state != TD_NOT_FOUND && uses[state].has_rows ? td_name(states, state) : NULL;
}

/* Undoes each swap of two letters, doubled letter and missing letter. A changed letter, or one that
 * is missing at an end, more often makes another word: win and won, low and slow. */
static const char *find_intended(const td_names *states, const name_use *uses, const char *name) {
    const int length = (int)strlen(name);
    const char *found = NULL;
    char mended[TD_NAME_SIZE + 1];
    if (length < 3 || strpbrk(name, "0123456789")) return NULL;
    for (int i = 1; i < length && !found; i++) {
        snprintf(mended, sizeof mended, "%s", name);
        if (name[i] == name[i - 1]) {
            memmove(mended + i, name + i + 1, (size_t)(length - i));
        } else {
            mended[i - 1] = name[i];
            mended[i] = name[i - 1];
        }
        found = state_with_rows(states, uses, mended);
        for (char letter = 'a'; letter <= 'z' && !found; letter++) {
            snprintf(mended, sizeof mended, "%.*s%c%s", i, name, letter, name + i);
            found = state_with_rows(states, uses, mended);
        }
    }
    return found;
}

td_status td_check_spelling(const td_listing *listing, td_error *error) {
    enum { MOST_TYPED_ROWS = 10000 }; /* a longer table was written by a program */
    SCOPED_ARENA(arena);
    const td_names *states = &listing->states.set;
    name_use *uses = NULL;
    if (listing->rows.count > MOST_TYPED_ROWS) return TD_OK;
    ALLOCATE(&arena, uses, td_name_count(states));
    for (size_t i = 0; i < listing->terminals.count; i++)
        uses[listing->terminals.items[i]].is_meant = true;
    for (size_t i = 0; i < listing->rows.count; i++) {
        const td_listed *row = &listing->rows.items[i];
        uses[row->state].has_rows = true;
        if (row->next == TD_NOWHERE) continue;
        uses[row->next].is_meant |= row->terminated || uses[row->next].line;
        uses[row->next].line = row->line;
    }
    for (size_t state = 0; state < td_name_count(states); state++) {
        if (uses[state].has_rows || uses[state].is_meant || !uses[state].line) continue;
        const char *name = td_name(states, state), *intended = find_intended(states, uses, name);
        if (intended)
            return td_fail(error,
                           "%s, line %u: '%.60s' has no rows, and could be a slip for '%.60s'; "
                           "correct it, or if episodes end there give --terminal '%.60s'",
                           listing->source, uses[state].line, name, intended, name);
    }
    return TD_OK;
}
