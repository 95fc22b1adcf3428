#include "base/threads.h"

#ifdef _OPENMP
#include <omp.h>
#else
static int omp_get_max_threads(void) { return 1; }
static int omp_get_num_threads(void) { return 1; }
#endif

size_t td_count_threads(size_t asked) { return asked ? asked : (size_t)omp_get_max_threads(); }

td_status td_share_tasks(size_t threads, td_status (*work)(void *data, td_error *error), void *data,
                         td_error *error) {
    td_status status = TD_OK;
#pragma omp parallel num_threads((int)threads)
#pragma omp master
    status = work(data, error);
    return status;
}

bool td_has_helpers(void) { return omp_get_num_threads() > 1; }
