#include "drive/log/stretches.h"

#include "drive/log/errors.h"
#include "drive/log/features.h"
#include "drive/log/model.h"

enum { KEYS_IN_CACHE = 100 /* whose links all fit there */, SLICE = 16 };

td_status td_add_new_keys(td_fitting *r, td_error *error) {
    while (r->visits.count < r->keys.count) {
        for (size_t i = 0; r->has_learners && i < r->settings.count; i++)
            if (!r->fitted[i].features)
                TRY(td_add_key(&r->fitted[i].learners, r->initial.items[r->visits.count], error));
        PUSH(r->arena, r->visits, 0);
    }
    return TD_OK;
}

void td_begin_segment(td_fitting *r, td_segment segment) {
    if (r->units) td_sum_into_unit(r->units, segment.unit, segment.weight * segment.weight);
    for (size_t i = 0; r->has_learners && i < r->settings.count; i++)
        td_weigh_steps(&r->fitted[i].learners, segment.weight);
}

void td_count_steps(td_fitting *r, const td_step *steps, size_t count, double weight) {
    double *visits = r->visits.items;
    if (r->units) td_count_units(r->units, steps, count);
    for (size_t t = 0; !r->units && t < count; t++) visits[steps[t].x] += weight;
    visits[TD_END] = 0;
}

/* Large tables are read at random. Asking for the entries of the steps to come lets their waits
 * overlap. */
static void expect(const td_fitting *r, const td_step *step, const td_step *end) {
    for (; step < end; step++) {
        if (r->units)
            td_expect_unit(r->units, step->x);
        else
            __builtin_prefetch(&r->visits.items[step->x], 1);
        if (r->model) td_expect_outcome(r->model, *step);
        for (size_t i = 0; r->has_learners && i < r->settings.count; i++)
            td_expect_step(&r->fitted[i].learners, *step);
    }
}

static td_status learn_slice(td_fitting *r, const td_step *steps, size_t count, double weight,
                             bool is_cut, td_error *error) {
    td_count_steps(r, steps, count, weight);
    if (r->model) return td_feed_model(r->model, steps, count, weight, error);
    for (size_t i = 0; r->has_learners && i < r->settings.count; i++) {
        TRY(td_learn_steps(&r->fitted[i].learners, steps, NULL, count, is_cut, NULL, error));
        if (is_cut && r->fitted[i].features) r->fitted[i].features->next_key = TD_END;
    }
    return TD_OK;
}

static td_status learn_stretch(td_fitting *r, const td_stretch *s, td_error *error) {
    const size_t slice = r->visits.count > KEYS_IN_CACHE ? SLICE : TD_STRETCH;
    size_t first = 0, expected = slice == SLICE ? 0 : s->count;
    for (const td_segment *segment = s->segments; segment < s->segments + s->segment_count;
         segment++) {
        td_begin_segment(r, *segment);
        do {
            const size_t end = td_least(first + slice, segment->end),
                         ahead = td_least(end + SLICE, s->count);
            if (expected < ahead) expect(r, s->steps + expected, s->steps + ahead);
            expected = td_most(expected, ahead);
            TRY(learn_slice(r, s->steps + first, end - first, segment->weight,
                            segment->is_cut && end == segment->end, error));
            first = end;
        } while (first < segment->end);
    }
    return TD_OK;
}

/* Whether learning a step takes longer than sending it to another core. */
static bool is_heavy(const td_fitting *r) {
    return r->visits.count > KEYS_IN_CACHE || r->settings.count > 1 ||
           r->settings.items->lambda > 0;
}

static td_status wait_for_learning(td_fitting *r, td_error *error) {
#pragma omp task if (0) depend(inout : r->handed)
    {}
    if (r->handed->status != TD_OK) *error = r->handed->error;
    return r->handed->status != TD_OK ? r->handed->status : td_add_new_keys(r, error);
}

td_status td_hand_over_stretch(td_fitting *r, td_error *error) {
    td_stretch *full = r->filling;
    TRY(wait_for_learning(r, error));
    r->filling = r->handed;
    r->filling->count = r->filling->segment_count = 0;
    r->handed = full;
    /* The true values grow with the keys, and learning reads them. The task has a copy of the
     * fitting, as the reader keeps writing to the original. */
    td_fitting copy = *r;
#pragma omp task if (!r->has_truth && is_heavy(r)) depend(inout : r->handed) firstprivate(copy)
    full->status = learn_stretch(&copy, full, &full->error);
    return TD_OK;
}

td_status td_learn_stretches(td_fitting *r, bool is_cut, td_error *error) {
    TRY(td_end_segment(r, is_cut, error));
    TRY(wait_for_learning(r, error));
    const td_status status = learn_stretch(r, r->filling, error);
    r->filling->count = r->filling->segment_count = 0;
    return status;
}
