/* A record's fields as numbers, flags and names. `what` names the field in messages. */
#ifndef TD_IO_FIELDS_H
#define TD_IO_FIELDS_H

#include "base/names.h"
#include "io/records.h"

static inline char td_first_byte(const td_field *field) {
    return (char)(field->length > TD_SHORT_NAME ? (uint64_t)*field->text : field->key.low);
}

/* Empty, or the word for that of a data frame, a database or a spreadsheet. */
bool td_is_missing_word(const td_field *field);
static inline bool td_is_missing(const td_field *field) {
    const char first = td_first_byte(field);
    return !field->length ||
           (((first | ' ') == 'n' || first == '\\' || first == '#') && td_is_missing_word(field));
}
bool td_is_number(td_field field);

/* R writes 100000 as 1e+05, and NumPy 1 as 1.000e+00. */
bool td_has_exponent(const char *text);

/* Takes off the apostrophe that we write before text that a spreadsheet would run. */
static inline const char *td_unguarded(const char *text) {
    return text + (text[0] == '\'' && text[1] && strchr("=+-@\t\r'", text[1]));
}

/* Tidies a name, until the next call: 3.0 becomes 3, 1e+05 becomes 100000, and our own guard
 * against formulas comes off. */
td_status td_field_name(const td_records *records, td_field *field, const char *what,
                        td_error *error);

/* After the last row: fails if no number has shown what the point in 1.249 means. */
td_status td_check_decimal_mark(const td_records *records, td_error *error);

/* The inline functions below are these, with a short cut for the usual case. */
td_status td_read_new_number(td_records *records, const td_field *field, const char *what,
                             double *number, td_error *error);
bool td_is_flag_word(const td_field *field, bool *flag);
td_status td_read_new_name(const td_records *records, td_field field, const char *what,
                           td_names *names, size_t *number, td_error *error);

static inline td_status td_field_number(td_records *records, const td_field *field,
                                        const char *what, double *number, td_error *error) {
    *number = field->number;
    return field->has_number || td_recall_number(&records->known_numbers, field, number)
               ? TD_OK
               : td_read_new_number(records, field, what, number, error);
}

static inline bool td_is_flag(const td_field *field, bool *flag) {
    *flag = field->key.low == '1';
    return (field->key.low | 1) == '1' || td_is_flag_word(field, flag);
}

td_status td_field_flag(const td_records *records, const td_field *field, const char *what,
                        bool *flag, td_error *error);

static inline td_status td_field_intern(const td_records *records, const td_field *field,
                                        const char *what, td_names *names, size_t *number,
                                        td_error *error) {
    const bool may_be_known = names->slots && td_first_byte(field) != '\'';
    *number =
        may_be_known
            ? (size_t)td_name_slot(names, field->key, field->text, field->length)->number_from_1 - 1
            : TD_NOT_FOUND;
    return *number != TD_NOT_FOUND ? TD_OK
                                   : td_read_new_name(records, *field, what, names, number, error);
}

#endif
