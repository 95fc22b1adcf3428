/* Prediction from a chain: steps are sampled a stretch at a time, and feed a whole team. */
#include "base/simd.h"
#include "drive/job.h"

enum { STRETCH = 1024, STEPS_PER_TICK = 1 << 16 };

typedef struct {
    const td_job *job;
    td_team team;
    td_walker walker;
    const td_slot *ahead; /* drawn a step early, as SARSA needs the next action */
    uint64_t time, length;
    uint64_t unticked_steps, unticked_time;
} run;

/* Samples up to `most` steps, and stops after one that terminates. */
INLINE size_t sample(run *r, td_step *steps, size_t most, bool by_pair) {
    const td_chain chain = r->job->setup->chain;
    td_walker walker = r->walker;
    const td_slot *slot = r->ahead;
    size_t count = 0;
    for (bool running = true; running && count < most; count++) {
        const td_slot *next = td_walk(&chain, &walker);
        running = slot->to != TD_END;
        steps[count].reward = slot->reward;
        steps[count].from = by_pair ? chain.origins[slot - chain.slots].pair + 1 : slot->from;
        steps[count].to =
            by_pair && running ? chain.origins[next - chain.slots].pair + 1 : slot->to;
        slot = next;
    }
    r->walker = walker;
    r->ahead = slot;
    return count;
}

static void start_afresh(run *r) {
    r->walker.row = r->job->setup->chain.start;
    r->ahead = td_walk(&r->job->setup->chain, &r->walker);
}

static td_status advance(run *r, uint64_t mark, td_error *error) {
    const td_plan *plan = r->job->plan;
    size_t most = plan->by_steps ? td_least(STRETCH, mark - r->time) : STRETCH;
    if (plan->max_steps) most = td_least(most, plan->max_steps - r->length);
    TRY(td_team_make_room(&r->team, most, error));
    td_step *steps = td_team_next_step(&r->team);
    const size_t count = r->job->setup->values == TD_ACTION_VALUES ? sample(r, steps, most, true)
                                                                   : sample(r, steps, most, false);

    r->length += count;
    const bool terminated = steps[count - 1].to == TD_END,
               ended = terminated || r->length == plan->max_steps;
    td_team_learn(&r->team, count, ended);
    if (ended && !terminated) start_afresh(r);
    if (ended) r->length = 0;
    if (r->length > TD_LONGEST_EPISODE && !plan->by_steps && !plan->max_steps)
        return td_episode_too_long(r->job, TD_LONGEST_EPISODE, error);

    const uint64_t passed = plan->by_steps ? count : ended;
    r->time += passed;
    r->unticked_time += passed;
    r->unticked_steps += count;
    if (r->unticked_steps < STEPS_PER_TICK) return TD_OK;
    const uint64_t done = r->unticked_time * r->job->settings;
    r->unticked_steps = r->unticked_time = 0;
    return td_tick(r->job->watch, done, error);
}

static td_status observe(run *r, double *records, size_t mark, td_error *error) {
    const td_plan *plan = r->job->plan;
    const size_t keys = r->job->setup->keys;
    if (plan->task.options->update == TD_BATCH) {
        TRY(td_team_solve(&r->team, error));
        TRY(td_tick(r->job->watch, 0, error));
    }
    if (plan->measure) td_team_measure(&r->team, records + mark, plan->record_length);
    for (size_t key = 0; !plan->measure && key < keys; key++)
        td_team_read(&r->team, key, records + mark * keys + key, plan->record_length);
    return TD_OK;
}

td_status td_run_sampled(const td_job *job, td_error *error) {
    SCOPED_ARENA(arena);
    const td_plan *plan = job->plan;
    const td_setup *setup = job->setup;
    run r = {.job = job};
    TRY(td_team_create(&arena,
                       (td_team_plan){plan->settings.items + job->first_setting, job->settings,
                                      plan->task.gamma, setup->keys, setup->features,
                                      plan->measure ? &setup->truth : NULL},
                       &r.team, error));
    for (size_t k = 0; k < job->runs; k++) {
        td_team_reset(&r.team, setup->initial);
        r.walker = (td_walker){.rng = td_run_rng(plan, job->first_run + k)};
        r.time = r.length = 0;
        start_afresh(&r);
        for (size_t mark = 0; mark < plan->mark_count; mark++) {
            const uint64_t until = td_mark(plan, mark);
            while (r.time < until) TRY(advance(&r, until, error));
            TRY(observe(&r, job->records + k * job->settings * plan->record_length, mark, error));
        }
    }
    return td_tick(job->watch, r.unticked_time * job->settings, error);
}
