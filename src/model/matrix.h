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
/* The same from differences of x, which keeps the digits of a small leak. */
void td_multiply_finely(const td_matrix *matrix, const td_wide *x, td_wide *product);

/* Marks each row that is within `most_links` of a marked one. `rings` has 1 for a mark, and gets
 * one more than that for each link. Gives whether no other row can reach a mark. */
bool td_spread_marks(const td_matrix *matrix, uint32_t *rings, uint32_t most_links);

typedef enum {
    TD_LAST_RESORT,
    TD_TRIAL,        /* gives up soon, unless the rows are well mixed */
    TD_STRICT_TRIAL, /* the same, and also if a small value would have fewer than nine digits of its
                        own */
} td_iteration;

/* iterate.c. If `is_solved`, x has nine good digits, relative to its largest. */
td_status td_iterate(const td_matrix *matrix, td_iteration kind, double *x, bool *is_solved,
                     td_error *error);
/* To about three digits, for other rewards, which `x` holds at first. */
td_status td_iterate_roughly(const td_matrix *matrix, double *x, td_error *error);

/* fronts.c. Solves by elimination, unless `is_solved` says that the matrix would fill in. It
 * ignores any paths. `magnitude` holds what the rewards would be if none were negative, and gets
 * the same for x. */
td_status td_solve_in_fronts(const td_matrix *matrix, double *x, double *magnitude, bool *is_solved,
                             td_error *error);

/* Rewards that cancel to within rounding have cancelled. */
static inline double td_unless_cancelled(double value, double magnitude) {
    return fabs(value) <= 4e-15 * magnitude && isfinite(value) ? 0 : value;
}

#endif
