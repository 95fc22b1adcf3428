/* What fit is asked to do, once the options, the log's columns and a saved fit are put together. */
#ifndef TD_EXPERIMENT_FIT_REQUEST_H
#define TD_EXPERIMENT_FIT_REQUEST_H

#include "drive/log/fitting.h"
typedef struct {
    td_options options; /* with a saved fit's as their defaults */
    td_report report;
    bool has_truth, has_features, has_network;
    bool values_policy; /* --policy is a new one, and not that of --exact */
    bool uses_model;
    bool only_scores; /* a saved fit is applied to the log, and learns nothing */
    bool shows_pairs;

    td_saved saved;
    const char *saved_batch, *saved_bins; /* see saved_fit.h */

    /* They are read once, however often the log is. */
    td_entries_file initial, truth, policy;
} td_fit_request;

/* request.c. Checks the options against the log, and gives the fitting its settings. */
td_status td_plan_fit(td_fit_request *request, td_fitting *r, td_error *error);

/* given.c. Reads the initial values, the true ones and the policy. */
td_status td_read_given(td_fit_request *request, td_fitting *r, td_error *error);
/* Refuses a log that has been read, and lacks what the request needs. */
td_status td_check_log_serves(const td_fit_request *request, const td_fitting *r, td_error *error);

static inline bool td_needs_next_actions(const td_fit_request *q, const td_fitting *r,
                                         size_t setting) {
    return r->by_pair && !q->uses_model && !td_lists_next_actions(&r->settings.items[setting]);
}

#endif
