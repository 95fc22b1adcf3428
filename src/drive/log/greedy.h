/* Each state's best action so far, in a table. A log may show thousands of actions in one state, so
 * they are kept in a heap, and not searched at every step. */
#ifndef TD_DRIVE_LOG_GREEDY_H
#define TD_DRIVE_LOG_GREEDY_H

#include "drive/log/fitting.h"

typedef struct td_greedy_actions td_greedy_actions;

td_status td_start_greedy_actions(td_arena *arena, const td_learners *learners,
                                  td_greedy_actions **greedy, td_error *error);
/* Call it after each step from `key`. */
td_status td_note_update(td_greedy_actions *greedy, const td_fitting *r, uint32_t key,
                         td_error *error);
/* Of the state's listed pairs; TD_END if it has none. Of equals, it is the last that was listed. A
 * method with two estimates has the one that the `coin` picks ranked. */
td_status td_find_greedy_action(td_greedy_actions *greedy, const td_fitting *r, size_t state,
                                bool coin, uint32_t *key, td_error *error);

#endif
