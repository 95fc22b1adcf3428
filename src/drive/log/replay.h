/* A network has no fixed point to solve for, so it goes through a log again and again, with steps
 * that shrink to nothing. The order is shuffled, or the end of a sorted log would undo its start.
 */
#ifndef TD_DRIVE_LOG_REPLAY_H
#define TD_DRIVE_LOG_REPLAY_H

#include "drive/log/fitting.h"

typedef struct td_replay {
    VECTOR(td_logged) rows;
    td_doubles points; /* [rows][2][dimensions], as the reader's own do not last */
} td_replay;

td_status td_keep_rows(const td_fitting *r, const td_logged *rows, size_t count, td_error *error);
/* In place of td_learn_log. */
td_status td_settle_networks(td_fitting *r, td_error *error);

#endif
