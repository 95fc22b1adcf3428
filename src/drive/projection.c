/* The Bellman error at each key is r - (x - gamma E[x']) . w, under the target. Its projection onto
 * the features has the squared length
 *
 *     PBE(w) = sum over q of (q . Bellman error)^2                                      (11.22)
 *
 * for any basis q of the features' span that is orthonormal under mu. Each term is a row times w,
 * less a number, so the PBE is measured as the RMS error is. A table's basis is its own keys.
 */
#include "drive/projection.h"

static double dot(size_t size, const double *a, const double *b) {
    double sum = 0;
    for (size_t i = 0; i < size; i++) sum += a[i] * b[i];
    return sum;
}

/* A feature is left out if all but this much of it lies in the span of those before. */
static const double DEPENDENT = 1e-10;
static const double MOST_WORK = 2e10, MOST_NUMBERS = 3e7;

typedef struct {
    td_arena *arena;
    td_features *rows;
    td_doubles targets, shares;
    VECTOR(uint32_t) keys;
} terms;

/* Adds a term of `count` entries, for the caller to fill in. */
static td_status add_term(terms *t, size_t count, double target, double share, td_feature_row *row,
                          td_error *error) {
    TRY(td_add_entries(t->arena, t->rows, count, row, error));
    row->offset = 0;
    PUSH(t->arena, t->keys, (uint32_t)t->keys.count);
    PUSH(t->arena, t->rows->rows, *row);
    PUSH(t->arena, t->targets, target);
    PUSH(t->arena, t->shares, share);
    return TD_OK;
}

static double target_probability(const td_move *move) {
    return move->probability * move->ratio.rho;
}

static td_status add_table_terms(terms *t, const td_setup *setup, td_error *error) {
    const td_move *move = setup->moves.items, *end = move + setup->moves.count;
    while (move < end) {
        const td_move *first = move;
        double reward = 0;
        for (; move < end && move->step.x == first->step.x; move++)
            reward += target_probability(move) * move->step.reward;
        td_feature_row row;
        TRY(add_term(t, 1 + (size_t)(move - first), reward, setup->time_shares[first->step.x], &row,
                     error));
        t->rows->indices.items[row.first] = first->step.x;
        for (size_t i = row.first + 1; i < row.end; i++, first++) {
            t->rows->indices.items[i] = first->step.next;
            t->rows->values.items[i] = -setup->gamma * target_probability(first);
        }
    }
    return TD_OK;
}

/* vector[i * stride] += scale * x(key)[i] */
static void add_features(const td_features *f, size_t key, double scale, double *vector,
                         size_t stride) {
    const td_feature_row row = f->rows.items[key];
    for (size_t i = row.first; i < row.end; i++)
        vector[(row.offset + f->indices.items[i]) * stride] += scale * f->values.items[i];
}

/* Gram and Schmidt's method, twice over to keep its digits. It moves the basis to the front of the
 * `count` columns, and returns its size. */
static size_t orthonormalise(double *columns, size_t count, size_t length) {
    size_t rank = 0;
    for (size_t j = 0; j < count; j++) {
        double *q = memmove(columns + rank * length, columns + j * length, length * sizeof *q);
        const double before = sqrt(dot(length, q, q));
        for (size_t k = 0; before > 0 && k < 2 * rank; k++) {
            const double *earlier = columns + k % rank * length, along = dot(length, earlier, q);
            for (size_t i = 0; along != 0 && i < length; i++) q[i] -= along * earlier[i];
        }
        const double norm = sqrt(dot(length, q, q));
        if (!(norm > DEPENDENT * before)) continue;
        for (size_t i = 0; i < length; i++) q[i] /= norm;
        rank++;
    }
    return rank;
}

static td_status add_projected_terms(terms *t, const td_setup *setup, const td_features *f,
                                     td_error *error) {
    SCOPED_ARENA(scratch);
    const size_t keys = setup->keys, count = td_weight_count(f);
    const double numbers = (double)keys * (double)count;
    REFUSE_IF(numbers > MOST_NUMBERS || numbers * (double)td_least(keys, count) > MOST_WORK / 4,
              "%zu weights on %zu values are too many to project onto; use fewer features, or "
              "--measure rmsve",
              count - 1, keys - 1);
    double *columns = NULL, *bellman = NULL,
           *rewards = NULL; /* by weight and key, times sqrt(mu) */
    ALLOCATE(&scratch, columns, count * keys);
    ALLOCATE(&scratch, bellman, count * keys);
    ALLOCATE(&scratch, rewards, keys);
    for (size_t key = 1; key < keys; key++)
        add_features(f, key, sqrt(setup->time_shares[key]), columns + key, keys);
    memcpy(bellman, columns, count * keys * sizeof *bellman);
    for (const td_move *m = setup->moves.items; m < setup->moves.items + setup->moves.count; m++) {
        const double weight = sqrt(setup->time_shares[m->step.x]) * target_probability(m);
        rewards[m->step.x] += weight * m->step.reward;
        add_features(f, m->step.next, -setup->gamma * weight, bellman + m->step.x, keys);
    }
    /* With no features at all there is still a term, which is 0. */
    const size_t rank = td_most(orthonormalise(columns, count, keys), 1);
    for (const double *q = columns; q < columns + rank * keys; q += keys) {
        td_feature_row row;
        TRY(add_term(t, count, dot(keys, q, rewards), 1, &row, error));
        for (uint32_t i = 0; i < count; i++) {
            t->rows->indices.items[row.first + i] = i;
            t->rows->values.items[row.first + i] = dot(keys, q, bellman + i * keys);
        }
    }
    return TD_OK;
}

td_status td_gauge_bellman_error(td_arena *arena, const td_setup *setup,
                                 const td_features *features, td_gauge *gauge, td_error *error) {
    terms t = {.arena = arena};
    ALLOCATE(arena, t.rows, 1);
    *t.rows = (td_features){.actions = 1, .has_sizes = true};
    TRY(features ? add_projected_terms(&t, setup, features, error)
                 : add_table_terms(&t, setup, error));
    *gauge = (td_gauge){t.targets.items, t.keys.items, t.keys.count, .shares = t.shares.items,
                        .rows = t.rows};
    return TD_OK;
}
