/* Sweeps of expected updates, as in Figures 11.2, 11.5 and 11.6.
 *
 * A sweep tries the method's own update on every move, each time from the same weights, and then
 * makes the mean of those changes. A move counts as often as the behavior makes it.
 */
#include "drive/agent.h"
#include "drive/moves.h"

enum { VECTORS = 2 }; /* the weights, and a gradient method's correction */

typedef struct {
    td_agent agent;
    td_learners *learners;
    td_weights *weights;
    double *before[VECTORS], *change[VECTORS];
    double fading;    /* the share by which the whole correction changes, apart from `change` */
    double *followon; /* [keys], the expected follow-on trace; or NULL */
} sweeper;

static double entry_of(const td_weights *ws, size_t vector, size_t index) {
    return !vector ? td_weight(ws, 0, index) : ws->own[0] ? td_own_weight(ws, 0, index) : 0;
}

static double correction_fade(const td_weights *ws) {
    return td_fades(ws->shape.own[0].kind) ? *ws->own_fade : 1;
}

/* Counts a weight's change toward the sweep's, and takes it back. */
static void take_back(sweeper *s, size_t index, double share) {
    s->change[0][index] += share * (entry_of(s->weights, 0, index) - s->before[0][index]);
    s->change[1][index] += share * (entry_of(s->weights, 1, index) -
                                    correction_fade(s->weights) * s->before[1][index]);
    s->weights->w[index] = s->before[0][index];
    if (s->weights->own[0]) s->weights->own[0][index] = s->before[1][index];
}

static void take_back_key(sweeper *s, size_t key, double share) {
    const td_features *f = s->weights->shape.features;
    const td_feature_row row = f ? f->rows.items[key] : (td_feature_row){0};
    if (!f) take_back(s, key, share);
    for (size_t i = row.first; i < row.end; i++)
        take_back(s, row.offset + f->indices.items[i], share);
}

static td_status try_move(sweeper *s, const td_move *move, td_error *error) {
    const td_setup *setup = s->agent.setup;
    const double share = setup->time_shares[move->step.x] * move->probability;
    if (!(share > 0)) return TD_OK;
    if (s->followon) *s->weights->memory = s->followon[move->step.x] - 1;
    TRY(td_learn_step(s->learners, move->step, &move->ratio, true, &setup->next_actions,
                      &(double){0}, error));
    take_back_key(s, move->step.x, share);
    take_back_key(s, move->step.next, share);
    s->fading += share * (correction_fade(s->weights) - 1);
    *s->weights->own_fade = 1;
    return TD_OK;
}

static td_status sweep(sweeper *s, td_error *error) {
    const td_setup *setup = s->agent.setup;
    for (size_t v = 0; v < VECTORS; v++)
        for (size_t i = 0; i < setup->weight_count; i++) {
            s->before[v][i] = entry_of(s->weights, v, i);
            s->change[v][i] = 0;
        }
    for (size_t i = 0; i < setup->moves.count; i++) TRY(try_move(s, &setup->moves.items[i], error));
    for (size_t i = 0; i < setup->weight_count; i++) {
        s->before[0][i] += s->change[0][i];
        s->before[1][i] += s->change[1][i] + s->fading * s->before[1][i];
    }
    s->fading = 0;
    td_reset_learners(s->learners, &(td_start){s->before[0], .own = {s->before[1]}});
    return TD_OK;
}

static td_status advance(td_agent *a, uint64_t until, td_error *error) {
    while (a->time < until) {
        td_follow_schedules(a);
        TRY(sweep((sweeper *)a, error));
        a->time++;
        a->unticked_steps += a->setup->moves.count;
        if (a->unticked_steps >= a->steps_per_tick) TRY(td_tick_and_save(a, error));
    }
    return TD_OK;
}

td_status td_drive_sweeps(const td_job *job, td_error *error) {
    static const td_agent_type type = {.advance = advance};
    SCOPED_ARENA(arena);
    const td_setup *setup = job->setup;
    sweeper s = {0};
    TRY(td_open_agent(&arena, job, &type, (td_encoding){.size = sizeof(uint32_t)}, &s.agent,
                      error));
    s.learners = s.agent.estimator->learners;
    s.weights = s.learners->methods.items->weights;
    for (size_t v = 0; v < VECTORS; v++) {
        ALLOCATE(&arena, s.before[v], setup->weight_count);
        ALLOCATE(&arena, s.change[v], setup->weight_count);
    }
    if (s.agent.method->takes_followon)
        TRY(td_expect_followon(&arena, setup, s.learners->methods.items->parameters.followon,
                               &s.followon, error));
    return td_run_agent(&s.agent, NULL, error);
}
