/* BiCGSTAB (van der Vorst, 1992) with refinement in long double, and a proof of its error.
 *
 * The matrix A has a non-negative inverse, so no error is larger than the largest residual times
 * the longest expected stay, which is the solution for a reward of 1 everywhere. */
#include "model/system.h"

#include <math.h>
#include <string.h>
#include <tdpredict/random.h>

enum { ROUNDS = 12, MOST_ITERATIONS = 2000 };

typedef struct {
    const td_system *system;
    double *residual, *correction, *shadow, *p, *v, *t; /* [size] */
    long double *x;
} solver;

static void multiply(const td_system *system, const double *x, double *product) {
    const td_link *link = system->links.items, *end = link + system->links.count;
    for (size_t i = 0; i < system->size; i++) {
        double sum = x[i];
        for (; link < end && link->from == i; link++) sum -= link->weight * x[link->to];
        product[i] = sum;
    }
}

static double dot(size_t size, const double *a, const double *b) {
    double sum = 0;
    for (size_t i = 0; i < size; i++) sum += a[i] * b[i];
    return sum;
}

static void add_scaled(size_t size, double *sum, double scale, const double *x) {
    for (size_t i = 0; i < size; i++) sum[i] += scale * x[i];
}

/* Finds a correction that shrinks the residual by the factor `goal`, if it can. */
static void correct(const solver *s, double goal, td_rng *rng) {
    const size_t n = s->system->size;
    double *r = s->residual;
    for (size_t i = 0; i < n; i++) s->shadow[i] = td_random_unit(rng);
    memset(s->correction, 0, n * sizeof *s->correction);
    memcpy(s->p, r, n * sizeof *r);
    const double enough = goal * goal * dot(n, r, r);
    double rho = dot(n, s->shadow, r);
    for (int iteration = 0; iteration < MOST_ITERATIONS && dot(n, r, r) > enough; iteration++) {
        multiply(s->system, s->p, s->v);
        const double alpha = rho / dot(n, s->shadow, s->v);
        if (!isfinite(alpha)) return;
        add_scaled(n, s->correction, alpha, s->p);
        add_scaled(n, r, -alpha, s->v);

        multiply(s->system, r, s->t);
        const double omega = dot(n, s->t, r) / dot(n, s->t, s->t);
        if (!isnormal(omega)) return;
        add_scaled(n, s->correction, omega, r);
        add_scaled(n, r, -omega, s->t);

        const double next_rho = dot(n, s->shadow, r), beta = next_rho / rho * alpha / omega;
        for (size_t i = 0; i < n; i++) s->p[i] = r[i] + beta * (s->p[i] - omega * s->v[i]);
        rho = next_rho;
    }
}

typedef struct {
    double residual, value;
} extremes;

static extremes measure(const solver *s, const double *reward) {
    const td_link *link = s->system->links.items, *end = link + s->system->links.count;
    extremes largest = {0, 0};
    for (size_t i = 0; i < s->system->size; i++) {
        long double sum = (reward ? reward[i] : 1) - s->system->leak[i] * s->x[i];
        for (; link < end && link->from == i; link++)
            sum += link->weight * (s->x[link->to] - s->x[i]);
        s->residual[i] = (double)sum;
        largest.residual = isfinite(sum) ? fmax(largest.residual, fabs((double)sum)) : INFINITY;
        largest.value = fmax(largest.value, fabs((double)s->x[i]));
    }
    return largest;
}

/* Solves from 0 until the residual is at most absolute + relative * the largest value. */
static extremes refine(const solver *s, const double *reward, double absolute, double relative) {
    const size_t n = s->system->size;
    td_rng rng = {0};
    for (size_t i = 0; i < n; i++) s->x[i] = 0;
    extremes now = measure(s, reward);
    for (int round = 0; round < ROUNDS && now.residual > absolute + relative * now.value; round++) {
        const double before = now.residual;
        for (size_t i = 0; i < n; i++) s->residual[i] /= before; /* so that squares stay in range */
        correct(s, absolute > 0 ? 1e-3 : 1e-8, &rng);
        for (size_t i = 0; i < n; i++) s->x[i] += before * s->correction[i];
        now = measure(s, reward);
        if (round > 1 && !(now.residual < before / 2)) break;
    }
    return now;
}

td_status td_iterate_system(const td_system *system, double *x, td_error *error) {
    SCOPED_ARENA(arena);
    solver s = {.system = system};
    double **vectors[] = {&s.residual, &s.correction, &s.shadow, &s.p, &s.v, &s.t};
    for (size_t i = 0; i < COUNT_OF(vectors); i++) ALLOCATE(&arena, *vectors[i], system->size);
    ALLOCATE(&arena, s.x, system->size);

    const extremes stay = refine(&s, NULL, 0.5, 0);
    if (stay.residual <= 0.5) {
        const double longest_stay = 2 * stay.value;
        const extremes found = refine(&s, system->reward, 0, 1e-14 / longest_stay);
        for (size_t i = 0; i < system->size; i++) x[i] = (double)s.x[i];
        if (found.residual * longest_stay <= 1e-10 * found.value) return TD_OK;
    }
    return td_fail(error, "the exact values cannot be found to 9 digits, as episodes are too long; "
                          "use a smaller --gamma");
}
