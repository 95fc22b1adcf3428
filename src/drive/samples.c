/* Prediction from a chain. The steps do not depend on the values, so they are sampled a stretch at
 * a time, and each stretch feeds all the job's settings. */
#include "drive/agent.h"

enum { STRETCH = TD_MOST_SHARED_RETURNS };

typedef struct {
    td_agent agent;
    td_walker walker;
    bool leaps;
} sampler;

static void restart(td_agent *a) {
    sampler *s = (sampler *)a;
    const td_chain *chain = &a->setup->chain;
    s->leaps = chain->leaps && !a->plan->max_steps && !a->setup->ratios;
    s->walker = (td_walker){
        .rng = a->rng, .ahead = s->leaps ? chain->leaps + chain->leap_length - 1 : chain->slots};
    s->leaps ? td_leap(chain, &s->walker) : td_walk(chain, &s->walker);
}

/* Samples up to `most` steps, or until `episodes` have ended, and counts those down. An ending is
 * no branch: the step after it is simply the next episode's first. */
INLINE size_t sample(sampler *s, td_step *steps, td_ratio *ratios, size_t most, uint64_t *episodes,
                     bool even, bool leaps) {
    td_chain chain = s->agent.setup->chain;
    td_walker walker = s->walker;
    uint64_t left = *episodes;
    td_step *step = steps;
    chain.even = even;
    for (; left && step < steps + most; step++) {
        const td_slot *slot = walker.ahead;
        *step =
            (td_step){td_key_of(slot),
                      td_key_reached(leaps ? td_leap(&chain, &walker) : td_walk(&chain, &walker)),
                      slot->reward};
        left -= step->next == TD_END;
        if (ratios)
            *ratios++ =
                td_ratio_of(s->agent.setup->ratios, s->agent.setup->values == TD_ACTION_VALUES,
                            chain.origins[slot - chain.slots].pair, step->next);
    }
    s->walker = walker;
    *episodes = left;
    return (size_t)(step - steps);
}

/* The steps since an episode last ended, given those before this stretch. */
static uint64_t running_length(const td_step *steps, size_t count, uint64_t before) {
    size_t length = 0;
    while (length < count && steps[count - 1 - length].next != TD_END) length++;
    return length == count ? before + length : length;
}

static td_status advance(td_agent *a, uint64_t until, td_error *error) {
    sampler *s = (sampler *)a;
    const td_plan *plan = a->plan;
    const bool anneals = td_anneals(plan);
    while (a->time < until) {
        if (anneals) td_follow_schedules(a);
        const uint64_t time = anneals ? 1 : until - a->time,
                       wanted = plan->by_steps ? STRETCH : time;
        size_t most = plan->by_steps ? td_least(STRETCH, time) : STRETCH;
        if (plan->max_steps) most = td_least(most, plan->max_steps - a->length);

        td_step steps[STRETCH];
        td_ratio room[STRETCH], *ratios = a->setup->ratios ? room : NULL;
        uint64_t left = wanted;
        const bool even = a->setup->chain.even;
        const size_t count = ratios     ? sample(s, steps, ratios, most, &left, even, false)
                             : s->leaps ? sample(s, steps, NULL, most, &left, true, true)
                             : even     ? sample(s, steps, NULL, most, &left, true, false)
                                        : sample(s, steps, NULL, most, &left, false, false);
        a->length = running_length(steps, count, a->length);
        const bool cut = a->length && a->length == plan->max_steps;
        TRY(td_learn_steps(a->estimator->learners, steps, ratios, count, cut,
                           &a->setup->next_actions, error));
        if (cut) {
            td_walk_afresh(&a->setup->chain, &s->walker);
            a->length = 0;
        }
        if (a->length > a->longest) return td_episode_too_long(a->job, a->longest, error);

        for (size_t t = 0; td_measures_rewards(plan) && t < count; t++)
            a->window.rewards += steps[t].reward;
        a->window.steps += count;
        a->window.episodes += wanted - left + cut;
        a->time += plan->by_steps ? count : wanted - left + cut;
        a->unticked_steps += count;
        if (a->unticked_steps >= a->steps_per_tick) TRY(td_tick_and_save(a, error));
    }
    return TD_OK;
}

td_status td_drive_samples(const td_job *job, td_error *error) {
    static const td_agent_type type = {restart, advance, NULL, NULL};
    SCOPED_ARENA(arena);
    sampler s;
    TRY(td_open_agent(&arena, job, &type, (td_encoding){.size = sizeof(uint32_t)}, &s.agent,
                      error));
    return td_run_agent(&s.agent, NULL, error);
}
