/* Making and passing on errors. */
#ifndef TD_BASE_STATUS_H
#define TD_BASE_STATUS_H

#include <stdbool.h>
#include <stddef.h>
#include <string.h>
#include <tdpredict/status.h>

#define TD_PRINTF(format_at) __attribute__((format(printf, format_at, (format_at) + 1)))
#define COUNT_OF(array) (sizeof(array) / sizeof *(array))

/* Returns from the calling function unless `call` gives TD_OK. */
#define TRY(call)                                                                                  \
    do {                                                                                           \
        const td_status tried = (call);                                                            \
        if (tried != TD_OK) return tried;                                                          \
    } while (0)

/* Control characters in the result are replaced, so that a message is always one line. */
void td_set_message(td_error *error, const char *format, ...) TD_PRINTF(2);

/* Macros, so that a static analyser sees the status. */
#define td_fail(error, ...) (td_set_message(error, __VA_ARGS__), TD_FAILED)
#define td_misuse(error, ...) (td_set_message(error, __VA_ARGS__), TD_USAGE)
#define td_no_memory(error)                                                                        \
    td_fail(error, "out of memory; try a smaller problem, or fewer settings or --threads")

/* Returns TD_USAGE from the calling function, with this message, if the condition holds. */
#define REFUSE_IF(condition, ...)                                                                  \
    do {                                                                                           \
        if (condition) return td_misuse(error, __VA_ARGS__);                                       \
    } while (0)

/* Puts "`context`: " before the message of a failed call, and returns its status. */
td_status td_in_context(td_status status, const char *context, td_error *error);

/* Appends the NULL-ended `names` to the message, skipping empty ones, and gives TD_USAGE. */
td_status td_offer(const char *const *names, td_error *error);

/* Finds `word` in a NULL-ended list, or names the valid ones. Empty entries are skipped. */
td_status td_look_up(const char *what, const char *word, const char *const *names, size_t *index,
                     td_error *error);

#endif
