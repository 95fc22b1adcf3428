#include "cli/cli.h"
#include "io/table.h"

#include <signal.h>

static td_status run(request *r, td_error *error) {
    if (r->version) {
        puts("tdpredict " TD_VERSION);
        return TD_OK;
    }
    if (r->help) {
        print_help(r);
        return TD_OK;
    }
    if (r->command == LIST) return print_list(r, error);
    if (!r->operand && !r->names_command)
        return td_misuse(error, "no problem given; try 'tdpredict randomwalk', or see --help");
    if (!r->operand)
        return td_misuse(error, "%s needs a %s; see 'tdpredict %s --help'",
                         COMMANDS[r->command].name, COMMANDS[r->command].operand,
                         COMMANDS[r->command].name);
    TRY(check_output(r, error));
    if (r->command == REPRODUCE) return reproduce(r, error);

    td_table *table = NULL;
    if (!draws(r) && r->format != TEXT) r->options.stream = stdout;
    TRY(execute(r, stdin, &table, error));
    return write_output(r, &(const td_table *){table}, NULL, 1, error);
}

int main(int count, char **arguments) {
    td_arena arena = {0};
    request r = {.arena = &arena};
    td_error error = {{0}};
    signal(SIGXFSZ, SIG_IGN); /* so that a limit on file size is a failed write like any other */
    td_status status = read_command_line(count, arguments, &r, &error);
    if (status == TD_OK) status = run(&r, &error);
    if (status == TD_OK) status = td_check_written(stdout, &error);
    td_arena_clear(&arena);

    const int stopped_by = status == TD_OK ? 0 : stopping_signal();
    if (status != TD_OK && (stopped_by != SIGPIPE || r.options.save))
        fprintf(stderr, "tdpredict: %s\n", error.message);
    if (stopped_by) { /* so that the shell learns the cause */
        signal(stopped_by, SIG_DFL);
        raise(stopped_by);
    }
    return status == TD_OK ? 0 : status == TD_USAGE ? 2 : 1;
}
