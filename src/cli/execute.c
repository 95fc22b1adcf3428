/* From a request to one call of the library. */
#include "cli/cli.h"
#include "experiment/problem.h"
#include "io/entries.h"
#include "io/table.h"

#include <sys/stat.h>

static bool holds_values(const char *path, td_error *error) {
    SCOPED_ARENA(scratch);
    struct stat facts;
    FILE *file = NULL;
    td_entries_file values;
    if (stat(path, &facts) != 0) return false;
    if (!S_ISREG(facts.st_mode)) return true; /* a pipe can be read only once */
    return td_open_file(&scratch, path, &file, error) == TD_OK &&
           (td_read_values(&scratch, file, path, &values, error) == TD_OK || values.list.count);
}

static td_status fit(request *r, FILE *input, td_table **table, td_error *error) {
    td_problem *problem = NULL;
    const char *exact = r->options.exact_file;
    if (exact && !holds_values(exact, error)) {
        r->options.exact_file = NULL;
        TRY(td_in_context(td_open_problem_in(r->arena, exact, r->settings, NULL, &problem, error),
                          "--exact", error));
        r->options.exact_env = td_problem_env(problem);
    }
    if (r->settings && !problem)
        return td_misuse(error, "--set has no effect on a log; use it with --exact PROBLEM");
    for (size_t i = 0; i < r->given.count; i++)
        r->options.is_online |=
            r->given.items[i].option->offset == offsetof(td_options, update) && !r->options.update;
    const bool piped = strcmp(r->operand, "-") == 0;
    if (!piped) TRY(td_open_file(r->arena, r->operand, &input, error));
    return td_fit(input, piped ? "standard input" : r->operand, &r->options, table, error);
}

static td_status run_on_problem(request *r, FILE *input, td_table **table, td_error *error) {
    static td_status (*const calls[])(const td_env *, const td_options *, td_table **,
                                      td_error *) = {
        [PREDICT] = td_predict, [SOLVE] = td_solve, [CONTROL] = td_control, [PLAY] = td_play};
    td_options *o = &r->options;
    td_problem *problem = NULL;
    TRY(strcmp(r->operand, "-") == 0 && input != stdin
            ? td_problem_from_file(input, "the table", r->settings, o->load, &problem, error)
            : td_problem_read(strcmp(r->operand, "-") == 0 ? "/dev/stdin" : r->operand, o->reading,
                              r->settings, o->load, &problem, error));
    TRY(td_own_problem(r->arena, problem, error));
    o->reading = (td_reading){0};
    const td_env *env = td_problem_env(problem);
    if (o->opponent && strcmp(o->opponent, "human") == 0) {
        o->own_opponent = human_player(env, r->arena);
        NEED(o->own_opponent.data);
        o->progress = NULL;
    }
    o->is_drawn = draws(r) && (r->command == PREDICT || r->command == CONTROL);
    /* Plots show their error bands. */
    if (o->is_drawn && (o->report <= TD_REPORT_SUMMARY || o->report == TD_REPORT_WEIGHTS))
        o->se = true;
    if (!r->format && o->report == TD_REPORT_POLICY && env->layout.rows) r->format = TEXT;
    return calls[r->command](env, o, table, error);
}

td_status execute(request *r, FILE *input, td_table **table, td_error *error) {
    watch_progress(&r->options);
    const td_status status =
        r->command == FIT ? fit(r, input, table, error) : run_on_problem(r, input, table, error);
    end_progress();
    TRY(status);
    if (r->y_range.count) td_table_set_range(*table, r->y_range.items[0], r->y_range.items[1]);
    td_table_set_logscale(*table, r->logscale & LOG_X, r->logscale & LOG_Y);
    return td_own_table(r->arena, *table, error);
}
