/* One thread's share of an experiment, and the drivers that can do one.
 *
 * Every driver uses run k's random numbers and runs the method's own text, so which of them takes a
 * job changes its speed and never its result.
 */
#ifndef TD_DRIVE_JOB_H
#define TD_DRIVE_JOB_H

#include "base/moments.h"
#include "drive/learners.h"
#include "drive/plan.h"
#include "io/table.h"

#include <math.h>

typedef struct {
    const td_plan *plan;
    const td_setup *setup;
    size_t first_setting, settings;
    uint64_t first_run;
    size_t runs;
    double *records; /* [runs][settings][td_record_length] */
    td_progress *progress;
    td_table *rows;            /* for the steps and choices reports */
    const td_player *opponent; /* in a game that is played or tested */
    bool summarises;           /* each record is a curve's summary; not for runs in lanes */
} td_job;

static inline size_t td_record_length(const td_job *job) {
    return job->summarises ? TD_SUMMARY_LENGTH : job->plan->record_length;
}

typedef td_status td_driver(const td_job *job, td_error *error);

/* Any one setting on numbered or continuous states, a step at a time. */
td_driver td_drive_actions;
/* Tables and features under a fixed policy. Each sampled step feeds all the job's settings. */
td_driver td_drive_samples;
/* One setting, by sweeps of expected updates. */
td_driver td_drive_sweeps;
/* One setting in a table, with runs in lanes. */
td_driver td_predict_in_lanes_portable, td_predict_in_lanes_avx2;
td_driver td_control_in_lanes;

/* Whether those drivers can take a setting of a problem that lists its outcomes. */
bool td_can_sample(const td_plan *plan, size_t setting);
bool td_can_predict_in_lanes(const td_plan *plan, size_t setting);
bool td_can_control_in_lanes(const td_plan *plan, size_t setting);

static inline const td_setting *td_setting_of(const td_job *job) {
    return &job->plan->settings.items[job->first_setting];
}

td_learning td_learning_of(const td_job *job);
td_start td_start_of(const td_job *job);
/* Has another driver do one run of the job again. */
td_status td_redo_run(const td_job *job, size_t run, td_driver *driver, td_error *error);
td_status td_episode_too_long(const td_job *job, uint64_t limit, td_error *error);

/* What has happened in a run since its last mark. */
typedef struct {
    double rewards, squared_deltas;
    uint64_t episodes, steps, updates;
} td_window;

/* The measures that do not look at the values. `episodes` counts from the run's start. */
static inline double td_measure_window(td_measure measure, td_window w, uint64_t episodes) {
    switch (measure) {
    case TD_MEASURE_RETURN: return w.episodes == 1 ? w.rewards : w.rewards / (double)w.episodes;
    case TD_MEASURE_LENGTH: return (double)w.steps / (double)w.episodes;
    case TD_MEASURE_REWARD: return w.rewards / (double)w.steps;
    case TD_MEASURE_EPISODES: return (double)episodes;
    default: return w.updates ? sqrt(w.squared_deltas / (double)w.updates) : 0;
    }
}

static inline bool td_measures_rewards(const td_plan *plan) {
    return plan->measure == TD_MEASURE_RETURN || plan->measure == TD_MEASURE_REWARD;
}

#endif
