/*     A w = b,  A = sum of x (x - gamma x'),  b = sum of R x                     (9.11), (9.12)
 *
 * A is singular until the data has touched every feature, so this repeats the solution of
 * (A + ridge I) change = b - A w, which goes where batch updating itself would. */
#include "values/least_squares.h"

#include <math.h>

enum { MOST_ROUNDS = 200 };

/* A += scale * x(row) x(column)' */
static void add_product(double *a, const td_features *f, size_t row, size_t column, double scale) {
    for (size_t i = f->first[row]; i < f->first[row + 1]; i++)
        for (size_t j = f->first[column]; j < f->first[column + 1]; j++)
            a[f->items[i].index * f->columns + f->items[j].index] +=
                scale * f->items[i].value * f->items[j].value;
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

/* Writes b - A w, and returns whether that is down to rounding. */
static bool find_residual(const double *a, const double *b, const double *w, size_t n,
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
    return isfinite(largest) && largest <= 1e-14 * magnitude + 1e-100;
}

td_status td_fit_weights(const td_system *system, const td_features *features, double *weights,
                         td_error *error) {
    SCOPED_ARENA(arena);
    const size_t n = features->columns;
    double *a = NULL, *lu = NULL, *b = NULL, *change = NULL;
    size_t *swapped_with = NULL;
    ALLOCATE(&arena, a, n * n);
    ALLOCATE(&arena, lu, n * n);
    ALLOCATE(&arena, b, n);
    ALLOCATE(&arena, change, n);
    ALLOCATE(&arena, swapped_with, n);
    for (size_t row = 0; row < system->size; row++) {
        add_product(a, features, row, row, system->leak[row]);
        for (size_t i = features->first[row]; i < features->first[row + 1]; i++)
            b[features->items[i].index] += system->reward[row] * features->items[i].value;
    }
    for (size_t i = 0; i < system->links.count; i++) {
        const td_link link = system->links.items[i];
        add_product(a, features, link.from, link.from, link.weight);
        add_product(a, features, link.from, link.to, -link.weight);
    }

    double largest = 1e-100;
    for (size_t i = 0; i < n * n; i++) largest = fmax(largest, fabs(lu[i] = a[i]));
    for (size_t i = 0; i < n; i++) lu[i * n + i] += 1e-9 * largest;
    factorise(lu, n, swapped_with);
    for (int round = 0; round < MOST_ROUNDS; round++) {
        if (find_residual(a, b, weights, n, change)) return TD_OK;
        substitute(lu, n, swapped_with, change);
        for (size_t i = 0; i < n; i++) weights[i] += change[i];
    }
    return td_fail(error, "these features and episodes have no batch fixed point; use a smaller "
                          "--gamma, or --update online");
}
