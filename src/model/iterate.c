/* BiCGSTAB (van der Vorst, 1992) with refinement in long double, and a proof of its error.
 *
 * The matrix A has a non-negative inverse, so no error is larger than the largest residual times
 * the longest expected stay, which is the solution for a reward of 1 everywhere. */
#include "base/number.h"
#include "model/matrix.h"

#include <math.h>
#include <string.h>
#include <tdpredict/random.h>

enum { ROUNDS = 12, MOST_ITERATIONS = 2000, TRIAL_ITERATIONS = 100 };

/* Where every row leaks this much, that alone bounds the stay. */
static const double AMPLE_LEAK = 1e-3;

typedef struct {
    const td_matrix *matrix;
    double *residual, *correction, *shadow, *p, *v, *t; /* [size] */
    long double *x, *product;
    bool is_trial;
} solver;

static void add_scaled(size_t size, double *sum, double scale, const double *x) {
    for (size_t i = 0; i < size; i++) sum[i] += scale * x[i];
}

/* Finds a correction that shrinks the residual by the factor `goal`. Gives false if it runs out
 * of iterations. */
static bool correct(const solver *s, double goal, td_rng *rng) {
    const size_t n = s->matrix->size;
    double *r = s->residual;
    for (size_t i = 0; i < n; i++) s->shadow[i] = td_random_unit(rng);
    memset(s->correction, 0, n * sizeof *s->correction);
    memcpy(s->p, r, n * sizeof *r);
    const double enough = goal * goal * td_dot(n, r, r);
    double rho = td_dot(n, s->shadow, r);
    for (int iteration = 0; td_dot(n, r, r) > enough; iteration++) {
        if (iteration == (s->is_trial ? TRIAL_ITERATIONS : MOST_ITERATIONS)) return false;
        td_multiply(s->matrix, s->p, s->v);
        const double alpha = rho / td_dot(n, s->shadow, s->v);
        if (!isfinite(alpha)) return true;
        add_scaled(n, s->correction, alpha, s->p);
        add_scaled(n, r, -alpha, s->v);

        td_multiply(s->matrix, r, s->t);
        const double omega = td_dot(n, s->t, r) / td_dot(n, s->t, s->t);
        if (!isnormal(omega)) return true;
        add_scaled(n, s->correction, omega, r);
        add_scaled(n, r, -omega, s->t);

        const double next_rho = td_dot(n, s->shadow, r), beta = next_rho / rho * alpha / omega;
        for (size_t i = 0; i < n; i++) s->p[i] = r[i] + beta * (s->p[i] - omega * s->v[i]);
        rho = next_rho;
    }
    return true;
}

typedef struct {
    double residual, value;
} extremes;

static extremes measure(const solver *s, const double *reward) {
    extremes largest = {0, 0};
    td_multiply_finely(s->matrix, s->x, s->product);
    for (size_t i = 0; i < s->matrix->size; i++) {
        const long double sum = (reward ? reward[i] : 1) - s->product[i];
        s->residual[i] = (double)sum;
        largest.residual = isfinite(sum) ? fmax(largest.residual, fabs((double)sum)) : INFINITY;
        largest.value = fmax(largest.value, fabs((double)s->x[i]));
    }
    return largest;
}

/* Solves from 0 until the residual is at most absolute + relative * the largest value. */
static extremes refine(const solver *s, const double *reward, double absolute, double relative) {
    const size_t n = s->matrix->size;
    td_rng rng = {0};
    for (size_t i = 0; i < n; i++) s->x[i] = 0;
    extremes now = measure(s, reward);
    for (int round = 0; round < ROUNDS && now.residual > absolute + relative * now.value; round++) {
        const double before = now.residual;
        for (size_t i = 0; i < n; i++) s->residual[i] /= before; /* so that squares stay in range */
        if (!correct(s, absolute > 0 ? 1e-3 : 1e-8, &rng) && s->is_trial) break;
        for (size_t i = 0; i < n; i++) s->x[i] += before * s->correction[i];
        now = measure(s, reward);
        if (round > 1 && !(now.residual < before / 2)) break;
    }
    return now;
}

static td_status open_solver(td_arena *arena, const td_matrix *matrix, solver *s, td_error *error) {
    *s = (solver){.matrix = matrix};
    double **vectors[] = {&s->residual, &s->correction, &s->shadow, &s->p, &s->v, &s->t};
    for (size_t i = 0; i < COUNT_OF(vectors); i++) ALLOCATE(arena, *vectors[i], matrix->size);
    return TD_OK;
}

/* An upper bound, which is infinite if none is found. */
static double find_longest_stay(const solver *s) {
    double least_leak = 1;
    for (size_t i = 0; i < s->matrix->size; i++) least_leak = fmin(least_leak, s->matrix->leak[i]);
    if (least_leak >= AMPLE_LEAK) return 1 / least_leak;
    const extremes stay = refine(s, NULL, 0.5, 0);
    return stay.residual <= 0.5 ? 2 * stay.value : INFINITY;
}

td_status td_iterate(const td_matrix *matrix, bool is_trial, double *x, bool *is_solved,
                     td_error *error) {
    SCOPED_ARENA(arena);
    solver s;
    TRY(open_solver(&arena, matrix, &s, error));
    ALLOCATE(&arena, s.x, matrix->size);
    ALLOCATE(&arena, s.product, matrix->size);
    s.is_trial = is_trial;
    *is_solved = false;
    const double longest_stay = find_longest_stay(&s);
    if (!isfinite(longest_stay)) return TD_OK;
    const extremes found = refine(&s, matrix->b, 0, 1e-14 / longest_stay);
    *is_solved = found.residual * longest_stay <= 1e-10 * found.value;
    for (size_t i = 0; *is_solved && i < matrix->size; i++) x[i] = (double)s.x[i];
    return TD_OK;
}

td_status td_iterate_roughly(const td_matrix *matrix, double *x, td_error *error) {
    SCOPED_ARENA(arena);
    solver s;
    double largest = 0;
    TRY(open_solver(&arena, matrix, &s, error));
    for (size_t i = 0; i < matrix->size; i++)
        largest = fmax(largest, fabs(x[i] *= matrix->scale[i]));
    if (largest == 0) return TD_OK;
    for (size_t i = 0; i < matrix->size; i++) s.residual[i] = x[i] / largest;
    if (!correct(&s, 1e-4, &(td_rng){0}))
        return td_fail(
            error,
            "the standard errors cannot be found, as episodes are too long; use a smaller --gamma");
    for (size_t i = 0; i < matrix->size; i++) x[i] = largest * s.correction[i];
    return TD_OK;
}
