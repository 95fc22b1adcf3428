/* The linear system behind every exact value. With weights and leaks of at least 0, row i says
 *
 *     x[i] * (leak + sum of weights) = reward + sum of weight * x[to]
 *
 * The leak is the share that discounting and endings take. Keeping it apart from the weights lets
 * the solver do without subtraction, and so keep its digits however long episodes are.
 */
#ifndef TD_MODEL_SYSTEM_H
#define TD_MODEL_SYSTEM_H

#include "base/link_sums.h"

#include <math.h>

/* Adds `share` times the step's lambda-return to the row `from`. Row 0 must be an ending, worth 0,
 * and a step from it parts one episode from the next. */
typedef struct {
    uint32_t from, to;
    double reward, share;
} td_path_step;

/* Whole episodes, for lambda-returns. Such a return links a row to every later one of its episode,
 * so listing the steps can take less room than listing the links. */
typedef struct {
    td_path_step *steps;
    size_t count;
    double gamma, decay; /* the second is gamma * lambda */
} td_paths;

/* Links are in any order and may repeat. A row with nothing in it gives 0. */
typedef struct {
    size_t size;
    double *reward, *leak; /* [size] */
    VECTOR(td_link) links;
    td_paths paths; /* optional */
} td_system;

td_status td_start_system(td_arena *arena, td_system *system, size_t size, td_error *error);

/* Solves to nine digits, or fails. If the cause is a loop that pays for ever, `endless` is a row
 * on it and the message is left to the caller; otherwise it is SIZE_MAX. */
td_status td_solve_system(const td_system *system, double *x, size_t *endless, td_error *error);

/* The same, but such a loop is no failure: the rows that can reach one get NaN. */
td_status td_solve_finite_rows(const td_system *system, double *x, size_t *endless,
                               td_error *error);

/* Solves for each of `count` other vectors of rewards, to about three digits, and overwrites each
 * with its values. Each vector is an OpenMP task. */
td_status td_solve_for_each(const td_system *system, double *rewards, size_t count,
                            td_error *error);

/* The same system read forwards, as a chain: reward[i] is the chance of starting in row i, and a
 * row's weights and leak, which sum to 1, are the chances of where it goes. Writes the expected
 * number of visits to each row. Where the chain never leaks these are vast, and in proportion to
 * the share of time that it spends in each. */
td_status td_count_visits(const td_system *system, double *visits, td_error *error);

/* A total near the smallest double has lost its digits, so dividing by it should give NaN. */
static inline double td_divisor_or_nan(double total) { return total > 1e-290 ? total : NAN; }

#endif
