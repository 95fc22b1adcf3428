/* What fit is asked to do, once the options, the log's columns and a saved fit are put together. */
#ifndef TD_EXPERIMENT_FIT_REQUEST_H
#define TD_EXPERIMENT_FIT_REQUEST_H

#include "drive/log/fitting.h"
#include "values/net/shape.h"

typedef struct {
    td_options options; /* with a saved fit's as their defaults */
    td_report report;
    bool has_truth, has_features, has_network;
    bool values_policy; /* --policy is a new one, and not that of --exact */
    bool uses_model;
    bool only_scores; /* a saved fit is applied to the log, and learns nothing */
    bool shows_pairs;

    td_saved saved;
    const char *saved_batch, *saved_bins; /* see saved_fit.c */

    /* They are read once, however often the log is. */
    td_entries_file initial, truth, policy;
} td_fit_request;

/* request.c. Checks the options against the log, and gives the fitting its settings. */
td_status td_plan_fit(td_fit_request *request, td_fitting *r, td_error *error);

/* given.c. Reads the initial values, the true ones and the policy. */
td_status td_read_given(td_fit_request *request, td_fitting *r, td_error *error);
/* Refuses a log that has been read, and lacks what the request needs. */
td_status td_check_log_serves(const td_fit_request *request, const td_fitting *r, td_error *error);

/* saved_fit.c. Reads --load, before the log is opened. */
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
/* With `is_trial`, it only finds out whether the fit could be saved there. */
td_status td_save_fit(const td_fit_request *request, td_fitting *r, bool is_trial, td_error *error);

#endif
