/* Feeding a linear learner. Each vector is copied to a slot, whose key stands for it. */
#include "drive/learner.h"

#include <stdlib.h>

static td_status check_vector(const td_learner *l, td_vector x, td_error *error) {
    REFUSE_IF(!l->shape.features,
              "this learner is a table; use td_learner_feed and td_learner_value");
    REFUSE_IF(x.count && !x.items, "a vector has %zu features and no items; point `items` at them",
              x.count);
    return td_check_features("the caller", l->shape.features, x.items, x.count, error) == TD_OK
               ? TD_OK
               : TD_USAGE;
}

/* Copies the features that are not 0 to `active`. */
static td_status find_active(td_learner *l, td_vector x, td_error *error) {
    RESERVE(&l->arena, l->active, x.count);
    if (x.count) memcpy(l->active.items, x.items, x.count * sizeof *x.items);
    l->active.count = td_drop_zeros(l->active.items, x.count);
    return TD_OK;
}

static td_status put_in_slot(td_learner *l, size_t slot, td_vector x, td_error *error) {
    const bool is_new = slot == l->slots.room.count;
    TRY(find_active(l, x, error));
    TRY(td_size_slot(&l->slots, slot, l->active.count, error));
    td_write_entries(&l->slots.features, td_slot_row(&l->slots, slot), l->active.items);
    return is_new ? td_reserve_feature_keys(&l->learners, l->slots.features.rows.count, error)
                  : TD_OK;
}

static td_status lend_key(td_learner *l, td_vector x, uint32_t *key, td_error *error) {
    const size_t slot = td_next_slot(&l->slots);
    *key = (uint32_t)td_slot_key(&l->slots, slot);
    return put_in_slot(l, slot, x, error);
}

static int by_index(const void *left, const void *right) {
    const td_feature *a = left, *b = right;
    return a->index != b->index ? (a->index > b->index ? 1 : -1)
                                : (a->value > b->value) - (a->value < b->value);
}

/* Whether `x` is the last step's `next`, in any order. */
static td_status goes_on_from(td_learner *l, td_vector x, bool *goes_on, td_error *error) {
    const td_features *f = &l->slots.features;
    const td_feature_row row = f->rows.items[l->expected_key];
    const size_t count = row.end - row.first;
    TRY(find_active(l, x, error));
    *goes_on = l->expected_key != TD_END && l->active.count == count;
    if (!*goes_on) return TD_OK;
    RESERVE(&l->arena, l->held, count);
    for (size_t i = 0; i < count; i++)
        l->held.items[i] =
            (td_feature){f->indices.items[row.first + i], f->values.items[row.first + i]};
    if (memcmp(l->held.items, l->active.items, count * sizeof(td_feature)) == 0) return TD_OK;
    qsort(l->held.items, count, sizeof(td_feature), by_index);
    qsort(l->active.items, count, sizeof(td_feature), by_index);
    *goes_on = memcmp(l->held.items, l->active.items, count * sizeof(td_feature)) == 0;
    return TD_OK;
}

td_status td_learner_feed_features(td_learner *l, const td_feature_transition *t, double rho,
                                   td_error *error) {
    const bool terminates = t->ending == TD_TERMINATED;
    TRY(check_vector(l, t->x, error));
    if (!terminates) TRY(check_vector(l, t->next, error));
    REFUSE_IF(!isfinite(t->reward), "the reward is %g; it must be finite", t->reward);
    REFUSE_IF(!(rho >= 0 && isfinite(rho)), "the ratio is %g; it must be finite and at least 0",
              rho);
    REFUSE_IF(l->method->needs_pi && !(t->probability >= 0 && t->probability <= 1 &&
                                       (t->probability > 0) == (rho > 0)),
              "%s needs the action's probability under the target; set `probability` to it",
              l->method->name);
    if (rho != 1) TRY(td_check_off_policy(&l->setting, error));

    td_step step = {(uint32_t)l->expected_key, TD_END, t->reward};
    bool goes_on = false;
    TRY(goes_on_from(l, t->x, &goes_on, error));
    if (!goes_on) {
        TRY(td_cut_episode(&l->learners, error));
        td_free_slots(&l->slots);
        TRY(lend_key(l, t->x, &step.x, error));
    }
    if (!terminates) TRY(lend_key(l, t->next, &step.next, error));
    l->expected_key = t->ending == TD_RUNNING ? step.next : TD_END;
    l->steps++;
    return td_learn_step(&l->learners, step, &(td_ratio){rho, t->probability}, t->ending == TD_CUT,
                         NULL, &(double){0}, error);
}

td_status td_learner_value_of(td_learner *l, td_vector x, double *value, td_error *error) {
    TRY(check_vector(l, x, error));
    TRY(put_in_slot(l, TD_SPARE_SLOT, x, error));
    TRY(td_solve_batches(&l->learners, error));
    *value = td_first_value(&l->learners, td_slot_key(&l->slots, TD_SPARE_SLOT));
    return TD_OK;
}
