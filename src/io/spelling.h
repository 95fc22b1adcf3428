/* A misspelt next state has no rows, so it would pass for a terminal one. */
#ifndef TD_IO_SPELLING_H
#define TD_IO_SPELLING_H

#include "env/listed.h"

/* Fails on a name that is written once, has no rows, is not marked as terminal, and is one slip of
 * the hand from a state that has rows. */
td_status td_check_spelling(const td_listing *listing, td_error *error);

#endif
