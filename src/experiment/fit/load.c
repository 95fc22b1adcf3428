/* --load: going on from a saved fit. */
#include "drive/log/features.h"
#include "drive/log/model.h"
#include "drive/log/stretches.h"
#include "experiment/fit/saved_fit.h"
#include "values/net/net.h"

#include <strings.h>

#define EACH_ROW(row, saved, list)                                                                 \
    for (const double *(row) = (saved)->of_log[list].items;                                        \
         (row) && (row) < (saved)->of_log[list].items + (saved)->of_log[list].count;               \
         (row) += TD_ROW_WIDTHS[list])

static td_status damaged(const td_fit_request *q, td_error *error) {
    return td_fail(error, "%s is damaged: its parts do not fit together; restore it from a copy",
                   q->options.load);
}

static bool is_below(double number, size_t count) {
    return number >= 0 && number < (double)count && number == floor(number);
}

static td_status take_option(td_arena *arena, td_fit_request *q, const char *name, const char *text,
                             td_texts *columns, td_error *error) {
    td_options *o = &q->options;
    size_t index = 0;
    const bool counts_only = o->policy || o->policy_file || o->report == TD_REPORT_MODEL;
    if (strcmp(name, "column") == 0) PUSH(arena, *columns, text);
    if (strcmp(name, "reward") == 0 && !o->reading.reward) o->reading.reward = text;
    if (strcmp(name, "terminal") == 0 && !o->reading.terminal) o->reading.terminal = text;
    if (strcmp(name, "basis") == 0 && !o->basis) o->basis = text;
    if (strcmp(name, "batch") == 0) q->saved_batch = text;
    if (strcmp(name, "bins") == 0) q->saved_bins = text;
    if (strcmp(name, "layout") == 0 && !o->reading.layout) {
        if (td_look_up("", text, td_layout_names, &index, error) != TD_OK) return damaged(q, error);
        o->reading.layout = (td_file_layout)index;
    }
    if (strcmp(name, "stops") == 0 && !o->reading.stops) {
        if (td_look_up("", text, td_stops_names, &index, error) != TD_OK) return damaged(q, error);
        o->reading.stops = (td_stops)index;
    }
    if (strcmp(name, "method") != 0 || o->method_count || counts_only) return TD_OK;
    td_method *method = NULL;
    if (td_look_up("", text, td_method_names, &index, error) != TD_OK) return damaged(q, error);
    ALLOCATE(arena, method, 1);
    *method = (td_method)index;
    o->methods = method;
    o->method_count = 1;
    if (!o->values && q->saved.values == TD_ACTION_VALUES) o->values = TD_ACTION_VALUES;
    return TD_OK;
}

td_status td_load_fit(td_arena *arena, td_fit_request *q, td_error *error) {
    td_options *o = &q->options;
    td_texts columns = {0};
    TRY(td_load(arena, o->load, &q->saved, error));
    if (q->saved.fingerprint != TD_FIT_FINGERPRINT)
        return td_fail(error,
                       "%s was trained on %s, and not on a log; give a file that fit --save wrote",
                       o->load, q->saved.problem);
    char *rest = td_format(arena, "%s", q->saved.settings);
    NEED(rest);
    for (char *line = NULL; (line = strsep(&rest, "\n")) && strchr(line, '=');) {
        const char *name = strsep(&line, "=");
        TRY(take_option(arena, q, name, line, &columns, error));
    }
    PUSH(arena, columns, NULL);
    if (!o->reading.columns || !*o->reading.columns) o->reading.columns = columns.items;
    for (td_saved_log_list list = 0; list < TD_SAVED_LOG_LISTS; list++)
        if (q->saved.of_log[list].count % TD_ROW_WIDTHS[list]) return damaged(q, error);
    return q->saved_bins ? TD_OK : damaged(q, error);
}

static td_status check_goes_on(const td_fit_request *q, const td_fitting *r, td_error *error) {
    const td_options *o = &q->options;
    const td_saved *saved = &q->saved;
    const char *bins = td_describe_bins(r->arena, r), *batch = td_describe_batch(r->arena, r);
    NEED(bins && batch);
    REFUSE_IF(r->by_pair != (saved->values == TD_ACTION_VALUES),
              "%s holds %s values, and this needs the other kind; fit the log anew, with no --load",
              o->load, td_values_names[saved->values]);
    REFUSE_IF(
        strcmp(bins, q->saved_bins) != 0,
        "%s was fitted on other columns or bins; leave out --column, to read the log as before",
        o->load);
    REFUSE_IF(q->only_scores && r->gamma != saved->gamma,
              "%s holds values for gamma %g; leave out --gamma", o->load, saved->gamma);
    REFUSE_IF(r->model && !saved->of_log[TD_SAVED_OUTCOMES].count,
              "%s holds no model of its log; save one with --method q-learning and no --alpha",
              o->load);
    for (size_t i = 0; i < r->settings.count && !q->only_scores; i++) {
        const td_setting *s = &r->settings.items[i];
        if (s->update != TD_BATCH) {
            TRY(td_check_resumes(saved, s, r->gamma, o->load, error));
            continue;
        }
        REFUSE_IF(!q->saved_batch,
                  "%s was learnt online, which the batch fixed point would wipe; give --alpha",
                  o->load);
        REFUSE_IF(r->settings.count > 1 || strcmp(batch, q->saved_batch) != 0,
                  "%s holds the sums of %s, which cannot go on as another setting; give the same, "
                  "or learn online with --alpha",
                  o->load, q->saved_batch);
    }
    return TD_OK;
}

static td_status restore_names(const td_fit_request *q, td_log *log, td_texts saved,
                               td_names *names, td_error *error) {
    for (size_t i = 0, number = 0; i < saved.count; i++) {
        TRY(td_intern(log->records.arena, names, saved.items[i], strlen(saved.items[i]), &number,
                      error));
        if (number != i) return damaged(q, error);
    }
    return TD_OK;
}

td_status td_restore_keys(const td_fit_request *q, td_fitting *r, td_error *error) {
    const td_saved *saved = r->saved = &q->saved;
    td_log *log = r->log;
    TRY(check_goes_on(q, r, error));
    TRY(restore_names(q, log, saved->states, &log->states, error));
    TRY(restore_names(q, log, saved->actions, &log->actions, error));
    TRY(td_add_new_states(r, error));
    TRY(td_reserve_evidence(log, error));
    const size_t states = td_has_points(log) ? 1 : saved->states.count;
    EACH_ROW (row, saved, TD_SAVED_ENDS) {
        if (!is_below(row[0], states)) return damaged(q, error);
        td_state_evidence *seen = &log->evidence.items[(size_t)row[0]];
        seen->terminal |= row[1] > 0;
        seen->left |= row[1] <= 0;
    }
    uint32_t count = 0;
    EACH_ROW (row, saved, TD_SAVED_KEYS) {
        if (!is_below(row[0], states) || (r->by_pair && !is_below(row[1], saved->actions.count)))
            return damaged(q, error);
        uint32_t key = (uint32_t)row[0] + 1;
        if (r->by_pair)
            TRY(td_find_pair(r, (size_t)row[0], (size_t)row[1], row[3] > 0, &key, error));
        if (key != ++count) return damaged(q, error);
        TRY(td_add_new_keys(r, error));
        r->visits.items[key] = row[2];
    }
    for (size_t i = 0; i < saved->weights.count; i++)
        r->scale = fmax(r->scale, fabs(saved->weights.items[i]));
    return TD_OK;
}

td_status td_check_saved_endings(const td_fit_request *q, const td_log *log, td_error *error) {
    EACH_ROW (row, &q->saved, TD_SAVED_ENDS)
        if (row[1] > 0 && !td_is_terminal(log, (size_t)row[0]) &&
            td_evidence_of(log, (size_t)row[0]).left)
            return td_fail(error,
                           "%s took state '%.60s' for an ending, as nothing left it, and %s leaves "
                           "it; fit the logs joined, with no --load",
                           q->options.load, td_name(&log->states, (size_t)row[0]),
                           log->records.name);
    return TD_OK;
}

td_status td_check_saved_shape(const td_fit_request *q, const td_fitting *r, const td_shape *shape,
                               td_error *error) {
    const td_saved *saved = &q->saved;
    const td_log_features *f = r->fitted->features;
    td_texts names = {0};
    TRY(td_list_input_names(r->arena, q, r, &names, error));
    const char *path = q->options.load, *basis = f && f->basis.evaluate ? td_basis_of(r, 0) : "";
    REFUSE_IF(strcasecmp(basis, saved->basis ? saved->basis : "") != 0 ||
                  saved->names.count != names.count,
              "%s holds another kind of learner; leave out --basis", path);
    for (size_t i = 0; i < names.count; i++)
        for (size_t k = 0; k < names.count && strcmp(saved->names.items[i], names.items[i]) != 0;
             k++)
            REFUSE_IF(
                strcmp(saved->names.items[i], names.items[k]) == 0,
                "%s has the feature '%.60s' in another place; give the features in the same order",
                path, saved->names.items[i]);
    if ((f || q->has_network) && r->by_pair && !q->only_scores &&
        td_name_count(&r->log->actions) > saved->actions.count)
        return td_fail(
            error, "%s has no weights for the action '%.60s'; fit the logs joined, with no --load",
            path, td_name(&r->log->actions, saved->actions.count));
    const td_doubles ranges = saved->of_log[TD_SAVED_RANGES];
    if (q->has_network &&
        !(shape && ranges.count == 2 * names.count + 2 && ranges.items[ranges.count - 1] > 0))
        return damaged(q, error);
    const size_t count =
        shape ? td_net_weight_count(shape)
        : f   ? td_weight_count(&f->slots.features)
              : 1 + saved->of_log[TD_SAVED_KEYS].count / TD_ROW_WIDTHS[TD_SAVED_KEYS];
    return td_has_weight_count(saved, count) && (!f || !q->saved_batch || saved->sums.count)
               ? TD_OK
               : damaged(q, error);
}

static td_status restore_batch(const td_fit_request *q, td_batch *batch, td_error *error) {
    SCOPED_ARENA(arena);
    const td_saved *saved = &q->saved;
    const size_t keys = saved->weights.count;
    td_system system;
    bool *has_targets = NULL;
    TRY(td_start_system(&arena, &system, keys, error));
    ALLOCATE(&arena, has_targets, keys);
    ALLOCATE(&arena, system.paths.steps,
             saved->of_log[TD_SAVED_PATHS].count / TD_ROW_WIDTHS[TD_SAVED_PATHS]);
    EACH_ROW (row, saved, TD_SAVED_TARGETS) {
        if (!is_below(row[0] - 1, keys - 1) || row[2] < 0) return damaged(q, error);
        has_targets[(size_t)row[0]] = true;
        system.reward[(size_t)row[0]] = row[1];
        system.leak[(size_t)row[0]] = row[2];
    }
    EACH_ROW (row, saved, TD_SAVED_LINKS) {
        if (!is_below(row[0] - 1, keys - 1) || !is_below(row[1], keys)) return damaged(q, error);
        PUSH(&arena, system.links, (td_link){(uint32_t)row[0], (uint32_t)row[1], row[2]});
    }
    EACH_ROW (row, saved, TD_SAVED_PATHS) {
        if (!is_below(row[0], keys) || !is_below(row[1], keys)) return damaged(q, error);
        system.paths.steps[system.paths.count++] =
            (td_path_step){(uint32_t)row[0], (uint32_t)row[1], row[2], row[3]};
    }
    return td_batch_add_system(batch, &system, has_targets, error);
}

static td_status restore_model(const td_fit_request *q, td_log_model *m, td_error *error) {
    const td_saved *saved = &q->saved;
    EACH_ROW (row, saved, TD_SAVED_OUTCOMES) {
        const bool ends = row[2] > 0;
        if (!is_below(row[0], saved->weights.count) ||
            !is_below(row[1] + ends, saved->states.count + ends) || !(row[3] > 0) ||
            (row[0] == 0 && ends))
            return damaged(q, error);
        const uint32_t key = (uint32_t)row[0],
                       outcome = (uint32_t)(row[1] + 1) | (ends ? TD_ENDS : 0);
        TRY(td_add_to_link(m->arena, key ? &m->counts : &m->starts,
                           (td_link){key ? key : 1, outcome, row[3]}, error));
        if (key) TRY(td_add_to_link(m->arena, &m->rewards, (td_link){key, outcome, row[4]}, error));
    }
    return TD_OK;
}

td_status td_restore_sums(const td_fit_request *q, td_fitting *r, td_error *error) {
    if (r->model) return restore_model(q, r->model, error);
    if (q->has_network) return TD_OK;
    td_batch *batch = r->fitted->learners.methods.items->batch;
    return batch && !q->only_scores ? restore_batch(q, batch, error) : TD_OK;
}
