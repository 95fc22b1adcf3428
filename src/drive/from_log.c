#include "drive/from_log.h"

#include "policy/choose.h"

#include <math.h>

enum { STEPS_PER_TICK = 1 << 16, MOST_REPEATS = 10000000, MOST_CURVE_NUMBERS = 20000000 };

static td_status add_key(td_fitting *r, td_key_facts facts, double initial, td_error *error) {
    PUSH(r->arena, r->keys, facts);
    if (!r->learners) PUSH(r->arena, r->initial, initial);
    for (size_t i = 0; r->learners && i < r->settings.count; i++)
        TRY(td_add_key(&r->learners[i], initial, error));
    if (!r->has_truth) return TD_OK;
    PUSH(r->arena, r->exact, NAN);
    r->truth.exact = r->exact.items;
    return TD_OK;
}

static td_status add_new_states(td_fitting *r, td_error *error) {
    if (!r->keys.count) TRY(add_key(r, (td_key_facts){0}, 0, error));
    while (r->states.count < td_name_count(&r->log->states)) {
        if (!r->by_pair)
            TRY(add_key(r, (td_key_facts){.state = (uint32_t)r->states.count}, r->initial_value,
                        error));
        PUSH(r->arena, r->states, (td_state_facts){.initial = r->initial_value});
    }
    return TD_OK;
}

static td_status find_pair(td_fitting *r, size_t state, size_t action, bool lists_it, size_t *key,
                           td_error *error) {
    const uint32_t pair[] = {(uint32_t)state, (uint32_t)action};
    td_state_facts *facts = &r->states.items[state];
    TRY(td_intern(r->arena, &r->pairs, pair, sizeof pair, key, error));
    if (++*key > TD_MAX_OUTCOMES)
        return td_fail(error, "%s has more than %d pairs of state and action; use fewer",
                       r->log->records.name, TD_MAX_OUTCOMES);
    if (*key == r->keys.count)
        TRY(add_key(r, (td_key_facts){.state = pair[0], .action = pair[1]}, facts->initial, error));
    if (!lists_it || r->keys.items[*key].is_listed) return TD_OK;
    r->keys.items[*key].is_listed = true;
    r->keys.items[*key].earlier_key = facts->last_key;
    facts->last_key = (uint32_t)*key;
    return TD_OK;
}

td_status td_give_fit_values(td_fitting *r, const td_entries_file *entries, bool is_truth,
                             td_error *error) {
    SCOPED_ARENA(scratch);
    VECTOR(bool) given = {0};
    for (size_t i = 0; i < entries->list.count; i++) {
        const td_entry *entry = &entries->list.items[i];
        size_t state = 0, action = 0;
        TRY(td_intern(r->arena, &r->log->states, entry->state, strlen(entry->state), &state,
                      error));
        TRY(add_new_states(r, error));
        size_t key = state + 1;
        if (r->by_pair && !entry->action) {
            if (is_truth)
                return td_fail(error,
                               "%s has state values, and these are action values; give it the "
                               "columns state,action,value",
                               entries->source);
            r->states.items[state].initial = entry->number;
            continue;
        }
        if (r->by_pair) {
            TRY(td_intern(r->arena, &r->log->actions, entry->action, strlen(entry->action), &action,
                          error));
            TRY(find_pair(r, state, action, !is_truth, &key, error));
        }
        RESERVE(&scratch, given, key + 1);
        if (given.items[key])
            return td_fail(error, "%s gives state '%s' a value twice; keep one", entries->source,
                           entry->state);
        given.items[key] = true;
        (is_truth ? r->exact : r->initial).items[key] = entry->number;
        if (is_truth) PUSH(r->arena, r->measured, (uint32_t)key);
        r->scale = fmax(r->scale, fabs(entry->number));
    }
    return TD_OK;
}

static td_status start_learners(td_fitting *r, td_error *error) {
    TRY(add_new_states(r, error));
    r->truth.keys = r->measured.items;
    r->truth.count = r->measured.count;
    r->truth.tracked = r->every;
    r->weight = 1;
    ALLOCATE(r->arena, r->learners, r->settings.count);
    for (size_t i = 0; i < r->settings.count; i++) {
        const td_learning learning = {&r->settings.items[i], 1,
                                      td_gamma_of(&r->settings, i, r->gamma), r->keys.count,
                                      .gauge = r->truth.count ? &r->truth : NULL};
        TRY(td_create_learners(r->arena, learning, &r->learners[i], error));
        td_reset_learners(&r->learners[i], &(td_start){.weights = r->initial.items});
        r->lists_actions |= td_method_of(learning.settings)->target == TD_NEXT_ACTIONS;
    }
    r->by_single_steps = r->lists_actions || r->rows;
    return TD_OK;
}

td_status td_fitted_value(void *fitting, const void *key, double *value, td_error *error) {
    *value = td_first_value(((const td_fitting *)fitting)->learners, *(const size_t *)key);
    return TD_OK;
}

static td_status list_transition(td_fitting *r, const td_logged *step, td_error *error) {
    const bool terminated = step->ending == TD_TERMINATED;
    const uint32_t ends[] = {(uint32_t)step->state, (uint32_t)step->action,
                             terminated ? TD_NOWHERE : (uint32_t)step->next_state};
    size_t number = 0;
    TRY(td_intern(r->arena, &r->seen, ends, sizeof ends, &number, error));
    if (number == r->listing.rows.count)
        PUSH(r->arena, r->listing.rows,
             (td_listed){.state = ends[0],
                         .action = ends[1],
                         .next = ends[2],
                         .line = (uint32_t)number,
                         .terminated = terminated});
    r->listing.rows.items[number].probability += step->weight;
    r->listing.rows.items[number].reward += step->weight * step->reward;
    return TD_OK;
}

static const char *name_or_empty(const td_names *names, size_t number) {
    return number == TD_NOT_FOUND ? "" : td_name(names, number);
}

static td_status learn_stretch(td_fitting *r, bool cut, td_error *error) {
    for (size_t i = 0; i < r->settings.count; i++)
        TRY(td_learn_steps(&r->learners[i], r->stretch, NULL, r->waiting, cut, NULL, error));
    r->waiting = 0;
    return TD_OK;
}

/* Whether the log says enough of what followed a row for a method to learn from it. */
static bool is_usable(const td_fitting *r, const td_logged *row, bool lists_actions) {
    return row->ending == TD_TERMINATED ||
           (row->next_state != TD_NOT_FOUND &&
            (!r->by_pair || lists_actions || row->next_action != TD_NOT_FOUND));
}

/* A pair that has not been taken yet must not count among the next actions of another setting. */
INLINE td_status find_next_key(td_fitting *r, const td_logged *row, uint32_t *key,
                               td_error *error) {
    size_t next = row->ending == TD_TERMINATED ? TD_END : row->next_state + 1;
    if (next != TD_END && r->by_pair)
        TRY(find_pair(r, row->next_state, row->next_action, !r->lists_actions, &next, error));
    *key = (uint32_t)next;
    return TD_OK;
}

/* The next actions are those that the log has shown in the next state so far. With none, that state
 * is still worth its initial value. */
static td_status list_next_actions(td_fitting *r, const td_logged *row, double gamma, td_step *step,
                                   td_successors *actions, td_error *error) {
    if (row->ending == TD_TERMINATED) return TD_OK;
    const td_state_facts *facts = &r->states.items[row->next_state];
    r->next_keys.count = 0;
    for (uint32_t key = facts->last_key; key; key = r->keys.items[key].earlier_key)
        PUSH(r->arena, r->next_keys, key);
    actions->count = r->next_keys.count;
    actions->keys = r->next_keys.items;
    step->next = step->x; /* any key but the end's */
    if (!actions->count) step->reward += gamma * facts->initial;
    return TD_OK;
}

/* `delta` gets the step's TD error, and is left alone if the row teaches nothing. */
static td_status learn_single_step(td_fitting *r, td_learners *l, const td_logged *row,
                                   td_step step, bool coin, double *delta, td_error *error) {
    const bool lists_actions = td_method_of(l->learning.settings)->target == TD_NEXT_ACTIONS;
    td_successors actions = {.coin = coin};
    if (!is_usable(r, row, lists_actions)) {
        r->unusable += l == r->learners;
        return td_cut_episode(l, error);
    }
    *delta = 0;
    if (r->lists_transitions) return list_transition(r, row, error);
    TRY(lists_actions ? list_next_actions(r, row, l->learning.gamma, &step, &actions, error)
                      : find_next_key(r, row, &step.next, error));
    *delta = td_one_step_error(l, step);
    return td_learn_step(l, step, NULL, row->ending == TD_CUT, &actions, delta, error);
}

static td_status show_step(td_fitting *r, const td_logged *row, size_t key, double delta,
                           td_error *error) {
    const td_log *log = r->log;
    const td_step_row shown = {r->episodes + 1,
                               td_name(&log->states, row->state),
                               name_or_empty(&log->actions, row->action),
                               name_or_empty(&log->states, row->next_state),
                               row->reward,
                               delta,
                               row->ending};
    TRY(td_hold_step_row(r->rows, shown, &key, error));
    return td_release_step_rows(r->rows, row->ending != TD_RUNNING, error);
}

static td_status learn_row_at_once(td_fitting *r, const td_logged *row, size_t key, bool *is_used,
                                   td_error *error) {
    const td_step step = {(uint32_t)key, TD_END, row->reward};
    const bool coin = td_toss(td_random_bits(&r->rng));
    double delta = NAN;
    for (size_t i = 0; i < r->settings.count; i++)
        TRY(learn_single_step(r, &r->learners[i], row, step, coin, &delta, error));
    *is_used = is_usable(r, row, r->lists_actions);
    return r->rows ? show_step(r, row, key, delta, error) : TD_OK;
}

/* A row that cannot be used cuts the episode before it. */
INLINE td_status add_row_to_stretch(td_fitting *r, const td_logged *row, size_t key, bool *is_used,
                                    td_error *error) {
    *is_used = is_usable(r, row, false);
    r->unusable += !*is_used;
    if (!*is_used) return learn_stretch(r, true, error);
    uint32_t next = TD_END;
    TRY(find_next_key(r, row, &next, error));
    r->stretch[r->waiting++] = (td_step){(uint32_t)key, next, row->reward};
    return r->waiting == TD_LOG_STRETCH || row->ending == TD_CUT
               ? learn_stretch(r, row->ending == TD_CUT, error)
               : TD_OK;
}

INLINE td_status take_step(td_fitting *r, const td_logged *row, td_error *error) {
    if (r->states.count < td_name_count(&r->log->states)) TRY(add_new_states(r, error));
    size_t key = row->state + 1;
    if (r->by_pair && row->action == TD_NOT_FOUND)
        return td_fail(error, "%s, line %zu: the action is empty; name it, or learn state values",
                       r->log->records.name, row->line);
    if (r->by_pair) TRY(find_pair(r, row->state, row->action, true, &key, error));
    if (row->weight != r->weight) {
        TRY(learn_stretch(r, false, error));
        r->weight = row->weight;
        for (size_t i = 0; i < r->settings.count; i++) td_weigh_steps(&r->learners[i], r->weight);
    }
    bool is_used = false;
    TRY(r->by_single_steps ? learn_row_at_once(r, row, key, &is_used, error)
                           : add_row_to_stretch(r, row, key, &is_used, error));
    if (is_used) r->keys.items[key].visits += row->weight;

    r->scale = fabs(row->reward) > r->scale ? fabs(row->reward) : r->scale;
    r->steps++;
    r->episodes += row->ending != TD_RUNNING;
    return TD_OK;
}

/* The length of a log is not known in advance, so a curve that grows long drops every other row. */
static td_status measure(td_fitting *r, uint64_t time, td_error *error) {
    const size_t width = 1 + r->settings.count;
    REFUSE_IF(r->curve.count > MOST_CURVE_NUMBERS,
              "the curve has more than %d numbers; use a larger --every", MOST_CURVE_NUMBERS);
    TRY(learn_stretch(r, false, error));
    RESERVE(r->arena, r->curve, r->curve.count + width);
    double *row = r->curve.items + r->curve.count;
    row[0] = (double)time;
    for (size_t i = 0; i < r->settings.count; i++) {
        TRY(td_solve_batches(&r->learners[i], error));
        td_measure_errors(&r->learners[i], row + 1 + i, 1);
    }
    r->curve.count += width;
    if (!r->most_rows || r->curve.count <= r->most_rows * width) return TD_OK;
    for (size_t kept = 1; kept <= r->most_rows / 2; kept++)
        memcpy(r->curve.items + kept * width, r->curve.items + 2 * kept * width,
               width * sizeof *row);
    r->curve.count = (r->most_rows / 2 + 1) * width;
    r->every *= 2;
    return TD_OK;
}

typedef struct {
    td_progress progress;
    const uint64_t *time;
    uint64_t measured_at;
} log_clock;

INLINE td_status learn_and_measure(td_fitting *r, const td_logged *step, log_clock *p,
                                   td_error *error) {
    TRY(take_step(r, step, error));
    if (r->every && *p->time == p->measured_at + r->every)
        TRY(measure(r, p->measured_at = *p->time, error));
    return r->steps % STEPS_PER_TICK ? TD_OK : td_tick(&p->progress, 0, error);
}

/* A batch fixed point takes a weight as a factor. Online, the episode is learnt that many times. */
static td_status repeat(td_fitting *r, td_logged step, log_clock *p, td_error *error) {
    const double repeats = step.weight;
    if (repeats != floor(repeats) || repeats > MOST_REPEATS)
        return td_fail(error,
                       "%s, line %zu: the weight %g is not a whole number of repeats up to %d; "
                       "leave out --alpha, as the batch fixed point takes any weight",
                       r->log->records.name, step.line, repeats, MOST_REPEATS);
    step.weight = 1;
    PUSH(r->arena, r->repeated, step);
    if (step.ending == TD_RUNNING) return TD_OK;
    for (size_t i = 0; i < (size_t)repeats * r->repeated.count; i++)
        TRY(learn_and_measure(r, &r->repeated.items[i % r->repeated.count], p, error));
    r->repeated.count = 0;
    return TD_OK;
}

td_status td_drive_log(td_fitting *r, td_error *error) {
    const bool by_episodes = td_has_episodes(r->log);
    bool is_batch = true;
    for (size_t i = 0; i < r->settings.count; i++)
        is_batch &= r->settings.items[i].update == TD_BATCH;
    log_clock p = {.progress = TD_PROGRESS(r->listener, 0),
                   .time = by_episodes ? &r->episodes : &r->steps};
    r->by_steps = !by_episodes;
    TRY(start_learners(r, error));
    if (r->every) TRY(measure(r, 0, error));
    while (true) {
        td_logged step;
        TRY(td_read_step(r->log, &step, error));
        if (step.state == TD_NOT_FOUND) break;
        if (step.weight == 1 || (is_batch && step.weight > 0))
            TRY(learn_and_measure(r, &step, &p, error));
        else if (step.weight > 0)
            TRY(repeat(r, step, &p, error));
    }
    TRY(learn_stretch(r, false, error));
    TRY(add_new_states(r, error));
    r->most_rows = 0;
    return r->every && *p.time > p.measured_at ? measure(r, *p.time, error) : TD_OK;
}
