#include "experiment/jobs.h"

#include "base/number.h"
#include "base/threads.h"
#include "experiment/opponent.h"
#include "games/agent.h"

enum {
    JOBS_PER_THREAD = 4,
    MOST_RUNS_PER_JOB = 1024,
    RECORD_BUDGET = 1 << 17,     /* numbers that a job hands back, unless one run has more */
    WEIGHT_BUDGET = 1 << 22,     /* weights that a job holds, unless one setting has more */
    MOST_SETTINGS_PER_JOB = 120, /* more would take turns in the cache */

    /* Where runs in lanes are faster than one run at a time. */
    FEWEST_PREDICTION_LANES = 8,
    FEWEST_CONTROL_LANES = 4,
    MOST_STEP_SIZES = 6, /* more are faster with step sizes in the lanes */
};

/* About two milliseconds' worth; starting threads takes a tenth of that. */
static const double STEPS_WORTH_THREADS = 1e6;

/* Settings that run together. Their runs are shared out as jobs. */
typedef struct {
    size_t first_setting, settings;
    td_driver *driver;
    size_t runs_per_job;
    uint64_t first_job;
} group;

typedef VECTOR(group) groups;

/* How many settings from `first` on can share lanes. */
static size_t span_at(const td_plan *plan, size_t first) {
    const td_setup *setup = plan->setup_of[first];
    size_t count = 1;
    while (count < TD_MOST_STEP_SIZES && first + count < plan->settings.count &&
           plan->setup_of[first + count] == setup)
        count++;
    const td_learning learning = td_learning_of(&(td_job){plan, setup, first, .settings = count});
    return td_settings_in_lanes(&learning, 0);
}

td_driver *td_choose_driver(const td_plan *plan, size_t setting) {
    const td_setup *setup = plan->setup_of[setting];
    if (td_is_continuous(plan->task.env)) return td_drive_actions;
    if (td_is_world(plan->task.env) || (plan->follows_values && setup->values != TD_ACTION_VALUES))
        return td_drive_afterstates;
    if (!td_lists_outcomes(&plan->task) || td_needs_actor(plan, setting) || td_records_visits(plan))
        return td_drive_actions;
    if (plan->settings.items[setting].update == TD_EXPECTED) return td_drive_sweeps;
    const bool fills_lanes = plan->record_length <= RECORD_BUDGET; /* or a job has a single run */
    if (fills_lanes && td_can_control_in_lanes(plan, setting) && plan->runs >= FEWEST_CONTROL_LANES)
        return td_control_in_lanes;
    if (fills_lanes && td_can_predict_in_lanes(plan, setting) &&
        plan->runs >= FEWEST_PREDICTION_LANES && span_at(plan, setting) <= MOST_STEP_SIZES)
        return FASTEST(td_predict_in_lanes);
    return td_can_sample(plan, setting) ? td_drive_samples : td_drive_actions;
}

static bool has_runs_in_lanes(td_driver *driver) {
    return driver == FASTEST(td_predict_in_lanes) || driver == td_control_in_lanes;
}

/* Runs in lanes hand back whole curves. The other drivers summarise as they go. */
static bool summarises(const td_plan *plan, td_driver *driver) {
    return td_summarises(plan) && !has_runs_in_lanes(driver);
}

static size_t record_length(const td_plan *plan, td_driver *driver) {
    return td_record_length(&(td_job){plan, .summarises = summarises(plan, driver)});
}

/* Sampling once for many settings saves time, as long as the threads all have work. */
static bool can_join(const td_plan *plan, const group *last, size_t first, size_t span,
                     size_t threads) {
    const td_setup *setup = plan->setup_of[first];
    const size_t settings = last->settings + span;
    return last->driver == td_drive_samples && plan->setup_of[last->first_setting] == setup &&
           settings * setup->weight_count <= WEIGHT_BUDGET && settings <= MOST_SETTINGS_PER_JOB &&
           (!plan->task.saved || td_method_of(&plan->settings.items[first]) ==
                                     td_method_of(&plan->settings.items[last->first_setting])) &&
           settings * record_length(plan, last->driver) <= RECORD_BUDGET &&
           (plan->runs >= threads || settings <= td_divide_up(plan->settings.count, threads));
}

static td_status list_groups(td_arena *arena, const td_plan *plan, size_t threads, groups *list,
                             td_error *error) {
    for (size_t first = 0; first < plan->settings.count;) {
        td_driver *driver = td_choose_driver(plan, first);
        const bool shares_steps = driver == td_drive_samples; /* no other takes several settings */
        const size_t span = shares_steps ? span_at(plan, first) : 1;
        if (shares_steps && list->count &&
            can_join(plan, &list->items[list->count - 1], first, span, threads))
            list->items[list->count - 1].settings += span;
        else
            PUSH(arena, *list, (group){.first_setting = first, .settings = span, .driver = driver});
        first += span;
    }
    return TD_OK;
}

static uint64_t share_out_runs(const td_plan *plan, size_t threads, const groups *list) {
    uint64_t jobs = 0;
    for (group *j = list->items; j < list->items + list->count; j++) {
        const bool in_lanes = has_runs_in_lanes(j->driver);
        /* An opponent is started once a job, and lanes idle at each job's end. */
        const size_t per_thread = plan->command == TD_PLAY || in_lanes ? 1 : JOBS_PER_THREAD;
        const size_t wanted = threads > 1 ? td_divide_up(threads * per_thread, list->count) : 1;
        const size_t affordable =
            td_most(RECORD_BUDGET / (j->settings * record_length(plan, j->driver)),
                    in_lanes ? TD_RUN_LANES : 1);
        j->runs_per_job = td_least(
            td_divide_up(plan->runs, wanted),
            plan->command == TD_PLAY ? affordable : td_least(affordable, MOST_RUNS_PER_JOB));
        j->first_job = jobs;
        jobs += td_divide_up(plan->runs, j->runs_per_job);
    }
    return jobs;
}

static size_t count_threads(const td_plan *plan) {
    const td_task *task = &plan->task;
    const td_env *env = task->env;
    const bool calls_back = !td_lists_outcomes(task) ||
                            (env->features && plan->setup_of[0]->shape) || env->draw_features ||
                            (env->tally && plan->command == TD_PLAY);
    if ((calls_back && !env->thread_safe) || plan->own_policy.choose || plan->own_opponent.choose ||
        td_shows_steps(plan))
        return 1;

    const double cost = plan->ply                                    ? STEPS_WORTH_THREADS
                        : plan->setup_of[0]->shape                   ? 100
                        : plan->command == TD_PREDICT && !calls_back ? 1
                                                                     : 10;
    const double episode = plan->by_steps
                               ? 1 + (double)(plan->settings.items->update == TD_EXPECTED) *
                                         (double)plan->setup_of[0]->moves.count
                               : 2 * (double)td_most(task->model.states, td_is_world(env) ? 30 : 5);
    if ((double)plan->runs * (double)plan->settings.count * (double)plan->budget * episode * cost <
        STEPS_WORTH_THREADS)
        return 1;
    return td_count_threads(plan->threads);
}

typedef struct {
    const td_plan *plan;
    groups groups;
    td_progress progress;
    td_table *rows;
    td_fold *fold;
    void *data;
    td_status status;
    td_error *error;
} dispatch;

static td_status run_job(dispatch *s, uint64_t number, td_arena *arena, td_doubles *records,
                         td_job *job, td_error *error) {
    const group *j = s->groups.items;
    for (size_t count = s->groups.count; count > 1; count -= count / 2)
        if (j[count / 2].first_job <= number) j += count / 2;
    const uint64_t first_run = (number - j->first_job) * j->runs_per_job;
    const size_t runs = td_least(j->runs_per_job, s->plan->runs - first_run);
    RESERVE(arena, *records, runs * j->settings * record_length(s->plan, j->driver));
    *job = (td_job){s->plan,
                    s->plan->setup_of[j->first_setting],
                    j->first_setting,
                    j->settings,
                    first_run,
                    runs,
                    records->items,
                    &s->progress,
                    s->rows,
                    NULL,
                    summarises(s->plan, j->driver)};
    TRY(td_tick(&s->progress, 0, error));
    USE_C_LOCALE;
    SCOPED_ARENA(scratch);
    if (td_is_game(s->plan->task.env) &&
        (td_plays_episodes(s->plan) || s->plan->measure == TD_MEASURE_STRENGTH))
        TRY(td_open_opponent(&scratch, s->plan, &job->opponent, error));
    return j->driver(job, error);
}

static td_status fold_job(const dispatch *s, const td_job *job, td_error *error) {
    const double *record = job->records;
    for (size_t run = 0; run < job->runs; run++)
        for (size_t i = 0; i < job->settings; i++, record += td_record_length(job))
            TRY(s->fold(s->data, job->first_setting + i, record, job->summarises, error));
    return TD_OK;
}

/* Jobs' records are folded in order, so sums and the first error do not depend on the threads. They
 * go in rounds only so that a failure need not wait for a vast loop to run out. */
static void work(dispatch *s, uint64_t jobs) {
    enum { ROUND = 1 << 14 };
    SCOPED_ARENA(arena);
    td_doubles records = {0};
    for (uint64_t first = 0; first < jobs && s->status == TD_OK; first += ROUND) {
        const uint64_t end = td_least(first + ROUND, jobs);
#pragma omp barrier
#pragma omp for ordered schedule(dynamic)
        for (uint64_t number = first; number < end; number++) {
            td_job job = {0};
            td_error error;
            td_status status = run_job(s, number, &arena, &records, &job, &error);
#pragma omp ordered
            if (s->status == TD_OK) {
                if (status == TD_OK) status = fold_job(s, &job, &error);
                if (status != TD_OK) {
                    s->status = status;
                    *s->error = error;
                    s->progress.stop = true;
                }
            }
        }
    }
}

td_status td_run_jobs(const td_plan *plan, td_table *rows, td_fold *fold, void *data,
                      td_error *error) {
    SCOPED_ARENA(arena);
    dispatch s = {.plan = plan,
                  .rows = rows,
                  .fold = fold,
                  .data = data,
                  .error = error,
                  .progress =
                      TD_PROGRESS(plan->listener, (double)plan->runs * (double)plan->budget *
                                                      (double)plan->settings.count)};
    const size_t threads = count_threads(plan);
    TRY(list_groups(&arena, plan, threads, &s.groups, error));
    const uint64_t jobs = share_out_runs(plan, threads, &s.groups);
#pragma omp parallel num_threads((int)td_least(threads, jobs))
    work(&s, jobs);
    return s.status;
}
