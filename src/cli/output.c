/* Tables to standard output, or through gnuplot to a picture. */
#include "base/number.h"
#include "cli/cli.h"
#include "io/gnuplot.h"
#include "io/records.h"

#include <errno.h>
#include <spawn.h>
#include <stdlib.h>
#include <sys/ioctl.h>
#include <sys/wait.h>
#include <unistd.h>

extern char **environ; // NOLINT(readability-redundant-declaration): only glibc declares it

enum { NARROWEST_PLOT = 20, WIDEST_PLOT = 1000 };

static size_t terminal_width(void) {
    struct winsize window;
    const char *columns = getenv("COLUMNS");
    double width = 0;
    if (ioctl(STDOUT_FILENO, TIOCGWINSZ, &window) == 0 && window.ws_col)
        width = window.ws_col;
    else if (!columns || td_parse_number(columns, true, 1, 1e6, &width, &(td_error){{0}}) != TD_OK)
        width = TD_USUAL_TERMINAL_WIDTH;
    return td_most(NARROWEST_PLOT, td_least((size_t)width, WIDEST_PLOT));
}

/* gnuplot's input, output and messages are scratch files, so that a failure spoils no picture. */
static td_status open_scratch(td_arena *arena, FILE *files[3], td_error *error) {
    for (int i = 0; i < 3; i++) {
        files[i] = tmpfile();
        if (!files[i])
            return td_fail(error, "cannot make a scratch file for gnuplot: %s", strerror(errno));
        TRY(td_own_file(arena, files[i], error));
    }
    return TD_OK;
}

static td_status run_gnuplot(FILE *files[3], td_error *error) {
    posix_spawn_file_actions_t actions;
    posix_spawn_file_actions_init(&actions);
    for (int i = 0; i < 3; i++) posix_spawn_file_actions_adddup2(&actions, fileno(files[i]), i);
    rewind(files[0]);
    pid_t child = 0;
    char name[] = "gnuplot", no_startup_files[] = "--default-settings";
    const int failure = posix_spawnp(&child, name, &actions, NULL,
                                     (char *[]){name, no_startup_files, NULL}, environ);
    posix_spawn_file_actions_destroy(&actions);
    if (failure)
        return td_fail(
            error, "cannot run gnuplot (%s); on Debian or Ubuntu, run: sudo apt install gnuplot",
            strerror(failure));

    int status = 0;
    if (waitpid(child, &status, 0) == child && status == 0) return TD_OK;
    char line[256], last[sizeof line] = "it gave no reason";
    rewind(files[2]);
    while (fgets(line, sizeof line, files[2]))
        if (line[strspn(line, " \n")])
            snprintf(last, sizeof last, "%.*s", (int)strcspn(line, "\n"), line);
    return td_fail(error, "gnuplot failed: %s; try another picture format, or --format gnuplot",
                   last + strspn(last, " "));
}

static bool has_plot(command c, size_t report) {
    return report != TD_REPORT_STEPS && report != TD_REPORT_CHOICES && report != TD_REPORT_ROWS &&
           report != TD_REPORT_MODEL && !(c == SOLVE && report == TD_REPORT_SUMMARY);
}

static td_status check_report_has_plot(const request *r, td_error *error) {
    if (has_plot(r->command, r->options.report)) return TD_OK;
    const td_option *option = td_option_table;
    while (option->offset != offsetof(td_options, report)) option++;
    td_choices reports = td_choices_of(option, r->command);
    for (size_t i = 0; reports.names[i]; i++)
        if (!has_plot(r->command, i)) reports.names[i] = "";
    td_set_message(error, "this report has no plot; use --report with one of:");
    return td_offer(reports.names, error);
}

/* Finds out before a long run what would spoil its plot. */
td_status check_output(const request *r, td_error *error) {
    SCOPED_ARENA(arena);
    if (r->plots && r->format)
        return td_misuse(error, "--plot and --format both say what to write; use one");
    if ((r->y_range.count || r->logscale) && !draws(r))
        return td_misuse(error, "--%s has no effect without a plot; add --plot",
                         r->logscale ? "logscale" : "yrange");
    if (draws(r)) TRY(check_report_has_plot(r, error));
    if (r->explain) return TD_OK;
    TRY(check_files(r, error));
    if (!r->plots) return TD_OK;
    FILE *files[3];
    TRY(open_scratch(&arena, files, error));
    return run_gnuplot(files, error);
}

static td_status plot(const char *path, const td_table *const *tables, size_t count,
                      td_error *error) {
    SCOPED_ARENA(arena);
    FILE *files[3];
    TRY(open_scratch(&arena, files, error));
    TRY(td_write_gnuplot_within(terminal_width(), tables, count,
                                path ? picture_named(path) : TD_CHARACTERS, files[0], stderr,
                                error));
    TRY(run_gnuplot(files, error));
    return write_picture(files[1], path, error);
}

/* The headings name the settings, so a person at a terminal is told what the numbers are. */
static void tell_what_was_measured(const td_chart *chart) {
    if ((chart->kind != TD_CURVE_CHART && chart->kind != TD_SWEEP_CHART) || !chart->title ||
        !chart->y_label || !isatty(STDOUT_FILENO))
        return;
    fflush(stdout);
    fprintf(stderr, "(%s; %s)\n", chart->y_label, chart->title);
}

td_status write_output(const request *r, const td_table *const *tables, const char *const *titles,
                       size_t count, td_error *error) {
    if (r->plots)
        TRY(plot(r->picture, tables, count, error));
    else if (r->format == GNUPLOT)
        TRY(td_write_gnuplot_within(terminal_width(), tables, count, TD_WINDOW, stdout, stderr,
                                    error));
    for (size_t i = 0; i < count && !draws(r); i++) {
        /* Two empty lines part the tables, as gnuplot's `index` expects. */
        if (count > 1) printf("%s# %s\n", i ? "\n\n" : "", titles[i]);
        TRY((r->format == TEXT ? td_write_text : td_write_csv)(tables[i], stdout, error));
    }
    if (count == 1 && !draws(r)) tell_what_was_measured(&tables[0]->chart);
    for (size_t i = 0; i < count; i++)
        if (td_table_note(tables[i])) {
            fprintf(stderr, "tdpredict: %s\n", td_table_note(tables[i]));
            break;
        }
    return TD_OK;
}
