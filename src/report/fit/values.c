/* What a fit has learnt: values, weights, and the greedy policy. */
#include "drive/log/errors.h"
#include "drive/log/features.h"
#include "drive/log/model.h"
#include "io/linear_files.h"
#include "report/fit/reports.h"

td_status td_fitted_value(void *fitting, const void *key, double *value, td_error *error) {
    *value = td_first_value(&((const td_fitting *)fitting)->fitted->learners, *(const size_t *)key);
    return TD_OK;
}

/* A column for each setting, with its errors. `diverged` gets a flag for each. */
static td_status add_columns(const td_fit_report *p, const char *heading, bool **diverged,
                             td_error *error) {
    const td_settings *settings = &p->fitting->settings;
    td_table *table = p->table;
    ALLOCATE(&table->arena, *diverged, settings->count);
    table->chart.kind = TD_VALUES_CHART;
    table->chart.y_label = heading;
    table->chart.label_columns = table->columns.count;
    table->chart.error_scale = TD_INTERVAL_ERRORS;
    table->chart.has_loose_rows = true;
    for (size_t i = 0; i < settings->count; i++) {
        table->chart.y_column = table->columns.count;
        TRY(td_add_column(table, settings->count > 1 ? settings->names[i] : heading, error));
        if (p->asked.se)
            TRY(td_add_error_column(
                table,
                settings->count > 1 ? td_format(&table->arena, "%s se", settings->names[i]) : "se",
                error));
    }
    return TD_OK;
}

static td_status put_estimate(const td_fit_report *p, td_estimate estimate, bool is_learnt,
                              bool *diverged, td_error *error) {
    const bool is_sane = td_is_within_scale(estimate.value, p->fitting->scale);
    *diverged |= is_learnt && !is_sane && !p->fitting->model;
    TRY(td_put_number(p->table, is_sane ? estimate.value : NAN, error));
    return p->asked.se ? td_put_number(p->table, is_sane ? estimate.se : NAN, error) : TD_OK;
}

static td_status put_value_row(const td_fit_report *p, td_location at, double visits,
                               bool *diverged, td_error *error) {
    td_fitting *r = p->fitting;
    const bool lacks_action = p->shows_pairs && at.action == TD_NOT_FOUND;
    TRY(td_put_text(p->table, td_name(&r->log->states, at.state), error));
    if (p->shows_pairs)
        TRY(td_put_text(p->table, lacks_action ? "" : td_name(&r->log->actions, at.action), error));
    for (size_t i = 0; i < r->settings.count; i++) {
        td_estimate estimate = {NAN, NAN};
        if (!lacks_action) TRY(td_estimate_at(r, i, at, &estimate, error));
        TRY(put_estimate(p, estimate, visits > 0, &diverged[i], error));
    }
    return td_put_number(p->table, visits, error);
}

td_status td_report_fitted_values(const td_fit_report *p, td_error *error) {
    td_fitting *r = p->fitting;
    bool *diverged = NULL;
    uint32_t *order = NULL, *pairs = NULL;
    TRY(td_rank_states(r->arena, r, &order, &(uint32_t *){NULL}, error));
    TRY(td_order_pairs(r->arena, r, &pairs, error));
    TRY(td_start_value_rows(p->table, p->shows_pairs, error));
    TRY(add_columns(p, "value", &diverged, error));
    TRY(td_add_column(p->table, "visits", error));
    RESERVE(&p->table->arena, p->table->cells, r->keys.count * p->table->columns.count);
    const uint32_t *pair = pairs, *end = pairs + r->listed.count;
    for (const uint32_t *state = order; state < order + r->state_initial.count; state++) {
        const uint32_t *first = pair;
        double visits = r->by_pair ? 0 : r->visits.items[*state + 1];
        for (; pair < end && r->keys.items[*pair].state == *state; pair++) {
            visits += r->visits.items[*pair];
            if (p->shows_pairs)
                TRY(put_value_row(p, (td_location){*state, .action = r->keys.items[*pair].action},
                                  r->visits.items[*pair], diverged, error));
        }
        /* Among action values, a state that is never left has a row with no action. */
        if ((!p->shows_pairs || pair == first) && !td_is_terminal(r->log, *state))
            TRY(put_value_row(p, (td_location){*state, .action = TD_NOT_FOUND}, visits, diverged,
                              error));
    }
    return td_note_divergence(p->table, &r->settings, diverged, error);
}

td_status td_report_fitted_weights(const td_fit_report *p, td_error *error) {
    const td_fitting *r = p->fitting;
    const td_features *f = &r->fitted->features->slots.features;
    bool *diverged = NULL;
    TRY(td_add_column(p->table, "feature", error));
    TRY(add_columns(p, "weight", &diverged, error));
    for (size_t k = 0; k < f->width * f->actions; k++) {
        const size_t index = td_weight_index(f, k / f->actions, k % f->actions);
        TRY(td_put_text(p->table, td_weight_label(f, k / f->actions, k % f->actions).text, error));
        for (size_t i = 0; i < r->settings.count; i++) {
            const td_fitted *one = &r->fitted[i];
            const td_estimate weight = {td_weight(one->learners.methods.items->weights, 0, index),
                                        one->errors ? td_standard_error_of(one->errors, NULL, index)
                                                    : NAN};
            TRY(put_estimate(p, weight, true, &diverged[i], error));
        }
    }
    return td_note_divergence(p->table, &r->settings, diverged, error);
}

/* Among the pairs of one state that the log has taken. Of equals it takes the first, unless the
 * model has chosen. `pairs` is left at the next state's. */
static td_status find_greedy(td_fitting *r, const uint32_t **pairs, const uint32_t *end,
                             uint32_t *best, td_estimate *estimate, td_error *error) {
    const uint32_t state = r->keys.items[**pairs].state;
    for (; *pairs < end && r->keys.items[**pairs].state == state; ++*pairs) {
        const uint32_t key = **pairs;
        td_estimate here;
        TRY(td_estimate_at(r, 0, (td_location){state, .action = r->keys.items[key].action}, &here,
                           error));
        if (r->visits.items[key] == 0 ||
            (r->model ? r->model->policy[key] == 0 : *best && !(here.value > estimate->value)))
            continue;
        *best = key;
        *estimate = here;
    }
    return TD_OK;
}

td_status td_report_fitted_policy(const td_fit_report *p, td_error *error) {
    td_fitting *r = p->fitting;
    bool *diverged = NULL;
    uint32_t *pairs = NULL;
    TRY(td_order_pairs(r->arena, r, &pairs, error));
    TRY(td_add_column(p->table, "state", error));
    TRY(add_columns(p, "value", &diverged, error));
    TRY(td_add_columns(p->table, (const char *[]){"action", "visits", NULL}, error));
    p->table->chart.action_column = p->table->columns.count - 2;
    for (const uint32_t *pair = pairs, *end = pairs + r->listed.count; pair < end;) {
        uint32_t best = TD_END;
        td_estimate estimate = {0};
        TRY(find_greedy(r, &pair, end, &best, &estimate, error));
        if (best == TD_END) continue;
        TRY(td_put_text(p->table, td_name(&r->log->states, r->keys.items[best].state), error));
        TRY(put_estimate(p, estimate, true, diverged, error));
        TRY(td_put_text(p->table, td_name(&r->log->actions, r->keys.items[best].action), error));
        TRY(td_put_number(p->table, r->visits.items[best], error));
    }
    return *diverged ? td_fail(error, "'%s' diverged, so it has no policy; use a smaller --alpha",
                               r->settings.names[0])
                     : TD_OK;
}
