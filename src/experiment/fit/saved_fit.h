/* A saved fit. Its `set` lines are the options that read and learnt its log, and two more:
 *
 *     batch   the setting whose sums it holds, if it was a batch fixed point
 *     bins    how the columns made its names, which tomorrow's file must match
 */
#ifndef TD_EXPERIMENT_FIT_SAVED_FIT_H
#define TD_EXPERIMENT_FIT_SAVED_FIT_H

#include "experiment/fit/request.h"
#include "values/net/shape.h"

enum { TD_FIT_FINGERPRINT = 0x106 }; /* no problem stands behind a log, so all fits share one */

/* Numbers in a row of each list. */
static const size_t TD_ROW_WIDTHS[TD_SAVED_LOG_LISTS] = {
    [TD_SAVED_ENDS] = 2,  [TD_SAVED_KEYS] = 4,  [TD_SAVED_RANGES] = 2,  [TD_SAVED_TARGETS] = 3,
    [TD_SAVED_LINKS] = 3, [TD_SAVED_PATHS] = 4, [TD_SAVED_OUTCOMES] = 5};

/* load.c. Reads --load, before the log is opened. */
td_status td_load_fit(td_arena *arena, td_fit_request *request, td_error *error);
/* Gives the log and the keys what the saved fit knew, before any other name. */
td_status td_restore_keys(const td_fit_request *request, td_fitting *r, td_error *error);
/* Once the log is read: refuses one that shows the saved fit's endings to have been cuts. */
td_status td_check_saved_endings(const td_fit_request *request, const td_log *log, td_error *error);
/* Checks the saved weights against the features or the network's shape, before the learners start.
 */
td_status td_check_saved_shape(const td_fit_request *request, const td_fitting *r,
                               const td_shape *shape, td_error *error);
/* Gives the batch or the model its sums, once the learners have started. */
td_status td_restore_sums(const td_fit_request *request, td_fitting *r, td_error *error);

/* save.c. With `is_trial`, it only finds out whether the fit could be saved there. */
td_status td_save_fit(const td_fit_request *request, td_fitting *r, bool is_trial, td_error *error);

/* The texts of the `bins` and `batch` lines; NULL if memory runs out. */
const char *td_describe_bins(td_arena *arena, const td_fitting *r);
const char *td_describe_batch(td_arena *arena, const td_fitting *r);
/* Of a network's inputs, or of features that have names. */
td_status td_list_input_names(td_arena *arena, const td_fit_request *request, const td_fitting *r,
                              td_texts *names, td_error *error);

#endif
