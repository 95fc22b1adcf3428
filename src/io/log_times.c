#include "io/log_times.h"

#include "base/sort.h"

#include <math.h>

/* The ways in which a date can be read, as a set. */
static unsigned ways_of(const double times[TD_DATE_ORDERS]) {
    unsigned ways = 0;
    for (td_date_order how = 0; how < TD_DATE_ORDERS; how++)
        ways |= (unsigned)!isnan(times[how]) << how;
    return ways;
}

typedef struct {
    double times[TD_DATE_ORDERS];
} date;

static int by_reading(const void *left, const void *right, void *how) {
    const double a = ((const date *)left)->times[*(td_date_order *)how],
                 b = ((const date *)right)->times[*(td_date_order *)how];
    return (a > b) - (a < b);
}

/* Whether all these `ways` put the dates in one order, as they do the first of each month. */
static bool sort_alike(date *dates, size_t count, unsigned ways) {
    td_date_order first = (td_date_order)__builtin_ctz(ways);
    td_sort(dates, count, sizeof *dates, by_reading, &first);
    for (td_date_order how = first; how < TD_DATE_ORDERS; how++)
        for (size_t i = 1; ways >> how & 1 && i < count; i++)
            if (by_reading(&dates[i - 1], &dates[i], &how) !=
                by_reading(&dates[i - 1], &dates[i], &first))
                return false;
    return true;
}

/* Goes through the dates until they leave one way to read them. The log must then be read again. */
static td_status find_date_order(td_log *log, size_t place, td_error *error) {
    SCOPED_ARENA(scratch);
    td_records *r = &log->records;
    td_names seen = {0};
    VECTOR(date) dates = {0};
    unsigned ways = (1U << TD_DATE_ORDERS) - 1;
    td_error doubt;
    const td_status status =
        td_fail_at(r, &doubt,
                   "day and month cannot be told apart in '%.40s' or any other date; write them "
                   "with the whole year first, like 2026-03-01",
                   r->fields.items[place].text);
    TRY(td_return_to_bookmark(r, error));
    while (ways & (ways - 1)) {
        TRY(td_read_row(&log->columns, error));
        if (!r->fields.count) break;
        const td_field *cell = &r->fields.items[place];
        const size_t known = td_name_count(&seen);
        date read;
        TRY(td_intern(&scratch, &seen, cell->text, cell->length, &(size_t){0}, error));
        if (td_name_count(&seen) == known || !td_read_time(cell->text, read.times) ||
            !(ways & ways_of(read.times)))
            continue;
        ways &= ways_of(read.times);
        PUSH(&scratch, dates, read);
    }
    if (ways & (ways - 1) && !sort_alike(dates.items, dates.count, ways)) {
        *error = doubt;
        return status;
    }
    log->date_order = (td_date_order)__builtin_ctz(ways);
    log->must_be_read_again = true;
    return TD_OK;
}

/* Such as 31012026 or 11.2025, which do not sort as numbers. */
static bool ends_in_year(const td_field *cell) {
    const char *year = cell->text + cell->length - 4;
    return cell->length >= 5 && cell->length <= 8 &&
           (strncmp(year, "19", 2) == 0 || strncmp(year, "20", 2) == 0);
}

static td_status read_step_part(td_log *log, size_t place, double *time, bool *is_time,
                                td_error *error) {
    td_records *r = &log->records;
    const td_field *cell = &r->fields.items[place];
    double times[TD_DATE_ORDERS];
    *is_time = cell->length >= strlen("0:00") && td_read_time(cell->text, times);
    log->has_plain_steps |= *is_time || !ends_in_year(cell);
    if (!*is_time)
        return !memchr(cell->text, '/', cell->length) &&
                       td_field_number(r, cell, "step", time, error) == TD_OK
                   ? TD_OK
                   : td_fail_at(r, error,
                                "the step '%.60s' is not a number or a whole date; write it like 5 "
                                "or like 2026-03-01 10:05",
                                cell->text);
    log->has_times = true;
    const td_date_order how = log->date_order < TD_DATE_ORDERS ? log->date_order : TD_MONTH_FIRST;
    *time = times[how];
    if (log->date_order == TD_DATE_ORDERS &&
        (times[TD_MONTH_FIRST] != times[TD_DAY_FIRST] ||
         (!isnan(times[TD_YEAR_FIRST]) && times[TD_YEAR_FIRST] != *time)))
        return find_date_order(log, place, error);
    return !isnan(*time)
               ? TD_OK
               : td_fail_at(
                     r, error,
                     "'%.40s' cannot have the %s first, as other dates do; write them all alike",
                     cell->text, (const char *[]){"month", "day", "year"}[how]);
}

/* Several columns are a date and its time of day, or numbers such as a year and a month. */
td_status td_read_step_time(td_log *log, double *time, td_error *error) {
    enum { BASE = 100000 };
    const td_parts *parts = &log->columns.parts[TD_STEP_COLUMN];
    for (size_t i = 0; i < parts->count && !log->must_be_read_again; i++) {
        double part = 0;
        bool is_time = false;
        TRY(read_step_part(log, parts->places[i], &part, &is_time, error));
        if (i && (!(part >= 0 && part < BASE) || (!is_time && part != floor(part))))
            return td_fail_at(&log->records, error,
                              "a later column of the step holds '%.40s'; give those a time of day, "
                              "or a whole number below %d",
                              log->records.fields.items[parts->places[i]].text, BASE);
        *time = i ? *time * BASE + part : part;
    }
    return TD_OK;
}
