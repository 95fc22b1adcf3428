#include "io/replace.h"

#include "base/arena.h"

#include <errno.h>
#include <limits.h>
#include <sys/stat.h>
#include <unistd.h>

enum { MOST_LINKS = 40, MOST_STALE_DRAFTS = 10000 };

/* Where a file is, or would be made. */
typedef struct {
    const char *folder; /* ends in a slash */
    const char *name, *path;
} location;

/* Unlike realpath, this also follows a link to a file that is not there yet. */
static td_status locate(td_arena *arena, const char *path, location *at, td_error *error) {
    for (int links = 0;; links++) {
        const char *slash = strrchr(path, '/');
        *at = (location){slash ? td_format(arena, "%.*s/", (int)(slash - path), path) : "./",
                         slash ? slash + 1 : path, path};
        NEED(at->folder);
        char target[PATH_MAX];
        const ssize_t length = readlink(path, target, sizeof target);
        if (length <= 0) return TD_OK;
        if (links == MOST_LINKS)
            return td_fail(error, "'%s' is a loop of links; give another name", at->name);
        NEED(path =
                 td_format(arena, "%s%.*s", *target == '/' ? "" : at->folder, (int)length, target));
    }
}

static bool same_inode(const char *one, const char *other) {
    struct stat a, b;
    return stat(one, &a) == 0 && stat(other, &b) == 0 && a.st_dev == b.st_dev &&
           a.st_ino == b.st_ino;
}

td_status td_same_file(const char *one, const char *other, bool *same, td_error *error) {
    SCOPED_ARENA(arena);
    struct stat facts;
    if (stat(one, &facts) == 0) {
        *same = S_ISREG(facts.st_mode) && same_inode(one, other);
        return TD_OK;
    }
    location a, b;
    TRY(locate(&arena, one, &a, error));
    TRY(locate(&arena, other, &b, error));
    *same = strcmp(a.name, b.name) == 0 && same_inode(a.folder, b.folder);
    return TD_OK;
}

td_status td_spare_file(const char *kept, const char *role, const char *writer, const char *path,
                        td_error *error) {
    bool same = false;
    if (kept && path) TRY(td_same_file(kept, path, &same, error));
    return same ? td_fail(error, "'%s' is also %s, which would be lost; give --%s another name",
                          path, role, writer)
                : TD_OK;
}

/* A killed run may have left its draft behind, under a process number that is now ours. */
static td_status open_draft(td_arena *arena, const char *folder, const char **draft, FILE **file,
                            td_error *error) {
    for (int number = 0; number < MOST_STALE_DRAFTS; number++) {
        NEED(*draft = td_format(arena, "%stdpredict-%ld-%d.part", folder, (long)getpid(), number));
        *file = fopen(*draft, "wxe");
        if (*file || errno != EEXIST) break;
    }
    return TD_OK;
}

td_status td_replace_file(const char *path, const char *verb, void (*write)(FILE *, void *data),
                          void *data, td_error *error) {
    SCOPED_ARENA(arena);
    location at;
    struct stat old;
    const char *draft = NULL;
    FILE *file = NULL;
    TRY(locate(&arena, path, &at, error));
    const bool exists = stat(at.path, &old) == 0;
    if (!exists && errno != ENOENT)
        return td_fail(error, "cannot %s '%s': %s; check the path", verb, path, strerror(errno));
    if (exists && access(at.path, W_OK) != 0)
        return td_fail(error, "cannot %s '%s': it is read-only; give another name", verb, path);
    TRY(open_draft(&arena, at.folder, &draft, &file, error));
    if (!file)
        return td_fail(error, "cannot %s '%s': %s; choose a folder that you can write to", verb,
                       path, strerror(errno));

    bool written = !exists || fchmod(fileno(file), old.st_mode & 0777) == 0;
    if (write) write(file, data);
    written = written && fflush(file) == 0 && !ferror(file) && (!write || fsync(fileno(file)) == 0);
    written = fclose(file) == 0 && written;
    if (written && (write ? rename(draft, at.path) : remove(draft)) == 0) return TD_OK;
    const int cause = errno;
    remove(draft);
    return td_fail(error, "cannot %s '%s': %s; any earlier file is unchanged", verb, path,
                   strerror(cause));
}
