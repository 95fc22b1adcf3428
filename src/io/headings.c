#include "io/headings.h"

#include "base/number.h"

#include <math.h>
#include <stdlib.h>

size_t td_as_column_number(const char *text) {
    return *text && !text[strspn(text, "0123456789")] ? strtoul(text, NULL, 10) : 0;
}

/* Finds a heading as it was typed, or else but for case and punctuation. */
static size_t place_of(const td_header_search *s, const char *const *headings, size_t width,
                       const char *heading) {
    const td_plain_heading plain = td_plain(heading);
    for (int exactly = 1; exactly >= 0; exactly--) {
        size_t count = 0, place = 0;
        for (size_t i = 0; i < width; i++)
            if (exactly ? strcmp(headings[i], heading) == 0
                        : *plain.text && strcmp(s->plain.items[i].text, plain.text) == 0) {
                count++;
                place = i;
            }
        if (count) return count == 1 ? place : TD_NOT_FOUND;
    }
    return TD_NOT_FOUND;
}

void td_fill_role(td_columns *c, td_role role, size_t place) {
    td_parts *parts = &c->parts[role];
    if (parts->count < TD_MOST_PARTS) parts->places[parts->count] = (uint32_t)place;
    parts->count++; /* too many are refused if the line is adopted */
    c->found |= TD_BIT(role);
    c->least_width = td_most(c->least_width, place + 1);
}

static bool has_heading(const char *const *headings, size_t width, const char *heading) {
    for (size_t i = 0; i < width; i++)
        if (strcmp(headings[i], heading) == 0) return true;
    return false;
}

/* Takes :WIDTH off the end of a heading. Gives NaN if there is none. */
static double take_bin_width(char *heading) {
    char *colon = strrchr(heading, ':');
    double width = NAN;
    if (!colon || !td_read_typed_number(colon + 1, &width) || width < 0) return NAN;
    *colon = '\0';
    return width;
}

static void take_column(td_header_search *s, td_role role, size_t place, double bin_width,
                        td_columns *c) {
    s->taken.items[place] = true;
    if (!isnan(bin_width)) s->bin_widths.items[place] = bin_width;
    if (role != TD_IGNORED_COLUMN) td_fill_role(c, role, place);
}

/* Gives whether any heading starts as `start` does, but for the * at its end. */
static bool take_columns_like(td_header_search *s, td_role role, const char *start,
                              double bin_width, td_columns *c) {
    const td_plain_heading plain = td_plain(start);
    bool is_found = false;
    for (size_t place = 0; *plain.text && place < c->width; place++) {
        if (strncmp(s->plain.items[place].text, plain.text, strlen(plain.text)) != 0) continue;
        take_column(s, role, place, bin_width, c);
        is_found = true;
    }
    return is_found;
}

static bool is_constant(const td_naming *naming, td_named_column named) {
    return naming->state_kind == TD_POINTS && named.role == TD_STATE_COLUMN &&
           strcmp(named.heading, TD_CONSTANT) == 0;
}

/* Rule 1: what the user names wins. */
static void take_named_columns(td_header_search *s, const char *const *headings,
                               td_header_line *line) {
    td_columns *c = &line->columns;
    for (size_t i = 0; i < s->naming.columns.count; i++) {
        const td_named_column named = s->naming.columns.items[i];
        char heading[TD_NAME_SIZE];
        snprintf(heading, sizeof heading, "%s", named.heading);
        const bool is_as_typed = has_heading(headings, c->width, heading),
                   takes_bins = TD_NAME_COLUMNS & TD_BIT(named.role) && !s->naming.state_kind;
        const double bin_width = takes_bins && !is_as_typed ? take_bin_width(heading) : NAN;
        if (!is_as_typed && *heading && heading[strlen(heading) - 1] == '*' &&
            take_columns_like(s, named.role, heading, bin_width, c)) {
            line->known++;
            continue;
        }
        const bool is_negated = named.role == TD_REWARD_COLUMN && *heading == '-' && !is_as_typed;
        c->has_costs |= is_negated;
        size_t place = place_of(s, headings, c->width, heading + is_negated);
        line->known += place != TD_NOT_FOUND;
        if (place == TD_NOT_FOUND) place = td_as_column_number(heading + is_negated) - 1;
        if (place < c->width)
            take_column(s, named.role, place, bin_width, c);
        else if (is_constant(&s->naming, named))
            c->has_constant = true;
        else if (strcmp(named.heading, TD_ROW_NAMES) != 0)
            line->unknown = named.heading;
    }
    c->state_kind = s->naming.state_kind;
    c->named = s->naming.roles;
}

/* Rule 2: otherwise only the headings that the docs list are used. */
static void take_listed_heading(td_header_search *s, td_role role, td_header_line *line) {
    td_columns *c = &line->columns;
    /* One who names the state and ignores the others has a file of another trade, in which `sp` or
     * `timeout` mean other things. */
    const bool is_foreign = s->naming.ignores_others && c->named & TD_BIT(TD_STATE_COLUMN) &&
                            !(s->rules.required & TD_BIT(role));
    td_claim best = is_foreign ? TD_EVERYDAY_CLAIM : TD_NO_CLAIM;
    size_t place = TD_NOT_FOUND;
    for (size_t i = 0; i < c->width; i++) {
        const td_claim claim =
            s->taken.items[i] ? TD_NO_CLAIM : td_claim_of(&s->plain.items[i], role);
        if (claim > best) {
            best = claim;
            place = i;
            line->contested &= ~TD_BIT(role);
        } else if (claim == best && place != TD_NOT_FOUND) {
            line->contested |= TD_BIT(role);
            line->rivals[role] = i;
        }
    }
    if (place == TD_NOT_FOUND) return;
    s->taken.items[place] = true;
    line->known++;
    td_fill_role(c, role, place);
    if (best == TD_EVERYDAY_CLAIM) c->everyday |= TD_BIT(role);
}

td_status td_give_roles(td_header_search *s, const char *const *headings, size_t width,
                        td_header_line *line, td_error *error) {
    td_arena *arena = s->records->arena;
    RESERVE(arena, s->plain, width);
    RESERVE(arena, s->taken, width);
    memset(s->taken.items, 0, width * sizeof *s->taken.items);
    RESERVE(arena, s->bin_widths, width);
    for (size_t i = 0; i < width; i++) {
        s->plain.items[i] = td_plain(headings[i]);
        s->bin_widths.items[i] = NAN;
    }
    line->columns = (td_columns){.records = s->records, .width = width};
    line->known = line->contested = 0;
    line->unknown = NULL;
    take_named_columns(s, headings, line);
    unsigned open = (s->rules.required | s->rules.optional) & ~s->naming.roles;
    if (s->naming.roles & TD_BIT(TD_EPISODE_COLUMN)) open &= ~TD_BIT(TD_RUN_COLUMN);
    td_columns *c = &line->columns;
    /* One column cannot hold what follows several features. */
    if (c->state_kind == TD_POINTS && c->parts[TD_STATE_COLUMN].count > 1)
        open &= ~TD_BIT(TD_NEXT_COLUMN);
    for (td_role role = 0; role < TD_ROLES; role++)
        if (open & TD_BIT(role) && (role != TD_PATH_COLUMN || !td_has(c, TD_STATE_COLUMN)))
            take_listed_heading(s, role, line);
    if (!td_has(c, TD_PATH_COLUMN)) return TD_OK;
    td_fill_role(c, TD_STATE_COLUMN, *c->parts[TD_PATH_COLUMN].places);
    c->state_kind = TD_PATHS;
    return TD_OK;
}

bool td_names_only_numbers(const td_naming *naming) {
    for (size_t i = 0; i < naming->columns.count; i++) {
        char heading[TD_NAME_SIZE];
        snprintf(heading, sizeof heading, "%s", naming->columns.items[i].heading);
        take_bin_width(heading);
        if (!td_as_column_number(heading + (*heading == '-')) &&
            !is_constant(naming, naming->columns.items[i]))
            return false;
    }
    return true;
}
