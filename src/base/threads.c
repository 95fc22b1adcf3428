#include "base/threads.h"

#include "base/arena.h"

#include <math.h>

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

static td_two_numbers combine_blocks(size_t count, td_block_work *work, const void *data,
                                     bool adds) {
    enum { SMALLEST_BLOCK = 1 << 12, MOST_BLOCKS = 16 };
    const size_t blocks = td_least(count / SMALLEST_BLOCK, MOST_BLOCKS);
    if (blocks < 2) return work(data, 0, count);
    td_two_numbers parts[MOST_BLOCKS];
#pragma omp taskgroup
    for (size_t i = 0; i < blocks; i++)
#pragma omp task shared(parts) if (team_size > 1)
        parts[i] = work(data, count * i / blocks, count * (i + 1) / blocks);
    td_two_numbers all = *parts;
    for (const td_two_numbers *part = parts + 1; part < parts + blocks; part++)
        all = adds ? (td_two_numbers){all.first + part->first, all.second + part->second}
                   : (td_two_numbers){fmax(all.first, part->first), fmax(all.second, part->second)};
    return all;
}

td_two_numbers td_sum_blocks(size_t count, td_block_work *work, const void *data) {
    return combine_blocks(count, work, data, true);
}

td_two_numbers td_largest_of_blocks(size_t count, td_block_work *work, const void *data) {
    return combine_blocks(count, work, data, false);
}
