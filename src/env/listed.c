#include "env/listed.h"

#include "base/number.h"

#include <ctype.h>
#include <float.h>
#include <math.h>
#include <stdlib.h>

const td_env_type td_table_type = {
    TD_INTERFACE, "table", "a transition table",
    (const td_parameter[]){
        {"start", TD_TEXT, NULL, "the start state; without one, any non-terminal state", 0, 0},
        {0}},
    NULL};

/* The rows are sorted, and their states and actions renumbered in natural order. */
typedef struct {
    td_listing *listing;
    size_t states;
    uint32_t *state_names, *action_names;
    uint32_t *first_group;       /* [states + 1]; a group is the rows of one state and action */
    VECTOR(uint32_t) first_rows; /* [groups + 1] */
    bool *terminal;
} table;

static size_t action_count(void *data, size_t state) {
    const table *t = data;
    return t->terminal[state] ? 0 : t->first_group[state + 1] - t->first_group[state];
}

static const td_listed *first_row(const table *t, size_t state, size_t action) {
    return t->listing->rows.items + t->first_rows.items[t->first_group[state] + action];
}

static void outcomes(void *data, size_t state, size_t action, td_list *list) {
    for (const td_listed *row = first_row(data, state, action);
         row < first_row(data, state, action + 1); row++)
        td_add_outcome(list, (td_outcome){row->next, row->reward, row->probability,
                                          row->terminated ? TD_TERMINATED : TD_RUNNING});
}

static double any_start(void *data, size_t state) { return 1; }

static void state_name(void *data, size_t state, char *text) {
    const table *t = data;
    snprintf(text, TD_NAME_SIZE, "%s", td_name(&t->listing->states, t->state_names[state]));
}

static void action_name(void *data, size_t state, size_t action, char *text) {
    const table *t = data;
    snprintf(text, TD_NAME_SIZE, "%s",
             td_name(&t->listing->actions, t->action_names[first_row(t, state, action)->action]));
}

static int by_state_and_action(const void *a, const void *b) {
    const td_listed *x = a, *y = b;
    if (x->state != y->state) return x->state < y->state ? -1 : 1;
    if (x->action != y->action) return x->action < y->action ? -1 : 1;
    return x->line < y->line ? -1 : 1;
}

static td_status sort_rows(td_arena *arena, table *t, td_error *error) {
    td_listing *l = t->listing;
    uint32_t *state_rank = NULL, *action_rank = NULL;
    TRY(td_rank_names(arena, &l->states, &t->state_names, &state_rank, error));
    TRY(td_rank_names(arena, &l->actions, &t->action_names, &action_rank, error));
    for (td_listed *row = l->rows.items; row < l->rows.items + l->rows.count; row++) {
        row->state = state_rank[row->state];
        row->action = action_rank[row->action];
        if (row->next != TD_NOWHERE) row->next = state_rank[row->next];
    }
    if (l->start != TD_NOWHERE) l->start = state_rank[l->start];
    for (size_t i = 0; i < l->terminals.count; i++)
        t->terminal[state_rank[l->terminals.items[i]]] = true;
    qsort(l->rows.items, l->rows.count, sizeof *l->rows.items, by_state_and_action);
    return TD_OK;
}

static td_status group_rows(td_arena *arena, table *t, td_error *error) {
    const td_listing *l = t->listing;
    for (uint32_t first = 0, end = 0; first < l->rows.count; first = end) {
        const td_listed *row = &l->rows.items[first];
        double total = 0;
        for (; end < l->rows.count && l->rows.items[end].state == row->state &&
               l->rows.items[end].action == row->action;
             end++)
            total += l->rows.items[end].probability;
        if (fabs(total - 1) > TD_PROBABILITY_SLACK)
            return td_fail(
                error,
                "%s, line %u: the probabilities of state '%s', action '%s' sum to " TD_NUMBER
                "; they must sum to 1 (name their column probability, and write a third as 1/3; "
                "for a log, use fit)",
                l->source, row->line, td_name(&l->states, t->state_names[row->state]),
                td_name(&l->actions, t->action_names[row->action]), total);
        PUSH(arena, t->first_rows, first);
        t->first_group[row->state + 1]++;
    }
    PUSH(arena, t->first_rows, (uint32_t)l->rows.count);
    for (size_t state = 0; state < t->states; state++)
        t->first_group[state + 1] += t->first_group[state];
    return TD_OK;
}

/* Gymnasium lists rows for its goals and holes too. They are known by every way in being flagged.
 */
static td_status find_flagged_terminals(td_arena *arena, const table *t, td_error *error) {
    const td_listing *l = t->listing;
    bool *ends_here = NULL, *goes_on = NULL;
    ALLOCATE(arena, ends_here, t->states);
    ALLOCATE(arena, goes_on, t->states);
    for (const td_listed *row = l->rows.items; row < l->rows.items + l->rows.count; row++)
        if (row->next != TD_NOWHERE && row->next != row->state)
            (row->terminated ? ends_here : goes_on)[row->next] = true;
    size_t live = 0;
    for (size_t state = 0; state < t->states; state++) {
        ends_here[state] = ends_here[state] && !goes_on[state] && state != l->start;
        live += !ends_here[state] && t->first_group[state + 1] > t->first_group[state];
    }
    for (size_t state = 0; live && state < t->states; state++)
        t->terminal[state] |= ends_here[state];
    return TD_OK;
}

static td_status lower_name(td_arena *arena, const table *t, size_t state, td_names *lowered,
                            size_t *number, td_error *error) {
    td_label name;
    snprintf(name.text, sizeof name.text, "%s",
             td_name(&t->listing->states, t->state_names[state]));
    for (char *c = name.text; *c; c++) *c = (char)tolower((unsigned char)*c);
    return td_intern(arena, lowered, name.text, strlen(name.text), number, error);
}

/* A slip of the shift key would otherwise make a terminal state, and change every value. */
static td_status check_letter_case(const table *t, td_error *error) {
    SCOPED_ARENA(arena);
    const td_listing *l = t->listing;
    td_names lowered = {0};
    size_t number = 0;
    for (size_t state = 0; state < t->states; state++)
        if (t->first_group[state + 1] > t->first_group[state])
            TRY(lower_name(&arena, t, state, &lowered, &number, error));
    const size_t with_rows = td_name_count(&lowered);
    for (const td_listed *row = l->rows.items; row < l->rows.items + l->rows.count; row++) {
        if (row->next == TD_NOWHERE || row->terminated ||
            t->first_group[row->next + 1] > t->first_group[row->next])
            continue;
        TRY(lower_name(&arena, t, row->next, &lowered, &number, error));
        if (number < with_rows)
            return td_fail(error,
                           "%s, line %u: '%s' has no rows, and differs only in case from a state "
                           "that has; spell them alike, or rename it",
                           l->source, row->line, td_name(&l->states, t->state_names[row->next]));
    }
    return TD_OK;
}

td_status td_open_listing(td_arena *arena, td_listing *listing, const td_argument *arguments,
                          td_env *env, td_error *error) {
    if (!listing->rows.count)
        return td_fail(error, "%s has no transitions; add rows below the header", listing->source);
    const char *start = arguments[0].text;
    if (*start) {
        listing->start = (uint32_t)td_find_name(&listing->states, start, strlen(start));
        if (listing->start == TD_NOWHERE)
            return td_misuse(error, "--set start: %s has no state '%.60s'; use one such as '%s'",
                             listing->source, start,
                             td_name(&listing->states, listing->rows.items->state));
    }
    table *t = NULL;
    ALLOCATE(arena, t, 1);
    *t = (table){.listing = listing, .states = td_name_count(&listing->states)};
    ALLOCATE(arena, t->first_group, t->states + 1);
    ALLOCATE(arena, t->terminal, t->states);
    TRY(sort_rows(arena, t, error));
    TRY(group_rows(arena, t, error));
    if (listing->is_typed) TRY(check_letter_case(t, error));
    TRY(find_flagged_terminals(arena, t, error));
    *env = (td_env){
        .data = t,
        .states = t->states,
        .gamma = isnan(listing->gamma) ? 1 : fmax(listing->gamma, DBL_MIN), /* 0 would mean 1 */
        .outcomes = outcomes,
        .start = listing->start,
        .start_weight = listing->start == TD_NOWHERE ? any_start : NULL,
        .action_count = action_count,
        .state_name = state_name,
        .action_name = action_name};
    return TD_OK;
}
