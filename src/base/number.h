/* Numbers to and from text, whatever the caller's locale. */
#ifndef TD_BASE_NUMBER_H
#define TD_BASE_NUMBER_H

#include "base/status.h"

#include <locale.h>
#include <stdbool.h>
#include <stdio.h>

/* The format of every number that we print. */
#define TD_NUMBER "%.10g"
/* Whole numbers up to this are exact in a double. */
#define TD_LARGEST_WHOLE 9e15

typedef struct {
    locale_t ours, theirs;
} td_locale;

td_locale td_enter_c_locale(void);
void td_leave_c_locale(const td_locale *locale);

/* Puts this thread in the C locale until the block is left. Public calls that read or write
 * numbers start with it. */
#define USE_C_LOCALE                                                                               \
    const td_locale c_locale __attribute__((cleanup(td_leave_c_locale), unused)) =                 \
        td_enter_c_locale()

/* Reads all of `text` as a finite decimal number, or a fraction such as 1/3. */
bool td_read_number(const char *text, double *number);

/* The same for an option, which may also hold powers such as 2^-8. */
bool td_read_typed_number(const char *text, double *number);

/* The same with a message; there are no limits when `least` and `most` are both 0. */
td_status td_parse_number(const char *text, bool whole, double least, double most, double *number,
                          td_error *error);

/* Whole numbers in full, and others as TD_NUMBER. */
void td_print_number(double number, FILE *out);

#endif
