/* The pass that learns, and measures the error as it goes. */
#include "drive/log/features.h"
#include "drive/log/greedy.h"
#include "drive/log/replay.h"
#include "drive/log/stretches.h"

enum { MOST_REPEATS = 10000000, REPEATS_PER_TICK = 256, MOST_CURVE_NUMBERS = 20000000 };

/* A saved table has no entries for the keys that have come since. */
static td_status pad(td_fitting *r, const double **saved, const double *rest, td_error *error) {
    double *longer = NULL;
    if (!*saved) return TD_OK;
    ALLOCATE(r->arena, longer, r->keys.count);
    if (rest) memcpy(longer, rest, r->keys.count * sizeof *longer);
    *saved = memcpy(longer, *saved, r->saved->weights.count * sizeof *longer);
    return TD_OK;
}

static td_status find_start(td_fitting *r, const td_fitted *f, td_start *start, td_error *error) {
    *start = (td_start){.weights = f->features ? f->features->initial : r->initial.items};
    if (!r->saved) return TD_OK;
    *start = td_start_from_saved(r->saved, td_method_of(f->learners.learning.settings));
    if (f->features) return TD_OK;
    TRY(pad(r, &start->weights, r->initial.items, error));
    TRY(pad(r, &start->visits, NULL, error));
    for (size_t i = 0; i < TD_MOST_OWN_VECTORS; i++) {
        const bool is_estimate =
            f->learners.methods.items->weights->shape.own[i].kind == TD_ESTIMATE;
        TRY(pad(r, &start->own[i], is_estimate ? r->initial.items : NULL, error));
    }
    return TD_OK;
}

static td_status start_learner(td_fitting *r, size_t setting, td_error *error) {
    td_fitted *f = &r->fitted[setting];
    td_learning learning = {&r->settings.items[setting], 1,
                            td_gamma_of(&r->settings, setting, r->gamma), r->keys.count,
                            .gauge = r->truth.count ? &r->truth : NULL};
    if (f->features) {
        learning.features = &f->features->slots.features;
        learning.keys = learning.features->rows.count;
        learning.gauge = NULL;
        f->features->learners = &f->learners;
    }
    td_start start;
    TRY(td_create_learners(r->learners_arena, learning, &f->learners, error));
    TRY(find_start(r, f, &start, error));
    td_reset_learners(&f->learners, &start);
    return td_lists_next_actions(&r->settings.items[setting]) && !f->features
               ? td_start_greedy_actions(r->arena, &f->learners, &f->greedy, error)
               : TD_OK;
}

td_status td_start_learners(td_fitting *r, td_error *error) {
    ALLOCATE(r->arena, r->filling, 2);
    r->handed = r->filling + 1;
    TRY(td_add_new_states(r, error));
    TRY(td_add_new_keys(r, error));
    r->truth.keys = r->measured.items;
    r->truth.count = r->measured.count;
    r->truth.tracked = r->every;
    r->weight = 1;
    r->has_learners = !r->model && !r->fitted->network;
    for (size_t i = 0; !r->model && i < r->settings.count; i++) {
        if (r->has_learners) TRY(start_learner(r, i, error));
        r->lists_actions |= td_lists_next_actions(&r->settings.items[i]);
        r->by_single_steps |=
            r->lists_actions || r->rows || r->fitted[i].features || r->fitted[i].network;
    }
    return TD_OK;
}

td_status td_solve_fitted(td_fitting *r, td_error *error) {
    for (size_t i = 0; r->has_learners && i < r->settings.count; i++) {
        const td_status status = td_solve_batches(&r->fitted[i].learners, error);
        const size_t endless = r->fitted[i].learners.endless;
        if (endless != SIZE_MAX && endless != TD_END)
            return td_fail(error,
                           "in %s no episode ends after state '%s', so at gamma 1 it has no value; "
                           "use a --gamma below 1",
                           r->log->records.name,
                           td_name(&r->log->states, r->keys.items[endless].state));
        TRY(status);
    }
    return TD_OK;
}

/* A table keeps its own error up to date, but features have no keys of their own to do it by. */
static td_status measure_features(td_fitting *r, size_t setting, double *rms, td_error *error) {
    double sum = 0;
    for (const uint32_t *key = r->measured.items; key < r->measured.items + r->measured.count;
         key++) {
        const td_key_meaning facts = r->keys.items[*key];
        td_estimate estimate = {r->initial.items[*key], NAN};
        if (!td_is_terminal(r->log, facts.state))
            TRY(td_estimate_at(
                r, setting,
                (td_location){facts.state, .action = r->by_pair ? facts.action : TD_NOT_FOUND},
                &estimate, error));
        sum = td_add_to_reading(&r->truth, sum, *key, estimate.value);
    }
    *rms = r->fitted[setting].learners.methods.items->is_unsolved
               ? NAN
               : td_finish_reading(&r->truth, sum);
    return TD_OK;
}

/* The length of a log is not known in advance, so a curve that grows long drops every other row. */
static td_status measure(td_fitting *r, uint64_t time, td_error *error) {
    const size_t width = 1 + r->settings.count;
    REFUSE_IF(r->curve.count > MOST_CURVE_NUMBERS,
              "the curve has more than %d numbers; use a larger --every", MOST_CURVE_NUMBERS);
    TRY(td_learn_stretches(r, false, error));
    /* The start of a log may have no fixed point, though the whole has. */
    for (size_t i = 0; i < r->settings.count; i++) {
        td_learners *learners = &r->fitted[i].learners;
        const td_status status = td_solve_batches(learners, error);
        if (!learners->methods.items->is_unsolved) TRY(status);
    }
    RESERVE(r->arena, r->curve, r->curve.count + width);
    double *row = r->curve.items + r->curve.count;
    row[0] = (double)time;
    for (size_t i = 0; i < r->settings.count; i++)
        if (r->fitted[i].features)
            TRY(measure_features(r, i, row + 1 + i, error));
        else
            td_measure_errors(&r->fitted[i].learners, row + 1 + i, 1);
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
    td_fitting *fitting;
    td_progress progress;
    bool is_batch;
    const uint64_t *time;
    uint64_t measured_at;
    td_log_progress place;
    VECTOR(td_logged) repeated; /* the episode at hand, if its weight has it learnt several times */
} learning;

static td_status learn_and_measure(learning *l, const td_logged *steps, size_t count, double weight,
                                   td_error *error) {
    td_fitting *r = l->fitting;
    double scale = r->scale;
    TRY(r->replay ? td_keep_rows(r, steps, count, error)
                  : td_feed_rows(r, steps, count, weight, 0, error));
    for (const td_logged *step = steps; step < steps + count; step++) {
        scale = fabs(step->reward) > scale ? fabs(step->reward) : scale;
        r->episodes += step->ending != TD_RUNNING;
    }
    r->scale = scale;
    r->steps += count;
    return r->every && *l->time == l->measured_at + r->every
               ? measure(r, l->measured_at = *l->time, error)
               : TD_OK;
}

/* A batch fixed point takes a weight as a factor. Online, the episode is learnt that many times. */
static td_status repeat(learning *l, const td_logged *step, double repeats, td_error *error) {
    const td_fitting *r = l->fitting;
    if (repeats != floor(repeats) || repeats > MOST_REPEATS)
        return td_fail_on_line(&r->log->records, step->line, error,
                               "the weight %g is not a whole number of repeats up to %d; "
                               "leave out --alpha, as the batch fixed point takes any weight",
                               repeats, MOST_REPEATS);
    REFUSE_IF(
        step->point,
        "%s has weights, which features take only in the batch fixed point; leave out --alpha%s",
        r->log->records.name, r->fitted->network ? " and --hidden" : "");
    PUSH(r->arena, l->repeated, *step);
    if (step->ending == TD_RUNNING) return TD_OK;
    for (size_t i = 1; i <= (size_t)repeats; i++) {
        for (size_t t = 0; t < l->repeated.count; t++)
            TRY(learn_and_measure(l, &l->repeated.items[t], 1, 1, error));
        if (i % REPEATS_PER_TICK == 0) TRY(td_tick(&l->progress, 0, error));
    }
    l->repeated.count = 0;
    return TD_OK;
}

/* Steps of one weight go on together, unless something is needed between them. */
static td_status learn_block(void *data, const td_logged *steps, size_t count, td_error *error) {
    learning *l = data;
    const td_fitting *r = l->fitting;
    const bool is_singly = r->every || r->rows || r->holdout.share > 0;
    for (const td_logged *step = steps, *end = NULL; step < steps + count; step = end) {
        end = step + 1;
        if (step->is_last_state) continue;
        const double weight =
            step->weight -
            (r->holdout.share > 0 ? td_held_weight(&r->holdout, &l->place, step) : 0);
        const bool is_factor = weight == 1 || l->is_batch;
        while (!is_singly && is_factor && end < steps + count && end->weight == weight &&
               !end->is_last_state)
            end++;
        if (weight > 0)
            TRY(is_factor ? learn_and_measure(l, step, (size_t)(end - step), weight, error)
                          : repeat(l, step, weight, error));
    }
    return TD_OK;
}

td_status td_learn_log(td_fitting *r, td_error *error) {
    learning l = {r, TD_PROGRESS(r->listener, 0), true,
                  .time = td_has_episodes(r->log) ? &r->episodes : &r->steps};
    for (size_t i = 0; i < r->settings.count; i++)
        l.is_batch &= r->settings.items[i].update == TD_BATCH;
    r->steps = r->episodes = 0;
    if (r->every) TRY(measure(r, 0, error));
    TRY(td_visit_blocks(r, learn_block, &l, error));
    TRY(td_learn_stretches(r, true, error));
    r->most_rows = 0;
    return r->every && *l.time > l.measured_at ? measure(r, *l.time, error) : TD_OK;
}
