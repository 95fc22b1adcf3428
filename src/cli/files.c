/* The files that the program writes, and those that it must not write over. */
#include "cli/cli.h"
#include "io/records.h"
#include "io/replace.h"
#include "io/table.h"

#include <errno.h>
#include <sys/stat.h>

static td_status spare_inputs(const request *r, const char *writer, const char *path,
                              td_error *error) {
    if (r->command == FIT)
        TRY(td_spare_file(r->operand, "the log", writer, path, error));
    else if (r->command != REPRODUCE && !builtin_named(r->operand))
        TRY(td_spare_file(r->operand, "the problem", writer, path, error));
    for (const char *const *setting = r->settings; setting && *setting; setting++) {
        const char *equals = strchr(*setting, '=');
        if (equals && strpbrk(equals, "./")) /* a path, and not a plain word */
            TRY(td_spare_file(equals + 1, "a --set file", writer, path, error));
    }
    TRY(td_spare_file("/dev/stdin", "standard input", writer, path, error));
    return td_spare_inputs(&r->options, writer, path, error);
}

/* A pipe or a device such as a terminal holds nothing to lose, and cannot be renamed over. */
static bool is_stream(const char *path) {
    struct stat facts;
    return stat(path, &facts) == 0 && (S_ISFIFO(facts.st_mode) || S_ISCHR(facts.st_mode));
}

static bool starts_with(const char *text, const char *start) {
    return strncmp(text, start, strlen(start)) == 0;
}

/* Whether the first element, after any declarations and comments, is <svg>. */
static bool is_svg(const char *text) {
    text += starts_with(text, "\xef\xbb\xbf") ? 3 : 0;
    while (text) {
        text += strspn(text, " \t\r\n");
        if (!starts_with(text, "<?") && !starts_with(text, "<!")) return starts_with(text, "<svg");
        text = strstr(text, starts_with(text, "<!--") ? "-->" : ">");
        if (text) text = strchr(text, '>') + 1;
    }
    return false;
}

static td_status check_holds_picture(const char *path, td_picture kind, td_error *error) {
    SCOPED_ARENA(arena);
    struct stat facts;
    if (stat(path, &facts) != 0 || (S_ISREG(facts.st_mode) && !facts.st_size)) return TD_OK;
    char start[4096] = "";
    if (S_ISREG(facts.st_mode)) {
        FILE *file = NULL;
        TRY(td_open_file(&arena, path, &file, error));
        start[fread(start, 1, sizeof start - 1, file)] = '\0';
    }
    if (kind == TD_SVG ? is_svg(start) : starts_with(start, kind == TD_PNG ? "\x89PNG" : "%PDF-"))
        return TD_OK;
    return td_fail(error, "'%s' exists and is not a %s picture; give --plot another name", path,
                   strrchr(path, '.'));
}

td_status check_files(const request *r, td_error *error) {
    const char *save = r->options.save, *path = r->picture;
    TRY(spare_inputs(r, "save", save, error));
    TRY(td_spare_file("/dev/stdout", "standard output", "save", save, error));
    if (!path) return TD_OK;
    if (picture_named(path) == TD_WINDOW)
        return td_misuse(error, "--plot: cannot draw '%.100s'; end the name in .png, .svg or .pdf",
                         path);
    TRY(spare_inputs(r, "plot", path, error));
    TRY(td_spare_file(r->options.load, "the --load file", "plot", path, error));
    TRY(td_spare_file(save, "the --save file", "plot", path, error));
    if (is_stream(path)) return TD_OK;
    TRY(check_holds_picture(path, picture_named(path), error));
    return td_replace_file(path, "write", NULL, NULL, error);
}

static void copy_file(FILE *to, void *from) {
    char buffer[1 << 14];
    rewind(from);
    for (size_t got = 0; (got = fread(buffer, 1, sizeof buffer, from));) fwrite(buffer, 1, got, to);
}

td_status write_picture(FILE *picture, const char *path, td_error *error) {
    SCOPED_ARENA(arena);
    if (path && !is_stream(path)) return td_replace_file(path, "write", copy_file, picture, error);
    FILE *to = path ? fopen(path, "we") : stdout;
    if (!to) return td_fail(error, "cannot write '%s': %s; check the path", path, strerror(errno));
    if (path) TRY(td_own_file(&arena, to, error));
    copy_file(to, picture);
    return td_check_written(to, error);
}
