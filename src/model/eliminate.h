/* The direct solver behind model/system.h. */
#ifndef TD_MODEL_ELIMINATE_H
#define TD_MODEL_ELIMINATE_H

#include "model/system.h"

/* In a graph where every row is within this many links of a reward and of a leak, no value is so
 * tiny that iteration would miss it. */
enum { TD_SHALLOW = 24 };
/* Elimination may always add this many links, so it solves any smaller system whole. */
enum { TD_SPARE_LINKS = 250000 };

/* As td_solve_system, or without `needs_all` as td_solve_finite_rows. It ignores any paths. */
td_status td_eliminate(const td_system *system, bool needs_all, double *x, size_t *endless,
                       td_error *error);

/* What is kept of an elimination, to solve for other rewards. */
typedef struct td_factors td_factors;
td_status td_factorise(td_arena *arena, const td_system *system, const td_factors **factors,
                       td_error *error);
td_status td_substitute(const td_factors *factors, double *x, td_error *error);

static inline td_status td_too_long_to_solve(td_error *error) {
    return td_fail(error, "the exact values cannot be found to 9 digits, as episodes are too long; "
                          "use a smaller --gamma");
}

#endif
