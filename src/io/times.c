#include "io/times.h"

#include "base/status.h"

#include <ctype.h>
#include <math.h>
#include <stdlib.h>
#include <time.h>

/* For strptime, once every mark in the date is a space. The commonest come first. */
static const char *const DATES[] = {"%Y %m %d", "%d %b %Y", "%b %d %Y", "%d %b %y",
                                    "%b %Y",    "%Y %m",    "%m %Y"};
static const char *const LOCAL_DATES[][TD_DATE_ORDERS] = {{"%m %d %Y", "%d %m %Y", NULL},
                                                          {"%m %d %y", "%d %m %y", "%y %m %d"}};

enum { LONGEST_TIME = 64, FIRST_YEAR = 1000 };

/* The seconds ahead of UTC, from Z, +01, +0130 or +01:30. Each system's %z takes other forms. */
static double read_zone(const char *text) {
    static const char *const FORMS[] = {"%H:%M", "%H%M", "%H"};
    if (strcmp(text, "Z") == 0) return 0;
    for (size_t i = 0; i < COUNT_OF(FORMS) && (*text == '+' || *text == '-'); i++) {
        struct tm zone = {0};
        const char *rest = strptime(text + 1, FORMS[i], &zone);
        if (rest && !*rest)
            return (*text == '-' ? -60.0 : 60.0) * (60 * zone.tm_hour + zone.tm_min);
    }
    return NAN;
}

/* Reads the rest of the text as a time of day with its zone, which may be nothing at all. */
static double read_clock(const char *text, struct tm date) {
    const char *rest = strptime(text + (*text == 'T'), " %H:%M", &date);
    double seconds = 0;
    if (rest && *rest == ':' && isdigit((unsigned char)rest[1])) {
        char *end = NULL;
        seconds = strtod(rest + 1, &end);
        rest = end;
    }
    text = rest ? rest + (*rest == ' ') : text;
    if (rest && text[0] && strchr("AaPp", text[0]) && (text[1] | ' ') == 'm') {
        date.tm_hour = date.tm_hour % 12 + ((text[0] | ' ') == 'p' ? 12 : 0);
        text += 2 + (text[2] == ' ');
    }
    const double zone = !*text || strcmp(text, "UTC") == 0 ? 0 : rest ? read_zone(text) : NAN;
    return (double)timegm(&date) - zone + seconds;
}

/* strptime would take the 3 of 3/1/26 for a year, and the start of 20260 for one. */
static double read_date(const char *text, const char *spaced, const char *format) {
    struct tm date = {.tm_mday = 1};
    const char *rest = strptime(spaced, format, &date);
    return rest && date.tm_year + 1900 >= FIRST_YEAR && !isdigit((unsigned char)*rest)
               ? read_clock(text + (rest - spaced), date)
               : NAN;
}

bool td_read_time(const char *text, double times[TD_DATE_ORDERS]) {
    char spaced[LONGEST_TIME];
    size_t length = 0, points = 0, marks = 0;
    for (; text[length] && length + 1 < sizeof spaced; length++) {
        const char c = text[length];
        points += c == '.';
        marks += length && (c == '-' || c == '/' || c == ':' || c == ' ');
        spaced[length] = (char)(c == '-' || c == '/' || c == '.' || c == ',' ? ' ' : c);
    }
    spaced[length] = '\0';
    if (!isalnum((unsigned char)*text) || (!marks && points < 2)) return false;

    double time = NAN;
    for (size_t i = 0; i < COUNT_OF(DATES) && isnan(time); i++)
        time = read_date(text, spaced, DATES[i]);
    if (isnan(time)) time = read_clock(text, (struct tm){.tm_year = 70, .tm_mday = 1});
    /* A spreadsheet's Sep-24 is a month. */
    if (isnan(time) && length == strlen("Sep-24") && text[3] == '-')
        time = read_date(text, spaced, "%b %y");
    bool is_read = !isnan(time);
    for (td_date_order order = 0; order < TD_DATE_ORDERS; order++) times[order] = time;
    for (size_t form = 0; form < COUNT_OF(LOCAL_DATES) && !is_read; form++)
        for (td_date_order order = 0; order < TD_DATE_ORDERS && LOCAL_DATES[form][order]; order++) {
            if (order == TD_YEAR_FIRST && !isdigit((unsigned char)text[1])) continue;
            times[order] = read_date(text, spaced, LOCAL_DATES[form][order]);
            is_read |= !isnan(times[order]);
        }
    return is_read;
}
