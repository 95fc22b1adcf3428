#include "drive/agent.h"

#include <inttypes.h>
#include <time.h>

enum {
    TABLE_STEPS_PER_TICK = 1 << 14,
    NET_STEPS_PER_TICK = 1 << 6,
    LONGEST_NET_EPISODE = 5000000,
    LONGEST_HELD_EPISODE = 1000000, /* about 20 MB on each thread */
    HELD_STEPS_PER_KEY = 100,       /* a large problem is allowed more */
    SECONDS_BETWEEN_SAVES = 10,
};

static uint64_t longest_episode(const td_job *job) {
    const td_plan *plan = job->plan;
    if (plan->max_steps) return UINT64_MAX;
    /* A policy that changes only between episodes cannot learn its way out of a loop. */
    if (plan->command == TD_CONTROL && !job->setup->shape &&
        td_waits_for_ending(td_setting_of(job)))
        return td_least(td_most(LONGEST_HELD_EPISODE, HELD_STEPS_PER_KEY * job->setup->keys),
                        TD_LONGEST_EPISODE);
    if (plan->by_steps) return UINT64_MAX;
    return job->setup->shape ? LONGEST_NET_EPISODE : TD_LONGEST_EPISODE;
}

td_status td_open_agent(td_arena *arena, const td_job *job, const td_agent_type *type,
                        td_encoding encoding, td_agent *a, td_error *error) {
    const td_plan *plan = job->plan;
    const bool is_net = job->setup->shape;
    *a = (td_agent){.type = type,
                    .arena = arena,
                    .job = job,
                    .plan = plan,
                    .setup = job->setup,
                    .method = td_method_of(td_setting_of(job)),
                    .chooser = td_chooser_at(plan, td_setting_of(job), 0),
                    .learning = plan->command != TD_PLAY,
                    .longest = longest_episode(job),
                    .steps_per_tick = is_net ? NET_STEPS_PER_TICK : TABLE_STEPS_PER_TICK,
                    .saved_at = time(NULL)};
    if (job->summarises) {
        ALLOCATE(arena, a->points, job->settings);
        ALLOCATE(arena, a->summaries, TD_SUMMARY_LENGTH * job->settings);
    }
    if (!job->setup->weight_count) return TD_OK;
    /* Where nothing else tells that learning has diverged, the TD errors do. */
    const bool is_watched = td_lists_outcomes(&plan->task) ||
                            (td_is_continuous(plan->task.env) && plan->follows_values);
    const td_estimator base = {.arena = arena,
                               .job = job,
                               .encoding = encoding,
                               .wants_delta = plan->report == TD_REPORT_STEPS ||
                                              plan->measure == TD_MEASURE_TD_ERROR ||
                                              td_records_visits(plan) || !is_watched || is_net};
    return (is_net ? td_net_estimator : td_linear_estimator)(base, &a->estimator, error);
}

void td_follow_schedules(td_agent *a) {
    const td_setting *setting = td_setting_of(a->job);
    if (a->plan->alpha_schedule.count)
        a->estimator->type->set_alpha(a->estimator, td_alpha_at(a->plan, setting, a->time));
    a->chooser = td_chooser_at(a->plan, setting, a->time);
}

td_status td_ask_player(const td_player *player, td_choice choice, size_t *chosen,
                        td_error *error) {
    TRY(player->choose(player->data, &choice, chosen, error));
    if (*chosen < choice.count) return TD_OK;
    return td_fail(error, "a callback chose %zu of %zu choices; choose below the count", *chosen,
                   choice.count);
}

static td_status save(td_agent *a, td_error *error) {
    SCOPED_ARENA(arena);
    const td_plan *plan = a->plan;
    td_saved saved = plan->to_save;
    saved.average.items = &a->average;
    saved.state_visits = a->state_visits;
    saved.trained = plan->trained + a->time;
    TRY(a->estimator->type->save(a->estimator, &arena, &saved, error));
    for (size_t i = 0; i < saved.weights.count; i++)
        a->diverged |= !td_is_sane(a, saved.weights.items[i]);
    if (a->diverged || !td_is_finite(&saved))
        return td_fail(error, "'%s' diverged, so it was not saved to %s; use a smaller --alpha",
                       plan->settings.names[0], plan->save_path);
    a->saved_at = time(NULL);
    return td_save(plan->save_path, &saved, error);
}

td_status td_tick_and_save(td_agent *a, td_error *error) {
    const uint64_t passed = a->time - a->ticked_time;
    a->ticked_time = a->time;
    a->unticked_steps = 0;
    TRY(td_tick(a->job->progress, passed * a->job->settings, error));
    return a->plan->save_path && time(NULL) - a->saved_at >= SECONDS_BETWEEN_SAVES ? save(a, error)
                                                                                   : TD_OK;
}

static td_status play_episode(td_agent *a, td_rng rng, uint64_t number, double *record,
                              td_error *error) {
    a->rng = rng;
    a->episode = number;
    if (a->type->restart) a->type->restart(a);
    TRY(a->type->play(a, record, error));
    record[TD_PLAYED_LENGTH] = (double)a->length;
    record[TD_PLAYED_CUT] = a->ending == TD_CUT;
    record[TD_PLAYED_WIN] = record[TD_PLAYED_RETURN] > 0;
    record[TD_PLAYED_LOSS] = record[TD_PLAYED_RETURN] < 0;
    return TD_OK;
}

/* The greedy learner's mean score, on the same dice at every mark. */
static td_status test_strength(td_agent *a, uint64_t run, double *strength, td_error *error) {
    const td_agent learner = *a;
    a->learning = false;
    a->opponent = a->job->opponent;
    a->chooser = td_make_chooser(TD_GREEDY, 0, 0);
    *strength = 0;
    for (uint64_t game = 0; game < a->plan->test_games; game++) {
        double record[TD_PLAYED_STATISTICS + TD_MAX_REWARDS];
        TRY(play_episode(a, td_random_stream(a->plan->seed + 1 + run, ~game), game, record, error));
        TRY(td_tick(a->job->progress, 0, error));
        *strength += record[TD_PLAYED_RETURN];
    }
    *strength /= (double)a->plan->test_games;
    *a = learner;
    return TD_OK;
}

/* `out` is the first setting's place for this mark. */
static td_status observe(td_agent *a, uint64_t run, double *out, size_t stride, td_error *error) {
    const td_plan *plan = a->plan;
    td_estimator *e = a->estimator;
    a->episodes += a->window.episodes;
    if (plan->measure == TD_MEASURE_STRENGTH) return test_strength(a, run, out, error);
    if (plan->measure == TD_MEASURE_AVERAGE_REWARD) {
        *out = a->average;
        return TD_OK;
    }
    if (td_is_of_values(plan->measure) || td_records_values(plan))
        return a->type->observe && plan->report != TD_REPORT_WEIGHTS
                   ? a->type->observe(a, out, error)
                   : e->type->observe(e, out, stride, error);
    for (size_t i = 0; plan->measure && i < a->job->settings; i++)
        out[i * stride] = td_measure_window(plan->measure, a->window, a->episodes);
    return TD_OK;
}

static td_status learn_to_each_mark(td_agent *a, uint64_t run, double *record, td_error *error) {
    const td_plan *plan = a->plan;
    const size_t per_mark = plan->record_length / plan->mark_count, settings = a->job->settings;
    uint64_t time = 0;
    for (size_t mark = 0; mark < plan->mark_count; mark++) {
        double *out = a->summaries ? a->points : record + mark * per_mark;
        const uint64_t before = time;
        a->window = (td_window){0};
        TRY(a->type->advance(a, time = td_mark(plan, mark), error));
        if (!a->diverged) TRY(observe(a, run, out, a->summaries ? 1 : plan->record_length, error));
        for (size_t i = 0; a->diverged && i < per_mark; i++) out[i] = NAN;
        if (a->summaries)
            td_add_to_summaries(a->summaries, settings, !mark, (double)before, (double)time, out);
    }
    for (size_t i = 0; a->summaries && i < settings; i++)
        td_finish_summary(a->summaries, settings, i, (double)time, a->points[i],
                          record + i * TD_SUMMARY_LENGTH);
    return TD_OK;
}

static td_status learn_run(td_agent *a, uint64_t run, double *record, td_error *error) {
    const td_plan *plan = a->plan;
    a->rng = td_run_rng(plan, run);
    a->in_episode = a->diverged = false;
    a->episode = a->length = a->time = a->ticked_time = a->episodes = 0;
    a->scale = a->setup->scale;
    const td_saved *saved = plan->task.saved;
    a->average = saved && saved->average.count ? *saved->average.items : 0;
    for (size_t i = 0; i < a->state_visits.count; i++)
        a->state_visits.items[i] =
            saved && i < saved->state_visits.count ? saved->state_visits.items[i] : 0;
    if (a->type->restart) a->type->restart(a);
    TRY(a->estimator->type->start_run(a->estimator, run, error));
    TRY(learn_to_each_mark(a, run, record, error));
    if (plan->save_path) TRY(a->type->advance(a, plan->budget, error));
    if (a->step_rows) TRY(td_release_step_rows(a->step_rows, true, error));
    if (a->diverged && td_shows_steps(plan))
        return td_fail(error, "'%s' diverged; use a smaller --alpha", plan->settings.names[0]);
    return td_tick_and_save(a, error);
}

static td_status play_episodes(td_agent *a, td_error *error) {
    const td_job *job = a->job;
    a->opponent = job->opponent;
    if (a->estimator) TRY(a->estimator->type->start_run(a->estimator, 0, error));
    for (size_t k = 0; k < job->runs; k++) {
        const uint64_t number = job->first_run + k;
        /* Not the dice of any training run with this seed. */
        TRY(play_episode(a, td_random_stream(a->plan->seed, ~number), number,
                         job->records + k * a->plan->record_length, error));
        TRY(td_tick(job->progress, 1, error));
    }
    return TD_OK;
}

static td_status start_rows(td_agent *a, td_value_of *value_of, td_error *error) {
    a->job->rows->columns.count = 0; /* a long report is made by several jobs */
    if (a->plan->report == TD_REPORT_CHOICES) return td_start_choice_rows(a->job->rows, error);
    const size_t size = a->estimator ? a->estimator->encoding.size : 0;
    return td_start_step_rows(a->job->rows, a->learning ? td_setting_of(a->job) : NULL,
                              a->setup->gamma, (td_value_reader){value_of, a, size}, &a->step_rows,
                              error);
}

td_status td_run_agent(td_agent *a, td_value_of *value_of, td_error *error) {
    const td_job *job = a->job;
    const td_plan *plan = a->plan;
    if (td_shows_steps(plan)) TRY(start_rows(a, value_of, error));
    if (td_plays_episodes(plan)) return play_episodes(a, error);

    td_status status = TD_OK;
    for (size_t k = 0; k < job->runs && status == TD_OK; k++)
        status = learn_run(a, job->first_run + k,
                           job->records + k * job->settings * td_record_length(job), error);
    if (!plan->save_path || (status != TD_OK && status != TD_STOPPED)) return status;
    TRY(save(a, error));
    if (status == TD_STOPPED)
        td_set_message(error, "stopped after %" PRIu64 " %s and saved; go on with --load %s",
                       plan->trained + a->time, plan->by_steps ? "steps" : "episodes",
                       plan->save_path);
    return status;
}
