/* Dates and times, as seconds. */
#ifndef TD_IO_TIMES_H
#define TD_IO_TIMES_H

#include <stdbool.h>

typedef enum { TD_MONTH_FIRST, TD_DAY_FIRST, TD_YEAR_FIRST, TD_DATE_ORDERS } td_date_order;

/* Reads a date, a time of day, or one and then the other, such as 2026-03-01 10:05:30.5+01:00.
 * 03/01/26 can be read in several ways, so there is a result for each; NaN if it cannot be right.
 */
bool td_read_time(const char *text, double times[TD_DATE_ORDERS]);

#endif
