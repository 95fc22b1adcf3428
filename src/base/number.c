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

/* Reads a decimal number from the start of `text`; NaN if there is none. */
static double read_decimal(const char *text, char **end) {
    const double number = strtod(text, end);
    for (const char *c = text; c < *end; c++)
        if (*c == 'x' || *c == 'X') return NAN; /* strtod reads hexadecimal */
    return *end == text ? NAN : number;
}

static double read_power(const char *text, char **end) {
    const double base = read_decimal(text, end);
    if (**end != '^') return base;
    const double exponent = read_decimal(*end + 1, end);
    return base > 0 && !isnan(exponent) ? pow(base, exponent) : NAN;
}

static bool read_fraction(const char *text, double (*read_term)(const char *, char **),
                          double *number) {
    char *end = NULL;
    *number = read_term(text, &end);
    if (*end == '/') *number /= read_term(end + 1, &end);
    return !*end && isfinite(*number);
}

bool td_read_number(const char *text, double *number) {
    return read_fraction(text, read_decimal, number);
}

bool td_read_typed_number(const char *text, double *number) {
    return read_fraction(text, read_power, number);
}

td_status td_parse_number(const char *text, bool whole, double least, double most, double *number,
                          td_error *error) {
    const bool limited = least != 0 || most != 0;
    const char *fault = NULL, *kind = whole ? "whole number" : "number";
    if (!td_read_typed_number(text, number))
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
