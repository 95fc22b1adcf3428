#include "io/saved.h"

#include "base/names.h"
#include "base/number.h"
#include "io/records.h"
#include "model/model.h"

#include <errno.h>
#include <inttypes.h>
#include <stdarg.h>
#include <stdlib.h>
#include <sys/stat.h>
#include <unistd.h>

#define MAGIC "tdpredict-learner"
enum { VERSION = 1, MOST_HEADER_LINES = 2000, LONGEST_LINE = 4200 };

const char *const td_values_names[] = {"", "state", "action", "afterstate", NULL};

enum {
    PROBLEM,
    FINGERPRINT,
    SET,
    VALUES,
    GAMMA,
    TRAINED,
    BY_STEPS,
    FEATURES,
    GROUPS,
    NET,
    WEIGHTS,
    VISITS,
    CHECKSUM
};
static const char *const KEYWORDS[] = {"problem", "fingerprint", "set",      "values", "gamma",
                                       "trained", "by-steps",    "features", "groups", "net",
                                       "weights", "visits",      "checksum", NULL};

typedef struct {
    td_records records;
    td_arena *arena;
    uint64_t checksum;    /* of the lines before the present one */
    uint64_t running_sum; /* with the present one */
    char *line;
} reader;

static td_status damaged(const reader *r, td_error *error) {
    return td_fail(error,
                   "%s is damaged or cut short at line %zu; restore it from a copy, or train again",
                   r->records.name, r->records.line);
}

static td_status next_line(reader *r, td_error *error) {
    if (td_read_record(&r->records, error) != TD_OK)
        return td_lacked_memory(error) ? TD_FAILED : damaged(r, error);
    if (!r->records.fields.count) return damaged(r, error);
    const td_field line = r->records.fields.items[0];
    r->line = line.text;
    r->checksum = r->running_sum;
    r->running_sum = td_hash(r->running_sum, line.text, line.length);
    return line.length < LONGEST_LINE ? TD_OK : damaged(r, error);
}

static td_status read_numbers(reader *r, size_t count, td_doubles *numbers, td_error *error) {
    if (numbers->count) return damaged(r, error);
    while (numbers->count < count) {
        double number = 0;
        TRY(next_line(r, error));
        if (!td_read_number(r->line, &number)) return damaged(r, error);
        PUSH(r->arena, *numbers, number);
    }
    return TD_OK;
}

static td_status read_entry(reader *r, size_t keyword, const char *text, td_saved *saved,
                            td_error *error) {
    static const double most[CHECKSUM] = {[GAMMA] = 1,
                                          [TRAINED] = TD_LARGEST_WHOLE,
                                          [GROUPS] = TD_MAX_STATES,
                                          [WEIGHTS] = TD_MAX_OUTCOMES + 1,
                                          [VISITS] = TD_MAX_OUTCOMES + 1};
    double number = 0;
    size_t index = 0;
    if (most[keyword] > 0 &&
        td_parse_number(text, keyword != GAMMA, 0, most[keyword], &number, error) != TD_OK)
        return damaged(r, error);
    switch (keyword) {
    case PROBLEM: NEED(saved->problem = td_format(r->arena, "%s", text)); break;
    case SET:
        NEED(saved->settings = td_format(r->arena, "%.65536s%s\n", saved->settings, text));
        break;
    case NET: NEED(saved->net = td_format(r->arena, "%.65536s%s\n", saved->net, text)); break;
    case FINGERPRINT: saved->fingerprint = strtoull(text, NULL, 16); break;
    case GAMMA: saved->gamma = number; break;
    case TRAINED: saved->trained = (uint64_t)number; break;
    case BY_STEPS: saved->by_steps = true; break;
    case FEATURES: saved->features = true; break;
    case GROUPS: saved->groups = (size_t)number; break;
    case VALUES:
        if (td_look_up("", text, td_values_names, &index, error) != TD_OK) return damaged(r, error);
        saved->values = (td_values)index;
        break;
    default:
        return read_numbers(r, (size_t)number,
                            keyword == WEIGHTS ? &saved->weights : &saved->visits, error);
    }
    return TD_OK;
}

td_status td_read_saved(td_arena *arena, FILE *file, const char *name, td_saved *saved,
                        td_error *error) {
    SCOPED_ARENA(scratch);
    reader r = {.arena = arena};
    *saved = (td_saved){.problem = "", .settings = "", .net = ""};
    TRY(td_start_records(&scratch, file, name, &r.records, error));
    r.records.separator = TD_WHOLE_LINE;
    r.records.can_rewind = false;
    const bool has_line = next_line(&r, error) == TD_OK;
    if (!has_line && td_lacked_memory(error)) return TD_FAILED;
    if (!has_line || strncmp(r.line, MAGIC " ", sizeof MAGIC) != 0)
        return td_fail(error, "%s is not a saved learner; give a file that --save wrote", name);
    if (strtol(r.line + sizeof MAGIC, NULL, 10) != VERSION)
        return td_fail(error,
                       "%s has format %.20s and this tdpredict reads %d; use a newer tdpredict",
                       name, r.line + sizeof MAGIC, VERSION);

    for (size_t lines = 0; lines < MOST_HEADER_LINES; lines++) {
        size_t keyword = 0;
        TRY(next_line(&r, error));
        char *text = r.line;
        if (td_look_up("", strsep(&text, " "), KEYWORDS, &keyword, error) != TD_OK) break;
        if (keyword != CHECKSUM) {
            TRY(read_entry(&r, keyword, text ? text : "", saved, error));
            continue;
        }
        if (text && strtoull(text, NULL, 16) == r.checksum && saved->values && saved->weights.count)
            return TD_OK;
        return td_fail(
            error, "%s is damaged: its checksum is wrong; restore it from a copy, or train again",
            name);
    }
    return damaged(&r, error);
}

td_status td_load(td_arena *arena, const char *path, td_saved *saved, td_error *error) {
    SCOPED_ARENA(scratch);
    FILE *file = NULL;
    TRY(td_open_file(&scratch, path, &file, error));
    return td_read_saved(arena, file, path, saved, error);
}

typedef struct {
    FILE *file;
    uint64_t checksum;
} writer;

/* Writes a line as the reader will see it: on one line, with nothing to trim. */
static void TD_PRINTF(2) write_line(writer *w, const char *format, ...) {
    char line[LONGEST_LINE];
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(line, sizeof line, format, arguments);
    va_end(arguments);
    size_t length = 0;
    for (; line[length]; length++)
        if ((unsigned char)line[length] < ' ') line[length] = '?';
    if (line[length - 1] == ' ' || (length > 1 && strcmp(line + length - 2, "\xc2\xa0") == 0))
        line[length - 1] = '?';
    w->checksum = td_hash(w->checksum, line, length);
    fprintf(w->file, "%s\n", line);
}

static void write_lines(writer *w, size_t keyword, const char *lines) {
    for (size_t length = 0; lines && *lines; lines += length + (lines[length] == '\n')) {
        length = strcspn(lines, "\n");
        write_line(w, "%s %.*s", KEYWORDS[keyword], (int)length, lines);
    }
}

static void write_numbers(writer *w, size_t keyword, td_doubles numbers) {
    if (numbers.count) write_line(w, "%s %zu", KEYWORDS[keyword], numbers.count);
    for (size_t i = 0; i < numbers.count; i++) write_line(w, "%.17g", numbers.items[i]);
}

static void write_saved(FILE *file, const td_saved *saved) {
    writer w = {.file = file};
    write_line(&w, MAGIC " %d", VERSION);
    write_line(&w, "%s %s", KEYWORDS[PROBLEM], saved->problem);
    write_line(&w, "%s %016" PRIx64, KEYWORDS[FINGERPRINT], saved->fingerprint);
    write_lines(&w, SET, saved->settings);
    write_line(&w, "%s %s", KEYWORDS[VALUES], td_values_names[saved->values]);
    write_line(&w, "%s %.17g", KEYWORDS[GAMMA], saved->gamma);
    write_line(&w, "%s %" PRIu64, KEYWORDS[TRAINED], saved->trained);
    if (saved->by_steps) write_line(&w, "%s", KEYWORDS[BY_STEPS]);
    if (saved->features) write_line(&w, "%s", KEYWORDS[FEATURES]);
    if (saved->groups) write_line(&w, "%s %zu", KEYWORDS[GROUPS], saved->groups);
    write_lines(&w, NET, saved->net);
    write_numbers(&w, WEIGHTS, saved->weights);
    write_numbers(&w, VISITS, saved->visits);
    write_line(&w, "%s %016" PRIx64, KEYWORDS[CHECKSUM], w.checksum);
}

/* Writes beside the file, and with `saved` then renames over it. A link is followed, not replaced.
 */
static td_status replace(const char *path, const td_saved *saved, td_error *error) {
    SCOPED_ARENA(arena);
    char *resolved = realpath(path, NULL);
    TRY(td_on_clear(&arena, free, resolved, error));
    const char *target = resolved ? resolved : path;
    const char *draft = td_format(&arena, "%s.%ld.part", target, (long)getpid());
    NEED(draft);
    FILE *file = fopen(draft, "wxe");
    if (!file)
        return td_fail(error, "cannot save to '%s': %s; choose a folder that you can write to",
                       path, strerror(errno));

    struct stat old;
    bool written = stat(target, &old) != 0 || fchmod(fileno(file), old.st_mode & 0777) == 0;
    if (saved) write_saved(file, saved);
    written = written && fflush(file) == 0 && !ferror(file) && (!saved || fsync(fileno(file)) == 0);
    written = fclose(file) == 0 && written;
    if (written && (saved ? rename(draft, target) : remove(draft)) == 0) return TD_OK;
    const int cause = errno;
    remove(draft);
    return td_fail(error, "cannot save to '%s': %s; any earlier file is unchanged", path,
                   strerror(cause));
}

td_status td_check_save_path(const char *path, td_error *error) {
    SCOPED_ARENA(arena);
    struct stat old;
    if (!*path) return td_misuse(error, "--save has no file name; give one such as learner.td");
    if (stat(path, &old) == 0 && (!S_ISREG(old.st_mode) || old.st_size > 0)) {
        FILE *file = NULL;
        char start[sizeof MAGIC] = {0};
        if (S_ISREG(old.st_mode)) TRY(td_open_file(&arena, path, &file, error));
        if (!file || !fgets(start, sizeof start, file) || strcmp(start, MAGIC) != 0)
            return td_fail(
                error, "'%s' exists and is not a saved learner; give --save another name", path);
        if (access(path, W_OK) != 0)
            return td_fail(error, "'%s' is read-only; give --save another name", path);
    }
    return replace(path, NULL, error);
}

td_status td_save(const char *path, const td_saved *saved, td_error *error) {
    USE_C_LOCALE;
    return replace(path, saved, error);
}
