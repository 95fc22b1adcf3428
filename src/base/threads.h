/* OpenMP's threads. A build without it has just one. */
#ifndef TD_BASE_THREADS_H
#define TD_BASE_THREADS_H

#include "base/status.h"

/* What --threads asks for, where 0 is all cores. */
size_t td_count_threads(size_t asked);

/* Runs `work` on this thread, while the others take up its OpenMP tasks. Those may outlive `work`,
 * but not this call. */
td_status td_share_tasks(size_t threads, td_status (*work)(void *data, td_error *error), void *data,
                         td_error *error);
/* Whether a task that is made now may run on another thread. */
bool td_has_helpers(void);

#endif
