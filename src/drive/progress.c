#include "drive/progress.h"

#include "base/status.h"

#include <math.h>

td_status td_tick(td_progress *watch, uint64_t done, td_error *error) {
    const td_options *o = watch->options;
    done += atomic_fetch_add(&watch->done, done);
    if (o->progress && !atomic_flag_test_and_set(&watch->reporting)) {
        if (!o->progress(o->progress_data,
                         watch->total > 0 ? fmin(1, (double)done / watch->total) : NAN))
            watch->stop = true;
        atomic_flag_clear(&watch->reporting);
    }
    if (!watch->stop) return TD_OK;
    td_set_message(error, "stopped");
    return TD_STOPPED;
}
