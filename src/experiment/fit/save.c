/* --save: writing down a fit. */
#include "base/number.h"
#include "drive/log/features.h"
#include "drive/log/model.h"
#include "drive/log/network.h"
#include "drive/net_saving.h"
#include "experiment/fit/saved_fit.h"
#include "io/replace.h"

/* Such as "state 0 10 action 0": a state of two columns, the second in bins of 10, and an action of
 * one. */
const char *td_describe_bins(td_arena *arena, const td_fitting *r) {
    const td_columns *c = &r->log->columns;
    const char *text = td_has_points(r->log) ? "features" : "state";
    for (td_role role = TD_STATE_COLUMN; role <= (r->by_pair ? TD_ACTION_COLUMN : TD_STATE_COLUMN);
         role++) {
        if (text && role) text = td_format(arena, "%s action", text);
        if (!role && td_has_points(r->log)) {
            text = td_format(arena, "%s %zu", text, r->log->feature_names.count);
            continue;
        }
        for (size_t i = 0; text && i < td_most(c->parts[role].count, 1); i++)
            text = td_format(arena, "%s " TD_NUMBER, text,
                             c->found ? fmax(c->bin_widths[c->parts[role].places[i]], 0) : 0);
    }
    return text;
}

const char *td_describe_batch(td_arena *arena, const td_fitting *r) {
    const td_setting *s = r->settings.items;
    if (r->model) return "q-learning";
    return td_format(arena, "%s lambda " TD_NUMBER " n-step %zu trace %s gamma %.17g",
                     td_method_names[s->method], s->lambda, td_most(s->n_step, 1),
                     td_trace_names[s->trace], r->gamma);
}

td_status td_list_input_names(td_arena *arena, const td_fit_request *q, const td_fitting *r,
                              td_texts *names, td_error *error) {
    const td_features *f = r->fitted->features ? &r->fitted->features->slots.features : NULL;
    for (size_t i = 0; q->has_network && i < r->log->feature_names.count; i++)
        PUSH(arena, *names, r->log->feature_names.items[i]);
    for (size_t i = 0; f && f->names && i < f->width; i++) PUSH(arena, *names, f->names[i]);
    return TD_OK;
}

static td_status add_row(td_arena *arena, td_saved *saved, td_saved_log_list list,
                         const double *row, td_error *error) {
    for (size_t i = 0; i < TD_ROW_WIDTHS[list]; i++) PUSH(arena, saved->of_log[list], row[i]);
    return TD_OK;
}

#define ADD_ROW(list, ...) TRY(add_row(arena, saved, list, (const double[]){__VA_ARGS__}, error))

static td_status describe_keys(td_arena *arena, const td_fitting *r, td_saved *saved,
                               td_error *error) {
    const td_log *log = r->log;
    for (size_t state = 0; state < td_name_count(&log->states) && !td_has_points(log); state++) {
        PUSH(arena, saved->states, td_name(&log->states, state));
        if (td_evidence_of(log, state).left || td_is_terminal(log, state))
            ADD_ROW(TD_SAVED_ENDS, (double)state, td_is_terminal(log, state));
    }
    for (size_t action = 0; r->by_pair && action < td_name_count(&log->actions); action++)
        PUSH(arena, saved->actions, td_name(&log->actions, action));
    for (size_t key = 1; key < r->keys.count; key++) {
        const td_key_meaning facts = r->keys.items[key];
        ADD_ROW(TD_SAVED_KEYS, facts.state, facts.action, r->visits.items[key], facts.is_listed);
    }
    return TD_OK;
}

static td_status describe_learner(td_arena *arena, td_fitting *r, td_saved *saved,
                                  td_error *error) {
    const td_log_features *f = r->fitted->features;
    const td_method_state *m = r->fitted->learners.methods.items;
    TRY(td_take_weights(arena, &r->fitted->learners, saved, error));
    for (size_t d = 0; f && f->basis.evaluate && d < f->dimensions; d++)
        ADD_ROW(TD_SAVED_RANGES, f->space.ranges[d].low, f->space.ranges[d].high);
    if (!m->batch) return TD_OK;
    td_system s;
    TRY(td_batch_system(arena, m->batch, m->weights->w, r->keys.count, &s, error));
    for (size_t key = 1; key < s.size; key++)
        if (td_batch_has_targets(m->batch, key))
            ADD_ROW(TD_SAVED_TARGETS, (double)key, s.reward[key], s.leak[key]);
    for (const td_link *link = s.links.items; link < s.links.items + s.links.count; link++)
        ADD_ROW(TD_SAVED_LINKS, link->from, link->to, link->weight);
    for (size_t t = 0; t < s.paths.count; t++)
        ADD_ROW(TD_SAVED_PATHS, s.paths.steps[t].from, s.paths.steps[t].to, s.paths.steps[t].reward,
                s.paths.steps[t].share);
    return TD_OK;
}

static td_status describe_network(td_arena *arena, const td_log_network *n, td_saved *saved,
                                  td_error *error) {
    for (size_t d = 0; d < n->dimensions; d++)
        ADD_ROW(TD_SAVED_RANGES, n->ranges[d].low, n->ranges[d].high);
    ADD_ROW(TD_SAVED_RANGES, 0, n->unit);
    return td_save_net(arena, n->net, saved, error);
}

static td_status describe_model(td_arena *arena, const td_fitting *r, td_saved *saved,
                                td_error *error) {
    const td_log_model *m = r->model;
    saved->weights = (td_doubles){m->values, r->keys.count, r->keys.count};
    EACH_LINK (link, &m->starts) ADD_ROW(TD_SAVED_OUTCOMES, 0, link->to - 1.0, 0, link->weight, 0);
    EACH_LINK (link, &m->counts)
        ADD_ROW(TD_SAVED_OUTCOMES, link->from, (link->to & ~TD_ENDS) - 1.0,
                (link->to & TD_ENDS) != 0, link->weight,
                td_link_slot(&m->rewards, link->from, link->to)->weight);
    return TD_OK;
}

static td_status add_option(td_arena *arena, td_saved *saved, const char *name, const char *text,
                            td_error *error) {
    enum { LONGEST_OPTION = 4096 };
    REFUSE_IF(text && (strlen(text) > LONGEST_OPTION || strchr(text, '\n')),
              "--%s is too long to be saved; give it on one line, in at most %d bytes", name,
              LONGEST_OPTION);
    if (text && *text)
        NEED(saved->settings = td_format(arena, "%s%s=%s\n", saved->settings, name, text));
    return TD_OK;
}

static td_status describe_options(td_arena *arena, const td_fit_request *q, const td_fitting *r,
                                  td_saved *saved, td_error *error) {
    const td_reading reading = q->options.reading;
    const char *bins = td_describe_bins(arena, r), *batch = td_describe_batch(arena, r);
    NEED(bins && batch);
    for (const char *const *column = reading.columns; column && *column; column++)
        TRY(add_option(arena, saved, "column", *column, error));
    const char *const options[][2] = {
        {"layout", td_layout_names[reading.layout]},
        {"reward", reading.reward},
        {"terminal", reading.terminal},
        {"stops", td_stops_names[reading.stops]},
        {"basis", td_basis_of(r, 0)},
        {"method", td_method_names[r->settings.items->method]},
        {"batch", r->settings.items->update == TD_BATCH ? batch : NULL},
        {"bins", bins}};
    for (size_t i = 0; i < COUNT_OF(options); i++)
        TRY(add_option(arena, saved, options[i][0], options[i][1], error));
    return TD_OK;
}

td_status td_save_fit(const td_fit_request *q, td_fitting *r, bool is_trial, td_error *error) {
    SCOPED_ARENA(arena);
    const td_options *o = &q->options;
    const td_log_features *f = r->fitted->features;
    const td_log_network *network = r->fitted->network;
    const char *name = r->log->records.name, *slash = strrchr(name, '/');
    td_saved saved = {slash ? slash + 1 : name,
                      TD_FIT_FINGERPRINT,
                      "",
                      r->by_pair ? TD_ACTION_VALUES : TD_STATE_VALUES,
                      r->gamma,
                      r->steps + q->saved.trained,
                      .by_steps = true,
                      .basis = f && f->basis.evaluate ? td_basis_of(r, 0) : NULL,
                      .net = network ? network->net->shape->text : ""};
    TRY(td_list_input_names(&arena, q, r, &saved.names, error));
    /* A fit that goes on from its own file keeps the name of its first log. */
    bool resumes = false;
    if (o->load) TRY(td_same_file(o->load, o->save, &resumes, error));
    if (resumes) saved.problem = q->saved.problem;
    TRY(describe_options(&arena, q, r, &saved, error));
    if (is_trial) return td_check_save_path(o->save, &saved, error);

    TRY(describe_keys(&arena, r, &saved, error));
    TRY(r->model  ? describe_model(&arena, r, &saved, error)
        : network ? describe_network(&arena, network, &saved, error)
                  : describe_learner(&arena, r, &saved, error));
    for (size_t i = 0; i < saved.weights.count; i++)
        if (!td_is_within_scale(saved.weights.items[i], network ? 1 : r->scale) ||
            (!i && (!td_is_finite(&saved) || (network && network->has_diverged))))
            return td_fail(
                error, "the learner has diverged, so it was not saved to %s; use a smaller --alpha",
                o->save);
    return td_save(o->save, &saved, error);
}
