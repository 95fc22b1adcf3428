/* Progress, and the caller's wish to stop. */
#ifndef TD_DRIVE_PROGRESS_H
#define TD_DRIVE_PROGRESS_H

#include <stdatomic.h>
#include <tdpredict/experiment.h>

/* Shared by all threads. */
typedef struct {
    const td_options *options;
    double total;
    _Atomic uint64_t done;
    atomic_bool stop;
    atomic_flag reporting;
} td_progress;

/* Adds to the work done, tells the caller, and gives TD_STOPPED once the work is to stop. */
td_status td_tick(td_progress *watch, uint64_t done, td_error *error);

#endif
