/* A is singular until the data has touched every feature, so this repeats the solution of
 * (A + ridge I) change = b - A w, which goes where batch updating itself would. Features are scaled
 * to one size first. Where some are so nearly alike that this is slow, the ridge is made smaller.
 */
#include "values/least_squares.h"

enum { MOST_ROUNDS = 50 };
static const double RIDGES[] = {1e-9, 1e-12, 1e-15};

/* Sizes of the residual, beside those of its terms. Where features depend on one another, as tiles
 * do, the rounding in the sums leaves one that no weights can remove. */
static const double ROUNDING = 1e-15, ROUNDING_IN_SUMS = 1e-11, ACCEPTABLE = 1e-6;

void td_reset_sums(td_weights *ws, const double *sums) {
    const size_t size = td_sum_count(ws->shape.count) * sizeof *sums;
    sums ? memcpy(ws->sums, sums, size) : memset(ws->sums, 0, size);
}

/* Where many features have a trace, one pass over them all is faster than picking those out. */
static void add_traces_to(double *restrict sums, const td_weights *ws, double scale) {
    const double *z = ws->z;
    const size_t count = ws->shape.count;
    scale *= *ws->fade * ws->repeats;
    if (3 * *ws->active_count > count)
        for (size_t i = 1; i < count; i++) sums[i] += scale * z[i];
    else
        for (size_t n = 0; n < *ws->active_count; n++)
            sums[ws->active[n]] += scale * z[ws->active[n]];
}

static void add_traces(const td_weights *ws, size_t column, double scale) {
    add_traces_to(ws->sums + column * ws->shape.count, ws, scale);
}

void td_add_to_a(td_weights *ws, size_t key, double scale) {
    const td_features *f = ws->shape.features;
    if (ws->error_sums) {
        add_traces_to(ws->error_sums, ws, -scale * td_value(ws, 0, key));
        return;
    }
    if (!f) {
        if (key != TD_END) add_traces(ws, key, scale);
        return;
    }
    const td_feature_row row = f->rows.items[key];
    double *sizes = ws->sums + (ws->shape.count + 1) * ws->shape.count;
    for (size_t i = row.first; i < row.end; i++) {
        const size_t index = row.offset + f->indices.items[i];
        const double value = f->values.items[i];
        add_traces(ws, index, scale * value);
        sizes[index] = fabs(value) > sizes[index] ? fabs(value) : sizes[index];
    }
}

void td_add_to_b(td_weights *ws, double scale) {
    add_traces_to(ws->error_sums ? ws->error_sums : ws->sums + ws->shape.count * ws->shape.count,
                  ws, scale);
}

/* LU decomposition in place, with partial pivoting. */
static void factorise(double *a, size_t n, size_t *swapped_with) {
    for (size_t k = 0; k < n; k++) {
        size_t pivot = k;
        for (size_t i = k + 1; i < n; i++)
            if (fabs(a[i * n + k]) > fabs(a[pivot * n + k])) pivot = i;
        swapped_with[k] = pivot;
        for (size_t j = k; j < n; j++) {
            const double held = a[k * n + j];
            a[k * n + j] = a[pivot * n + j];
            a[pivot * n + j] = held;
        }
        for (size_t i = k + 1; i < n; i++) {
            const double factor = a[i * n + k] /= a[k * n + k];
            for (size_t j = k + 1; factor != 0 && j < n; j++) a[i * n + j] -= factor * a[k * n + j];
        }
    }
}

static void substitute(const double *lu, size_t n, const size_t *swapped_with, double *x) {
    for (size_t k = 0; k < n; k++) {
        const double held = x[swapped_with[k]];
        x[swapped_with[k]] = x[k];
        x[k] = held;
        for (size_t i = k + 1; i < n; i++) x[i] -= lu[i * n + k] * held;
    }
    for (size_t k = n; k-- > 0;) {
        for (size_t j = k + 1; j < n; j++) x[k] -= lu[k * n + j] * x[j];
        x[k] /= lu[k * n + k];
    }
}

/* The scaled system, and room to solve it. */
typedef struct {
    size_t n;
    double *a, *lu, *b, *w, *change, *scales;
    size_t *swapped_with;
    double largest;         /* entry of A */
    double residual, terms; /* the largest of b - A w, and of the sums of its terms' sizes */
} equations;

/* Writes b - A w to `change`. */
static void find_residual(equations *e) {
    e->residual = e->terms = 0;
    for (size_t i = 0, n = e->n; i < n; i++) {
        double residual = e->b[i], size = fabs(residual);
        for (size_t j = 0; j < n; j++) {
            residual -= e->a[i * n + j] * e->w[j];
            size += fabs(e->a[i * n + j] * e->w[j]);
        }
        e->change[i] = residual;
        e->residual = !isfinite(size)                ? INFINITY
                      : fabs(residual) > e->residual ? fabs(residual)
                                                     : e->residual;
        e->terms = size > e->terms && isfinite(size) ? size : e->terms;
    }
}

static void factorise_with_ridge(const equations *e, double ridge) {
    const size_t n = e->n;
    memcpy(e->lu, e->a, n * n * sizeof *e->lu);
    for (size_t i = 0; i < n; i++) e->lu[i * n + i] += ridge * e->largest;
    factorise(e->lu, n, e->swapped_with);
}

/* Goes on for as long as each round at least halves the residual. */
static void improve(equations *e, double ridge) {
    const size_t n = e->n;
    factorise_with_ridge(e, ridge);
    double before = INFINITY;
    for (int round = 0;
         round < MOST_ROUNDS && e->residual > ROUNDING * e->terms && e->residual < before / 2;
         round++) {
        before = e->residual;
        substitute(e->lu, n, e->swapped_with, e->change);
        for (size_t i = 0; i < n; i++) e->w[i] += e->change[i];
        find_residual(e);
    }
}

static td_status scale_sums(td_arena *arena, const td_weights *ws, equations *e, td_error *error) {
    const size_t n = ws->shape.count;
    const double *b = ws->sums + n * n, *sizes = b + n;
    *e = (equations){n, .largest = 1e-100};
    ALLOCATE(arena, e->a, 2 * n * n + 4 * n);
    ALLOCATE(arena, e->swapped_with, n);
    e->lu = e->a + n * n;
    e->b = e->lu + n * n;
    e->w = e->b + n;
    e->change = e->w + n;
    e->scales = e->change + n;
    for (size_t i = 0; i < n; i++) e->scales[i] = sizes[i] > 0 ? 1 / sizes[i] : 1;
    for (size_t i = 0; i < n; i++) {
        e->b[i] = b[i] * e->scales[i];
        e->w[i] = ws->first[i] / e->scales[i];
        for (size_t j = 0; j < n; j++) {
            const double entry = e->a[i * n + j] =
                ws->sums[j * n + i] * e->scales[i] * e->scales[j];
            e->largest = fabs(entry) > e->largest ? fabs(entry) : e->largest;
        }
    }
    return TD_OK;
}

td_status td_solve_sums_for_each(const td_weights *ws, double *sides, size_t count,
                                 td_error *error) {
    SCOPED_ARENA(arena);
    equations e;
    TRY(scale_sums(&arena, ws, &e, error));
    factorise_with_ridge(&e, RIDGES[1]);
    for (double *x = sides; x < sides + count * e.n; x += e.n) {
        for (size_t i = 0; i < e.n; i++) x[i] *= e.scales[i];
        substitute(e.lu, e.n, e.swapped_with, x);
        for (size_t i = 0; i < e.n; i++) x[i] *= e.scales[i];
    }
    return TD_OK;
}

td_status td_solve_sums(td_weights *ws, bool *is_solved, td_error *error) {
    SCOPED_ARENA(arena);
    equations e;
    TRY(scale_sums(&arena, ws, &e, error));
    find_residual(&e);
    /* With no solution the weights grow vast, so the residual is judged by the terms at the start.
     */
    const double first_terms = e.terms;
    for (size_t i = 0; i < COUNT_OF(RIDGES) && (!i || e.residual > ROUNDING_IN_SUMS * e.terms); i++)
        improve(&e, RIDGES[i]);
    *is_solved = e.residual <= ACCEPTABLE * first_terms;
    for (size_t i = 0; i < e.n; i++) ws->w[i] = *is_solved ? e.w[i] * e.scales[i] : ws->first[i];
    return TD_OK;
}
