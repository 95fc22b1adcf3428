/* Writing a file without losing it or any other. A link is followed, not replaced. */
#ifndef TD_IO_REPLACE_H
#define TD_IO_REPLACE_H

#include "base/status.h"

#include <stdio.h>

/* Whether two paths lead to one regular file, or would once it was made. */
td_status td_same_file(const char *one, const char *other, bool *same, td_error *error);

/* Fails if `path`, which `--writer` would replace, is the file `kept`. Either may be NULL. `role`
 * stands for `kept` in the message. */
td_status td_spare_file(const char *kept, const char *role, const char *writer, const char *path,
                        td_error *error);

/* Has `write` fill a draft beside `path` and then renames it, so that the file is replaced whole or
 * not at all. With no `write`, it only finds out whether that could be done. Messages start with
 * "cannot `verb`". */
td_status td_replace_file(const char *path, const char *verb, void (*write)(FILE *, void *data),
                          void *data, td_error *error);

#endif
