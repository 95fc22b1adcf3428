/* The reports of fit. */
#ifndef TD_REPORT_FIT_REPORT_H
#define TD_REPORT_FIT_REPORT_H

#include "drive/from_log.h"
#include "report/reports.h"

td_status td_report_fitted_values(td_fitting *fitting, td_table *table, td_error *error);
/* The RMS error, as a curve or a summary. */
td_status td_report_fitted_error(td_fitting *fitting, td_report report, td_presentation asked,
                                 td_table *table, td_error *error);

#endif
