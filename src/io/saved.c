#include "io/saved.h"

#include "base/names.h"
#include "base/number.h"
#include "io/records.h"
#include "io/replace.h"
#include "values/least_squares.h"

#include <ctype.h>
#include <errno.h>
#include <inttypes.h>
#include <stdarg.h>
#include <stdlib.h>
#include <strings.h>
#include <sys/stat.h>

#define MAGIC "tdpredict-learner"
/* Format 2 adds the keywords from OWN_VECTOR on, and is written only when one is needed. */
enum { FIRST_FORMAT = 1, LAST_FORMAT = 2 };
enum { MOST_HEADER_LINES = 2000, MOST_EMPTY_LINES = 1000, LONGEST_LINE = 4200 };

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
    OWN_VECTOR,
    BASIS,
    MATRIX,
    NAMES,
    SUMS,
    NAMED_ACTIONS,
    STATES,
    ACTIONS,
    AVERAGE,
    STATE_VISITS,
    UPDATES,
    FIRST_LOG_LIST,
    CHECKSUM = FIRST_LOG_LIST + TD_SAVED_LOG_LISTS
};
static const char *const KEYWORDS[] = {
    "problem",  "fingerprint", "set",     "values",       "gamma",   "trained",
    "by-steps", "features",    "groups",  "net",          "weights", "visits",
    "vector",   "basis",       "matrix",  "names",        "sums",    "named-actions",
    "states",   "actions",     "average", "state-visits", "updates", "ends",
    "keys",     "ranges",      "targets", "links",        "paths",   "outcomes",
    "checksum", NULL};

/* The list of numbers that follows a keyword and its count, or NULL. */
static td_doubles *list_of(td_saved *saved, size_t keyword) {
    td_doubles *const lists[FIRST_LOG_LIST] = {
        [WEIGHTS] = &saved->weights, [VISITS] = &saved->visits,
        [MATRIX] = &saved->matrix,   [SUMS] = &saved->sums,
        [AVERAGE] = &saved->average, [STATE_VISITS] = &saved->state_visits,
        [UPDATES] = &saved->updates};
    return keyword < FIRST_LOG_LIST ? lists[keyword] : &saved->of_log[keyword - FIRST_LOG_LIST];
}

bool td_has_weight_count(const td_saved *saved, size_t count) {
    return saved->weights.count == count &&
           (!saved->visits.count || saved->visits.count == count) &&
           (!saved->sums.count || saved->sums.count == td_sum_count(count));
}

bool td_is_finite(const td_saved *saved) {
    const td_doubles all[] = {saved->weights,
                              saved->visits,
                              saved->sums,
                              saved->average,
                              saved->vectors[0].numbers,
                              saved->vectors[1].numbers};
    for (const td_doubles *numbers = all; numbers < all + COUNT_OF(all); numbers++)
        for (size_t i = 0; i < numbers->count; i++)
            if (!isfinite(numbers->items[i])) return false;
    return true;
}

/* The reader of records is not used here, as its advice is for people's CSV files. */
typedef struct {
    td_arena *arena;
    FILE *file;
    const char *name;
    size_t line_number;
    uint64_t checksum;    /* of the lines before the present one */
    uint64_t running_sum; /* with the present one */
    char *line;           /* in `buffer` */
    char buffer[LONGEST_LINE + sizeof "\r\n"];
} reader;

static td_status damaged(const reader *r, td_error *error) {
    return td_fail(error,
                   "%s is damaged or cut short at line %zu; restore it from a copy, or train again",
                   r->name, r->line_number);
}

/* Passes over what an editor may add: a byte order mark, blanks and empty lines. */
static td_status next_line(reader *r, td_error *error) {
    for (int empty = 0; empty < MOST_EMPTY_LINES && fgets(r->buffer, sizeof r->buffer, r->file);
         empty++) {
        r->line =
            r->buffer + (!r->line_number++ && strncmp(r->buffer, "\xef\xbb\xbf", 3) == 0 ? 3 : 0);
        r->line += strspn(r->line, " \t");
        size_t length = strlen(r->line);
        while (length && strchr(" \t\r\n", r->line[length - 1])) r->line[--length] = '\0';
        if (length >= LONGEST_LINE) break;
        if (!length) continue;
        r->checksum = r->running_sum;
        r->running_sum = td_hash(r->running_sum, r->line, length);
        return TD_OK;
    }
    return damaged(r, error);
}

static bool read_magic(reader *r, td_error *error) {
    return next_line(r, error) == TD_OK && strncmp(r->line, MAGIC " ", sizeof MAGIC) == 0;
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

/* A method's own vector is as long as the weights, which come before it. */
static td_status read_vector(reader *r, const char *name, td_saved *saved, td_error *error) {
    if (saved->vector_count == TD_MOST_OWN_VECTORS || !saved->weights.count)
        return damaged(r, error);
    td_named_vector *vector = &saved->vectors[saved->vector_count++];
    NEED(vector->name = td_format(r->arena, "%s", name));
    return read_numbers(r, saved->weights.count, &vector->numbers, error);
}

/* A log's names must come back just as they were, so each byte that a line could lose is %XX. */
static void unescape(char *text) {
    for (char *out = text; (*out = *text); out++, text++)
        if (*text == '%' && isxdigit((unsigned char)text[1]) && isxdigit((unsigned char)text[2])) {
            *out = (char)strtol((char[]){text[1], text[2], '\0'}, NULL, 16);
            text += 2;
        }
}

static td_status read_names(reader *r, size_t count, bool are_escaped, td_texts *names,
                            td_error *error) {
    while (names->count < count) {
        TRY(next_line(r, error));
        if (are_escaped) unescape(r->line);
        PUSH(r->arena, *names, td_format(r->arena, "%s", r->line));
        NEED(names->items[names->count - 1]);
    }
    return TD_OK;
}

static td_status read_entry(reader *r, size_t keyword, const char *text, td_saved *saved,
                            td_error *error) {
    static const double most[CHECKSUM] = {[GAMMA] = 1,
                                          [TRAINED] = TD_LARGEST_WHOLE,
                                          [GROUPS] = TD_MAX_STATES,
                                          [WEIGHTS] = TD_MAX_OUTCOMES + 1,
                                          [VISITS] = TD_MAX_OUTCOMES + 1,
                                          [MATRIX] = 3.0 * TD_MAX_FEATURE_ENTRIES,
                                          [NAMES] = TD_MAX_FEATURE_WEIGHTS,
                                          [SUMS] = TD_MAX_OUTCOMES};
    double number = 0;
    size_t index = 0;
    const double limit = keyword >= STATES ? TD_LARGEST_WHOLE : most[keyword];
    if (limit > 0 && td_parse_number(text, keyword != GAMMA, 0, limit, &number, error) != TD_OK)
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
    case NAMED_ACTIONS: saved->names_actions = true; break;
    case GROUPS: saved->groups = (size_t)number; break;
    case OWN_VECTOR: return read_vector(r, text, saved, error);
    case BASIS: NEED(saved->basis = td_format(r->arena, "%s", text)); break;
    case NAMES: return read_names(r, (size_t)number, false, &saved->names, error);
    case STATES: return read_names(r, (size_t)number, true, &saved->states, error);
    case ACTIONS: return read_names(r, (size_t)number, true, &saved->actions, error);
    case VALUES:
        if (td_look_up("", text, td_values_names, &index, error) != TD_OK) return damaged(r, error);
        saved->values = (td_values)index;
        break;
    default: return read_numbers(r, (size_t)number, list_of(saved, keyword), error);
    }
    return TD_OK;
}

td_status td_read_saved(td_arena *arena, FILE *file, const char *name, td_saved *saved,
                        td_error *error) {
    reader r = {.arena = arena, .file = file, .name = name};
    *saved = (td_saved){.problem = "", .settings = "", .net = ""};
    if (!read_magic(&r, error))
        return ferror(file)
                   ? td_fail(error, "cannot read '%s': %s", name, strerror(errno))
                   : td_fail(error, "%s is not a saved learner; give a file that --save wrote",
                             name);
    const long format = strtol(r.line + sizeof MAGIC, NULL, 10);
    if (format < FIRST_FORMAT || format > LAST_FORMAT)
        return td_fail(
            error, "%s has format %.20s and this tdpredict reads up to %d; use a newer tdpredict",
            name, r.line + sizeof MAGIC, LAST_FORMAT);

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
    if (*line == ' ') *line = '?';
    w->checksum = td_hash(w->checksum, line, length);
    fprintf(w->file, "%s\n", line);
}

static void write_lines(writer *w, size_t keyword, const char *lines) {
    for (size_t length = 0; lines && *lines; lines += length + (lines[length] == '\n')) {
        length = strcspn(lines, "\n");
        write_line(w, "%s %.*s", KEYWORDS[keyword], (int)length, lines);
    }
}

static void write_numbers(writer *w, td_doubles numbers) {
    for (size_t i = 0; i < numbers.count; i++) write_line(w, "%.17g", numbers.items[i]);
}

static void write_counted(writer *w, size_t keyword, td_doubles numbers) {
    if (numbers.count) write_line(w, "%s %zu", KEYWORDS[keyword], numbers.count);
    write_numbers(w, numbers);
}

static void write_escaped(writer *w, size_t keyword, td_texts names) {
    if (names.count) write_line(w, "%s %zu", KEYWORDS[keyword], names.count);
    for (size_t i = 0; i < names.count; i++) {
        char line[3 * TD_NAME_SIZE + 1], *end = line;
        for (const char *c = names.items[i]; *c && end + 3 < line + sizeof line; c++) {
            const unsigned char byte = (unsigned char)*c;
            const bool is_at_edge = c == names.items[i] || !c[1];
            if (byte < ' ' || byte == '%' || (is_at_edge && (byte == ' ' || byte == 0xa0)))
                end += snprintf(end, sizeof "%XX", "%%%02X", byte);
            else
                *end++ = *c;
        }
        write_line(w, "%.*s", (int)(end - line), line);
    }
}

static void write_saved(FILE *file, void *data) {
    const td_saved *saved = data;
    writer w = {.file = file};
    const bool needs_more = saved->vector_count || saved->basis || saved->matrix.count ||
                            saved->sums.count || saved->names_actions || saved->average.count ||
                            saved->state_visits.count || saved->of_log[TD_SAVED_KEYS].count ||
                            saved->of_log[TD_SAVED_RANGES].count;
    write_line(&w, MAGIC " %d", needs_more ? LAST_FORMAT : FIRST_FORMAT);
    write_line(&w, "%s %s", KEYWORDS[PROBLEM], saved->problem);
    write_line(&w, "%s %016" PRIx64, KEYWORDS[FINGERPRINT], saved->fingerprint);
    write_lines(&w, SET, saved->settings);
    write_line(&w, "%s %s", KEYWORDS[VALUES], td_values_names[saved->values]);
    write_line(&w, "%s %.17g", KEYWORDS[GAMMA], saved->gamma);
    write_line(&w, "%s %" PRIu64, KEYWORDS[TRAINED], saved->trained);
    if (saved->by_steps) write_line(&w, "%s", KEYWORDS[BY_STEPS]);
    if (saved->features) write_line(&w, "%s", KEYWORDS[FEATURES]);
    if (saved->groups) write_line(&w, "%s %zu", KEYWORDS[GROUPS], saved->groups);
    if (saved->names_actions) write_line(&w, "%s", KEYWORDS[NAMED_ACTIONS]);
    if (saved->basis) write_line(&w, "%s %s", KEYWORDS[BASIS], saved->basis);
    if (saved->names.count) write_line(&w, "%s %zu", KEYWORDS[NAMES], saved->names.count);
    for (size_t i = 0; i < saved->names.count; i++) write_line(&w, "%s", saved->names.items[i]);
    write_counted(&w, MATRIX, saved->matrix);
    write_lines(&w, NET, saved->net);
    const size_t lists[] = {WEIGHTS, VISITS, SUMS, UPDATES, AVERAGE, STATE_VISITS};
    for (size_t i = 0; i < COUNT_OF(lists); i++)
        write_counted(&w, lists[i], *list_of(data, lists[i]));
    for (size_t i = 0; i < saved->vector_count; i++) {
        write_line(&w, "%s %s", KEYWORDS[OWN_VECTOR], saved->vectors[i].name);
        write_numbers(&w, saved->vectors[i].numbers);
    }
    write_escaped(&w, STATES, saved->states);
    write_escaped(&w, ACTIONS, saved->actions);
    for (size_t list = 0; list < TD_SAVED_LOG_LISTS; list++)
        write_counted(&w, FIRST_LOG_LIST + list, saved->of_log[list]);
    write_line(&w, "%s %016" PRIx64, KEYWORDS[CHECKSUM], w.checksum);
}

static td_status check_replaces(const char *path, const td_saved *old, const td_saved *next,
                                td_error *error) {
    const bool same_name = strcmp(old->problem, next->problem) == 0;
    if (same_name &&
        (old->values != next->values || old->features != next->features ||
         old->groups != next->groups || old->average.count != next->average.count ||
         old->names.count != next->names.count ||
         strcasecmp(old->basis ? old->basis : "", next->basis ? next->basis : "") != 0 ||
         strcmp(old->net, next->net) != 0))
        return td_fail(error,
                       "'%s' holds another kind of learner, which would be lost; give --save "
                       "another name, or remove the file",
                       path);
    if (!same_name || old->fingerprint != next->fingerprint)
        return td_fail(error,
                       "'%s' holds a learner of %s%s, which would be lost; give --save another "
                       "name, or remove the file",
                       path, same_name ? "a different " : "", old->problem);
    return TD_OK;
}

static td_status check_contents(const char *path, const td_saved *next, td_error *error) {
    SCOPED_ARENA(arena);
    struct stat facts;
    if (stat(path, &facts) != 0 || (S_ISREG(facts.st_mode) && !facts.st_size)) return TD_OK;
    reader r = {.name = path};
    if (S_ISREG(facts.st_mode)) TRY(td_open_file(&arena, path, &r.file, error));
    if (!r.file || !read_magic(&r, error))
        return td_fail(error, "'%s' exists and is not a saved learner; give --save another name",
                       path);
    td_saved old;
    rewind(r.file);
    TRY(td_in_context(td_read_saved(&arena, r.file, path, &old, error),
                      "--save keeps a learner that it cannot read, unless you remove it", error));
    return check_replaces(path, &old, next, error);
}

td_status td_check_save_path(const char *path, const td_saved *next, td_error *error) {
    TRY(check_contents(path, next, error));
    return td_replace_file(path, "save to", NULL, NULL, error);
}

td_status td_save(const char *path, const td_saved *saved, td_error *error) {
    USE_C_LOCALE;
    td_saved copy = *saved;
    return td_replace_file(path, "save to", write_saved, &copy, error);
}
