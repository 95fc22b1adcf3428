#include "drive/log/greedy.h"

typedef struct {
    double value;
    uint32_t key, listed_at;
} ranked_action;

typedef VECTOR(ranked_action) heap;

typedef struct {
    VECTOR(heap) of_state;
    VECTOR(uint32_t) place; /* [keys], in its heap */
} ranking;

struct td_greedy_actions {
    td_arena *arena;
    const td_learners *learners;
    ranking rankings[TD_MOST_OWN_VECTORS];
    size_t ranking_count;
    size_t ranked;          /* how many of the listed keys */
    VECTOR(uint32_t) stale; /* keys whose updates may still be waiting */
};

td_status td_start_greedy_actions(td_arena *arena, const td_learners *learners,
                                  td_greedy_actions **greedy, td_error *error) {
    ALLOCATE(arena, *greedy, 1);
    **greedy = (td_greedy_actions){
        arena, learners,
        .ranking_count = td_method_of(learners->learning.settings)->needs_coin ? 2 : 1};
    return TD_OK;
}

static bool beats(ranked_action a, ranked_action b) {
    return a.value > b.value || (a.value == b.value && a.listed_at > b.listed_at);
}

static void put(ranking *r, const heap *h, size_t place, ranked_action c) {
    h->items[place] = c;
    r->place.items[c.key] = (uint32_t)place;
}

/* Moves a key up or down its heap, to where its present value belongs. */
static void rank(td_greedy_actions *l, size_t which, size_t state, uint32_t key) {
    const td_weights *weights = l->learners->methods.items->weights;
    ranking *r = &l->rankings[which];
    const heap *h = &r->of_state.items[state];
    size_t place = r->place.items[key];
    ranked_action c = h->items[place];
    c.value =
        l->ranking_count > 1 ? td_own_weight(weights, which, key) : td_weight(weights, 0, key);
    for (; place && beats(c, h->items[(place - 1) / 2]); place = (place - 1) / 2)
        put(r, h, place, h->items[(place - 1) / 2]);
    for (size_t child = 2 * place + 1; child < h->count; place = child, child = 2 * child + 1) {
        child += child + 1 < h->count && beats(h->items[child + 1], h->items[child]);
        if (!beats(h->items[child], c)) break;
        put(r, h, place, h->items[child]);
    }
    put(r, h, place, c);
}

static td_status catch_up(td_greedy_actions *l, const td_fitting *r, td_error *error) {
    for (; l->ranked < r->listed.count; l->ranked++)
        for (size_t which = 0; which < l->ranking_count; which++) {
            const uint32_t key = r->listed.items[l->ranked], state = r->keys.items[key].state;
            RESERVE(l->arena, l->rankings[which].of_state, state + 1U);
            RESERVE(l->arena, l->rankings[which].place, key + 1U);
            heap *h = &l->rankings[which].of_state.items[state];
            l->rankings[which].place.items[key] = (uint32_t)h->count;
            PUSH(l->arena, *h, (ranked_action){.key = key, .listed_at = (uint32_t)l->ranked});
            rank(l, which, state, key);
        }
    if (l->learners->learning.settings->update == TD_PER_EPISODE &&
        !l->learners->is_between_episodes)
        return TD_OK;
    for (; l->stale.count; l->stale.count--)
        for (size_t which = 0; which < l->ranking_count; which++) {
            const uint32_t key = l->stale.items[l->stale.count - 1];
            rank(l, which, r->keys.items[key].state, key);
        }
    return TD_OK;
}

td_status td_note_update(td_greedy_actions *l, const td_fitting *r, uint32_t key, td_error *error) {
    PUSH(l->arena, l->stale, key);
    return catch_up(l, r, error);
}

td_status td_find_greedy_action(td_greedy_actions *l, const td_fitting *r, size_t state, bool coin,
                                uint32_t *key, td_error *error) {
    TRY(catch_up(l, r, error));
    const ranking *ranked = &l->rankings[l->ranking_count > 1 && !coin];
    const heap *h = state < ranked->of_state.room ? &ranked->of_state.items[state] : NULL;
    *key = h && h->count ? h->items->key : TD_END;
    return TD_OK;
}
