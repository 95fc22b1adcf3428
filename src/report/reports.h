/* From means over runs to the curve, summary, values, weights and match tables. */
#ifndef TD_REPORT_REPORTS_H
#define TD_REPORT_REPORTS_H

#include "base/moments.h"
#include "drive/plan.h"
#include "io/table.h"

/* The options --se, --best and --score. */
typedef struct {
    bool se, best;
    td_score score;
} td_presentation;

typedef struct {
    td_presentation asked;
    const td_settings *settings;
    const td_moments *moments; /* [settings]: the curve, or the summary's numbers */
    const double *limits;      /* [settings]: a mean beyond its limit has diverged */
    td_measure measure;
    const char *y_label; /* optional */
    bool by_steps;
    /* [settings], optional. A summary ranks by it, and may then lack `moments`. */
    const td_estimate *holdout;
} td_results;

td_status td_report_curve(td_table *table, const td_results *results, const double *times,
                          td_error *error);
td_status td_report_summary(td_table *table, const td_results *results, td_error *error);
td_status td_report_values(td_table *table, const td_plan *plan, const td_results *results,
                           td_error *error);
td_status td_report_weights(td_table *table, const td_plan *plan, const td_results *results,
                            td_error *error);
td_status td_report_match(td_table *table, const td_plan *plan, const td_moments *moments,
                          td_error *error);

/* The heading of a setting's column at a mark; NULL if there is no memory. */
const char *td_snapshot_name(td_arena *arena, const td_plan *plan, size_t setting, size_t mark);

/* The state and action columns of a values table. */
td_status td_start_value_rows(td_table *table, bool with_actions, td_error *error);
td_status td_put_key(td_table *table, const td_task *task, td_values values, size_t key,
                     td_error *error);

/* A mean's column and cell, each with its standard error after it if that is asked for. */
td_status td_add_measured_column(td_table *table, const td_results *results, const char *heading,
                                 td_error *error);
td_status td_put_mean(td_table *table, const td_results *results, size_t setting, size_t index,
                      bool known, td_error *error);
bool td_has_diverged(const td_results *results, size_t setting, size_t index);

/* Sets the table's note, given [settings] flags. */
td_status td_note_divergence(td_table *table, const td_settings *settings, const bool *diverged,
                             td_error *error);

#endif
