#include "drive/log/features.h"

#include "io/linear_files.h"

#include <strings.h>

const char *td_basis_of(const td_fitting *r, size_t setting) {
    const char *basis = r->settings.combinations[setting].basis;
    return !basis || strcasecmp(basis, td_has_points(r->log) ? "features" : "table") == 0 ? NULL
                                                                                          : basis;
}

static bool needs_features(const td_log *log, size_t state) {
    return !td_is_terminal(log, state) &&
           (td_evidence_of(log, state).left || td_evidence_of(log, state).entered);
}

/* The ranges are those of the log, or those that a saved learner has. */
static td_status place_states(const td_fitting *r, td_log_features *f, td_error *error) {
    const td_log *log = r->log;
    const size_t states = td_name_count(&log->states);
    for (size_t state = 0; state < states && !f->dimensions; state++)
        if (!td_is_terminal(log, state))
            f->dimensions =
                td_read_point(td_name(&log->states, state), (double[TD_MAX_DIMENSIONS]){0});
    ALLOCATE(r->arena, f->state_points, states * td_most(f->dimensions, 1));
    for (size_t d = 0; d < f->dimensions; d++) f->space.ranges[d] = (td_range){INFINITY, -INFINITY};
    for (size_t state = 0; state < states; state++) {
        double point[TD_MAX_DIMENSIONS], *kept = f->state_points + state * f->dimensions;
        const char *name = td_name(&log->states, state);
        const bool is_point = f->dimensions && td_read_point(name, point) == f->dimensions;
        REFUSE_IF(
            !is_point && needs_features(log, state),
            "%s has no coordinates for a basis, as the state '%.60s' is not numbers like the "
            "others, such as 13,2; name columns of numbers with --column features=HEADING, or "
            "give --basis a file of state,x1,x2...",
            log->records.name, name);
        *kept = NAN;
        for (size_t d = 0; is_point && d < f->dimensions; d++) {
            td_range *range = &f->space.ranges[d];
            kept[d] = point[d];
            if (!td_is_terminal(log, state))
                *range = (td_range){fmin(range->low, point[d]), fmax(range->high, point[d])};
        }
    }
    return TD_OK;
}

static td_status lay_basis(const td_fitting *r, const char *text, size_t actions,
                           td_log_features *f, td_error *error) {
    REFUSE_IF(f->dimensions > TD_MAX_DIMENSIONS,
              "a basis takes at most %d features, and %s has %zu; name fewer, or leave out --basis",
              TD_MAX_DIMENSIONS, r->log->records.name, f->dimensions);
    if (f->dimensions)
        memcpy(f->space.ranges, r->ranges, f->dimensions * sizeof *r->ranges);
    else
        TRY(place_states(r, f, error));
    f->space.dimensions = f->dimensions;
    td_restore_ranges(r, f->space.ranges, f->dimensions);
    TRY(td_make_basis(r->arena, text, &f->space, actions, &f->basis, error));
    ALLOCATE(r->arena, f->work, f->basis.active);
    f->slots.features = td_empty_features(f->basis.width, actions, true);
    f->slots.features.has_sizes = f->basis.kind != TD_TILES;
    return TD_OK;
}

static td_status find_log_state(const void *log, const char *name, size_t *state, td_error *error) {
    *state = td_find_name(&((const td_log *)log)->states, name, strlen(name));
    return TD_OK;
}

static td_status read_file(const td_fitting *r, const char *path, size_t actions,
                           td_log_features *f, td_error *error) {
    SCOPED_ARENA(scratch);
    const td_log *log = r->log;
    const size_t states = td_name_count(&log->states);
    td_saved listed = {0};
    bool *has_row = NULL;
    FILE *file = NULL;
    REFUSE_IF(f->dimensions,
              "--basis: '%.60s' is not for features columns; use tiles:TILINGSxTILES, "
              "fourier:ORDER, polynomial:ORDER or features",
              path);
    TRY(td_open_basis_file(&scratch, path, &file, error));
    ALLOCATE(&scratch, has_row, states);
    TRY(td_read_feature_rows(r->arena, file, path, (td_state_finder){find_log_state, log}, has_row,
                             &listed, error));
    ALLOCATE(r->arena, f->first_listed, states + 1);
    ALLOCATE(r->arena, f->listed, listed.matrix.count / 3);
    for (size_t i = 0; i < listed.matrix.count / 3; i++) {
        const double *entry = listed.matrix.items + 3 * i;
        f->listed[i] = (td_feature){(size_t)entry[1], entry[2]};
        f->first_listed[(size_t)entry[0] + 1]++;
    }
    ALLOCATE(r->arena, f->state_points, states);
    for (size_t state = 0; state < states; state++) {
        f->first_listed[state + 1] += f->first_listed[state];
        f->state_points[state] = has_row[state] ? 0 : NAN;
        if (!has_row[state] && needs_features(log, state))
            return td_fail(error, "%s has no features for state '%s'; add a row", path,
                           td_name(&log->states, state));
    }
    f->dimensions = 1;
    f->slots.features = td_empty_features(listed.names.count, actions, true);
    f->slots.features.names = listed.names.items;
    return TD_OK;
}

/* Two features that hardly vary are nearly the same feature, and least squares cannot part them. */
static td_status check_features_vary(const td_fitting *r, td_error *error) {
    const char *faint = NULL;
    size_t flat = 0;
    for (size_t d = 0; d < r->log->feature_names.count; d++) {
        const td_range range = r->ranges[d];
        if (!(range.high - range.low < 1e-3 * fmax(fabs(range.low), fabs(range.high)))) continue;
        flat++;
        if (range.high > range.low) faint = r->log->feature_names.items[d];
    }
    REFUSE_IF(
        faint && flat > 1 && !r->saved,
        "the feature '%.60s' varies by under a thousandth of its size, so its weight cannot be "
        "found; subtract a number from it, or add --basis polynomial:1",
        faint);
    return TD_OK;
}

td_status td_start_log_features(const td_fitting *r, const char *basis, const td_setting *setting,
                                td_log_features **features, td_error *error) {
    const td_log *log = r->log;
    const size_t actions =
        !r->by_pair ? 1
                    : td_most(r->saved ? r->saved->actions.count : td_name_count(&log->actions), 1);
    ALLOCATE(r->arena, *features, 1);
    td_log_features *f = *features;
    f->dimensions = log->feature_names.count;
    f->slots = (td_slots){r->arena, .span = r->rows ? SIZE_MAX : td_slots_needed(setting)};
    if (basis) {
        TRY((td_names_basis(basis) ? lay_basis : read_file)(r, basis, actions, f, error));
    } else {
        if (setting->update == TD_BATCH) TRY(check_features_vary(r, error));
        ALLOCATE(r->arena, f->listed, f->dimensions);
        f->slots.features = td_empty_features(f->dimensions, actions, true);
        f->slots.features.names = log->feature_names.items;
    }
    REFUSE_IF(f->slots.features.width > TD_MAX_FEATURE_WEIGHTS / actions,
              "the features of all %zu actions have more than %d weights; use fewer", actions,
              TD_MAX_FEATURE_WEIGHTS);
    const char **names = NULL;
    ALLOCATE(r->arena, names, actions);
    for (size_t a = 0; a < td_least(actions, td_name_count(&log->actions)) && r->by_pair; a++)
        names[a] = td_name(&log->actions, a);
    f->slots.features.action_names = *names ? names : NULL;
    ALLOCATE(r->arena, f->initial, td_weight_count(&f->slots.features));
    return td_size_slot(&f->slots, TD_SPARE_SLOT, 0, error);
}

double td_longest_log_row(const td_fitting *r, const td_log_features *f) {
    if (f->basis.evaluate) return (double)f->basis.active; /* no feature is larger than 1 */
    double longest = 0;
    for (size_t d = 0; !f->first_listed && d < f->dimensions; d++)
        longest += pow(fmax(fabs(r->ranges[d].low), fabs(r->ranges[d].high)), 2);
    for (size_t state = 0; f->first_listed && state < td_name_count(&r->log->states); state++) {
        double length = 0;
        for (size_t i = f->first_listed[state]; i < f->first_listed[state + 1]; i++)
            length += pow(f->listed[i].value, 2);
        longest = fmax(longest, length);
    }
    return fmax(longest, 1);
}

static td_status fill_slot(td_log_features *f, size_t slot, td_location at, uint32_t *key,
                           td_error *error) {
    td_features *matrix = &f->slots.features;
    const bool is_new = slot == f->slots.room.count;
    const double *point = f->state_points ? f->state_points + at.state * f->dimensions : at.point;
    *key = isnan(*point) ? TD_END : (uint32_t)td_slot_key(&f->slots, slot);
    const td_feature *items = f->listed;
    size_t count = f->basis.active;
    if (f->first_listed) {
        items += f->first_listed[at.state];
        count = f->first_listed[at.state + 1] - f->first_listed[at.state];
    } else if (!f->basis.evaluate) {
        for (size_t d = 0; d < f->dimensions; d++) f->listed[d] = (td_feature){d, point[d]};
        count = td_drop_zeros(f->listed, f->dimensions);
    }
    TRY(td_size_slot(&f->slots, slot, count, error));
    const td_feature_row row = td_slot_row(&f->slots, slot);
    if (!f->basis.evaluate)
        td_write_entries(matrix, row, items);
    else if (*key != TD_END)
        f->basis.evaluate(&f->basis, point, matrix->indices.items + row.first,
                          matrix->values.items + row.first, f->work);
    return is_new ? td_reserve_feature_keys(f->learners, matrix->rows.count, error) : TD_OK;
}

td_status td_lend_log_key(td_log_features *f, td_location at, uint32_t *key, td_error *error) {
    return fill_slot(f, td_next_slot(&f->slots), at, key, error);
}

td_status td_spare_log_key(td_log_features *f, td_location at, uint32_t *key, td_error *error) {
    return fill_slot(f, TD_SPARE_SLOT, at, key, error);
}
