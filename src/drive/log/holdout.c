/* A step's return less its value is the discounted sum of the TD errors from there on (6.6). So the
 * squares of those differences can be summed forwards, with no episode held in memory.
 *
 * The rest of a return that is cut must be estimated. By a setting's own values, one that has
 * learnt little would seem to be right, so where that matters all settings share one reference fit.
 */
#include "drive/log/features.h"
#include "drive/log/scores.h"
#include "values/least_squares.h"

enum { BLOCKS = 20 }; /* of a stream's held-out end, for the error's own standard error */

/* The share of the returns that may lie beyond cuts with no reference fit: before one is tried, and
 * before settings are not to be compared without one. */
static const double NEGLIGIBLE_SHARE = 0.01, TOLERABLE_SHARE = 0.1;

/* One setting of a fit. */
typedef struct {
    td_fitting *fitting;
    size_t setting;
    double fallback; /* the value of what it has never seen */
} predictor;

typedef struct {
    predictor own, reference;
    /* Over the episode's steps so far, each with its difference d so far and the discount g that
     * the next TD error has in it: the sums of d g, and of g g. */
    double products, discounts;
    double squares; /* what the unit at hand has added to the sum of d d */
    /* Sums over units: of `squares`, of its square, and of it times the unit's steps. */
    double total, total_of_squares, total_by_steps;
    double beyond_cuts; /* the sum of `discounts` at cuts */
} score;

typedef struct {
    td_fitting *fitting;
    td_log_progress place;
    score *scores; /* [settings] */
    uint64_t length, block_length;
    double units, steps, squared_steps;
} scoring;

static predictor predictor_of(td_fitting *r, size_t setting) {
    double visits = 0, sum = 0;
    for (size_t key = 1; r->has_learners && !r->fitted[setting].features && key < r->keys.count;
         key++) {
        visits += r->visits.items[key];
        sum += r->visits.items[key] * td_first_value(&r->fitted[setting].learners, key);
    }
    return (predictor){r, setting, visits > 0 ? sum / visits : NAN};
}

static td_status value_at(predictor p, const td_logged *step, double *value, td_error *error) {
    td_estimate here;
    TRY(td_estimate_at(p.fitting, p.setting, td_location_of(step, p.fitting->by_pair), &here,
                       error));
    *value = isnan(here.value) ? p.fallback : here.value;
    return TD_OK;
}

static void add_error(score *s, double delta) {
    s->squares += (2 * s->products + s->discounts * delta) * delta;
    s->products += s->discounts * delta;
}

static td_status add_step(const td_logged *step, double gamma, score *s, td_error *error) {
    const predictor after = step->ending == TD_CUT ? s->reference : s->own;
    double here = 0, next = 0;
    TRY(value_at(s->own, step, &here, error));
    TRY(td_value_after(after.fitting, after.setting, step, &next, error));
    s->discounts++;
    add_error(s, step->reward + gamma * (isnan(next) ? after.fallback : next) - here);
    s->products *= gamma;
    s->discounts *= gamma * gamma;
    return TD_OK;
}

/* A row that does not show what followed it is no step, but the returns before it end in its state.
 */
static td_status end_returns_at(const td_logged *row, score *s, td_error *error) {
    double own = 0, reference = 0;
    if (s->discounts == 0) return TD_OK;
    TRY(value_at(s->own, row, &own, error));
    TRY(value_at(s->reference, row, &reference, error));
    add_error(s, reference - own);
    return TD_OK;
}

static void end_unit(scoring *p, double weight) {
    const double length = (double)p->length;
    p->units += length > 0 ? weight : 0;
    p->steps += weight * length;
    p->squared_steps += weight * length * length;
    p->length = 0;
    for (score *s = p->scores; s < p->scores + p->fitting->settings.count; s++) {
        s->total += weight * s->squares;
        s->total_of_squares += weight * s->squares * s->squares;
        s->total_by_steps += weight * s->squares * length;
        s->squares = 0;
    }
}

static td_status score_step(void *data, const td_logged *step, td_error *error) {
    scoring *p = data;
    td_fitting *r = p->fitting;
    const double weight = step->is_last_state ? 0 : td_held_weight(&r->holdout, &p->place, step);
    if (weight == 0) return TD_OK;
    const bool shows_next = td_shows_next(step, r->by_pair);
    r->scale = fmax(r->scale, fabs(step->reward));
    p->length += shows_next;
    for (size_t i = 0; i < r->settings.count; i++) {
        score *s = &p->scores[i];
        TRY(shows_next ? add_step(step, td_gamma_of(&r->settings, i, r->gamma), s, error)
                       : end_returns_at(step, s, error));
        if (step->ending == TD_CUT || !shows_next) s->beyond_cuts += weight * s->discounts;
        if (step->ending != TD_RUNNING) s->products = s->discounts = 0;
    }
    if (step->ending != TD_RUNNING || p->length == p->block_length) end_unit(p, weight);
    return TD_OK;
}

/* `references` has a fit or NULL for each setting. */
static td_status score_log(td_fitting *r, td_fitting *const *references, scoring *p,
                           td_error *error) {
    const td_holdout h = r->holdout;
    const size_t held_steps =
        h.first_step ? (size_t)((double)h.first_step * h.share / (1 - h.share)) : 0;
    *p = (scoring){r, .block_length = td_divide_up(held_steps, BLOCKS)};
    ALLOCATE(r->arena, p->scores, r->settings.count);
    for (size_t i = 0; i < r->settings.count; i++) {
        p->scores[i].own = predictor_of(r, i);
        p->scores[i].reference = references[i] ? predictor_of(references[i], 0) : p->scores[i].own;
    }
    TRY(td_visit_steps(r, score_step, p, error));
    if (p->steps > 0) return TD_OK;
    return td_fail(error, "%s has too few episodes to hold out %g of them; use a larger --holdout",
                   r->log->records.name, h.share);
}

/* The setting with the finest values that have a batch fixed point: a table, or else the most
 * weights. TD_NOT_FOUND if there is none. */
static size_t find_finest(const td_fitting *r) {
    size_t finest = TD_NOT_FOUND, most = 0;
    for (size_t i = 0; r->has_learners && i < r->settings.count; i++) {
        if (!r->fitted[i].features) return i;
        const size_t count = td_weight_count(&r->fitted[i].features->slots.features);
        if (count <= most || count > TD_MAX_LEAST_SQUARES_WEIGHTS + 1) continue;
        finest = i;
        most = count;
    }
    return finest;
}

/* Batch TD(0) on the whole log, with the states or features of the setting `like`. */
static td_status fit_reference(const td_fitting *r, size_t like, double gamma, td_fitting **result,
                               td_error *error) {
    td_fitting *fit = NULL;
    ALLOCATE(r->arena, fit, 1);
    *fit = (td_fitting){r->arena,
                        r->listener,
                        r->threads,
                        r->log,
                        .is_read = true,
                        .settings.count = 1,
                        .learners_arena = r->learners_arena,
                        .gamma = gamma,
                        .by_pair = r->by_pair,
                        .ranges = r->ranges};
    ALLOCATE(r->arena, fit->fitted, 1);
    ALLOCATE(r->arena, fit->settings.items, 1);
    ALLOCATE(r->arena, fit->settings.combinations, 1);
    *fit->settings.items =
        (td_setting){.method = r->by_pair ? TD_SARSA : TD_TD, .update = TD_BATCH};
    fit->settings.combinations->numbers[TD_GAMMA_LIST] = gamma;
    if (r->fitted[like].features)
        TRY(td_start_log_features(fit, td_basis_of(r, like), fit->settings.items,
                                  &fit->fitted->features, error));
    TRY(td_start_learners(fit, error));
    TRY(td_learn_log(fit, error));
    TRY(td_solve_fitted(fit, error));
    *result = fit;
    return TD_OK;
}

/* Scores again by reference fits, if the first scores rest on the settings' own values. */
static td_status rescore_cuts(td_fitting *r, td_fitting **references, scoring *p, td_error *error) {
    const size_t finest = find_finest(r);
    bool has_any = false;
    for (size_t i = 0; i < r->settings.count; i++) {
        const double gamma = td_gamma_of(&r->settings, i, r->gamma),
                     share = p->scores[i].beyond_cuts / p->steps;
        if (share <= NEGLIGIBLE_SHARE) continue;
        if (i && references[i - 1] && references[i - 1]->gamma == gamma)
            references[i] = references[i - 1];
        else if (finest != TD_NOT_FOUND) /* it may have no fixed point */
            (void)fit_reference(r, finest, gamma, &references[i], error);
        has_any |= references[i] != NULL;
        if (!references[i] && share > TOLERABLE_SHARE && r->settings.count > 1)
            return td_fail(
                error,
                "%.0f%% of the held-out returns in %s lie beyond cuts, and there is no batch "
                "fit to finish them alike for all settings; use a smaller --gamma, or compare "
                "tables or small bases",
                100 * share, r->log->records.name);
    }
    return has_any ? score_log(r, references, p, error) : TD_OK;
}

td_status td_score_holdout(td_fitting *r, td_estimate *errors, td_error *error) {
    scoring p;
    td_fitting **references = NULL;
    ALLOCATE(r->arena, references, r->settings.count);
    TRY(score_log(r, references, &p, error));
    TRY(rescore_cuts(r, references, &p, error));
    for (size_t i = 0; i < r->settings.count; i++) {
        const score s = p.scores[i];
        const double mean = s.total / p.steps, rms = mean < 0 ? 0 : sqrt(mean),
                     spread = s.total_of_squares - 2 * mean * s.total_by_steps +
                              mean * mean * p.squared_steps,
                     se_of_mean = p.units > 1
                                      ? sqrt(fmax(spread, 0) * p.units / (p.units - 1)) / p.steps
                                      : NAN;
        errors[i] = (td_estimate){rms, rms > 0 ? se_of_mean / (2 * rms) : se_of_mean};
    }
    return TD_OK;
}
