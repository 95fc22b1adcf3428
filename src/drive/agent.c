/* The runner that works for everything: an agent's runs, their measures, and saving. */
#include "drive/job.h"
#include "games/match.h"
#include "games/rows.h"

#include <inttypes.h>
#include <math.h>
#include <time.h>

enum {
    TABLE_STEPS_PER_TICK = 1 << 14,
    NET_STEPS_PER_TICK = 1 << 6,
    LONGEST_NET_EPISODE = 5000000,
    LONGEST_HELD_EPISODE = 1000000, /* about 50 MB on each thread */
    HELD_STEPS_PER_KEY = 100,       /* a large problem is allowed more */
    SECONDS_BETWEEN_SAVES = 10,
    FEWEST_TEST_GAMES = 20,
    GAMES_PER_TEST_GAME = 40,
};

/* Since the last mark. */
typedef struct {
    double returns, rewards, squared_deltas;
    uint64_t episodes, steps, updates;
} window;

typedef struct {
    const td_job *job;
    const td_plan *plan;
    td_agent agent;
    const td_player *opponent;
    uint64_t time, episodes, ticked_time, steps;
    time_t saved_at;
} run;

static td_status save(run *r, td_error *error) {
    SCOPED_ARENA(arena);
    const td_task *task = &r->plan->task;
    const td_options *o = task->options;
    td_estimator *e = r->agent.estimator;
    td_saved saved = {.problem = task->env->name,
                      .fingerprint = td_fingerprint(task, e->setup),
                      .settings = task->env->settings,
                      .values = e->setup->values,
                      .gamma = task->gamma,
                      .trained = r->plan->trained + r->time,
                      .by_steps = r->plan->by_steps,
                      .features = task->saved ? task->saved->features : o->features,
                      .groups = task->saved ? task->saved->groups : o->groups};
    TRY(e->type->save(e, &arena, &saved, error));
    for (size_t i = 0; i < saved.weights.count; i++)
        r->agent.diverged |= !(fabs(saved.weights.items[i]) <= TD_DIVERGED * r->agent.scale);
    if (r->agent.diverged)
        return td_fail(error, "'%s' diverged, so it was not saved to %s; use a smaller --alpha",
                       r->plan->settings.names[0], o->save);
    r->saved_at = time(NULL);
    return td_save(o->save, &saved, error);
}

static td_status tick(run *r, td_error *error) {
    const uint64_t passed = r->time - r->ticked_time;
    r->ticked_time = r->time;
    TRY(td_tick(r->job->watch, passed, error));
    return r->plan->task.options->save && time(NULL) - r->saved_at >= SECONDS_BETWEEN_SAVES
               ? save(r, error)
               : TD_OK;
}

static uint64_t longest_episode(const td_agent *a) {
    const td_plan *plan = a->plan;
    if (plan->max_steps) return UINT64_MAX;
    /* A policy that changes only between episodes cannot learn its way out of a loop, and every
     * step of that loop is held in memory. */
    if (plan->command == TD_CONTROL && !a->setup->shape && td_waits_for_ending(a->setting))
        return td_least(td_most(LONGEST_HELD_EPISODE, HELD_STEPS_PER_KEY * a->setup->keys),
                        TD_LONGEST_EPISODE);
    if (plan->by_steps) return UINT64_MAX;
    return a->setup->shape ? LONGEST_NET_EPISODE : TD_LONGEST_EPISODE;
}

static td_status advance(run *r, uint64_t until, window *w, td_error *error) {
    td_agent *a = &r->agent;
    const td_plan *plan = r->plan;
    const bool anneals = td_anneals(plan->task.options);
    const uint64_t longest = longest_episode(a);
    const uint64_t tick_mask = (a->setup->shape ? NET_STEPS_PER_TICK : TABLE_STEPS_PER_TICK) - 1;
    while (r->time < until && !a->diverged) {
        if (!r->time || (anneals && (plan->by_steps || !a->in_episode))) {
            a->estimator->alpha = td_alpha_at(plan, a->setting, r->time);
            a->chooser = td_chooser_at(plan, a->setting, r->time);
        }
        TRY(td_agent_step(a, error));
        w->steps++;
        w->rewards += a->reward;
        if (!isnan(a->delta)) {
            w->updates++;
            w->squared_deltas += a->delta * a->delta;
        }
        if (!a->in_episode) {
            w->episodes++;
            w->returns += a->reward_sum;
            r->episodes++;
        }
        r->time += plan->by_steps || !a->in_episode;
        if (a->length > longest) return td_episode_too_long(r->job, longest, error);
        if (!(++r->steps & tick_mask)) TRY(tick(r, error));
    }
    return TD_OK;
}

/* The greedy learner's mean score, on the same dice at every mark. */
static td_status test_strength(run *r, uint64_t run_number, double *strength, td_error *error) {
    td_agent *a = &r->agent;
    const td_agent learner = *a;
    const uint64_t asked = r->plan->task.options->test_games;
    const uint64_t games =
        asked ? asked : td_most(FEWEST_TEST_GAMES, r->plan->every / GAMES_PER_TEST_GAME);
    a->learning = false;
    a->opponent = r->opponent;
    a->chooser = td_make_chooser(TD_GREEDY, 0, 0);
    *strength = 0;
    for (uint64_t game = 0; game < games; game++) {
        double record[TD_PLAYED_STATISTICS + TD_MAX_REWARDS];
        TRY(td_play_episode(a, td_random_stream(r->plan->seed + 1 + run_number, ~game), game,
                            record, error));
        TRY(td_tick(r->job->watch, 0, error));
        *strength += record[TD_PLAYED_RETURN];
    }
    *strength /= (double)games;
    a->learning = true;
    a->opponent = NULL;
    a->chooser = learner.chooser;
    a->rng = learner.rng;
    a->episode = learner.episode;
    return TD_OK;
}

static td_status observe(run *r, uint64_t run_number, window w, double *out, td_error *error) {
    td_estimator *e = r->agent.estimator;
    switch (r->plan->measure) {
    case TD_DEFAULT_MEASURE:
        return td_records_values(r->plan) ? e->type->observe(e, false, out, error) : TD_OK;
    case TD_MEASURE_RMS: return e->type->observe(e, true, out, error);
    case TD_MEASURE_STRENGTH: return test_strength(r, run_number, out, error);
    case TD_MEASURE_RETURN: *out = w.returns / (double)w.episodes; break;
    case TD_MEASURE_LENGTH: *out = (double)w.steps / (double)w.episodes; break;
    case TD_MEASURE_REWARD: *out = w.rewards / (double)w.steps; break;
    case TD_MEASURE_EPISODES: *out = (double)r->episodes; break;
    case TD_MEASURE_TD_ERROR:
        *out = w.updates ? sqrt(w.squared_deltas / (double)w.updates) : 0;
        break;
    }
    return TD_OK;
}

static td_status learn_run(run *r, uint64_t number, double *record, td_error *error) {
    const td_plan *plan = r->plan;
    td_agent *a = &r->agent;
    a->rng = td_run_rng(plan, number);
    a->in_episode = a->has_pick = a->diverged = false;
    a->episode = r->time = r->ticked_time = r->episodes = 0;
    a->scale = a->setup->scale;
    td_adaptor_start_run(&a->adaptor, a->rng);
    a->estimator->type->start_run(a->estimator, number);

    const size_t per_mark = plan->record_length / plan->mark_count;
    for (size_t mark = 0; mark < plan->mark_count; mark++) {
        window w = {0};
        TRY(advance(r, td_mark(plan, mark), &w, error));
        if (!a->diverged) TRY(observe(r, number, w, record + mark * per_mark, error));
        for (size_t i = 0; a->diverged && i < per_mark; i++) record[mark * per_mark + i] = NAN;
    }
    if (plan->task.options->save) TRY(advance(r, plan->budget, &(window){0}, error));
    if (a->step_rows) TRY(td_release_step_rows(a->step_rows, true, error));
    if (a->diverged && td_shows_steps(plan))
        return td_fail(error, "'%s' diverged; use a smaller --alpha", plan->settings.names[0]);
    return tick(r, error);
}

static td_status play_runs(run *r, td_error *error) {
    const td_job *job = r->job;
    td_agent *a = &r->agent;
    a->opponent = r->opponent;
    a->chooser = td_chooser_at(r->plan, a->setting, 0);
    if (a->estimator) a->estimator->type->start_run(a->estimator, 0);
    for (size_t k = 0; k < job->runs; k++) {
        const uint64_t number = job->first_run + k;
        /* Not the dice of any training run with this seed. */
        TRY(td_play_episode(a, td_random_stream(r->plan->seed, ~number), number,
                            job->records + k * r->plan->record_length, error));
        TRY(td_tick(job->watch, 1, error));
    }
    return TD_OK;
}

td_status td_run_agent(const td_job *job, td_error *error) {
    SCOPED_ARENA(arena);
    const td_plan *plan = job->plan;
    const char *path = plan->task.options->save;
    const bool plays = plan->command == TD_PLAY && !td_records_values(plan);
    run r = {.job = job, .plan = plan, .saved_at = time(NULL)};
    TRY(td_agent_create(&arena, plan, job->first_setting, &r.agent, error));
    if (td_shows_steps(plan)) TRY(td_start_agent_rows(&r.agent, job->rows, error));
    if (td_is_game(plan->task.env) && (plays || plan->measure == TD_MEASURE_STRENGTH))
        TRY(td_open_opponent(&arena, plan, &r.opponent, error));
    if (plays) return play_runs(&r, error);

    td_status status = TD_OK;
    for (size_t k = 0; k < job->runs && status == TD_OK; k++)
        status = learn_run(&r, job->first_run + k, job->records + k * plan->record_length, error);
    if (!path || (status != TD_OK && status != TD_STOPPED)) return status;
    TRY(save(&r, error));
    if (status == TD_STOPPED)
        td_set_message(error, "stopped after %" PRIu64 " %s and saved; go on with --load %s",
                       plan->trained + r.time, plan->by_steps ? "steps" : "episodes", path);
    return status;
}
