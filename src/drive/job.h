/* A share of an experiment for one thread, and the runners that can do one.
 *
 * All runners use run k's random numbers and do their arithmetic alike, so which of them takes a
 * job changes its speed and never its result.
 */
#ifndef TD_DRIVE_JOB_H
#define TD_DRIVE_JOB_H

#include "drive/plan.h"
#include "drive/progress.h"
#include "io/table.h"
#include "learn/team.h"

typedef struct {
    const td_plan *plan;
    const td_setup *setup;
    size_t first_setting, settings;
    uint64_t first_run;
    size_t runs;
    double *records; /* [runs][settings][plan->record_length] */
    td_progress *watch;
    td_table *rows; /* for the steps and choices reports */
} td_job;

enum { TD_LOCKSTEP_RUNS = 16, TD_LOCKSTEP_ACTIONS = 32 };

typedef td_status td_runner(const td_job *job, td_error *error);

/* Any one setting, through the environment's callbacks. */
td_runner td_run_agent;
/* Tables and features under a fixed policy: each sampled episode feeds many settings. */
td_runner td_run_sampled;
/* One-step learning in a table, with several runs side by side: prediction, and control. */
td_runner td_lockstep_predict_portable, td_lockstep_predict_avx2;
td_runner td_lockstep_control_portable, td_lockstep_control_avx2;

/* The fastest runner for a setting, and for those after it that differ only in alpha. */
td_runner *td_choose_runner(const td_plan *plan, size_t index);

/* Has `runner` do one run of the job again. */
static inline td_status td_redo_run(const td_job *job, size_t run, td_runner *runner,
                                    td_error *error) {
    td_job one = *job;
    one.first_run += run;
    one.runs = 1;
    one.records += run * job->settings * job->plan->record_length;
    return runner(&one, error);
}

td_status td_episode_too_long(const td_job *job, uint64_t limit, td_error *error);

/* Does every run of every setting, and hands each record to `fold`, in order of run. */
typedef td_status td_fold(void *data, size_t setting, const double *record, td_error *error);
td_status td_sweep(const td_plan *plan, td_table *rows, td_fold *fold, void *data, td_error *error);

#endif
