/* Splits an experiment into jobs, picks each one's driver, and spreads them over threads. */
#ifndef TD_EXPERIMENT_JOBS_H
#define TD_EXPERIMENT_JOBS_H

#include "drive/job.h"

/* The fastest driver for a setting, and for those after it that differ only in alpha. */
td_driver *td_choose_driver(const td_plan *plan, size_t setting);

/* Does every run of every setting, and hands each record to `fold`, in order of run. */
typedef td_status td_fold(void *data, size_t setting, const double *record, bool is_summary,
                          td_error *error);
td_status td_run_jobs(const td_plan *plan, td_table *rows, td_fold *fold, void *data,
                      td_error *error);

#endif
