/* The weights report: a row for each weight, or with --every a curve for each. */
#include "io/linear_files.h"
#include "report/reports.h"

typedef struct {
    td_table *table;
    const td_plan *plan;
    const td_results *results;
    const td_features *features;
    size_t count;   /* of weights that are shown */
    bool *diverged; /* [settings] */
} weight_report;

static td_label label_of(const weight_report *w, size_t i) {
    return td_weight_label(w->features, i / w->features->actions, i % w->features->actions);
}

static td_status put_weight(const weight_report *w, size_t setting, size_t mark, size_t i,
                            td_error *error) {
    const size_t at =
        mark * td_weight_count(w->features) +
        td_weight_index(w->features, i / w->features->actions, i % w->features->actions);
    const bool diverged = td_has_diverged(w->results, setting, at);
    w->diverged[setting] |= diverged;
    return td_put_mean(w->table, w->results, setting, at, !diverged, error);
}

static td_status put_rows(const weight_report *w, td_error *error) {
    const size_t marks = w->plan->mark_count, columns = w->plan->settings.count * marks;
    w->table->chart.kind = TD_VALUES_CHART;
    TRY(td_add_column(w->table, "feature", error));
    for (size_t c = 0; c < columns; c++) {
        const char *name = td_snapshot_name(&w->table->arena, w->plan, c / marks, c % marks);
        TRY(td_add_measured_column(w->table, w->results, name, error));
    }
    for (size_t i = 0; i < w->count; i++) {
        TRY(td_put_text(w->table, label_of(w, i).text, error));
        for (size_t c = 0; c < columns; c++) TRY(put_weight(w, c / marks, c % marks, i, error));
    }
    return TD_OK;
}

static td_status put_curves(const weight_report *w, td_error *error) {
    const td_settings *settings = &w->plan->settings;
    const size_t columns = settings->count * w->count;
    w->table->chart.kind = TD_CURVE_CHART;
    TRY(td_add_column(w->table, w->plan->by_steps ? "step" : "episode", error));
    for (size_t c = 0; c < columns; c++) {
        const char *name = td_format(&w->table->arena, "%s%s%s%s",
                                     settings->count > 1 ? settings->names[c / w->count] : "",
                                     settings->count > 1 ? " " : "", w->features->names ? "" : "w",
                                     label_of(w, c % w->count).text);
        TRY(td_add_measured_column(w->table, w->results, name, error));
    }
    for (size_t mark = 0; mark < w->plan->mark_count; mark++) {
        TRY(td_put_number(w->table, (double)(w->plan->trained + td_mark(w->plan, mark)), error));
        for (size_t c = 0; c < columns; c++)
            TRY(put_weight(w, c / w->count, mark, c % w->count, error));
    }
    return TD_OK;
}

td_status td_report_weights(td_table *table, const td_plan *plan, const td_results *results,
                            td_error *error) {
    SCOPED_ARENA(scratch);
    const td_features *features = plan->setup_of[0]->features;
    weight_report w = {table, plan, results, features,
                       .count = features->width * features->actions};
    ALLOCATE(&scratch, w.diverged, plan->settings.count);
    table->chart.label_columns = 1;
    table->chart.y_label = "weight";
    TRY((plan->mark_count > 1 && !plan->at.count ? put_curves : put_rows)(&w, error));
    return td_note_divergence(table, &plan->settings, w.diverged, error);
}
