/* More ways to open a problem than the public one. */
#ifndef TD_EXPERIMENT_PROBLEM_H
#define TD_EXPERIMENT_PROBLEM_H

#include "base/arena.h"

#include <stdio.h>
#include <tdpredict/problem.h>

/* Reads a table or a map from `file`; with NULL, this is td_problem_open. */
td_status td_problem_from_file(FILE *file, const char *name, const char *const *settings,
                               const char *saved, td_problem **problem, td_error *error);

/* Has `arena` close the problem. */
td_status td_own_problem(td_arena *arena, td_problem *problem, td_error *error);
/* Opens a problem that `arena` closes. */
td_status td_open_problem_in(td_arena *arena, const char *name, const char *const *settings,
                             const char *saved, td_problem **problem, td_error *error);

#endif
