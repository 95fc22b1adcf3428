#include "drive/dyna.h"

/* Each pair has a list of these. They count from 1, and 0 ends a list. */
typedef struct {
    double reward; /* the mean */
    uint64_t times;
    uint32_t next, older;
} outcome;

typedef struct {
    uint64_t times;
    uint32_t newest;
} history;

struct td_dyna {
    td_arena *arena;
    const td_model *model;
    VECTOR(uint32_t) seen_states;
    uint32_t *tried_count; /* [states] */
    uint32_t *tried;       /* [pairs]: from each state's first pair on, those that it has tried */
    history *histories;    /* [pairs] */
    VECTOR(outcome) outcomes;
};

td_status td_create_dyna(td_arena *arena, const td_model *model, td_dyna **dyna, td_error *error) {
    ALLOCATE(arena, *dyna, 1);
    td_dyna *d = *dyna;
    *d = (td_dyna){arena, .model = model};
    ALLOCATE(arena, d->tried_count, model->states);
    ALLOCATE(arena, d->tried, model->pairs);
    ALLOCATE(arena, d->histories, model->pairs);
    PUSH(arena, d->outcomes, (outcome){0});
    return TD_OK;
}

void td_forget_steps(td_dyna *d) {
    memset(d->tried_count, 0, d->model->states * sizeof *d->tried_count);
    memset(d->histories, 0, d->model->pairs * sizeof *d->histories);
    d->seen_states.count = 0;
    d->outcomes.count = 1;
}

td_status td_remember_step(td_dyna *d, td_dyna_step step, td_error *error) {
    const uint32_t state = d->model->state_of[step.pair];
    history *h = &d->histories[step.pair];
    if (!d->tried_count[state]) PUSH(d->arena, d->seen_states, state);
    if (!h->times++) d->tried[d->model->first_pair[state] + d->tried_count[state]++] = step.pair;
    uint32_t at = h->newest;
    while (at && d->outcomes.items[at].next != step.next) at = d->outcomes.items[at].older;
    if (!at) {
        PUSH(d->arena, d->outcomes, (outcome){.next = step.next, .older = h->newest});
        at = h->newest = (uint32_t)d->outcomes.count - 1;
    }
    outcome *o = &d->outcomes.items[at];
    o->reward += (step.reward - o->reward) / (double)++o->times;
    return TD_OK;
}

td_dyna_step td_imagine_step(const td_dyna *d, td_rng *rng) {
    const uint32_t
        state = d->seen_states.items[td_random_below(rng, d->seen_states.count)],
        pair = d->tried[d->model->first_pair[state] + td_random_below(rng, d->tried_count[state])];
    const outcome *o = &d->outcomes.items[d->histories[pair].newest];
    for (uint64_t draw = o->older ? td_random_below(rng, d->histories[pair].times) : 0;
         draw >= o->times; o = &d->outcomes.items[o->older])
        draw -= o->times;
    return (td_dyna_step){pair, o->next, o->reward};
}
