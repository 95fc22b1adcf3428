#include "experiment/fit/request.h"

#include "base/number.h"
#include "drive/log/features.h"
#include "experiment/network.h"
#include "experiment/settings.h"

#include <strings.h>

static td_report choose_report(const td_fit_request *q, const td_log *log) {
    const td_options *o = &q->options;
    if (o->report) return o->report;
    if (o->best || o->score || o->holdout.count) return TD_REPORT_SUMMARY;
    return q->has_truth         ? TD_REPORT_CURVE
           : q->has_network     ? TD_REPORT_ROWS
           : td_has_points(log) ? TD_REPORT_WEIGHTS
                                : TD_REPORT_VALUES;
}

static td_status check_report(const td_fit_request *q, const td_log *log, td_error *error) {
    const td_options *o = &q->options;
    const td_report report = q->report;
    const bool is_summary = report == TD_REPORT_SUMMARY;
    REFUSE_IF(!q->has_truth && report == TD_REPORT_CURVE,
              "the RMS error needs true values; add --exact with a problem or a state,value file");
    REFUSE_IF(!q->has_truth && is_summary && !o->holdout.count && !q->values_policy,
              "a summary needs something to score by; add --holdout 0.2, --policy FILE, or --exact "
              "with true values");
    REFUSE_IF(o->every && (!q->has_truth || (!is_summary && report != TD_REPORT_CURVE)),
              "--every has no effect on this report; use --report curve");
    TRY(td_check_ranking(o, report, error));
    REFUSE_IF(o->holdout.count && !is_summary,
              "--holdout scores settings; use it with --report summary");
    REFUSE_IF(o->holdout.count && o->score, "--holdout gives one score; leave out --score");
    REFUSE_IF(o->holdout.count &&
                  (o->holdout.items[0] == 0 || (o->holdout.items[0] == 1 && !o->load)),
              "--holdout %g leaves nothing to %s; use a share such as 0.2", o->holdout.items[0],
              o->holdout.items[0] == 0 ? "score on" : "learn from");
    REFUSE_IF(
        o->holdout.count && o->save,
        "a fit with --holdout leaves episodes out; choose a setting, and then --save without it");
    REFUSE_IF(td_has_points(log) &&
                  (q->has_truth || q->values_policy || report == TD_REPORT_VALUES ||
                   report == TD_REPORT_POLICY || report == TD_REPORT_MODEL),
              "features name no states, which %s needs; %s",
              q->has_truth       ? "--exact"
              : q->values_policy ? "--policy"
                                 : "this report",
              q->has_truth ? "score them with --holdout 0.2"
                           : "use --report rows or weights, or --column state=HEADING:WIDTH");
    return TD_OK;
}

/* A new policy and the model itself come from the log's counts, and not from a method. */
static td_status check_model_alone(const td_fit_request *q, td_error *error) {
    const td_options *o = &q->options;
    const char *what = q->values_policy ? "--policy" : "--report model";
    const struct {
        bool is_given;
        const char *name;
    } others[] = {{o->method_count, "method"},
                  {o->alpha_count, "alpha"},
                  {o->lambda.count, "lambda"},
                  {o->n_step.count, "n-step"},
                  {o->is_online || (o->update && o->update != TD_BATCH), "update"},
                  {o->basis, "basis"},
                  {o->hidden.count, "hidden"},
                  {o->holdout.count, "holdout"},
                  {q->has_truth, "exact"},
                  {o->save, "save"},
                  {o->best, "best"},
                  {o->score, "score"},
                  {!q->values_policy && o->init, "init"},
                  {!q->values_policy && o->values, "values"}};
    for (size_t i = 0; i < COUNT_OF(others); i++)
        REFUSE_IF(others[i].is_given,
                  "%s works from the model that the log shows, so --%s has no effect; leave it out",
                  what, others[i].name);
    REFUSE_IF(o->gamma.count > 1, "%s is for one discount; give a single --gamma", what);
    if (!q->values_policy) return TD_OK;
    REFUSE_IF(q->report != TD_REPORT_VALUES && q->report != TD_REPORT_SUMMARY &&
                  q->report != TD_REPORT_ROWS,
              "--policy has no effect on this report; use --report values, summary or rows");
    REFUSE_IF(o->policy == TD_EGREEDY,
              "a log's policy cannot be softened; give --policy a file of probabilities");
    REFUSE_IF(
        o->init && !td_read_typed_number(o->init, &(double){0}),
        "with --policy, --init is the value of all that the log never shows; give one number");
    return TD_OK;
}

static td_status check_network(const td_fit_request *q, const td_log *log, td_error *error) {
    const td_options *o = &q->options;
    REFUSE_IF(
        !td_has_points(log),
        "a network learns from numbers; name their columns with --column features=HEADING,...");
    REFUSE_IF(log->columns.has_constant,
              "a network has its own biases; leave '" TD_CONSTANT "' out of the features");
    REFUSE_IF(o->basis, "a network makes its own features; leave out --basis");
    REFUSE_IF(q->report != TD_REPORT_ROWS && q->report != TD_REPORT_SUMMARY,
              "a network has no such report; use --report rows, or --holdout 0.2");
    REFUSE_IF(o->se && !o->holdout.count,
              "a network's values have no standard errors; leave out --se, or add --holdout 0.2");
    REFUSE_IF(o->init && !td_read_typed_number(o->init, &(double){0}),
              "a network starts level; give --init one number");
    REFUSE_IF(o->load && !q->only_scores && !o->alpha_count,
              "settling on this log would wipe what %s has learnt; give --alpha, for one pass",
              o->load);
    return TD_OK;
}

static td_status check_features(const td_fit_request *q, const td_fitting *r, size_t i,
                                td_error *error) {
    const td_setting *s = &r->settings.items[i];
    const char *basis = td_basis_of(r, i);
    REFUSE_IF(basis && (strcasecmp(basis, "features") == 0 || strcasecmp(basis, "table") == 0),
              "--basis %s needs --column %s=HEADING; add that, or use another basis", basis,
              td_has_points(r->log) ? "state" : "features");
    REFUSE_IF(basis && r->log->columns.has_constant,
              "a basis has its own constant; leave '" TD_CONSTANT "' out of the features");
    REFUSE_IF(!td_has_features(r, i) && td_lists_next_actions(s) &&
                  !td_method_of(s)->needs_only_best,
              "%s needs all the next actions, and fit on a table gives only the best; add --basis",
              td_method_of(s)->name);
    if (!td_has_features(r, i)) return TD_OK;
    REFUSE_IF(td_method_of(s)->target == TD_FIRST_VISIT_RETURN,
              "features have no first visits; use --method mc");
    REFUSE_IF(td_method_of(s)->batch == TD_BATCH_OF_MODEL && s->update == TD_BATCH,
              "%s has no batch fixed point on features; add --alpha, or use --method sarsa",
              td_method_of(s)->name);
    return TD_OK;
}

static td_status check_setting(const td_fit_request *q, const td_fitting *r, size_t i,
                               td_error *error) {
    const td_options *o = &q->options;
    const td_setting *s = &r->settings.items[i];
    const td_method_type *method = td_method_of(s), *first = td_method_of(r->settings.items);
    REFUSE_IF(
        o->values != TD_ACTION_VALUES &&
            (td_named_method(s->method)->learns_actions != r->by_pair || (o->values && r->by_pair)),
        "state values and action values have different rows; run the methods apart, or add "
        "--values action");
    REFUSE_IF(o->exact_env && method->learns_optimal != first->learns_optimal,
              "%s has other true values than the other methods; run it apart",
              (method->learns_optimal ? method : first)->name);
    REFUSE_IF(o->holdout.count && method->learns_optimal,
              "%s learns the best policy's values, and held-out returns are the log's own; use "
              "--method sarsa",
              method->name);
    if (q->has_network) return td_check_net_setting(s, error);
    REFUSE_IF(
        o->se && !o->holdout.count && s->update != TD_BATCH,
        "values that are learnt online depend on alpha and on where they began, so --se would "
        "mislead; leave out --alpha and --update, for the batch fixed point");
    return check_features(q, r, i, error);
}

static td_status list_settings(td_fit_request *q, td_fitting *r, td_error *error) {
    const td_options *o = &q->options;
    const td_report report = q->report;
    const td_setting defaults = {
        .method = report == TD_REPORT_POLICY      ? TD_Q_LEARNING
                  : o->values == TD_ACTION_VALUES ? TD_SARSA
                                                  : TD_TD,
        .alpha.size = TD_DEFAULT_ALPHA,
        .update =
            o->alpha_count || o->update || o->is_online || q->has_network ? o->update : TD_BATCH};
    REFUSE_IF(defaults.update == TD_BATCH && report == TD_REPORT_STEPS,
              "without --alpha, fit finds the batch fixed point, which has no steps; add --alpha "
              "0.1, or use --report rows");
    TRY(td_list_settings(r->arena, o, defaults, &r->settings, error));
    TRY(td_name_settings(r->arena, &r->settings, error));
    r->by_pair =
        o->values == TD_ACTION_VALUES || td_named_method(r->settings.items->method)->learns_actions;
    for (size_t i = 0; i < r->settings.count; i++) {
        const td_setting *s = &r->settings.items[i];
        TRY(check_setting(q, r, i, error));
        q->uses_model |= td_method_of(s)->batch == TD_BATCH_OF_MODEL && s->update == TD_BATCH;
        q->has_features |= td_has_features(r, i);
    }
    return TD_OK;
}

static td_status check_settings(const td_fit_request *q, const td_fitting *r, td_error *error) {
    const td_options *o = &q->options;
    const td_report report = q->report;
    const bool takes_lists = report <= TD_REPORT_SUMMARY || report == TD_REPORT_WEIGHTS;
    REFUSE_IF(o->gamma.count > 1 && q->has_truth,
              "true values are for one discount; give a single --gamma");
    REFUSE_IF(report == TD_REPORT_STEPS && r->settings.items->update == TD_BATCH,
              "lstd has no steps to show; use --method td");
    REFUSE_IF(r->settings.count > 1 && (o->save || !takes_lists),
              "%s is for one setting; give single values in place of lists",
              o->save ? "--save" : "this report");
    REFUSE_IF(q->uses_model && (r->settings.count > 1 || o->init || report == TD_REPORT_CURVE ||
                                report == TD_REPORT_SUMMARY),
              "batch q-learning gives just its values; run it alone, or add --alpha");
    REFUSE_IF(report == TD_REPORT_POLICY && !r->by_pair,
              "a policy needs action values; use --method q-learning or sarsa");
    REFUSE_IF(report == TD_REPORT_WEIGHTS && !td_has_features(r, 0),
              "only linear features have weights to show; add --basis, or use --report values");
    REFUSE_IF(r->settings.shows[TD_BASIS_LIST] &&
                  (report == TD_REPORT_WEIGHTS || o->load ||
                   (o->init && !td_read_typed_number(o->init, &(double){0}))),
              "different features have different weights; give a single --basis%s",
              o->load || o->init ? "" : ", or compare them with --holdout 0.2");
    REFUSE_IF(o->se && !o->holdout.count && o->load,
              "--se needs all the episodes, and %s holds only their sums; fit the logs joined, "
              "with no --load",
              o->load);
    REFUSE_IF(o->se && (report == TD_REPORT_CURVE || report == TD_REPORT_MODEL ||
                        (report == TD_REPORT_SUMMARY && q->has_truth && !o->holdout.count)),
              "--se has no effect on this report; use --report values");
    return TD_OK;
}

td_status td_plan_fit(td_fit_request *q, td_fitting *r, td_error *error) {
    const td_options *o = &q->options;
    td_log *log = r->log;
    q->has_truth = r->has_truth = o->exact_env || o->exact_file;
    q->values_policy = (o->policy || o->policy_file) && !o->exact_env;
    q->has_network = td_asks_for_net(o, o->load ? &q->saved : NULL);
    q->report = choose_report(q, log);
    q->only_scores = o->load && !o->save &&
                     ((q->report == TD_REPORT_ROWS && (o->report || !o->alpha_count)) ||
                      (o->holdout.count && o->holdout.items[0] == 1));
    TRY(td_check_layer_options(o, error));
    if (q->has_network) TRY(check_network(q, log, error));
    TRY(check_report(q, log, error));
    TRY(td_read_gamma(o,
                      o->load                                    ? q->saved.gamma
                      : !isnan(log->gamma)                       ? log->gamma
                      : o->exact_env && o->exact_env->gamma != 0 ? o->exact_env->gamma
                                                                 : 1,
                      &r->gamma, error));
    const bool counts_only = q->values_policy || q->report == TD_REPORT_MODEL;
    if (counts_only) TRY(check_model_alone(q, error));
    TRY(list_settings(q, r, error));
    TRY(check_settings(q, r, error));
    q->shows_pairs = r->by_pair;
    /* A Q-learning that was saved online has values, and no model. */
    q->uses_model = counts_only || (q->uses_model && !(q->only_scores && !q->saved_batch));
    r->by_pair |= q->values_policy || (counts_only && log->has_actions);
    REFUSE_IF(r->by_pair && !log->has_actions,
              "%s has no actions; add an action column, or learn state values", log->records.name);
    log->takes_measurements = q->has_features || q->only_scores;
    log->needs_no_steps = q->only_scores && q->report == TD_REPORT_ROWS;
    log->reads_propensities = q->values_policy && q->report == TD_REPORT_SUMMARY && !o->load &&
                              td_has(&log->columns, TD_PROPENSITY_COLUMN);
    for (size_t i = 0; i < r->settings.count; i++)
        if (td_needs_next_actions(q, r, i)) TRY(td_need_next_actions(log, error));
    REFUSE_IF(log->stops == TD_STOPS_CUT && log->columns.found & TD_TERMINAL_COLUMNS &&
                  !td_has_stops(log) && !log->has_actions && !o->load,
              "%s flags its endings, so any other stop is a cut already; leave out --stops",
              log->records.name);
    return TD_OK;
}
