/* Splits an experiment into jobs, picks each one's runner, and spreads them over threads. */
#include "base/number.h"
#include "base/simd.h"
#include "drive/job.h"

#include <inttypes.h>
#ifdef _OPENMP
#include <omp.h>
#endif

enum {
    MOST_THREADS = 1024,
    JOBS_PER_THREAD = 4,
    MOST_RUNS_PER_JOB = 1024,
    RECORD_BUDGET = 1 << 17, /* numbers that a job hands back, unless one run has more */
    WEIGHT_BUDGET = 1 << 22, /* numbers that a team holds, unless one member has more */

    LOCKSTEP_CELLS = 1 << 17, /* beyond which several tables at once only thrash the cache */
    LOCKSTEP_SLOTS = 1 << 23,
    SLOTS_PER_EPISODE = 4, /* each job copies the slots, which too few episodes would not repay */
    LOCKSTEP_EPISODES = 1 << 15,
    LOCKSTEP_ALPHAS = 6, /* more are faster side by side in one table */
};

/* About two milliseconds' worth; starting threads takes a tenth of that. */
static const double STEPS_WORTH_THREADS = 1e6;

td_status td_episode_too_long(const td_job *job, uint64_t limit, td_error *error) {
    return td_fail(
        error, "'%s' has an episode of more than %" PRIu64 " steps; cut episodes with --max-steps",
        job->plan->settings.names[job->first_setting], limit);
}

/* Settings that run together. */
typedef struct {
    size_t first_setting, settings;
    td_runner *runner;
    size_t runs_per_job;
    uint64_t first_job;
} group;

typedef VECTOR(group) groups;

static bool is_one_step_table(const td_plan *plan, size_t index) {
    const td_setting *s = &plan->settings.items[index];
    const td_setup *setup = plan->setup_of[index];
    return td_rule_of(s) == TD_RULE_TD0 && s->update == TD_ONLINE && !s->alpha.averages &&
           !setup->features && !plan->by_steps;
}

static size_t span_at(const td_plan *plan, size_t first) {
    return td_member_span(plan->settings.items + first, plan->settings.count - first,
                          plan->setup_of[first]->features);
}

td_runner *td_choose_runner(const td_plan *plan, size_t index) {
    const td_options *o = plan->task.options;
    const td_setup *setup = plan->setup_of[index];
    const td_model *model = &plan->task.model;
    const td_setting *setting = &plan->settings.items[index];
    if (!td_lists_outcomes(&plan->task) || setup->shape || plan->command == TD_PLAY ||
        td_shows_steps(plan) || o->save || o->load || o->own_policy.choose)
        return td_run_agent;
    if (plan->command == TD_CONTROL) {
        const bool fits = setup->values == TD_ACTION_VALUES &&
                          model->most_actions <= TD_LOCKSTEP_ACTIONS &&
                          model->most_actions * model->states <= LOCKSTEP_CELLS &&
                          (!plan->measure || plan->measure == TD_MEASURE_RETURN ||
                           plan->measure == TD_MEASURE_LENGTH) &&
                          td_mark(plan, 0) > 0 && plan->max_steps <= TD_LONGEST_EPISODE;
        return fits && is_one_step_table(plan, index) ? FASTEST(td_lockstep_control) : td_run_agent;
    }
    if (td_anneals(o) || td_methods[setting->method].looks_at_all_actions ||
        plan->measure > TD_MEASURE_RMS)
        return td_run_agent;
    const bool fits = setup->values == TD_STATE_VALUES && plan->measure && !plan->max_steps &&
                      setup->keys <= LOCKSTEP_CELLS &&
                      setup->chain.slot_count <=
                          td_least(LOCKSTEP_SLOTS, plan->runs * plan->budget * SLOTS_PER_EPISODE) &&
                      plan->runs >= TD_LOCKSTEP_RUNS && plan->budget <= LOCKSTEP_EPISODES &&
                      span_at(plan, index) <= LOCKSTEP_ALPHAS;
    return fits && is_one_step_table(plan, index) ? FASTEST(td_lockstep_predict) : td_run_sampled;
}

/* Sampling once for many settings saves time, as long as the threads all have work. */
static bool can_join(const td_plan *plan, const group *last, size_t first, size_t span,
                     size_t threads) {
    const td_setup *setup = plan->setup_of[first];
    const size_t settings = last->settings + span;
    return last->runner == td_run_sampled && plan->setup_of[last->first_setting] == setup &&
           settings * setup->keys <= WEIGHT_BUDGET &&
           settings * plan->record_length <= RECORD_BUDGET &&
           (plan->runs >= threads || settings <= td_divide_up(plan->settings.count, threads));
}

static td_status list_groups(td_arena *arena, const td_plan *plan, size_t threads, groups *list,
                             td_error *error) {
    for (size_t first = 0; first < plan->settings.count;) {
        const size_t span = span_at(plan, first);
        td_runner *runner = td_choose_runner(plan, first);
        if (runner != td_run_sampled)
            for (size_t i = 0; i < span; i++)
                PUSH(arena, *list,
                     (group){.first_setting = first + i, .settings = 1, .runner = runner});
        else if (list->count && can_join(plan, &list->items[list->count - 1], first, span, threads))
            list->items[list->count - 1].settings += span;
        else
            PUSH(arena, *list, (group){.first_setting = first, .settings = span, .runner = runner});
        first += span;
    }
    return TD_OK;
}

static uint64_t share_out_runs(const td_plan *plan, size_t threads, const groups *list) {
    uint64_t jobs = 0;
    for (group *j = list->items; j < list->items + list->count; j++) {
        const bool lockstep = j->runner != td_run_agent && j->runner != td_run_sampled;
        /* An opponent is started once a job, and lockstep idles at each job's end. */
        const size_t per_thread = plan->command == TD_PLAY || lockstep ? 1 : JOBS_PER_THREAD;
        const size_t wanted = threads > 1 ? td_divide_up(threads * per_thread, list->count) : 1;
        const size_t affordable =
            td_most(RECORD_BUDGET / (j->settings * plan->record_length),
                    lockstep && plan->record_length <= RECORD_BUDGET ? TD_LOCKSTEP_RUNS : 1);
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
    const td_options *o = task->options;
    const td_env *env = task->env;
    const bool calls_back = !td_lists_outcomes(task) ||
                            (env->features && plan->setup_of[0]->shape) ||
                            (env->tally && plan->command == TD_PLAY);
    if ((calls_back && !env->thread_safe) || o->own_policy.choose || o->own_opponent.choose ||
        td_shows_steps(plan))
        return 1;

    const double cost = plan->setup_of[0]->shape                     ? 100
                        : plan->command == TD_PREDICT && !calls_back ? 1
                                                                     : 10;
    const double episode =
        plan->by_steps ? 1 : 2 * (double)td_most(task->model.states, td_is_world(env) ? 30 : 5);
    if ((double)plan->runs * (double)plan->settings.count * (double)plan->budget * episode * cost <
        STEPS_WORTH_THREADS)
        return 1;
#ifdef _OPENMP
    return o->threads ? td_least(o->threads, MOST_THREADS) : (size_t)omp_get_max_threads();
#else
    return 1;
#endif
}

typedef struct {
    const td_plan *plan;
    groups groups;
    td_progress watch;
    td_table *rows;
    td_fold *fold;
    void *data;
    td_status status;
    td_error *error;
} sweep;

static td_status run_job(sweep *s, uint64_t number, td_arena *arena, td_doubles *records,
                         td_job *job, td_error *error) {
    const group *j = s->groups.items;
    while (j + 1 < s->groups.items + s->groups.count && j[1].first_job <= number) j++;
    const uint64_t first_run = (number - j->first_job) * j->runs_per_job;
    const size_t runs = td_least(j->runs_per_job, s->plan->runs - first_run);
    RESERVE(arena, *records, runs * j->settings * s->plan->record_length);
    *job = (td_job){s->plan,          s->plan->setup_of[j->first_setting],
                    j->first_setting, j->settings,
                    first_run,        runs,
                    records->items,   &s->watch,
                    s->rows};
    TRY(td_tick(&s->watch, 0, error));
    USE_C_LOCALE;
    return j->runner(job, error);
}

static td_status fold_job(const sweep *s, const td_job *job, td_error *error) {
    const double *record = job->records;
    for (size_t run = 0; run < job->runs; run++)
        for (size_t i = 0; i < job->settings; i++, record += s->plan->record_length)
            TRY(s->fold(s->data, job->first_setting + i, record, error));
    return TD_OK;
}

/* Tasks are folded in order, so sums and the first error do not depend on the threads. They go in
 * rounds only so that a failure need not wait for a vast loop to run out. */
static void work(sweep *s, uint64_t jobs) {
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
                    s->watch.stop = true;
                }
            }
        }
    }
}

td_status td_sweep(const td_plan *plan, td_table *rows, td_fold *fold, void *data,
                   td_error *error) {
    SCOPED_ARENA(arena);
    sweep s = {
        .plan = plan,
        .rows = rows,
        .fold = fold,
        .data = data,
        .error = error,
        .watch = {.options = plan->task.options,
                  .total = (double)plan->runs * (double)plan->budget * (double)plan->settings.count,
                  .reporting = ATOMIC_FLAG_INIT}};
    const size_t threads = count_threads(plan);
    TRY(list_groups(&arena, plan, threads, &s.groups, error));
    const uint64_t jobs = share_out_runs(plan, threads, &s.groups);
#pragma omp parallel num_threads((int)td_least(threads, jobs))
    work(&s, jobs);
    return s.status;
}
