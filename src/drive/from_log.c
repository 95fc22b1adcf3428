#include "drive/from_log.h"

#include "drive/progress.h"
#include "learn/update.h"

#include <math.h>

enum {
    STRETCH = 256,
    STEPS_PER_TICK = 1 << 16,
    MOST_REPEATS = 10000000,
    MOST_CURVE_NUMBERS = 20000000
};

static td_status add_key(td_fitting *r, td_key_facts facts, double initial, td_error *error) {
    PUSH(r->arena, r->keys, facts);
    if (!r->teams) PUSH(r->arena, r->initial, initial);
    for (size_t i = 0; r->teams && i < r->settings.count; i++)
        TRY(td_team_add_key(&r->teams[i], initial, error));
    if (!r->options->exact_env && !r->options->exact_file) return TD_OK;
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

static td_status start_teams(td_fitting *r, td_error *error) {
    TRY(add_new_states(r, error));
    r->truth.keys = r->measured.items;
    r->truth.count = r->measured.count;
    ALLOCATE(r->arena, r->teams, r->settings.count);
    for (size_t i = 0; i < r->settings.count; i++) {
        TRY(td_team_create(r->arena,
                           (td_team_plan){&r->settings.items[i], 1, r->gamma, r->keys.count, NULL,
                                          r->truth.count ? &r->truth : NULL},
                           &r->teams[i], error));
        td_team_reset(&r->teams[i], r->initial.items);
    }
    return TD_OK;
}

static double value_of(const td_team *team, size_t key) {
    double value = 0;
    td_team_read(team, key, &value, 1);
    return value;
}

td_status td_fitted_value(void *fitting, const void *key, double *value, td_error *error) {
    *value = value_of(((const td_fitting *)fitting)->teams, *(const size_t *)key);
    return TD_OK;
}

/* Among the actions that the log has shown in this state so far. */
static double best_value(const td_fitting *r, const td_team *team, size_t state) {
    const td_state_facts *facts = &r->states.items[state];
    double best = facts->last_key ? -INFINITY : facts->initial;
    for (size_t key = facts->last_key; key; key = r->keys.items[key].earlier_key)
        best = fmax(best, value_of(team, key));
    return best;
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

static td_status feed(td_fitting *r, td_team *team, const td_logged *step, size_t from, bool *used,
                      td_error *error) {
    const bool off_policy = r->by_pair && team->plan.settings->method == TD_Q_LEARNING,
               bootstraps = step->ending != TD_TERMINATED;
    double reward = step->reward, delta = NAN;
    size_t to = TD_END;
    if (bootstraps && (step->next_state == TD_NOT_FOUND ||
                       (r->by_pair && !off_policy && step->next_action == TD_NOT_FOUND))) {
        r->unusable +=
            team == r->teams; /* nothing is known of what followed, so the cut comes before it */
        td_team_learn(team, r->waiting, true);
    } else if (r->lists_transitions) {
        TRY(list_transition(r, step, error));
    } else {
        if (bootstraps && off_policy)
            reward = TD_TARGET(reward, r->gamma, best_value(r, team, step->next_state));
        else if (bootstraps && r->by_pair)
            TRY(find_pair(r, step->next_state, step->next_action, true, &to, error));
        else if (bootstraps)
            to = step->next_state + 1;
        if (r->rows) delta = TD_TARGET(reward, r->gamma, value_of(team, to)) - value_of(team, from);
        TRY(td_team_make_room(team, r->waiting + 1, error));
        if (step->weight != team->weight) td_team_weigh(team, step->weight);
        td_team_next_step(team)[r->waiting] =
            (td_step){.from = (uint32_t)from, .to = (uint32_t)to, .reward = reward};
        if (r->waiting + 1 == r->stretch || step->ending != TD_RUNNING)
            td_team_learn(team, r->waiting + 1, step->ending != TD_RUNNING);
        *used = true;
    }
    if (!r->rows) return TD_OK;
    const td_log *log = r->log;
    const td_step_row row = {r->episodes + 1,
                             td_name(&log->states, step->state),
                             name_or_empty(&log->actions, step->action),
                             name_or_empty(&log->states, step->next_state),
                             step->reward,
                             delta,
                             step->ending};
    TRY(td_hold_step_row(r->rows, row, &from, error));
    return td_release_step_rows(r->rows, step->ending != TD_RUNNING, error);
}

static td_status take_step(td_fitting *r, const td_logged *step, td_error *error) {
    if (r->states.count < td_name_count(&r->log->states)) TRY(add_new_states(r, error));
    size_t from = step->state + 1;
    if (r->by_pair && step->action == TD_NOT_FOUND)
        return td_fail(error, "%s, line %zu: the action is empty; name it, or learn state values",
                       r->log->records.name, step->line);
    if (r->by_pair) TRY(find_pair(r, step->state, step->action, true, &from, error));
    bool used = false;
    for (size_t i = 0; i < r->settings.count; i++)
        TRY(feed(r, &r->teams[i], step, from, &used, error));
    if (used) r->keys.items[from].visits += step->weight;

    r->scale = fabs(step->reward) > r->scale ? fabs(step->reward) : r->scale;
    r->steps++;
    r->waiting = step->ending != TD_RUNNING || r->waiting + 1 == r->stretch ? 0 : r->waiting + 1;
    r->episodes += step->ending != TD_RUNNING;
    return TD_OK;
}

/* The length of a log is not known in advance, so a curve that grows long drops every other row. */
static td_status measure(td_fitting *r, uint64_t time, td_error *error) {
    const size_t width = 1 + r->settings.count;
    REFUSE_IF(r->curve.count > MOST_CURVE_NUMBERS,
              "the curve has more than %d numbers; use a larger --every", MOST_CURVE_NUMBERS);
    RESERVE(r->arena, r->curve, r->curve.count + width);
    double *row = r->curve.items + r->curve.count;
    row[0] = (double)time;
    for (size_t i = 0; i < r->settings.count; i++) {
        TRY(td_team_solve(&r->teams[i], error));
        td_team_measure(&r->teams[i], row + 1 + i, 1);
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
    td_progress watch;
    const uint64_t *time;
    uint64_t measured_at;
} progress;

static td_status learn_and_measure(td_fitting *r, const td_logged *step, progress *p,
                                   td_error *error) {
    TRY(take_step(r, step, error));
    if (r->every && *p->time == p->measured_at + r->every)
        TRY(measure(r, p->measured_at = *p->time, error));
    return r->steps % STEPS_PER_TICK ? TD_OK : td_tick(&p->watch, 0, error);
}

/* A batch fixed point takes a weight as a factor. Online, the episode is learnt that many times. */
static td_status repeat(td_fitting *r, td_logged step, progress *p, td_error *error) {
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
    const bool by_episodes = td_has_episodes(r->log),
               is_batch = r->settings.items->update == TD_BATCH;
    progress p = {.watch = {.options = r->options, .reporting = ATOMIC_FLAG_INIT},
                  .time = by_episodes ? &r->episodes : &r->steps};
    r->by_steps = !by_episodes;
    r->stretch = r->rows || (r->every && !by_episodes) ? 1 : STRETCH;
    for (size_t i = 0; i < r->settings.count; i++)
        if (r->settings.items[i].method == TD_Q_LEARNING) r->stretch = 1;
    TRY(start_teams(r, error));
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
    TRY(add_new_states(r, error));
    r->most_rows = 0;
    return r->every && *p.time > p.measured_at ? measure(r, *p.time, error) : TD_OK;
}
