/* The keys of a log's states or pairs, which are added as they come. */
#include "base/sort.h"
#include "drive/log/fitting.h"

#include <stdlib.h>

static td_status add_key(td_fitting *r, td_key_meaning facts, double initial, td_error *error) {
    PUSH(r->arena, r->keys, facts);
    PUSH(r->arena, r->initial, initial);
    if (!r->has_truth) return TD_OK;
    PUSH(r->arena, r->exact, NAN);
    r->truth.exact = r->exact.items;
    return TD_OK;
}

td_status td_add_new_states(td_fitting *r, td_error *error) {
    if (!r->keys.count) TRY(add_key(r, (td_key_meaning){0}, 0, error));
    while (r->state_initial.count < td_name_count(&r->log->states)) {
        if (!r->by_pair)
            TRY(add_key(r, (td_key_meaning){.state = (uint32_t)r->state_initial.count},
                        r->initial_value, error));
        PUSH(r->arena, r->state_initial, r->initial_value);
    }
    return TD_OK;
}

static td_name_key name_of_pair(size_t state, size_t action) {
    const uint32_t pair[TD_NAME_PADDING / sizeof(uint32_t)] = {(uint32_t)state, (uint32_t)action};
    return td_key_of_padded((const char *)pair, 2 * sizeof *pair);
}

void td_expect_pair(const td_fitting *r, size_t state, size_t action) {
    td_prefetch_name(&r->pairs, name_of_pair(state, action));
}

uint32_t td_known_key(const td_fitting *r, size_t state, size_t action) {
    if (!r->by_pair) return state + 1 < r->keys.count ? (uint32_t)state + 1 : TD_END;
    return r->pairs.slots
               ? td_name_slot(&r->pairs, name_of_pair(state, action), "", 0)->number_from_1
               : TD_END;
}

td_status td_find_pair(td_fitting *r, size_t state, size_t action, bool is_taken, uint32_t *key,
                       td_error *error) {
    *key = td_known_key(r, state, action);
    if (*key == TD_END) {
        const uint32_t pair[] = {(uint32_t)state, (uint32_t)action};
        if (r->keys.count > TD_MAX_OUTCOMES)
            return td_fail(error, "%s has more than %d pairs of state and action; use fewer",
                           r->log->records.name, TD_MAX_OUTCOMES);
        *key = (uint32_t)r->keys.count;
        TRY(td_intern(r->arena, &r->pairs, pair, sizeof pair, &(size_t){0}, error));
        TRY(add_key(r, (td_key_meaning){pair[0], .action = pair[1]}, r->state_initial.items[state],
                    error));
    }
    if (!is_taken || r->listed.count + 1 == r->keys.count || r->keys.items[*key].is_listed)
        return TD_OK;
    r->keys.items[*key].is_listed = true;
    PUSH(r->arena, r->listed, *key);
    return TD_OK;
}

td_status td_give_fit_values(td_fitting *r, const td_entries_file *entries, bool is_truth,
                             td_error *error) {
    SCOPED_ARENA(scratch);
    td_log *log = r->log;
    VECTOR(bool) given = {0};
    if (!r->by_pair) TRY(td_check_not_wide(entries, error));
    for (size_t i = 0; i < entries->list.count; i++) {
        const td_entry *entry = &entries->list.items[i];
        size_t state = 0, action = 0;
        TRY(td_intern(log->records.arena, &log->states, entry->state, strlen(entry->state), &state,
                      error));
        TRY(td_add_new_states(r, error));
        uint32_t key = (uint32_t)state + 1;
        if (r->by_pair && !entry->action) {
            if (is_truth)
                return td_fail(error,
                               "%s has state values, and these are action values; give it the "
                               "columns state,action,value",
                               entries->source);
            r->state_initial.items[state] = entry->number;
            continue;
        }
        if (r->by_pair) {
            TRY(td_intern(log->records.arena, &log->actions, entry->action, strlen(entry->action),
                          &action, error));
            TRY(td_find_pair(r, state, action, !is_truth, &key, error));
        }
        RESERVE(&scratch, given, key + 1U);
        if (given.items[key])
            return td_fail(error, "%s gives state '%s' a value twice; keep one", entries->source,
                           entry->state);
        given.items[key] = true;
        (is_truth ? r->exact : r->initial).items[key] = entry->number;
        if (is_truth) PUSH(r->arena, r->measured, key);
        r->scale = fmax(r->scale, fabs(entry->number));
    }
    return TD_OK;
}

/* Numbers go by their values, and before words. */
static int by_parts(const void *left, const void *right, void *names) {
    const char *a = td_name(names, *(const uint32_t *)left),
               *b = td_name(names, *(const uint32_t *)right);
    for (; *a && *b; a += *a == ',', b += *b == ',') {
        const size_t a_length = strcspn(a, ","), b_length = strcspn(b, ",");
        char *a_end = NULL, *b_end = NULL;
        if (a_length == b_length && memcmp(a, b, a_length) == 0) {
            a += a_length;
            b += b_length;
            continue;
        }
        const double x = strtod(a, &a_end), y = strtod(b, &b_end);
        const bool is_x = a_end == a + a_length && isfinite(x),
                   is_y = b_end == b + b_length && isfinite(y);
        if (is_x != is_y) return is_x ? -1 : 1;
        return is_x && x != y ? (x < y ? -1 : 1) : strcmp(a, b);
    }
    return strcmp(a, b);
}

td_status td_rank_states(td_arena *arena, const td_fitting *r, uint32_t **order, uint32_t **rank,
                         td_error *error) {
    td_names *names = &r->log->states;
    TRY(td_rank_names(arena, names, order, rank, error));
    if (!(r->log->columns.shared & TD_BIT(TD_STATE_COLUMN))) return TD_OK;
    td_sort(*order, td_name_count(names), sizeof **order, by_parts, names);
    for (uint32_t i = 0; i < td_name_count(names); i++) (*rank)[(*order)[i]] = i;
    return TD_OK;
}

typedef struct {
    uint64_t ranks; /* first, for td_compare_words */
    uint32_t key;
} ranked_key;

td_status td_order_pairs(td_arena *arena, const td_fitting *r, uint32_t **keys, td_error *error) {
    SCOPED_ARENA(scratch);
    uint32_t *order = NULL, *state_rank = NULL, *action_rank = NULL;
    ranked_key *ranked = NULL;
    TRY(td_rank_states(&scratch, r, &order, &state_rank, error));
    TRY(td_rank_names(&scratch, &r->log->actions, &order, &action_rank, error));
    ALLOCATE(&scratch, ranked, r->listed.count);
    ALLOCATE(arena, *keys, r->listed.count);
    for (size_t i = 0; i < r->listed.count; i++) {
        const td_key_meaning facts = r->keys.items[r->listed.items[i]];
        ranked[i] =
            (ranked_key){(uint64_t)state_rank[facts.state] << 32 | action_rank[facts.action],
                         r->listed.items[i]};
    }
    qsort(ranked, r->listed.count, sizeof *ranked, td_compare_words);
    for (size_t i = 0; i < r->listed.count; i++) (*keys)[i] = ranked[i].key;
    return TD_OK;
}
