/* A linear system laid out for iteration: A x = b, with each row scaled to a total weight of 1. */
#ifndef TD_MODEL_MATRIX_H
#define TD_MODEL_MATRIX_H

#include "base/wide.h"
#include "model/system.h"

#include <math.h>

typedef struct {
    size_t size;
    uint32_t *first, *to;     /* [size + 1], [links]: each row's links to other rows */
    double *weight;           /* [links] */
    double *scale, *leak, *b; /* [size] */
    double *diagonal;         /* [size]: 1, less the share of the paths */
    td_paths paths;
} td_matrix;

td_status td_lay_out_system(td_arena *arena, const td_system *system, td_matrix *matrix,
                            td_error *error);

void td_multiply(const td_matrix *matrix, const double *x, double *product);
/* The same product from differences of x, which keeps the digits of a small leak. */
void td_multiply_finely(const td_matrix *matrix, const td_wide *x, td_wide *product);

/* `distances` arrives with 1 for each marked row, and 0 for the others. A row that reaches a marked
 * one in n links, up to `most_links`, gets n + 1. Gives true if no row further away reaches one. */
bool td_spread_marks(const td_matrix *matrix, uint32_t *distances, uint32_t most_links);

typedef enum {
    TD_LAST_RESORT,  /* no other solver is left, so it goes on for long */
    TD_TRIAL,        /* gives up soon, unless the rows are well mixed */
    TD_STRICT_TRIAL, /* the same, and each value must have nine digits of its own */
} td_iteration;

/* iterate.c. If `is_solved`, x has nine good digits, relative to its largest. */
td_status td_iterate(const td_matrix *matrix, td_iteration kind, double *x, bool *is_solved,
                     td_error *error);
/* Solves for other rewards, to about three digits. `x` holds them, and gets the values. */
td_status td_iterate_roughly(const td_matrix *matrix, double *x, td_error *error);

/* fronts.c. Solves by elimination, unless `is_solved` says that the matrix would fill in. It
 * ignores any paths. `magnitude` holds what the rewards would be if none were negative, and gets
 * the same for x. */
td_status td_solve_in_fronts(const td_matrix *matrix, double *x, double *magnitude, bool *is_solved,
                             td_error *error);

/* A value that is only the rounding error of rewards that cancel becomes 0. */
static inline double td_unless_cancelled(double value, double magnitude) {
    return fabs(value) <= 4e-15 * magnitude && isfinite(value) ? 0 : value;
}

#endif
