#include "io/spelling.h"

#include "base/number.h"
#include "base/spelling.h"

enum { MOST_TYPED_ROWS = 10000 }; /* a longer table was written by a program */

typedef struct {
    bool has_rows, is_repeated;
    bool is_meant; /* it is named as terminal, or is a number */
    uint32_t line; /* the first that leads to it, and is not flagged as an ending */
} name_use;

/* Names such as s10, HTH or AAA differ by one character on purpose. */
static bool is_code(const char *name) {
    enum { FEWEST_LETTERS_OF_A_WORD = 3 };
    size_t different = 0;
    for (const char *c = name; *c; c++) different += strchr(name, *c) == c;
    return different < FEWEST_LETTERS_OF_A_WORD || strpbrk(name, "0123456789");
}

/* Letters that are swapped or doubled, or missing from the middle. A changed letter, or one that is
 * missing at an end, more often makes another word: win and won, low and slow. */
static bool is_likely_slip(const char *typed, const char *meant) {
    if (!td_is_slip(typed, meant) || is_code(typed)) return false;
    const size_t length = strlen(typed), meant_length = strlen(meant);
    return (!typed[strspn(typed, meant)] && !meant[strspn(meant, typed)]) ||
           (length < meant_length && *typed == *meant && typed[length - 1] == meant[length]);
}

static td_status check_name(const td_listing *listing, const name_use *uses,
                            const td_names *lowered, size_t state, td_error *error) {
    const td_names *states = &listing->states.set;
    const char *name = td_name(states, state);
    if (td_find_lowered(lowered, name) != TD_NOT_FOUND)
        return td_fail(error,
                       "%s, line %u: '%s' has no rows, and differs only in case from a state "
                       "that has; spell them alike, or rename it",
                       listing->source, uses[state].line, name);
    if (uses[state].is_repeated || listing->rows.count > MOST_TYPED_ROWS) return TD_OK;
    for (size_t other = 0; other < td_name_count(states); other++)
        if (uses[other].has_rows && is_likely_slip(name, td_name(states, other)))
            return td_fail(error,
                           "%s, line %u: '%.60s' has no rows, and could be a slip for '%.60s'; "
                           "correct it, or if episodes end there give --terminal '%.60s'",
                           listing->source, uses[state].line, name, td_name(states, other), name);
    return TD_OK;
}

td_status td_check_spelling(const td_listing *listing, td_error *error) {
    SCOPED_ARENA(arena);
    const td_names *states = &listing->states.set;
    const td_listed *const end = listing->rows.items + listing->rows.count;
    name_use *uses = NULL;
    ALLOCATE(&arena, uses, td_name_count(states));
    for (size_t i = 0; i < listing->terminals.count; i++)
        uses[listing->terminals.items[i]].is_meant = true;
    for (const td_listed *row = listing->rows.items; row < end; row++)
        uses[row->state].has_rows = true;
    bool has_doubts = false;
    for (size_t state = 0; state < td_name_count(states); state++) {
        name_use *use = &uses[state];
        if (!use->has_rows && td_read_number(td_name(states, state), &(double){0}))
            use->is_meant = true;
        has_doubts |= !use->has_rows && !use->is_meant;
    }
    if (!has_doubts) return TD_OK;

    for (const td_listed *row = listing->rows.items; row < end; row++) {
        if (row->next == TD_NOWHERE) continue;
        name_use *use = &uses[row->next];
        use->is_repeated |= row->terminated || use->line;
        if (!row->terminated && !use->line) use->line = row->line;
    }
    td_names lowered = {0};
    for (size_t state = 0; state < td_name_count(states); state++)
        if (uses[state].has_rows)
            TRY(td_intern_lowered(&arena, &lowered, td_name(states, state), &(size_t){0}, error));
    for (size_t state = 0; state < td_name_count(states); state++)
        if (!uses[state].has_rows && !uses[state].is_meant && uses[state].line)
            TRY(check_name(listing, uses, &lowered, state, error));
    return TD_OK;
}
