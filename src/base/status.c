#include "base/status.h"

#include <stdarg.h>
#include <stdio.h>
#include <string.h>
#include <strings.h>

void td_set_message(td_error *error, const char *format, ...) {
    td_error fresh; /* the arguments may point into the old message */
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(fresh.message, sizeof fresh.message, format, arguments);
    va_end(arguments);
    for (char *c = fresh.message; *c; c++)
        if ((unsigned char)*c < ' ' || *c == '\x7f') *c = '?';
    *error = fresh;
}

td_status td_in_context(td_status status, const char *context, td_error *error) {
    if (status != TD_OK) td_set_message(error, "%s: %s", context, error->message);
    return status;
}

td_status td_offer(const char *const *names, td_error *error) {
    for (const char *separator = " "; *names; names++) {
        if (!**names) continue;
        td_set_message(error, "%s%s%s", error->message, separator, *names);
        separator = ", ";
    }
    return TD_USAGE;
}

td_status td_look_up(const char *what, const char *word, const char *const *names, size_t *index,
                     td_error *error) {
    for (*index = 0; names[*index]; ++*index)
        if (*word && strcasecmp(word, names[*index]) == 0) return TD_OK;

    td_set_message(error, "unknown %s '%.60s'; %s", what, word,
                   *names ? "use one of:" : "there are none");
    return td_offer(names, error);
}
