/* The linear system behind every exact value. With weights and leaks of at least 0, row i says
 *
 *     x[i] * (leak + sum of weights) = reward + sum of weight * x[to]
 *
 * The leak is the share that discounting and endings take. Keeping it apart from the weights lets
 * the solver do without subtraction, and so keep its digits however long episodes are.
 */
#ifndef TD_MODEL_SYSTEM_H
#define TD_MODEL_SYSTEM_H

#include "base/arena.h"

typedef struct {
    uint32_t from, to;
    double weight;
} td_link;

/* Links are in any order and may repeat. A row with nothing in it gives 0. */
typedef struct {
    size_t size;
    double *reward, *leak; /* [size] */
    VECTOR(td_link) links;
} td_system;

td_status td_start_system(td_arena *arena, td_system *system, size_t size, td_error *error);

/* Solves to nine digits, or fails. If the cause is a loop that pays for ever, `endless` is a row
 * on it and the message is left to the caller; otherwise it is SIZE_MAX. */
td_status td_solve_system(const td_system *system, double *x, size_t *endless, td_error *error);

/* The same, but such a loop is no failure: the rows that can reach one get NaN. */
td_status td_solve_finite_rows(const td_system *system, double *x, size_t *endless,
                               td_error *error);

/* The same system read forwards, as a chain: reward[i] is the chance of starting in row i, and a
 * row's weights and leak, which sum to 1, are the chances of where it goes. Writes the expected
 * number of visits to each row. Where the chain never leaks these are vast, and in proportion to
 * the share of time that it spends in each. */
td_status td_count_visits(const td_system *system, double *visits, td_error *error);
/* The same by iteration, for where elimination cannot finish. */
td_status td_iterate_visits(const td_system *system, double *visits, td_error *error);

/* A leak that every row is given, so that all visits are finite. */
#define TD_LEAST_LEAK 1e-60

/* The solver's second stage, for what elimination leaves. The links are in order of `from`, and
 * each row's weights and leak sum to 1. */
td_status td_iterate_system(const td_system *system, double *x, td_error *error);

#endif
