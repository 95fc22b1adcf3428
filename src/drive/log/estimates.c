/* What a fit says of a state or a pair, whichever way it holds its values. */
#include "drive/log/errors.h"
#include "drive/log/features.h"
#include "drive/log/greedy.h"
#include "drive/log/model.h"
#include "drive/log/network.h"

static td_status find_table_key(td_fitting *r, const td_fitted *f, td_location at, uint32_t *key,
                                td_error *error) {
    *key = td_known_key(r, at.state, at.action);
    if (at.action == TD_NOT_FOUND && f->greedy)
        TRY(td_find_greedy_action(f->greedy, r, at.state, true, key, error));
    if (!(r->visits.items[*key] > 0)) *key = TD_END;
    return TD_OK;
}

static td_status find_feature_key(const td_fitting *r, size_t setting, td_location at,
                                  uint32_t *key, td_error *error) {
    const td_fitted *f = &r->fitted[setting];
    const size_t actions = f->features->slots.features.actions;
    TRY(td_spare_log_key(f->features, at, key, error));
    if (!r->by_pair || *key == TD_END) return TD_OK;
    const uint32_t first = *key;
    *key = at.action < actions ? first + (uint32_t)at.action : TD_END;
    for (uint32_t a = 0; at.action == TD_NOT_FOUND &&
                         td_lists_next_actions(&r->settings.items[setting]) && a < actions;
         a++)
        if (!a || td_first_value(&f->learners, first + a) > td_first_value(&f->learners, *key))
            *key = first + a;
    return TD_OK;
}

td_status td_estimate_at(td_fitting *r, size_t setting, td_location at, td_estimate *estimate,
                         td_error *error) {
    const td_fitted *f = &r->fitted[setting];
    uint32_t key = TD_END;
    *estimate = (td_estimate){0, 0};
    if (td_is_terminal(r->log, at.state)) return TD_OK;
    if (r->model || f->network) {
        *estimate = r->model ? td_model_estimate(r, td_node_at(r, at))
                             : (td_estimate){td_log_network_value(f->network, at), NAN};
        return TD_OK;
    }
    TRY(f->features ? find_feature_key(r, setting, at, &key, error)
                    : find_table_key(r, f, at, &key, error));
    *estimate = (td_estimate){key == TD_END ? NAN : td_first_value(&f->learners, key), NAN};
    if (key != TD_END && f->errors)
        estimate->se = td_standard_error_of(f->errors, f->learners.learning.features, key);
    return TD_OK;
}

td_status td_value_after(td_fitting *r, size_t setting, const td_logged *row, double *value,
                         td_error *error) {
    const bool needs_action =
        r->by_pair && !r->model && !td_lists_next_actions(&r->settings.items[setting]);
    td_estimate next = {row->ending == TD_TERMINATED ? 0 : NAN, NAN};
    if (row->ending != TD_TERMINATED && row->next_state != TD_NOT_FOUND)
        TRY(td_estimate_at(r, setting,
                           (td_location){row->next_state,
                                         needs_action ? row->next_action : TD_NOT_FOUND,
                                         row->next_point},
                           &next, error));
    *value = next.value;
    return TD_OK;
}
