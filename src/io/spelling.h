/* A misspelt next state has no rows, so it would pass for a terminal one. */
#ifndef TD_IO_SPELLING_H
#define TD_IO_SPELLING_H

#include "env/listed.h"

/* Fails on a name that has no rows and is not marked as terminal, if it differs only in case from a
 * state that has rows, or is written once and is one slip of the hand from such a state. */
td_status td_check_spelling(const td_listing *listing, td_error *error);

#endif
