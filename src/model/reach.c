#include "model/reach.h"

td_status td_find_reachable(td_arena *arena, const td_model *model, const double *policy,
                            bool **reachable, td_error *error) {
    SCOPED_ARENA(scratch);
    uint32_t *found = NULL;
    bool *seen = NULL;
    ALLOCATE(&scratch, found, model->states);
    ALLOCATE(arena, seen, model->states);
    size_t count = 0;
    for (size_t state = 0; model->starts_anywhere && state < model->states; state++)
        seen[state] = td_action_count(model, state);
    for (; !model->starts_anywhere && count < model->start_count; count++)
        seen[found[count] = model->starts[count].next] = true;
    for (size_t i = 0; i < count; i++)
        for (size_t pair = model->first_pair[found[i]]; pair < model->first_pair[found[i] + 1];
             pair++) {
            if (policy && !(policy[pair] > 0)) continue;
            EACH_EDGE (e, model, pair)
                if (!e->ends && !seen[e->next]) seen[found[count++] = e->next] = true;
        }
    *reachable = seen;
    return TD_OK;
}

td_status td_find_entries(td_arena *arena, const td_model *model, td_entries *entries,
                          td_error *error) {
    ALLOCATE(arena, entries->first, model->states + 2);
    ALLOCATE(arena, entries->pairs, model->first_edge[model->pairs]);
    uint32_t *first = entries->first;
    for (const td_edge *e = model->edges; e < model->starts; e++)
        if (!e->ends) first[e->next + 2]++;
    for (size_t state = 0; state < model->states; state++) first[state + 2] += first[state + 1];
    for (uint32_t pair = 0; pair < model->pairs; pair++)
        EACH_EDGE (e, model, pair)
            if (!e->ends) entries->pairs[first[e->next + 1]++] = pair;
    return TD_OK;
}

typedef struct {
    const td_model *model;
    const double *allowed;
    bool counts_endings;
    bool *safe, *queued;
    uint32_t *choice, *queue;
    size_t count;
} search;

static void consider(search *s, uint32_t state) {
    if (s->queued[state]) return;
    double best = 0;
    for (uint32_t pair = s->model->first_pair[state]; pair < s->model->first_pair[state + 1];
         pair++) {
        if (s->allowed && !(s->allowed[pair] > 0)) continue;
        double nearer = 0;
        EACH_EDGE (e, s->model, pair)
            if (e->ends ? s->counts_endings : s->safe[e->next]) nearer += e->probability;
        if (nearer > best * (1 + 1e-9)) {
            best = nearer;
            s->choice[state] = pair;
        }
    }
    if (best > 0) s->queued[s->queue[s->count++] = state] = true;
}

static td_status search_back(search s, const td_entries *entries, td_error *error) {
    SCOPED_ARENA(scratch);
    const td_model *model = s.model;
    bool *safe = s.safe;
    ALLOCATE(&scratch, s.queued, model->states);
    ALLOCATE(&scratch, s.queue, model->states);
    memcpy(s.queued, safe, model->states * sizeof *safe);
    for (uint32_t state = 0; state < model->states; state++) consider(&s, state);

    for (size_t done = 0; done < s.count;) {
        const size_t level_end = s.count; /* one level of equally distant states at a time */
        for (size_t i = done; i < level_end; i++) safe[s.queue[i]] = true;
        for (; done < level_end; done++)
            for (size_t k = entries->first[s.queue[done]]; k < entries->first[s.queue[done] + 1];
                 k++)
                if (!s.allowed || s.allowed[entries->pairs[k]] > 0)
                    consider(&s, model->state_of[entries->pairs[k]]);
    }
    return TD_OK;
}

td_status td_find_ways_out(const td_model *model, const td_entries *entries, const double *allowed,
                           bool *safe, uint32_t *choice, td_error *error) {
    return search_back((search){model, allowed, true, safe, .choice = choice}, entries, error);
}

td_status td_find_ways_to(const td_model *model, const td_entries *entries, const double *allowed,
                          bool *goals, uint32_t *choice, td_error *error) {
    return search_back((search){model, allowed, false, goals, .choice = choice}, entries, error);
}

td_status td_mark_ancestors(const td_model *model, const td_entries *entries, bool *marked,
                            td_error *error) {
    SCOPED_ARENA(scratch);
    uint32_t *found = NULL;
    ALLOCATE(&scratch, found, model->states);
    size_t count = 0;
    for (uint32_t state = 0; state < model->states; state++)
        if (marked[state]) found[count++] = state;
    for (size_t i = 0; i < count; i++)
        for (size_t k = entries->first[found[i]]; k < entries->first[found[i] + 1]; k++) {
            const uint32_t state = model->state_of[entries->pairs[k]];
            if (!marked[state]) marked[found[count++] = state] = true;
        }
    return TD_OK;
}

td_status td_prune_dead_ends(const td_model *model, const td_entries *entries, double *allowed,
                             td_error *error) {
    SCOPED_ARENA(scratch);
    uint32_t *pairs_left = NULL, *dead = NULL;
    ALLOCATE(&scratch, pairs_left, model->states);
    ALLOCATE(&scratch, dead, model->states);
    for (size_t pair = 0; pair < model->pairs; pair++)
        pairs_left[model->state_of[pair]] += allowed[pair] > 0;
    size_t count = 0;
    for (uint32_t state = 0; state < model->states; state++)
        if (!pairs_left[state]) dead[count++] = state;
    for (size_t i = 0; i < count; i++)
        for (size_t k = entries->first[dead[i]]; k < entries->first[dead[i] + 1]; k++) {
            const uint32_t pair = entries->pairs[k];
            if (allowed[pair] > 0 && --pairs_left[model->state_of[pair]] == 0)
                dead[count++] = model->state_of[pair];
            allowed[pair] = 0;
        }
    return TD_OK;
}

td_status td_find_trap(const td_model *model, const double *policy, const bool *reachable,
                       size_t *trap, td_error *error) {
    SCOPED_ARENA(scratch);
    td_entries entries;
    bool *safe = NULL;
    uint32_t *choice = NULL;
    ALLOCATE(&scratch, safe, model->states);
    ALLOCATE(&scratch, choice, model->states);
    TRY(td_find_entries(&scratch, model, &entries, error));
    TRY(td_find_ways_out(model, &entries, policy, safe, choice, error));
    *trap = SIZE_MAX;
    for (size_t state = model->states; state-- > 0;)
        if (reachable[state] && !safe[state]) *trap = state;
    return TD_OK;
}
