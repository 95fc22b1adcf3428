#include "base/threads.h"

#ifdef _OPENMP
#include <omp.h>
#else
static int omp_get_max_threads(void) { return 1; }
static int omp_get_num_threads(void) { return 1; }
static int omp_get_thread_num(void) { return 0; }
#endif

static _Thread_local size_t team_size, thread_number;

size_t td_count_threads(size_t asked) { return asked ? asked : (size_t)omp_get_max_threads(); }

td_status td_share_tasks(size_t threads, td_status (*work)(void *data, td_error *error), void *data,
                         td_error *error) {
    td_status status = TD_OK;
#pragma omp parallel num_threads((int)threads)
    {
        team_size = (size_t)omp_get_num_threads();
        thread_number = (size_t)omp_get_thread_num();
#pragma omp barrier
        if (!thread_number) status = work(data, error);
#pragma omp barrier /* at which the others run the tasks */
        team_size = thread_number = 0;
    }
    return status;
}

bool td_has_helpers(void) { return team_size > 1; }
size_t td_thread_number(void) { return thread_number; }
