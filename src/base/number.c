#include "base/number.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

td_locale td_enter_c_locale(void) {
    const locale_t ours = newlocale(LC_ALL_MASK, "C", (locale_t)0);
    return (td_locale){ours, uselocale(ours)};
}

void td_leave_c_locale(const td_locale *locale) {
    uselocale(locale->theirs);
    if (locale->ours) freelocale(locale->ours);
}

bool td_read_number(const char *text, double *number) {
    char *end = NULL;
    *number = strtod(text, &end);
    if (end == text) return false;
    if (*end == '/') {
        const char *denominator = end + 1;
        *number /= strtod(denominator, &end);
    }
    for (const char *c = text; c < end; c++)
        if (*c == 'x' || *c == 'X') return false; /* strtod reads hexadecimal */
    return !*end && isfinite(*number);
}

td_status td_parse_number(const char *text, bool whole, double least, double most, double *number,
                          td_error *error) {
    if (!td_read_number(text, number))
        return td_misuse(error, "'%.60s' is not a finite number; write it like %s", text,
                         whole ? "100" : "0.25");
    if (whole && *number != floor(*number))
        return td_misuse(error, "'%.60s' is not a whole number; write it like 100", text);
    if ((least != 0 || most != 0) && (*number < least || *number > most))
        return td_misuse(error, "'%.60s' is out of range; use " TD_NUMBER " to " TD_NUMBER, text,
                         least, most);
    return TD_OK;
}

void td_print_number(double number, FILE *out) {
    if (fabs(number) <= TD_LARGEST_WHOLE && number == (double)(long long)number)
        fprintf(out, "%lld", (long long)number);
    else
        fprintf(out, TD_NUMBER, number);
}
