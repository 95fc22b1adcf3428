/* A is singular until the data has touched every feature, so this repeats the solution of
 * (A + ridge I) change = b - A w, which goes where batch updating itself would. */
#include "values/least_squares.h"

enum { MOST_ROUNDS = 200 };

/* Sizes of the residual, beside those of its terms. Where features depend on one another, as tiles
 * do, the rounding in the sums leaves one that no weights can remove. */
static const double ROUNDING = 1e-14, ROUNDING_IN_SUMS = 1e-10, ACCEPTABLE = 1e-8;

void td_reset_sums(td_weights *ws, const double *sums) {
    const size_t size = td_sum_count(ws->shape.count) * sizeof *sums;
    sums ? memcpy(ws->sums, sums, size) : memset(ws->sums, 0, size);
}

static void add_traces(const td_weights *ws, size_t column, double scale) {
    double *sums = ws->sums + column * ws->shape.count;
    scale *= *ws->fade;
    for (size_t n = 0; n < *ws->active_count; n++)
        sums[ws->active[n]] += scale * ws->z[ws->active[n]];
}

void td_add_to_a(td_weights *ws, size_t key, double scale) {
    const td_features *f = ws->shape.features;
    if (!f) {
        if (key != TD_END) add_traces(ws, key, scale);
        return;
    }
    const td_feature_row row = f->rows.items[key];
    for (size_t i = row.first; i < row.end; i++)
        add_traces(ws, row.offset + f->indices.items[i], scale * f->values.items[i]);
}

void td_add_to_b(td_weights *ws, double scale) { add_traces(ws, ws->shape.count, scale); }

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

/* Writes b - A w, and returns its size beside those of its terms. */
static double find_residual(const double *a, const double *b, const double *w, size_t n,
                            double *residual) {
    double largest = 0, magnitude = 0;
    for (size_t i = 0; i < n; i++) {
        double size = fabs(residual[i] = b[i]);
        for (size_t j = 0; j < n; j++) {
            residual[i] -= a[i * n + j] * w[j];
            size += fabs(a[i * n + j] * w[j]);
        }
        largest = isfinite(size) ? fmax(largest, fabs(residual[i])) : INFINITY;
        magnitude = fmax(magnitude, size);
    }
    return largest < 1e-100 ? 0 : isfinite(largest) ? largest / magnitude : INFINITY;
}

td_status td_solve_sums(td_weights *ws, td_error *error) {
    SCOPED_ARENA(arena);
    const size_t n = ws->shape.count;
    const double *b = ws->sums + n * n;
    double *weights = ws->w, *a = NULL;
    size_t *swapped_with = NULL;
    ALLOCATE(&arena, a, 2 * n * n + n);
    ALLOCATE(&arena, swapped_with, n);
    double *lu = a + n * n, *change = lu + n * n, largest = 1e-100;
    for (size_t i = 0; i < n; i++)
        for (size_t j = 0; j < n; j++) {
            lu[i * n + j] = a[i * n + j] = ws->sums[j * n + i];
            largest = fabs(a[i * n + j]) > largest ? fabs(a[i * n + j]) : largest;
        }
    for (size_t i = 0; i < n; i++) lu[i * n + i] += 1e-9 * largest;
    factorise(lu, n, swapped_with);
    double residual = find_residual(a, b, weights, n, change), before = INFINITY;
    for (int round = 0; round < MOST_ROUNDS && residual > ROUNDING; round++) {
        if (residual < ROUNDING_IN_SUMS && residual > 0.9 * before) break;
        substitute(lu, n, swapped_with, change);
        for (size_t i = 0; i < n; i++) weights[i] += change[i];
        before = residual;
        residual = find_residual(a, b, weights, n, change);
    }
    if (residual <= ACCEPTABLE) return TD_OK;
    return td_fail(error, "these features and episodes have no batch fixed point; use a smaller "
                          "--gamma, or learn online by td");
}
