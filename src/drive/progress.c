#include "drive/progress.h"

#include "base/status.h"

#include <math.h>

td_status td_tick(td_progress *p, uint64_t done, td_error *error) {
    done += atomic_fetch_add(&p->done, done);
    if (p->listener.hear && !atomic_flag_test_and_set(&p->reporting)) {
        if (!p->listener.hear(p->listener.data,
                              p->total > 0 ? fmin(1, (double)done / p->total) : NAN))
            p->stop = true;
        atomic_flag_clear(&p->reporting);
    }
    if (!p->stop) return TD_OK;
    td_set_message(error, "stopped");
    return TD_STOPPED;
}
