/* A checked request to predict, control or play, with every default filled in. */
#ifndef TD_DRIVE_PLAN_H
#define TD_DRIVE_PLAN_H

#include "experiment/options.h"
#include "experiment/settings.h"
#include "experiment/setup.h"
#include "policy/choose.h"

/* A match's record, which the environment's statistics follow. */
enum {
    TD_PLAYED_RETURN,
    TD_PLAYED_LENGTH,
    TD_PLAYED_CUT,
    TD_PLAYED_WIN,
    TD_PLAYED_LOSS,
    TD_PLAYED_STATISTICS
};

typedef struct {
    td_command command;
    td_task task;
    td_settings settings;
    const td_setup **setup_of; /* [settings] */
    td_policy policy;          /* by which values are followed; the default for the world's own */
    bool follows_values;       /* and not a fixed policy */
    td_report report;
    td_measure measure; /* the default if the record is of values */

    /* Time is counted in steps or in episodes. In `play`, each episode is a run of its own. */
    bool by_steps;
    uint64_t budget, max_steps, runs, seed;
    uint64_t trained; /* before this command */

    /* Each run gives a record: at each mark in time, the measure or the value of every key. */
    size_t mark_count;
    uint64_t every, first_mark;
    td_numbers at;
    size_t record_length;
    size_t statistic_count;
} td_plan;

td_status td_make_plan(td_arena *arena, td_command command, const td_env *env,
                       const td_options *options, td_plan *plan, td_error *error);

/* Refuses the options that do nothing in this plan, or contradict it. */
td_status td_check_plan(const td_plan *plan, td_error *error);

static inline uint64_t td_mark(const td_plan *plan, size_t index) {
    if (plan->at.count) return (uint64_t)plan->at.items[index];
    const uint64_t time = plan->first_mark + index * plan->every;
    return time < plan->budget ? time : plan->budget;
}

static inline bool td_records_values(const td_plan *plan) {
    return plan->report == TD_REPORT_VALUES || plan->report == TD_REPORT_POLICY ||
           plan->report == TD_REPORT_ROUTES;
}

static inline bool td_shows_steps(const td_plan *plan) {
    return plan->report == TD_REPORT_STEPS || plan->report == TD_REPORT_CHOICES;
}

static inline bool td_is_single_run(const td_plan *plan) {
    return td_shows_steps(plan) || plan->report == TD_REPORT_POLICY || plan->task.options->save;
}

static inline bool td_anneals(const td_options *o) {
    return o->anneal_alpha.count || o->anneal_epsilon.count || o->anneal_temperature.count;
}

static inline bool td_is_game(const td_env *env) { return env->world.player; }

/* A resumed learner must not see its first episodes again. */
static inline td_rng td_run_rng(const td_plan *plan, uint64_t run) {
    return td_random_stream(plan->seed + 0x9e3779b97f4a7c15U * plan->trained, run);
}

/* The step size and the policy at a time in this command. */
static inline double td_alpha_at(const td_plan *plan, const td_setting *setting, uint64_t time) {
    return td_scheduled(plan->task.options->anneal_alpha, (double)(plan->trained + time),
                        setting->alpha.size);
}

static inline td_chooser td_chooser_at(const td_plan *plan, const td_setting *setting,
                                       uint64_t time) {
    const td_options *o = plan->task.options;
    const double now = (double)(plan->trained + time);
    return td_make_chooser(plan->policy, td_scheduled(o->anneal_epsilon, now, setting->epsilon),
                           td_scheduled(o->anneal_temperature, now,
                                        o->temperature.count ? o->temperature.items[0] : 1));
}

#endif
