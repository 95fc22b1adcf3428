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
/* Within td_share_tasks: whether a task may run on another thread, and which thread this is.
 * Elsewhere false and 0, even within a caller's own parallel region. */
bool td_has_helpers(void);
size_t td_thread_number(void);

typedef struct {
    double first, second;
} td_two_numbers;

typedef td_two_numbers td_block_work(const void *data, size_t from, size_t to);

/* Cuts the range from 0 to `count` into blocks, runs `work` on each as an OpenMP task, and gives
 * the sums, or the largest, of the results. The blocks do not depend on the number of threads, so
 * neither does the rounding. */
td_two_numbers td_sum_blocks(size_t count, td_block_work *work, const void *data);
td_two_numbers td_largest_of_blocks(size_t count, td_block_work *work, const void *data);

#endif
