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
    const bool limited = least != 0 || most != 0;
    const char *fault = NULL, *kind = whole ? "whole number" : "number";
    if (!td_read_number(text, number))
        fault = strpbrk(text, ",:") ? "reads as a list, and this takes one number"
                                    : "is not a finite number";
    else if (whole && *number != floor(*number))
        fault = "is not a whole number";
    else if (limited && (*number < least || *number > most))
        fault = "is out of range";
    else
        return TD_OK;

    if (!limited)
        return td_misuse(error, "'%.60s' %s; use a %s such as %s", text, fault, kind,
                         whole ? "100" : "0.25");
    if (whole && most == least + 1)
        return td_misuse(error, "'%.60s' %s; use " TD_NUMBER " or " TD_NUMBER, text, fault, least,
                         most);
    return td_misuse(error, "'%.60s' %s; use a %s from " TD_NUMBER " to " TD_NUMBER, text, fault,
                     kind, least, most);
}

void td_print_number(double number, FILE *out) {
    if (fabs(number) <= TD_LARGEST_WHOLE && number == (double)(long long)number)
        fprintf(out, "%lld", (long long)number);
    else
        fprintf(out, TD_NUMBER, number);
}
