/* The direct solver behind model/system.h. */
#ifndef TD_MODEL_DIRECT_H
#define TD_MODEL_DIRECT_H

#include "model/system.h"

/* As td_solve_system, or without `needs_all` as td_solve_finite_rows. It ignores any paths. */
td_status td_solve_directly(const td_system *system, bool needs_all, double *x, size_t *endless,
                            td_error *error);

/* An elimination that is kept, to solve the same system for other rewards. */
typedef struct td_factors td_factors;
td_status td_factorise(td_arena *arena, const td_system *system, const td_factors **factors,
                       td_error *error);
/* `x` holds the rewards, and gets the values. */
td_status td_substitute(const td_factors *factors, double *x, td_error *error);

static inline td_status td_too_long_to_solve(td_error *error) {
    return td_fail(error, "the exact values cannot be found to 9 digits, as episodes are too long; "
                          "use a smaller --gamma");
}

#endif
