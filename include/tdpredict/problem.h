/* Environments by name, as the command line takes them. */
#ifndef TDPREDICT_PROBLEM_H
#define TDPREDICT_PROBLEM_H

#include <tdpredict/env.h>
#include <tdpredict/reading.h>

TD_BEGIN_PUBLIC

typedef struct td_problem td_problem;

/* `name` is a built-in name, a transition table, a map, or a plug-in's path. `settings` is a
 * NULL-ended array of "NAME=VALUE", or NULL. If `saved` names a saved learner, the settings that it
 * was trained with are the defaults. */
td_status td_problem_open(const char *name, const char *const *settings, const char *saved,
                          td_problem **problem, td_error *error);
/* The same for a transition table that needs --column, --layout, --reward or --terminal. */
td_status td_problem_read(const char *path, td_reading reading, const char *const *settings,
                          const char *saved, td_problem **problem, td_error *error);
const td_env *td_problem_env(const td_problem *problem);
const td_env_type *td_problem_type(const td_problem *problem);
void td_problem_close(td_problem *problem);

/* The built-in environments in turn, then NULL. */
const td_env_type *td_builtin(size_t index);

TD_END_PUBLIC

#endif
