/* Each state's best action so far, in a table. A log may show thousands of actions in one state, so
 * they are kept in a heap, and not searched at every step. */
#ifndef TD_DRIVE_LOG_LEADERS_H
#define TD_DRIVE_LOG_LEADERS_H

#include "drive/log/fitting.h"

typedef struct td_leaders td_leaders;

td_status td_start_leaders(td_arena *arena, const td_learners *learners, td_leaders **leaders,
                           td_error *error);
/* Call it after each step from `key`. */
td_status td_note_update(td_leaders *leaders, const td_fitting *r, uint32_t key, td_error *error);
/* Of the state's listed pairs; TD_END if it has none. Of equals, it is the last that was listed. A
 * method with two estimates has the one that the `coin` picks ranked. */
td_status td_find_leader(td_leaders *leaders, const td_fitting *r, size_t state, bool coin,
                         uint32_t *key, td_error *error);

#endif
