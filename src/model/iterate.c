/* BiCGSTAB (van der Vorst, 1992) with refinement in wide numbers, and a proof of its error.
 *
 * The matrix A has a non-negative inverse, so no error is larger than the largest residual times
 * the longest expected stay, which is the solution for a reward of 1 everywhere. */
#include "base/threads.h"
#include "model/matrix.h"

#include <math.h>
#include <string.h>
#include <tdpredict/random.h>

enum { ROUNDS = 12, MOST_ITERATIONS = 2000 };

/* After a start, a trial must gain a digit in every so many iterations. */
enum { TRIAL_START = 12, TRIAL_ITERATIONS_PER_DIGIT = 8 };

/* Where every row leaks this much, that alone bounds the stay. */
static const double AMPLE_LEAK = 1e-3;

typedef struct {
    const td_matrix *matrix;
    double *residual, *correction, *shadow, *p, *v, *t; /* [size] */
    td_wide *x, *product;
    bool is_trial;
} solver;

/* The steps of an iteration, each for a block of rows. */
typedef struct {
    const solver *solver;
    double alpha, beta, omega;
    const double *a, *b;
} step;

/* Gives a . b and a . a */
static td_two_numbers dot(const void *data, size_t from, size_t to) {
    const step *s = data;
    td_two_numbers sums = {0, 0};
    for (size_t i = from; i < to; i++) {
        sums.first += s->a[i] * s->b[i];
        sums.second += s->a[i] * s->a[i];
    }
    return sums;
}

static td_two_numbers step_along_p(const void *data, size_t from, size_t to) {
    const solver *s = ((const step *)data)->solver;
    const double alpha = ((const step *)data)->alpha;
    for (size_t i = from; i < to; i++) s->residual[i] -= alpha * s->v[i];
    return (td_two_numbers){0, 0};
}

/* Gives residual . shadow and residual . residual */
static td_two_numbers step_along_residual(const void *data, size_t from, size_t to) {
    const step by = *(const step *)data;
    const solver *s = by.solver;
    for (size_t i = from; i < to; i++) {
        s->correction[i] += by.alpha * s->p[i] + by.omega * s->residual[i];
        s->residual[i] -= by.omega * s->t[i];
    }
    return dot(&(step){.a = s->residual, .b = s->shadow}, from, to);
}

static td_two_numbers turn_p(const void *data, size_t from, size_t to) {
    const step by = *(const step *)data;
    const solver *s = by.solver;
    for (size_t i = from; i < to; i++)
        s->p[i] = s->residual[i] + by.beta * (s->p[i] - by.omega * s->v[i]);
    return (td_two_numbers){0, 0};
}

static bool gives_up(const solver *s, int iteration, double shrinkage) {
    const double digits = -log10(shrinkage);
    return s->is_trial ? iteration > TRIAL_START + TRIAL_ITERATIONS_PER_DIGIT * digits
                       : iteration == MOST_ITERATIONS;
}

/* Finds a correction that shrinks the residual by the factor `goal`. Gives false if it runs out
 * of iterations. */
static bool correct(const solver *s, double goal, td_rng *rng) {
    const size_t n = s->matrix->size;
    for (size_t i = 0; i < n; i++) s->shadow[i] = td_random_unit(rng);
    memset(s->correction, 0, n * sizeof *s->correction);
    memcpy(s->p, s->residual, n * sizeof *s->p);
    const td_two_numbers start = td_sum_blocks(n, dot, &(step){.a = s->residual, .b = s->shadow});
    double rho = start.first, shrinkage = 1;
    for (int iteration = 0; shrinkage > goal; iteration++) {
        if (gives_up(s, iteration, shrinkage)) return false;
        step by = {.solver = s};
        td_multiply(s->matrix, s->p, s->v);
        by.alpha = rho / td_sum_blocks(n, dot, &(step){.a = s->v, .b = s->shadow}).first;
        if (!isfinite(by.alpha)) return true;
        td_sum_blocks(n, step_along_p, &by);

        td_multiply(s->matrix, s->residual, s->t);
        const td_two_numbers t = td_sum_blocks(n, dot, &(step){.a = s->t, .b = s->residual});
        by.omega = isnormal(t.first / t.second) ? t.first / t.second : 0;
        const td_two_numbers now = td_sum_blocks(n, step_along_residual, &by);
        if (by.omega == 0) return true;

        by.beta = now.first / rho * by.alpha / by.omega;
        td_sum_blocks(n, turn_p, &by);
        rho = now.first;
        shrinkage = fmin(shrinkage, sqrt(now.second / start.second));
    }
    return true;
}

typedef struct {
    double residual, value;
} extremes;

/* Finds the residual from the product. With no rewards in `a`, each is 1. */
static td_two_numbers measure_rows(const void *data, size_t from, size_t to) {
    const solver *s = ((const step *)data)->solver;
    const double *reward = ((const step *)data)->a;
    extremes largest = {0, 0};
    for (size_t i = from; i < to; i++) {
        s->residual[i] = -td_narrow(td_wide_plus(s->product[i], reward ? -reward[i] : -1));
        const double size = fabs(s->residual[i]), value = fabs(s->x[i].high);
        if (!(size <= largest.residual)) largest.residual = isnan(size) ? INFINITY : size;
        if (value > largest.value) largest.value = value;
    }
    return (td_two_numbers){largest.residual, largest.value};
}

static extremes measure(const solver *s, const double *reward) {
    const td_two_numbers largest =
        td_largest_of_blocks(s->matrix->size, measure_rows, &(step){s, .a = reward});
    return (extremes){largest.first, largest.second};
}

/* Solves from 0 until the residual is at most absolute + relative * the largest value. */
static extremes refine(const solver *s, const double *reward, double absolute, double relative) {
    const size_t n = s->matrix->size;
    td_rng rng = {0};
    for (size_t i = 0; i < n; i++) s->x[i] = s->product[i] = (td_wide){0, 0};
    extremes now = measure(s, reward);
    for (int round = 0; round < ROUNDS && now.residual > absolute + relative * now.value; round++) {
        /* One round in double precision is good for about thirteen digits. */
        const double before = now.residual,
                     goal = fmax(absolute > 0 ? 1e-3 : relative * now.value / before / 4, 1e-13);
        for (size_t i = 0; i < n; i++) s->residual[i] /= before; /* so that squares stay in range */
        if (!correct(s, goal, &rng) && s->is_trial) break;
        for (size_t i = 0; i < n; i++) s->x[i] = td_wide_plus(s->x[i], before * s->correction[i]);
        td_multiply_finely(s->matrix, s->x, s->product);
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

/* The size of the terms that make up a row's value. */
static double terms_of(const solver *s, size_t row) {
    const td_matrix *m = s->matrix;
    double terms = fabs(m->b[row]);
    for (size_t k = m->first[row]; k < m->first[row + 1]; k++)
        terms += m->weight[k] * fabs(s->x[m->to[k]].high);
    return terms;
}

static double find_smallest_terms(const solver *s) {
    double smallest = INFINITY;
    for (size_t row = 0; row < s->matrix->size; row++) {
        const double terms = terms_of(s, row);
        if (terms > 0 && terms < smallest) smallest = terms;
    }
    return smallest;
}

/* Terms that cancel to within the error have cancelled, as in the middle of a symmetric walk. */
static double value_of(const solver *s, size_t row, double largest_error) {
    const double value = td_narrow(s->x[row]);
    return fabs(value) <= largest_error && fabs(value) < 1e-9 * terms_of(s, row) ? 0 : value;
}

td_status td_iterate(const td_matrix *matrix, td_iteration kind, double *x, bool *is_solved,
                     td_error *error) {
    SCOPED_ARENA(arena);
    solver s;
    TRY(open_solver(&arena, matrix, &s, error));
    ALLOCATE(&arena, s.x, matrix->size);
    ALLOCATE(&arena, s.product, matrix->size);
    s.is_trial = kind != TD_LAST_RESORT;
    *is_solved = false;
    const double longest_stay = find_longest_stay(&s);
    if (!isfinite(longest_stay)) return TD_OK;
    const extremes found = refine(&s, matrix->b, 0, 5e-13 / longest_stay);
    const double largest_error = found.residual * longest_stay;
    *is_solved = largest_error <= 1e-10 * found.value &&
                 (kind != TD_STRICT_TRIAL || largest_error <= 5e-10 * find_smallest_terms(&s));
    for (size_t i = 0; *is_solved && i < matrix->size; i++) x[i] = value_of(&s, i, largest_error);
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
