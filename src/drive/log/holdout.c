/* A step's return less its value is the discounted sum of the TD errors from there on (6.6). So the
 * squares of those differences can be summed forwards, with no episode held in memory. */
#include "drive/log/scores.h"

enum { BLOCKS = 20 }; /* of a stream's held-out end, for the error's own standard error */

typedef struct {
    double fallback; /* the value of what the setting has never seen */

    /* Over the episode's steps so far, each with its difference d so far and the discount g that
     * the next TD error has in it: the sums of d g, and of g g. */
    double products, discounts;
    double squares; /* what the unit at hand has added to the sum of d d */
    double total, total_of_squares,
        total_by_steps; /* of units: of `squares`, its square, and it times their steps */
} score;

typedef struct {
    td_fitting *fitting;
    td_place_in_log place;
    score *scores; /* [settings] */
    uint64_t length, block_length;
    double units, steps, squared_steps;
} scoring;

static double mean_value(const td_fitting *r, size_t setting) {
    double visits = 0, sum = 0;
    for (size_t key = 1; r->has_learners && !r->fitted[setting].features && key < r->keys.count;
         key++) {
        visits += r->visits.items[key];
        sum += r->visits.items[key] * td_first_value(&r->fitted[setting].learners, key);
    }
    return visits > 0 ? sum / visits : NAN;
}

static td_status add_step(td_fitting *r, size_t setting, const td_logged *step, score *s,
                          td_error *error) {
    const double gamma = td_gamma_of(&r->settings, setting, r->gamma);
    td_estimate here;
    double next = 0;
    TRY(td_estimate_at(r, setting, td_whereabouts_of(step, r->by_pair), &here, error));
    TRY(td_value_after(r, setting, step, &next, error));
    const double delta = step->reward + gamma * (isnan(next) ? s->fallback : next) -
                         (isnan(here.value) ? s->fallback : here.value);
    s->discounts++;
    s->squares += (2 * s->products + s->discounts * delta) * delta;
    s->products = gamma * (s->products + s->discounts * delta);
    s->discounts *= gamma * gamma;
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
        if (shows_next) TRY(add_step(r, i, step, s, error));
        if (step->ending != TD_RUNNING) s->products = s->discounts = 0;
    }
    if (step->ending != TD_RUNNING || p->length == p->block_length) end_unit(p, weight);
    return TD_OK;
}

td_status td_score_holdout(td_fitting *r, td_estimate *errors, td_error *error) {
    const td_holdout h = r->holdout;
    scoring p = {
        r, .block_length =
               h.first_step
                   ? td_divide_up((size_t)((double)h.first_step * h.share / (1 - h.share)), BLOCKS)
                   : 0};
    ALLOCATE(r->arena, p.scores, r->settings.count);
    for (size_t i = 0; i < r->settings.count; i++) p.scores[i].fallback = mean_value(r, i);
    TRY(td_visit_steps(r, score_step, &p, error));
    if (p.steps == 0)
        return td_fail(error,
                       "%s has too few episodes to hold out %g of them; use a larger --holdout",
                       r->log->records.name, h.share);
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
