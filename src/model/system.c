/* Which solver takes a system. Elimination gets chains and grids right to the last digit, but on a
 * large, well-mixed table it fills the matrix. Iteration is fast on just those tables, so it is
 * tried on them first. */
#include "model/direct.h"
#include "model/eliminate.h"

enum {
    FEWEST_LINKS_TO_ITERATE = 5000,
    LINKS_IN_DENSE_ROW = 3,
    LONGEST_WAY_OUT = 1000,
    WORK_WORTH_A_TASK = 1000
};

td_status td_start_system(td_arena *arena, td_system *system, size_t size, td_error *error) {
    *system = (td_system){.size = size};
    ALLOCATE(arena, system->reward, size);
    ALLOCATE(arena, system->leak, size);
    return TD_OK;
}

static bool is_large_and_branching(const td_system *system) {
    return system->links.count > td_most(FEWEST_LINKS_TO_ITERATE, system->size + system->size / 2);
}

static td_iteration iteration_for(const td_system *system) {
    if (system->paths.count) return TD_LAST_RESORT;
    return system->links.count > td_most(TD_SPARE_LINKS, LINKS_IN_DENSE_ROW * system->size)
               ? TD_TRIAL
               : TD_STRICT_TRIAL;
}

/* Whether each row soon reaches a leak, and a reward if it ever does. */
static bool is_shallow(const td_matrix *m, uint32_t *distances) {
    for (size_t i = 0; i < m->size; i++) distances[i] = m->b[i] != 0;
    if (!td_spread_marks(m, distances, TD_SHALLOW)) return false;
    for (size_t i = 0; i < m->size; i++) distances[i] = m->leak[i] > 0;
    td_spread_marks(m, distances, TD_SHALLOW);
    for (size_t i = 0; i < m->size; i++)
        if (!distances[i]) return false;
    return true;
}

/* At gamma 1, rows that never reach a leak are worth 0 if they pay nothing. */
static td_status close_loops(const td_matrix *m, uint32_t *distances, size_t *endless,
                             td_error *error) {
    for (size_t i = 0; i < m->size; i++) distances[i] = m->leak[i] > 0 || m->paths.gamma < 1;
    if (!td_spread_marks(m, distances, LONGEST_WAY_OUT)) return td_too_long_to_solve(error);
    for (size_t i = 0; i < m->size; i++) {
        if (distances[i]) continue;
        if (m->b[i] != 0) *endless = i;
        m->leak[i]++;
        m->diagonal[i]++;
    }
    return *endless == SIZE_MAX ? TD_OK : TD_FAILED;
}

/* Leaves the matrix empty if the system is one for elimination. */
static td_status try_iteration(td_arena *arena, const td_system *system, td_matrix *m, double *x,
                               size_t *endless, td_error *error) {
    const bool has_paths = system->paths.count;
    uint32_t *distances = NULL;
    bool is_solved = false;
    *m = (td_matrix){0};
    *endless = SIZE_MAX;
    if (!has_paths && !is_large_and_branching(system)) return TD_OK;
    TRY(td_lay_out_system(arena, system, m, error));
    ALLOCATE(arena, distances, m->size);
    if (has_paths) TRY(close_loops(m, distances, endless, error));
    if (has_paths || is_shallow(m, distances))
        TRY(td_iterate(m, iteration_for(system), x, &is_solved, error));
    if (!is_solved) *m = (td_matrix){0};
    return is_solved || !has_paths
               ? TD_OK
               : td_fail(error, "the batch values cannot be found to 9 digits, as episodes are too "
                                "long; use a smaller --gamma, or --lambda 0 or 1");
}

static td_status solve(const td_system *system, bool needs_all, double *x, size_t *endless,
                       td_error *error) {
    SCOPED_ARENA(arena);
    td_matrix matrix;
    TRY(try_iteration(&arena, system, &matrix, x, endless, error));
    td_arena_clear(&arena);
    return matrix.size ? TD_OK : td_solve_directly(system, needs_all, x, endless, error);
}

td_status td_solve_system(const td_system *system, double *x, size_t *endless, td_error *error) {
    return solve(system, true, x, endless, error);
}

td_status td_solve_finite_rows(const td_system *system, double *x, size_t *endless,
                               td_error *error) {
    return solve(system, false, x, endless, error);
}

td_status td_solve_for_each(const td_system *system, double *rewards, size_t count,
                            td_error *error) {
    SCOPED_ARENA(arena);
    td_matrix matrix;
    const td_factors *factors = NULL;
    double *values = NULL;
    td_status status = TD_OK;
    ALLOCATE(&arena, values, system->size);
    TRY(try_iteration(&arena, system, &matrix, values, &(size_t){0}, error));
    if (!matrix.size) TRY(td_factorise(&arena, system, &factors, error));
    for (size_t i = 0; i < count; i++) {
#pragma omp task shared(status, matrix) if (system->size + system->links.count > WORK_WORTH_A_TASK)
        {
            double *x = rewards + i * system->size;
            td_error fault;
            if ((factors ? td_substitute(factors, x, &fault)
                         : td_iterate_roughly(&matrix, x, &fault)) != TD_OK)
#pragma omp critical
            {
                status = TD_FAILED;
                *error = fault;
            }
        }
    }
#pragma omp taskwait
    return status;
}
