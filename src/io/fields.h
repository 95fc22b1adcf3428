/* A record's fields as numbers, flags and names. `what` names the field in messages. */
#ifndef TD_IO_FIELDS_H
#define TD_IO_FIELDS_H

#include "base/names.h"
#include "io/records.h"

/* Empty, or a data frame's word for that. */
bool td_is_missing(td_field field);
bool td_is_number(td_field field);

td_status td_field_number(td_records *records, td_field field, const char *what, double *number,
                          td_error *error);
td_status td_field_flag(const td_records *records, td_field field, const char *what, bool *flag,
                        td_error *error);
/* Tidies the name in place: 3.0 becomes 3, and our own guard against formulas comes off. */
td_status td_field_name(const td_records *records, td_field *field, const char *what,
                        td_error *error);
td_status td_field_intern(const td_records *records, td_field field, const char *what,
                          td_names *names, size_t *number, td_error *error);

#endif
