/* The parts of the program. */
#ifndef TD_CLI_CLI_H
#define TD_CLI_CLI_H

#include "cli/request.h"

/* execute.c: one library call. `input` stands for standard input. The request's arena frees the
 * table. */
td_status execute(request *request, FILE *input, td_table **table, td_error *error);

/* output.c. Titles are for CSV and text, and only shown when there are several tables. */
td_status check_output(const request *request, td_error *error);
td_status write_output(const request *request, const td_table *const *tables,
                       const char *const *titles, size_t count, td_error *error);

/* files.c. Refuses a --plot or --save that would destroy a file that holds something else. */
td_status check_files(const request *request, td_error *error);
/* Copies a finished picture to `path`, whole or not at all; or with NULL to standard output. */
td_status write_picture(FILE *picture, const char *path, td_error *error);

static inline bool draws(const request *r) { return r->plots || r->format == GNUPLOT; }

/* progress.c: the bar, and noticing Ctrl-C and a closed pipe. */
void watch_progress(td_options *options);
void end_progress(void);
/* The signal that asked us to stop, or 0. */
int stopping_signal(void);

/* human.c */
td_player human_player(const td_env *env, td_arena *arena);

/* help.c */
void print_help(const request *request);
td_status print_list(const request *request, td_error *error);

/* reproduce.c */
td_status reproduce(const request *request, td_error *error);

#endif
