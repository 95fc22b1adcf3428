/* Progress, and the caller's wish to stop. */
#ifndef TD_DRIVE_PROGRESS_H
#define TD_DRIVE_PROGRESS_H

#include <stdatomic.h>
#include <tdpredict/experiment.h>

/* The caller's `progress` callback, if there is one. */
typedef struct {
    bool (*hear)(void *data, double done);
    void *data;
} td_listener;

/* Shared by all threads. */
typedef struct {
    td_listener listener;
    double total; /* 0 if it is not known */
    _Atomic uint64_t done;
    atomic_bool stop;
    atomic_flag reporting;
} td_progress;

#define TD_PROGRESS(listener, total) ((td_progress){listener, total, .reporting = ATOMIC_FLAG_INIT})

/* Adds to the work done, tells the caller, and gives TD_STOPPED once the work is to stop. */
td_status td_tick(td_progress *progress, uint64_t done, td_error *error);

#endif
