/* Tables to standard output, or through gnuplot to a picture. */
#include "cli/cli.h"
#include "io/records.h"
#include "io/table.h"

#include <errno.h>
#include <spawn.h>
#include <strings.h>
#include <sys/wait.h>
#include <unistd.h>

static td_status picture_kind(const char *path, td_picture *picture, td_error *error) {
    static const char *const suffixes[] = {[TD_PNG] = ".png", [TD_SVG] = ".svg", [TD_PDF] = ".pdf"};
    *picture = TD_CHARACTERS;
    if (!path) return TD_OK;
    for (*picture = TD_PNG; *picture <= TD_PDF; ++*picture)
        if (strrchr(path, '.') && strcasecmp(strrchr(path, '.'), suffixes[*picture]) == 0)
            return TD_OK;
    return td_misuse(error, "--plot: cannot draw '%.100s'; end the name in .png, .svg or .pdf",
                     path);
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
    char name[] = "gnuplot";
    const int failure = posix_spawnp(&child, name, &actions, NULL, (char *[]){name, NULL}, environ);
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

static td_status cannot_write(const char *path, td_error *error) {
    return td_fail(error, "cannot write '%s': %s; check the path and the disk", path,
                   strerror(errno));
}

static td_status copy_picture(FILE *from, const char *path, td_error *error) {
    FILE *to = path ? fopen(path, "we") : stdout;
    if (!to) return cannot_write(path, error);
    char buffer[1 << 14];
    rewind(from);
    for (size_t got = 0; (got = fread(buffer, 1, sizeof buffer, from));) fwrite(buffer, 1, got, to);
    if (!path) return TD_OK;
    const bool lost = ferror(to);
    return fclose(to) != 0 || lost ? cannot_write(path, error) : TD_OK;
}

/* Finds out before a long run what would spoil its plot. */
td_status check_output(const request *r, td_error *error) {
    SCOPED_ARENA(arena);
    if (r->plots && r->format)
        return td_misuse(error, "--plot and --format both say what to write; use one");
    if (r->y_range.count && !draws(r))
        return td_misuse(error, "--yrange has no effect without a plot; add --plot");
    if (draws(r) &&
        (r->options.report == TD_REPORT_STEPS || r->options.report == TD_REPORT_CHOICES))
        return td_misuse(error, "this report has no plot; use --report curve, values or summary");
    if (!r->plots || r->explain) return TD_OK;
    td_picture picture = TD_CHARACTERS;
    FILE *files[3];
    TRY(picture_kind(r->picture, &picture, error));
    if (r->picture) {
        const char *slash = strrchr(r->picture, '/'),
                   *folder = slash
                                 ? td_format(&arena, "%.*s/", (int)(slash - r->picture), r->picture)
                                 : ".";
        NEED(folder);
        if (access(access(r->picture, F_OK) == 0 ? r->picture : folder, W_OK) != 0)
            return cannot_write(r->picture, error);
    }
    TRY(open_scratch(&arena, files, error));
    return run_gnuplot(files, error);
}

static td_status plot(const char *path, const td_table *const *tables, size_t count,
                      td_error *error) {
    SCOPED_ARENA(arena);
    td_picture picture = TD_CHARACTERS;
    FILE *files[3];
    TRY(picture_kind(path, &picture, error));
    TRY(open_scratch(&arena, files, error));
    TRY(td_write_gnuplot(tables, count, picture, files[0], error));
    TRY(run_gnuplot(files, error));
    return copy_picture(files[1], path, error);
}

td_status write_output(const request *r, const td_table *const *tables, const char *const *titles,
                       size_t count, td_error *error) {
    if (r->plots)
        TRY(plot(r->picture, tables, count, error));
    else if (r->format == GNUPLOT)
        TRY(td_write_gnuplot(tables, count, TD_WINDOW, stdout, error));
    for (size_t i = 0; i < count && !draws(r); i++) {
        /* Two empty lines part the tables, as gnuplot's `index` expects. */
        if (count > 1) printf("%s# %s\n", i ? "\n\n" : "", titles[i]);
        TRY((r->format == TEXT ? td_write_text : td_write_csv)(tables[i], stdout, error));
    }
    for (size_t i = 0; i < count; i++)
        if (td_table_note(tables[i])) {
            fprintf(stderr, "tdpredict: %s\n", td_table_note(tables[i]));
            break;
        }
    return TD_OK;
}
