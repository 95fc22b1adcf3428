#include "drive/log/errors.h"

#include "base/threads.h"
#include "drive/log/features.h"
#include "drive/log/model.h"
#include "values/least_squares.h"

/* With k groups, an error is itself uncertain by 1 / sqrt(2 k). Small fits can afford many. */
enum { FEWEST_GROUPS = 32, MOST_GROUPS = 4096, MOST_GROUP_NUMBERS = 1 << 22, LEAST_WORK = 1 << 24 };
enum { MOST_BLOCKS = 100 };
static const double ONE_UNIT = 1 + 1e-9;

struct td_errors {
    size_t size, groups;
    td_system system;
    const td_weights *sums; /* in place of the system, for features */
    double *moves;          /* [groups][size] */
    double *variances;      /* [size]; for features, the covariances, [size][size] */
};

typedef struct {
    uint64_t last; /* unit, plus one */
    double count;
} key_units;

struct td_units {
    td_fitted *fitted;
    td_log_model *model;
    td_errors *errors; /* [settings] */
    size_t settings;
    uint64_t unit; /* at hand, counted from 1 */
    double weight; /* its own */
    key_units *of_key;
};

/* Splits the log into independent units: episodes, separate samples, or blocks of a stream. */
typedef struct {
    td_fitting *fitting;
    uint64_t begun, block_length, length;
    bool are_rows, is_open;
    double factor, total_weight;
} unit_splitter;

void td_expect_unit(const td_units *u, size_t key) { __builtin_prefetch(&u->of_key[key], 1); }

void td_count_units(td_units *u, const td_step *steps, size_t count) {
    for (size_t t = 0; t < count; t++) {
        key_units *seen = &u->of_key[steps[t].x];
        seen->count += kept_if(seen->last != u->unit, u->weight);
        seen->last = u->unit;
    }
}

static double random_sign(uint64_t number) {
    return td_random_bits(&(td_rng){td_hash(0, &number, sizeof number)}) >> 63 ? 1 : -1;
}

void td_sum_into_unit(td_units *u, uint64_t unit, double weight) {
    if (unit == u->unit) return;
    u->unit = unit;
    u->weight = weight;
    for (size_t i = 0; i < u->settings; i++) {
        const td_errors *e = &u->errors[i];
        double *sums = e->moves + (unit - 1) % e->groups * e->size;
        if (u->model)
            u->model->error_sums = sums;
        else
            td_sum_errors(&u->fitted[i].learners, sums);
    }
}

/* Counts a step into the unit at hand, and gives whether the next step belongs there too. */
static bool goes_on(unit_splitter *c, const td_logged *step) {
    c->length++;
    return step->ending == TD_RUNNING && !c->are_rows && c->length != c->block_length;
}

static td_status sum_block(void *data, const td_logged *steps, size_t count, td_error *error) {
    unit_splitter *c = data;
    for (const td_logged *step = steps, *end = NULL; step < steps + count; step = end) {
        end = step + 1;
        if (step->is_last_state || step->weight == 0) continue;
        if (!c->is_open) {
            /* A weight is that many independent repeats, whose variances add up. */
            c->factor = random_sign(++c->begun) * sqrt(step->weight);
            c->total_weight += step->weight;
            c->length = 0;
        }
        c->is_open = goes_on(c, step);
        while (c->is_open && end < steps + count) c->is_open = goes_on(c, end++);
        TRY(td_feed_rows(c->fitting, step, (size_t)(end - step), c->factor, c->begun, error));
    }
    return TD_OK;
}

static td_status open_errors(td_fitting *r, size_t setting, uint64_t units, td_errors *e,
                             td_error *error) {
    const td_method_state *m = r->fitted[setting].learners.methods.items;
    if (r->model)
        e->system = r->model->system;
    else if (m->batch)
        TRY(td_batch_system(r->arena, m->batch, m->weights->w, r->keys.count, &e->system, error));
    else
        e->sums = m->weights;
    e->size = e->sums ? e->sums->shape.count : e->system.size;
    const size_t work = e->sums ? e->size * e->size
                                : e->size + e->system.links.count + e->system.paths.count,
                 affordable =
                     td_least(MOST_GROUP_NUMBERS / e->size, td_most(LEAST_WORK, r->steps) / work);
    e->groups = td_least(units + (r->model ? r->keys.count : 0),
                         td_most(FEWEST_GROUPS, td_least(affordable, MOST_GROUPS)));
    ALLOCATE(r->arena, e->moves, e->groups * e->size);
    ALLOCATE(r->arena, e->variances, e->sums ? e->size * e->size : e->size);
    return TD_OK;
}

/* Errors are taken from a mean that was fitted to them, so they are too small by this factor. */
static double correction(double units) { return units > ONE_UNIT ? sqrt(units / (units - 1)) : 1; }

static td_status solve_moves(void *errors, td_error *error) {
    td_errors *e = errors;
    return e->sums ? td_solve_sums_for_each(e->sums, e->moves, e->groups, error)
                   : td_solve_for_each(&e->system, e->moves, e->groups, error);
}

/* How many units show a weight or a node. A state's node is shown by those of its policy's pairs.
 */
static td_status count_units(td_arena *arena, const unit_splitter *c, const td_units *u,
                             const td_errors *e, double **counts, td_error *error) {
    const td_fitting *r = c->fitting;
    ALLOCATE(arena, *counts, e->size);
    for (size_t i = 0; i < e->size; i++)
        (*counts)[i] = e->sums || i >= r->keys.count ? c->total_weight : u->of_key[i].count;
    for (size_t key = 1; r->model && key < r->keys.count; key++) {
        double *of_state = &(*counts)[r->model->first_state + r->keys.items[key].state];
        if (r->model->policy[key] > 0) *of_state = fmin(*of_state, u->of_key[key].count);
    }
    return TD_OK;
}

/* One visit shows nothing of a pair's spread, yet a policy may lean on it alone. Such a pair is
 * given the mean squared error of the others. The spread of all their values counts as one more of
 * those, so that a small log does not pass for certain. Each guess is a unit after the real ones.
 */
static void guess_lone_errors(const unit_splitter *c, const double *counts, const td_errors *e) {
    const td_fitting *r = c->fitting;
    double squares = 0, visits = 1, pairs = 0, sum = 0, squared_values = 0;
    for (size_t key = 1; key < r->keys.count; key++) {
        const double value = counts[key] > 0 ? r->model->values[key] : 0;
        pairs += counts[key] > 0;
        sum += value;
        squared_values += value * value;
        visits += counts[key] > ONE_UNIT ? r->visits.items[key] : 0;
    }
    for (const double *move = e->moves; move < e->moves + e->groups * e->size; move += e->size)
        for (size_t key = 1; key < r->keys.count; key++)
            squares += counts[key] > ONE_UNIT ? move[key] * move[key] : 0;
    const double variance =
        (squares + fmax(0, squared_values - sum * sum / pairs) / pairs) / visits;
    for (size_t key = 1; key < r->keys.count; key++)
        if (counts[key] > 0 && counts[key] <= ONE_UNIT)
            e->moves[(c->begun + key) % e->groups * e->size + key] +=
                random_sign(~key) * sqrt(variance * r->visits.items[key]);
}

static td_status close_errors(const unit_splitter *c, const td_units *u, td_errors *e,
                              td_error *error) {
    SCOPED_ARENA(arena);
    const size_t n = e->size;
    double *counts = NULL, *factors = NULL;
    TRY(count_units(&arena, c, u, e, &counts, error));
    ALLOCATE(&arena, factors, n);
    for (size_t i = 0; i < n; i++) factors[i] = correction(counts[i]);
    for (double *move = e->moves; move < e->moves + e->groups * n; move += n)
        for (size_t i = 0; i < n; i++) move[i] *= factors[i];
    if (c->fitting->model) guess_lone_errors(c, counts, e);
    TRY(td_share_tasks(c->fitting->threads, solve_moves, e, error));
    for (const double *move = e->moves; move < e->moves + e->groups * n; move += n)
        for (size_t i = 0; i < n; i++) {
            for (size_t j = 0; e->sums && j < n; j++) e->variances[i * n + j] += move[i] * move[j];
            if (!e->sums) e->variances[i] += move[i] * move[i];
        }
    for (size_t i = 0; i < n; i++) {
        /* The sums end with each feature's size, which is 0 if no row had that feature. */
        const bool is_unused = e->sums && e->sums->sums[(n + 1) * n + i] == 0;
        if (counts[i] <= ONE_UNIT || is_unused) e->variances[e->sums ? i * n + i : i] = NAN;
    }
    td_release(c->fitting->arena, e->moves);
    return TD_OK;
}

/* A return that waits for the end of a stream cannot be shared out among its blocks. */
static size_t count_waiting_settings(const td_fitting *r) {
    size_t count = 0;
    for (size_t i = 0; i < r->settings.count; i++) {
        const td_target target = td_method_of(&r->settings.items[i])->target;
        count += target == TD_RETURN || target == TD_FIRST_VISIT_RETURN;
    }
    return count;
}

td_status td_find_standard_errors(td_fitting *r, td_error *error) {
    td_units u = {r->fitted, r->model, .settings = r->settings.count};
    unit_splitter c = {r, .are_rows = td_holds_samples(r->log)};
    uint64_t units = c.are_rows ? r->steps : r->episodes;
    const size_t waiting = count_waiting_settings(r);
    if (!c.are_rows && td_is_stream(r) && waiting < r->settings.count) {
        REFUSE_IF(waiting,
                  "Monte Carlo has no standard error on one long stream; leave it out of --method");
        c.block_length =
            td_divide_up(r->steps, td_least((size_t)sqrt((double)r->steps), MOST_BLOCKS));
        units += MOST_BLOCKS;
    }
    ALLOCATE(r->arena, u.errors, r->settings.count);
    ALLOCATE(r->arena, u.of_key, r->keys.count);
    for (size_t i = 0; i < r->settings.count; i++)
        TRY(open_errors(r, i, units, &u.errors[i], error));
    r->units = &u;
    td_status status = td_visit_blocks(r, sum_block, &c, error);
    if (status == TD_OK) status = td_learn_stretches(r, true, error);
    r->units = NULL;
    TRY(status);
    for (size_t i = 0; i < r->settings.count; i++) {
        if (!r->model) td_sum_errors(&r->fitted[i].learners, NULL);
        if (u.errors[i].system.paths.count) /* summing may have moved them */
            u.errors[i].system.paths = td_batch_paths(r->fitted[i].learners.methods.items->batch);
        TRY(close_errors(&c, &u, &u.errors[i], error));
        *(r->model ? &r->model->errors : &r->fitted[i].errors) = &u.errors[i];
    }
    return TD_OK;
}

double td_standard_error_of(const td_errors *e, const td_features *f, size_t key) {
    if (!f) return key < e->size ? sqrt(e->variances[e->sums ? key * e->size + key : key]) : NAN;
    const td_feature_row row = f->rows.items[key];
    double variance = 0;
    for (size_t i = row.first; i < row.end; i++) {
        const double *covariances =
            e->variances + (row.offset + f->indices.items[i]) * e->size + row.offset;
        for (size_t j = row.first; j < row.end; j++)
            variance += f->values.items[i] * f->values.items[j] * covariances[f->indices.items[j]];
    }
    return variance < 0 ? 0 : sqrt(variance);
}
