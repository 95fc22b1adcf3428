/* The reports of fit. */
#ifndef TD_REPORT_FIT_REPORTS_H
#define TD_REPORT_FIT_REPORTS_H

#include "drive/log/fitting.h"
#include "report/reports.h"

typedef struct {
    td_fitting *fitting;
    td_table *table;
    td_presentation asked;
    bool shows_pairs;
} td_fit_report;

/* Standard errors on each side of an estimate, in a plot: a 95% interval. */
#define TD_INTERVAL_ERRORS 1.96

/* values.c */
td_status td_report_fitted_values(const td_fit_report *report, td_error *error);
td_status td_report_fitted_weights(const td_fit_report *report, td_error *error);
td_status td_report_fitted_policy(const td_fit_report *report, td_error *error);

/* scores.c. The RMS error as a curve or a summary, which also has any --holdout. */
td_status td_report_fitted_error(const td_fit_report *report, td_report kind, td_error *error);
td_status td_report_policy_scores(const td_fit_report *report, td_error *error);

td_status td_report_rows(const td_fit_report *report, td_error *error);
td_status td_report_model(const td_fit_report *report, td_error *error);

/* notes.c. What the user should know of how the log was read. */
td_status td_add_fit_notes(const td_fitting *r, td_table *table, td_error *error);
/* The value of a key, for the steps report. */
td_value_of td_fitted_value;

#endif
