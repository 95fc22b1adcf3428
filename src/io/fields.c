#include "io/fields.h"

#include "base/number.h"
#include "model/model.h"

#include <math.h>
#include <stdlib.h>
#include <strings.h>

static const char DIGITS[] = "0123456789";

static bool is_one_of(td_field field, const char *const *words) {
    for (; *words; words++)
        if (strcasecmp(field.text, *words) == 0) return true;
    return false;
}

bool td_is_missing_word(const td_field *field) {
    return is_one_of(*field, (const char *[]){"na", "nan", "none", "null", "\\N", "#N/A", NULL});
}

/* Reads a number with a decimal comma, a typeset minus sign or a per cent sign. */
static bool read_respelled(td_field field, double *number) {
    char plain[TD_LONGEST_NUMBER];
    if (field.length >= sizeof plain) return false;
    const bool typeset_minus = strncmp(field.text, "\xe2\x88\x92", 3) == 0;
    snprintf(plain, sizeof plain, "%s%s", typeset_minus ? "-" : "",
             field.text + (typeset_minus ? 3 : 0));
    char *comma = strchr(plain, ','), *percent = strchr(plain, '%');
    if (comma) *comma = '.';
    if (percent && !percent[1]) *percent = '\0';
    if (!td_read_number(plain, number)) return false;
    if (percent) *number /= 100;
    return true;
}

bool td_is_number(td_field field) {
    double number = 0;
    return td_read_number(field.text, &number) || read_respelled(field, &number);
}

/* Whether the mark could be one between thousands, as in 1,234. */
static bool may_group_thousands(td_field field, char mark) {
    const char *digits = field.text + strcspn(field.text, DIGITS);
    const size_t lead = strspn(digits, DIGITS);
    return *digits != '0' && lead <= 3 && digits[lead] == mark &&
           strspn(digits + lead + 1, DIGITS) == 3 && !digits[lead + 4];
}

td_status td_read_new_number(td_records *r, const td_field *text, const char *what, double *number,
                             td_error *error) {
    const td_field field = *text;
    if (!field.length) return td_fail_at(r, error, "the %s is empty; write a number", what);
    if (td_read_number(field.text, number)) {
        const bool may_group = r->separator == ';' && may_group_thousands(field, '.');
        if (may_group && !r->grouped_line) r->grouped_line = r->line;
        r->saw_point |= !may_group && strchr(field.text, '.');
    } else if (read_respelled(field, number)) {
        if (r->separator != ';' && !r->saw_comma && may_group_thousands(field, ','))
            return td_fail_at(r, error,
                              "the %s '%s' could have a decimal comma or thousands; write it with "
                              "a decimal point",
                              what, field.text);
        r->saw_comma |= strchr(field.text, ',') != NULL;
    } else {
        return td_fail_at(r, error, "the %s '%.60s' is not a finite number; write it like 0.5",
                          what, field.text);
    }
    if (r->grouped_line && r->saw_comma)
        return td_fail_at(r, error,
                          "with the %s '%s' the file mixes decimal commas and points; use one "
                          "kind, and no thousands",
                          what, field.text);
    td_remember_number(&r->known_numbers, text, *number);
    return td_size_known_numbers(r->arena, &r->known_numbers, error);
}

td_status td_check_decimal_mark(const td_records *r, td_error *error) {
    if (!r->grouped_line || r->saw_point) return TD_OK;
    return td_fail_on_line(r, r->grouped_line, error,
                           "the point in a number could be a decimal mark or part thousands; "
                           "write it like 1249 or 1,249");
}

bool td_is_flag_word(const td_field *text, bool *flag) {
    const td_field field = *text;
    *flag = field.text[0] == '1' || (field.text[0] | ' ') == 't' || (field.text[0] | ' ') == 'y' ||
            (field.text[0] | ' ') == 'x';
    if (is_one_of(field, (const char *[]){"false", "true", "", "t", "y", "f", "no", "n", "yes", "x",
                                          "0.0", "1.0", "0,0", "1,0", NULL}))
        return true;
    double number = 0;
    const bool is_number = td_read_number(field.text, &number);
    *flag = is_number && number == 1;
    return is_number && (number == 0 || number == 1);
}

td_status td_field_flag(const td_records *r, const td_field *field, const char *what, bool *flag,
                        td_error *error) {
    if (td_is_flag(field, flag)) return TD_OK;
    return td_fail_at(r, error, "the %s flag is '%.60s'; write true or false, or 1 or 0", what,
                      field->text);
}

/* Without its sign, 1e5 may be a code in hexadecimal. */
bool td_has_exponent(const char *text) {
    const char *exponent = strpbrk(text, "eE");
    double number = 0;
    return exponent && (exponent[1] == '+' || exponent[1] == '-') &&
           td_read_number(text, &number) && fabs(number) <= TD_LARGEST_WHOLE;
}

static void spell_out_exponent(const td_records *r, td_field *field) {
    double number = 0;
    td_read_number(field->text, &number);
    /* The fewest digits that are still this number, as a person or Python would write it. */
    for (int digits = number == floor(number) ? 17 : 15; digits <= 17; digits++) {
        field->length =
            (uint32_t)snprintf(r->respelled, TD_LONGEST_NUMBER, "%.*g", digits, number + 0.0);
        if (strtod(r->respelled, NULL) == number) break;
    }
    field->text = r->respelled;
}

td_status td_field_name(const td_records *r, td_field *field, const char *what, td_error *error) {
    if (!field->length) return td_fail_at(r, error, "the %s is empty; name it", what);
    if (field->is_tidy) return TD_OK;
    if (field->length >= TD_NAME_SIZE)
        return td_fail_at(r, error, "the %s '%.30s...' is longer than %d bytes; shorten it", what,
                          field->text, TD_NAME_SIZE - 1);
    char *text = field->text;
    if (td_unguarded(text) != text)
        *field = (td_field){.text = text + 1, .length = field->length - 1};
    if (field->length >= sizeof "1e+5" - 1 && td_has_exponent(field->text))
        spell_out_exponent(r, field);

    uint32_t mark = field->length - 1;
    while (mark && field->text[mark] == '0') mark--;
    text = field->text;
    if ((text[mark] == '.' || (text[mark] == ',' && r->separator == ';')) && mark &&
        mark + 1 < field->length && strspn(text + (*text == '-'), DIGITS) + (*text == '-') == mark)
        text[field->length = mark] = '\0';
    return TD_OK;
}

td_status td_read_new_name(const td_records *r, td_field field, const char *what, td_names *names,
                           size_t *number, td_error *error) {
    TRY(td_field_name(r, &field, what, error));
    if (td_name_count(names) == TD_MAX_STATES)
        return td_fail_at(r, error, "there are more than %d names for the %s; use fewer",
                          TD_MAX_STATES, what);
    return td_intern(r->arena, names, field.text, field.length, number, error);
}
