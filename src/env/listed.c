#include "env/listed.h"

#include "base/number.h"
#include "base/sort.h"

#include <float.h>
#include <math.h>
#include <stdlib.h>

const td_env_type td_table_type = {
    TD_INTERFACE, "table", "a transition table",
    (const td_parameter[]){{"start", TD_TEXT, NULL,
                            "the start state, in place of the start column or any state", 0, 0},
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
    bool has_flags; /* some row says that it ends the episode */
} table;

static bool has_rows(const table *t, size_t state) {
    return t->first_group[state + 1] > t->first_group[state];
}

static size_t action_count(void *data, size_t state) {
    const table *t = data;
    return t->terminal[state] ? 0 : t->first_group[state + 1] - t->first_group[state];
}

static const td_listed *first_row(const table *t, size_t state, size_t action) {
    return t->listing->rows.items + t->first_rows.items[t->first_group[state] + action];
}

static void outcomes(void *data, size_t state, size_t action, td_list *list) {
    const td_listed *end = first_row(data, state, action + 1);
    for (const td_listed *row = first_row(data, state, action); row < end; row++)
        td_add_outcome(list, (td_outcome){row->next, row->reward, row->probability,
                                          row->terminated ? TD_TERMINATED : TD_RUNNING});
}

static double start_weight(void *data, size_t state) {
    const table *t = data;
    const td_listing *l = t->listing;
    if (l->start != TD_NOWHERE) return state == l->start;
    if (!l->start_weights.items) return 1;
    return t->state_names[state] < l->start_weights.room
               ? l->start_weights.items[t->state_names[state]]
               : 0;
}

/* Reports ask for the states in natural order, but names are stored in order of first sight, so the
 * coming ones are prefetched. */
static void state_name(void *data, size_t state, char *text) {
    enum { AHEAD = 8 };
    const table *t = data;
    const td_names *names = &t->listing->states.set;
    if (state + 2 * (size_t)AHEAD < t->states) {
        __builtin_prefetch(&names->starts.items[t->state_names[state + 2 * (size_t)AHEAD]]);
        __builtin_prefetch(td_name(names, t->state_names[state + AHEAD]));
    }
    memccpy(text, td_name(names, t->state_names[state]), '\0', TD_NAME_SIZE);
}

static void action_name(void *data, size_t state, size_t action, char *text) {
    const table *t = data;
    const size_t name = t->action_names[first_row(t, state, action)->action];
    memccpy(text, td_name(&t->listing->actions.set, name), '\0', TD_NAME_SIZE);
}

static void write_spelling(const td_listed_names *names, size_t number, char *text) {
    const char *spelling = number < names->spellings.room ? names->spellings.items[number] : NULL;
    snprintf(text, TD_NAME_SIZE, "%s", spelling ? spelling : td_name(&names->set, number));
}

static void state_spelling(void *data, size_t state, char *text) {
    const table *t = data;
    write_spelling(&t->listing->states, t->state_names[state], text);
}

static void action_spelling(void *data, size_t state, size_t action, char *text) {
    const table *t = data;
    write_spelling(&t->listing->actions, t->action_names[first_row(t, state, action)->action],
                   text);
}

td_env td_as_written(const td_env *env) {
    td_env written = *env;
    if (env->state_name == state_name) written.state_name = state_spelling;
    if (env->action_name == action_name) written.action_name = action_spelling;
    return written;
}

static int by_state_and_action(const void *a, const void *b) {
    const td_listed *x = a, *y = b;
    if (x->state != y->state) return x->state < y->state ? -1 : 1;
    if (x->action != y->action) return x->action < y->action ? -1 : 1;
    if (x->line != y->line) return x->line < y->line ? -1 : 1;
    return (x->next > y->next) - (x->next < y->next);
}

/* Most files list a state's rows together and in order, and then nothing moves. */
static td_status sort_rows(td_listing *l, size_t states, td_error *error) {
    SCOPED_ARENA(scratch);
    td_listed *rows = l->rows.items, *sorted = NULL;
    uint32_t *first = NULL, *order = NULL;
    size_t in_order = 1;
    while (in_order < l->rows.count &&
           by_state_and_action(&rows[in_order - 1], &rows[in_order]) <= 0)
        in_order++;
    if (in_order == l->rows.count) return TD_OK;
    ALLOCATE(&scratch, order, l->rows.count);
    ALLOCATE(&scratch, sorted, l->rows.count);
    TRY(td_group_by_key(&scratch, &rows->state, sizeof *rows, l->rows.count, states, &first, order,
                        error));
    for (size_t i = 0; i < l->rows.count; i++) sorted[i] = rows[order[i]];
    for (size_t state = 0; state < states; state++)
        qsort(sorted + first[state], first[state + 1] - first[state], sizeof *sorted,
              by_state_and_action);
    memcpy(rows, sorted, l->rows.count * sizeof *rows);
    return TD_OK;
}

static td_status renumber_rows(td_arena *arena, table *t, td_error *error) {
    td_listing *l = t->listing;
    uint32_t *state_rank = NULL, *action_rank = NULL;
    TRY(td_rank_names(arena, &l->states.set, &t->state_names, &state_rank, error));
    TRY(td_rank_names(arena, &l->actions.set, &t->action_names, &action_rank, error));
    for (td_listed *row = l->rows.items; row < l->rows.items + l->rows.count; row++) {
        row->state = state_rank[row->state];
        row->action = action_rank[row->action];
        t->has_flags |= row->terminated;
        if (row->next != TD_NOWHERE) row->next = state_rank[row->next];
    }
    if (l->start != TD_NOWHERE) l->start = state_rank[l->start];
    for (size_t i = 0; i < l->terminals.count; i++)
        t->terminal[state_rank[l->terminals.items[i]]] = true;
    return sort_rows(l, t->states, error);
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
        for (uint32_t i = first; l->has_weights && total > 0 && i < end; i++)
            l->rows.items[i].probability /= total;
        if (l->has_weights ? total == 0 : fabs(total - 1) > TD_PROBABILITY_SLACK)
            return td_fail(
                error,
                "%s, line %u: the probabilities of state '%.60s', action '%.60s' sum to " TD_NUMBER
                "; they must sum to 1 (write a third as 1/3; for a log, use fit), or name a column "
                "with --column probability=HEADING, weight=HEADING or action=HEADING",
                l->source, row->line, td_name(&l->states.set, t->state_names[row->state]),
                td_name(&l->actions.set, t->action_names[row->action]), total);
        PUSH(arena, t->first_rows, first);
        t->first_group[row->state + 1]++;
    }
    PUSH(arena, t->first_rows, (uint32_t)l->rows.count);
    for (size_t state = 0; state < t->states; state++)
        t->first_group[state + 1] += t->first_group[state];
    return TD_OK;
}

/* How the rows lead into a state, and out of it. */
typedef struct {
    uint32_t ways_in; /* without ending, from other states */
    bool ends_here, ends_in_place, leads_on, is_only_way;
} junction;

/* Gymnasium lists rows for its goals and holes too. So a state is terminal if every row into it is
 * flagged as an ending, and it is not a start.
 *
 * But in some tables the flagged rows lead back to the start, which then looks the same. So if no
 * start is given, such a state with rows that lead on must either end in place, as Gymnasium's
 * goals do, or be plainly the start: listed first, and the only way to some other state. */
static td_status find_flagged_terminals(table *t, td_error *error) {
    SCOPED_ARENA(scratch);
    td_listing *l = t->listing;
    const td_listed *const end = l->rows.items + l->rows.count;
    const bool knows_starts = l->start != TD_NOWHERE || l->start_weights.items;
    junction *at = NULL;
    ALLOCATE(&scratch, at, t->states);
    for (const td_listed *row = l->rows.items; row < end; row++) {
        at[row->state].ends_in_place |= row->next == row->state && row->terminated;
        if (row->next == row->state) continue;
        at[row->state].leads_on |= !row->terminated || row->reward != 0;
        if (row->next == TD_NOWHERE) continue;
        at[row->next].ends_here |= row->terminated;
        at[row->next].ways_in += !row->terminated;
    }
    size_t live = 0;
    for (size_t state = 0; state < t->states; state++) {
        at[state].ends_here &= !at[state].ways_in && !(knows_starts && start_weight(t, state) > 0);
        live += !at[state].ends_here && has_rows(t, state);
    }
    if (!live) return TD_OK;

    for (const td_listed *row = l->rows.items; row < end; row++)
        if (at[row->state].ends_here && !row->terminated && row->next != row->state)
            at[row->state].is_only_way |= --at[row->next].ways_in == 0;
    for (size_t state = 0; state < t->states; state++) {
        const junction j = at[state];
        if (!j.ends_here || t->terminal[state]) continue;
        if (knows_starts || l->has_learner || !j.leads_on || (j.ends_in_place && !j.is_only_way)) {
            t->terminal[state] = true;
        } else if (j.is_only_way && t->state_names[state] == 0) {
            l->start = (uint32_t)state;
            l->found_start = td_name(&l->states.set, 0);
        } else {
            return td_fail(error,
                           "%s, line %u: every way into '%.60s' ends the episode, yet it has rows "
                           "that lead on, so it could be a goal or the start; name the start with "
                           "--set start=STATE",
                           l->source, first_row(t, state, 0)->line,
                           td_name(&l->states.set, t->state_names[state]));
        }
    }
    return TD_OK;
}

td_status td_open_listing(td_arena *arena, td_listing *listing, const td_argument *arguments,
                          td_env *env, td_error *error) {
    if (!listing->rows.count)
        return td_fail(error, "%s has no transitions; add rows below the header", listing->source);
    const char *start = arguments[0].text;
    if (*start) {
        listing->start = (uint32_t)td_find_name(&listing->states.set, start, strlen(start));
        if (listing->start == TD_NOWHERE)
            return td_misuse(error, "--set start: %s has no state '%.60s'; use one such as '%s'",
                             listing->source, start,
                             td_name(&listing->states.set, listing->rows.items->state));
    }
    table *t = NULL;
    ALLOCATE(arena, t, 1);
    *t = (table){.listing = listing, .states = td_name_count(&listing->states.set)};
    ALLOCATE(arena, t->first_group, t->states + 1);
    ALLOCATE(arena, t->terminal, t->states);
    TRY(renumber_rows(arena, t, error));
    TRY(group_rows(arena, t, error));
    if (t->has_flags) TRY(find_flagged_terminals(t, error));
    *env = (td_env){
        .data = t,
        .states = t->states,
        .gamma = isnan(listing->gamma) ? 1 : fmax(listing->gamma, DBL_MIN), /* 0 would mean 1 */
        .outcomes = outcomes,
        .start = listing->start,
        .start_weight = listing->start == TD_NOWHERE ? start_weight : NULL,
        .action_count = action_count,
        .state_name = state_name,
        .action_name = action_name};
    return TD_OK;
}
