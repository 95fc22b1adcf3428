/* Telling a typing mistake from another word. */
#ifndef TD_BASE_SPELLING_H
#define TD_BASE_SPELLING_H

#include <stdbool.h>

/* Whether one letter that is missing, extra, wrong or swapped with the next is all that differs. */
bool td_is_slip(const char *typed, const char *meant);

#endif
