/* A policy's values in the model that a log shows. */
#include "drive/log/errors.h"
#include "drive/log/model.h"
#include "model/exact.h"

static bool is_taken(const td_fitting *r, size_t key) { return r->visits.items[key] > 0; }

static td_status find_best_policy(const td_fitting *r, double *policy, td_error *error) {
    SCOPED_ARENA(arena);
    td_listing listing;
    td_env env;
    td_model model;
    uint32_t *key_of_row = NULL;
    double *v = NULL, *best = NULL;
    TRY(td_list_model(&arena, r, &listing, error));
    ALLOCATE(&arena, key_of_row, listing.rows.count);
    for (uint32_t i = 0; i < listing.rows.count; i++) {
        td_listed *row = &listing.rows.items[i];
        key_of_row[i] = row->line;
        row->line = i & INT32_MAX; /* to find the key again once the rows are sorted */
        if (row->terminated) row->next = TD_NOWHERE;
    }
    TRY(td_open_listing(&arena, &listing, &(td_argument){NAN, ""}, &env, error));
    env.name = listing.source;
    TRY(td_build_model(&arena, &env, &model, error));
    ALLOCATE(&arena, v, model.states);
    ALLOCATE(&arena, best, model.pairs);
    TRY(td_find_optimal(&model, r->gamma, NULL, v, best, error));
    for (size_t pair = 0; pair < model.pairs; pair++)
        policy[key_of_row[listing.rows.items[model.first_edge[pair]].line]] = best[pair];
    return TD_OK;
}

static td_status find_uniform_policy(const td_fitting *r, double *policy, td_error *error) {
    SCOPED_ARENA(arena);
    double *actions = NULL;
    ALLOCATE(&arena, actions, r->state_initial.count);
    for (size_t key = 1; key < r->keys.count; key++)
        actions[r->keys.items[key].state] += is_taken(r, key);
    for (size_t key = 1; key < r->keys.count; key++)
        policy[key] = is_taken(r, key) ? 1 / actions[r->keys.items[key].state] : 0;
    return TD_OK;
}

/* `unseen_action` gets, for each state, one that the policy takes there and the log never does. */
static td_status place_policy(const td_fitting *r, const td_entries_file *entries, double *policy,
                              const char **unseen_action, td_error *error) {
    const td_log *log = r->log;
    bool overlaps = false;
    TRY(td_check_entry_names(entries, &log->states, NULL, log->records.name, error));
    for (const td_entry *entry = entries->list.items;
         entries->list.count && entry < entries->list.items + entries->list.count; entry++) {
        const size_t state = td_find_name(&log->states, entry->state, strlen(entry->state)),
                     action = td_find_name(&log->actions, entry->action, strlen(entry->action));
        if (state == TD_NOT_FOUND) continue;
        const uint32_t key = td_known_key(r, state, action);
        overlaps |= action != TD_NOT_FOUND;
        if (is_taken(r, key))
            policy[key] += entry->number;
        else
            unseen_action[state] = entry->action;
    }
    return overlaps
               ? TD_OK
               : td_fail(
                     error,
                     "%s and %s have no states and actions in common; use the same names in both",
                     log->records.name, entries->source);
}

static td_status link_nodes(const td_fitting *r, double unseen, double *unseen_share,
                            td_error *error) {
    td_log_model *m = r->model;
    td_system *s = &m->system;
    TRY(td_start_system(r->arena, s, m->start + 1, error));
    RESERVE(r->arena, s->links, m->counts.count + m->starts.count + r->keys.count);
    EACH_LINK (link, &m->rewards) s->reward[link->from] += link->weight;
    EACH_LINK (link, &m->counts) {
        const bool ends = link->to & TD_ENDS;
        s->leak[link->from] += link->weight * (ends ? 1 : 1 - m->gamma);
        if (!ends && m->gamma > 0)
            PUSH(r->arena, s->links,
                 (td_link){link->from, (uint32_t)m->first_state + link->to - 1,
                           link->weight * m->gamma});
    }
    EACH_LINK (link, &m->starts)
        PUSH(r->arena, s->links,
             (td_link){(uint32_t)m->start, (uint32_t)m->first_state + link->to - 1, link->weight});
    for (size_t state = 0; state < r->state_initial.count; state++) unseen_share[state] = 1;
    for (uint32_t key = 1; key < r->keys.count; key++) {
        const uint32_t state = r->keys.items[key].state;
        unseen_share[state] -= m->policy[key];
        if (m->policy[key] > 0)
            PUSH(r->arena, s->links,
                 (td_link){(uint32_t)m->first_state + state, key, m->policy[key]});
    }
    for (size_t state = 0; state < r->state_initial.count; state++) {
        if (unseen_share[state] < 1e-12) unseen_share[state] = 0;
        s->leak[m->first_state + state] = unseen_share[state];
        s->reward[m->first_state + state] = isnan(unseen) ? 0 : unseen * unseen_share[state];
    }
    return TD_OK;
}

/* Makes unknown each node that leads to one that is. `cause` is, by node, the gap in the log
 * that made it unknown. */
static td_status spread_unknown(const td_log_model *m, uint32_t *cause, td_error *error) {
    SCOPED_ARENA(arena);
    const td_link *links = m->system.links.items;
    uint32_t *latest = NULL, *earlier = NULL, *found = NULL; /* lists of the links into each node */
    size_t count = 0;
    ALLOCATE(&arena, latest, m->system.size);
    ALLOCATE(&arena, earlier, m->system.links.count);
    ALLOCATE(&arena, found, m->system.size);
    for (uint32_t k = 0; k < m->system.links.count; k++) {
        earlier[k] = latest[links[k].to];
        latest[links[k].to] = k + 1;
    }
    for (uint32_t node = 0; node < m->system.size; node++)
        if (!m->is_known[node]) found[count++] = cause[node] = node;
    for (size_t i = 0; i < count; i++)
        for (uint32_t k = latest[found[i]]; k; k = earlier[k - 1]) {
            const uint32_t from = links[k - 1].from;
            if (!m->is_known[from]) continue;
            m->is_known[found[count++] = from] = false;
            cause[from] = cause[found[i]];
        }
    return TD_OK;
}

static td_status name_gap(const td_fitting *r, size_t state, const char *action, const char *file,
                          td_error *error) {
    const char *name = td_name(&r->log->states, state);
    NEED(r->model->gap =
             !td_evidence_of(r->log, state).left || (!action && !file)
                 ? td_format(r->arena, "the log never shows what follows state '%.60s'", name)
             : action ? td_format(r->arena, "the log never shows action '%.60s' in state '%.60s'",
                                  action, name)
                      : td_format(r->arena, "%.100s has no action for state '%.60s'", file, name));
    return TD_OK;
}

static td_status solve_nodes(const td_fitting *r, td_error *error) {
    td_log_model *m = r->model;
    size_t endless = SIZE_MAX;
    const td_status status = td_solve_system(&m->system, m->values, &endless, error);
    if (endless == SIZE_MAX) return status;
    return td_fail(error,
                   "in %s no episode ends after state '%s' under this policy, so at gamma 1 it has "
                   "no value; use a --gamma below 1",
                   r->log->records.name,
                   td_name(&r->log->states, endless < m->first_state ? r->keys.items[endless].state
                                                                     : endless - m->first_state));
}

td_status td_value_in_model(td_fitting *r, td_policy_to_value asked, td_error *error) {
    SCOPED_ARENA(scratch);
    td_log_model *m = r->model;
    const size_t states = r->state_initial.count;
    const char **unseen_action = NULL;
    double *unseen_share = NULL;
    uint32_t *cause = NULL;
    m->gamma = r->gamma;
    m->first_state = r->keys.count;
    m->start = m->first_state + states;
    ALLOCATE(r->arena, m->policy, r->keys.count);
    ALLOCATE(r->arena, m->values, m->start + 1);
    ALLOCATE(r->arena, m->is_known, m->start + 1);
    ALLOCATE(&scratch, cause, m->start + 1);
    ALLOCATE(&scratch, unseen_action, states);
    ALLOCATE(&scratch, unseen_share, states);
    if (!m->counts.count)
        return td_fail(error, "no row of %s shows what followed it; give it next states or endings",
                       r->log->records.name);
    TRY(asked.entries              ? place_policy(r, asked.entries, m->policy, unseen_action, error)
        : asked.kind == TD_UNIFORM ? find_uniform_policy(r, m->policy, error)
                                   : find_best_policy(r, m->policy, error));
    TRY(link_nodes(r, asked.unseen, unseen_share, error));
    TRY(solve_nodes(r, error));

    for (size_t key = 1; key < r->keys.count; key++) m->is_known[key] = is_taken(r, key);
    for (size_t state = 0; state < states; state++)
        m->is_known[m->first_state + state] = unseen_share[state] == 0 || !isnan(asked.unseen);
    m->is_known[m->start] = true;
    TRY(spread_unknown(m, cause, error));
    /* What makes the start unknown matters most. */
    for (size_t node = m->start; node >= m->first_state && !m->gap; node--) {
        const size_t state = cause[node] - m->first_state;
        if (!m->is_known[node] &&
            (node == m->start || td_evidence_of(r->log, node - m->first_state).left))
            TRY(name_gap(r, state, unseen_action[state],
                         asked.entries ? asked.entries->source : NULL, error));
    }
    /* A state that is worth --init alone, as the log shows none of its actions, has no estimate. */
    for (size_t state = 0; state < states; state++)
        m->is_known[m->first_state + state] &= unseen_share[state] < 1;
    return TD_OK;
}

td_estimate td_model_estimate(const td_fitting *r, size_t node) {
    const td_log_model *m = r->model;
    if (node > m->start || !m->is_known[node]) return (td_estimate){NAN, NAN};
    return (td_estimate){m->values[node],
                         m->errors ? td_standard_error_of(m->errors, NULL, node) : NAN};
}
