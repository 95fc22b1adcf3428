/* From a row of the log to the learners' steps. */
#include "drive/log/features.h"
#include "drive/log/greedy.h"
#include "drive/log/model.h"
#include "drive/log/network.h"
#include "drive/log/stretches.h"
#include "policy/choose.h"

enum { PAIRS_IN_CACHE = 1000 };

/* Whether the log says enough of what followed a row for a method to learn from it. */
static bool is_usable(const td_fitting *r, const td_logged *row, bool lists_actions) {
    return td_shows_next(row, r->by_pair && !lists_actions);
}

/* A pair that has not been taken yet must not count among the next actions of another setting. */
INLINE td_status find_next_key(td_fitting *r, const td_logged *row, uint32_t *key,
                               td_error *error) {
    *key = row->ending == TD_TERMINATED ? TD_END : (uint32_t)row->next_state + 1;
    return *key != TD_END && r->by_pair
               ? td_find_pair(r, row->next_state, row->next_action, !r->lists_actions, key, error)
               : TD_OK;
}

/* The next actions are those that the log has shown in the next state so far, and only the best of
 * them counts. With none, that state is still worth its initial value. */
static td_status find_best_next(td_fitting *r, td_fitted *f, const td_logged *row, td_step *step,
                                td_successors *actions, td_error *error) {
    if (row->ending == TD_TERMINATED) return TD_OK;
    TRY(td_find_greedy_action(f->greedy, r, row->next_state, actions->coin, &step->next, error));
    actions->count = step->next != TD_END;
    if (actions->count) return TD_OK;
    step->next = step->x; /* any key but the end's */
    step->reward += f->learners.learning.gamma * r->state_initial.items[row->next_state];
    return TD_OK;
}

/* Features give every action of the log a value in every state. */
static td_status find_feature_keys(const td_fitting *r, td_log_features *f, const td_logged *row,
                                   bool lists_actions, td_step *step, td_successors *actions,
                                   td_error *error) {
    step->x = f->next_key;
    if (step->x == TD_END) {
        td_free_slots(&f->slots);
        TRY(td_lend_log_key(f, td_location_of(row, false), &step->x, error));
    }
    if (row->ending != TD_TERMINATED)
        TRY(td_lend_log_key(f, (td_location){row->next_state, .point = row->next_point},
                            &step->next, error));
    f->next_key = row->ending == TD_RUNNING ? step->next : TD_END;
    if (r->by_pair) step->x += (uint32_t)row->action;
    if (!r->by_pair || step->next == TD_END) return TD_OK;
    if (lists_actions)
        actions->count = f->slots.features.actions;
    else
        step->next += (uint32_t)row->next_action;
    return TD_OK;
}

/* `delta` gets the step's TD error, and is left alone if the row teaches nothing. */
static td_status learn_single_step(td_fitting *r, size_t setting, const td_logged *row,
                                   td_step *step, bool coin, double *delta, td_error *error) {
    td_fitted *f = &r->fitted[setting];
    const bool lists_actions = td_lists_next_actions(&r->settings.items[setting]);
    td_successors actions = {.coin = coin};
    const bool teaches = is_usable(r, row, lists_actions);
    r->unusable += !teaches && !setting && !r->units;
    if (f->network) {
        td_learn_row_by_network(f->network, row, coin);
        return TD_OK;
    }
    if (!teaches) {
        if (f->features) f->features->next_key = step->x = TD_END;
        return td_cut_episode(&f->learners, error);
    }
    if (f->features)
        TRY(find_feature_keys(r, f->features, row, lists_actions, step, &actions, error));
    else if (lists_actions)
        TRY(find_best_next(r, f, row, step, &actions, error));
    else
        TRY(find_next_key(r, row, &step->next, error));
    if (r->visits.count < r->keys.count) TRY(td_add_new_keys(r, error));
    if (r->rows) *delta = td_one_step_error(&f->learners, *step);
    TRY(td_learn_step(&f->learners, *step, NULL, row->ending == TD_CUT, &actions, delta, error));
    return f->greedy ? td_note_update(f->greedy, r, step->x, error) : TD_OK;
}

static const char *name_or_empty(const td_names *names, size_t number) {
    return number == TD_NOT_FOUND ? "" : td_name(names, number);
}

static td_label state_label(const td_log *log, size_t state, const double *point) {
    td_label label;
    snprintf(label.text, sizeof label.text, "%s", name_or_empty(&log->states, state));
    return point ? td_point_label(&(td_space){.dimensions = log->feature_names.count}, point)
                 : label;
}

static td_status show_step(td_fitting *r, const td_logged *row, size_t key, double delta,
                           td_error *error) {
    const td_label state = state_label(r->log, row->state, row->point),
                   next = state_label(r->log, row->next_state, row->next_point);
    const td_step_row shown = {r->episodes + 1,
                               state.text,
                               name_or_empty(&r->log->actions, row->action),
                               next.text,
                               row->reward,
                               delta,
                               is_usable(r, row, r->lists_actions) ? row->ending : TD_CUT};
    TRY(td_hold_step_row(r->rows, shown, key == TD_END ? NULL : &key, error));
    return td_release_step_rows(r->rows, row->ending != TD_RUNNING, error);
}

static td_status learn_row_at_once(td_fitting *r, const td_logged *row, uint32_t key,
                                   td_error *error) {
    const bool coin = td_toss(td_random_bits(&r->rng));
    double delta = NAN;
    td_step step = {0};
    if (r->visits.count < r->keys.count) TRY(td_add_new_keys(r, error));
    for (size_t i = 0; i < r->settings.count; i++) {
        step = (td_step){key, TD_END, row->reward};
        TRY(learn_single_step(r, i, row, &step, coin, &delta, error));
    }
    if (is_usable(r, row, r->lists_actions)) td_count_steps(r, &(td_step){.x = key}, 1, r->weight);
    return r->rows ? show_step(r, row, step.x, delta, error) : TD_OK;
}

INLINE td_status add_to_stretch(td_fitting *r, const td_logged *row, uint32_t key,
                                td_error *error) {
    const bool can_be_used = is_usable(r, row, r->model), starts = !r->is_in_episode;
    uint32_t next = td_outcome_of(row);
    r->is_in_episode = row->ending == TD_RUNNING;
    if (RARELY(!can_be_used)) { /* it cuts the episode before it */
        r->unusable += !r->units;
        return td_end_segment(r, true, error);
    }
    if (!r->model)
        TRY(find_next_key(r, row, &next, error));
    else if (starts)
        TRY(td_add_to_stretch(r, (td_step){TD_END, (uint32_t)row->state + 1, 0}, false, error));
    return td_add_to_stretch(r, (td_step){key, next, row->reward}, row->ending == TD_CUT, error);
}

td_status td_feed_rows(td_fitting *r, const td_logged *rows, size_t count, double weight,
                       uint64_t unit, td_error *error) {
    if (weight != r->weight || unit != r->unit) {
        if (r->by_single_steps)
            td_begin_segment(r, (td_segment){.weight = weight, .unit = unit});
        else if (r->filling->count)
            TRY(td_end_segment(r, false, error));
        r->weight = weight;
        r->unit = unit;
    }
    for (size_t t = 0; r->by_pair && r->keys.count > PAIRS_IN_CACHE && t < count; t++)
        td_expect_pair(r, rows[t].state, rows[t].action);
    for (const td_logged *row = rows; row < rows + count; row++) {
        uint32_t key = (uint32_t)row->state + 1;
        TRY(td_check_action(r, row, error));
        if (r->by_pair) TRY(td_find_pair(r, row->state, row->action, true, &key, error));
        TRY(r->by_single_steps ? learn_row_at_once(r, row, key, error)
                               : add_to_stretch(r, row, key, error));
    }
    return TD_OK;
}
