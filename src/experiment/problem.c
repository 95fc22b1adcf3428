/* Turns a name and its settings into an environment. */
#include "experiment/problem.h"
#include "base/number.h"
#include "env/builtin.h"
#include "env/grid.h"
#include "io/map.h"
#include "io/roles.h"
#include "io/saved.h"
#include "io/transitions.h"

#include <dlfcn.h>
#include <math.h>
#include <strings.h>
#include <unistd.h>

static const td_env_type *const BUILTINS[] = {
    &td_randomwalk, &td_trashgrid, &td_cliff,     &td_windy,         &td_bandit,      &td_gambler,
    &td_carrental,  &td_blackjack, &td_maxbias,   &td_accesscontrol, &td_mountaincar, &td_boyan,
    &td_baird,      &td_collision, &td_tictactoe, &td_backgammon};

const td_env_type *td_builtin(size_t index) {
    return index < COUNT_OF(BUILTINS) ? BUILTINS[index] : NULL;
}

enum { MOST_PARAMETERS = 64, LONGEST_SETTING = 4096 };

struct td_problem {
    td_arena arena;
    const td_env_type *type;
    td_env env;
    td_reading reading;
    VECTOR(const char *) settings; /* those of a saved learner, and then the user's */
    size_t saved_settings;
    td_map map; /* where the problem is a map */
    td_listing listing;
    const char *names[MOST_PARAMETERS + 1];
    td_argument arguments[MOST_PARAMETERS];
    bool given[MOST_PARAMETERS];
};

static void close_library(void *library) { dlclose(library); }

static td_status load_plugin(td_problem *p, const char *path, td_error *error) {
    if (!strchr(path, '/'))
        return td_misuse(error, "a plug-in runs code, so it needs an explicit path; write ./%s",
                         path);
    void *library = dlopen(path, RTLD_NOW | RTLD_LOCAL);
    if (!library)
        return td_fail(error, "cannot load the plug-in %s; build it with cc -shared -fPIC",
                       dlerror());
    TRY(td_on_clear(&p->arena, close_library, library, error));
    p->type = dlsym(library, "tdpredict_plugin");
    if (!p->type)
        return td_fail(
            error, "%s has no symbol tdpredict_plugin; define 'const td_env_type tdpredict_plugin'",
            path);
    if (p->type->interface_version < 1 || p->type->interface_version > TD_INTERFACE)
        return td_fail(error,
                       "%s has interface version %d and this tdpredict has %d; set it to "
                       "TD_INTERFACE and rebuild",
                       path, p->type->interface_version, TD_INTERFACE);
    if (!p->type->name || !p->type->open)
        return td_fail(error, "%s: tdpredict_plugin has no name or no open; fill them in", path);
    return TD_OK;
}

/* A legend is needed before the file is read, and says that it is a map. */
static const char *find_legend(const td_problem *p) {
    static const char start[] = "legend=";
    for (size_t i = p->settings.count; i-- > 0;)
        if (strncasecmp(p->settings.items[i], start, strlen(start)) == 0)
            return p->settings.items[i] + strlen(start);
    return "";
}

static td_status read_problem_file(td_problem *p, FILE *file, const char *name, td_error *error) {
    td_records records;
    td_table_verdict verdict = TD_NO_TABLE;
    const char *legend = find_legend(p);
    TRY(td_start_records(&p->arena, file, name, &records, error));
    td_set_message(error, "%s is not a map, so a legend has no effect; leave it out", name);
    const td_position start = records.next;
    td_status status = TD_OK;
    if (!*legend || td_says_anything(p->reading))
        status = td_read_transitions(&records, p->reading, &p->listing, &verdict, error);
    const bool is_faulty = status == TD_USAGE || (status == TD_OK && verdict == TD_FAULTY_TABLE);
    if (is_faulty && td_says_anything(p->reading) && records.can_rewind) {
        records.next = start;
        REFUSE_IF(td_reads_as_map(&records, legend),
                  "%s is a map, and not a table; give each step's reward with --set step=-1, and "
                  "write G for a terminal cell",
                  name);
    }
    TRY(status);
    p->type = verdict == TD_TABLE ? &td_table_type : &td_map_type;
    if (verdict == TD_TABLE) return TD_OK;
    if (verdict == TD_FAULTY_TABLE) return TD_FAILED;
    const td_error no_table = *error;
    TRY(td_read_map(&records, legend, &p->map, error));
    *error = no_table;
    return p->map.rows ? TD_OK : TD_FAILED;
}

static td_status find_type(td_problem *p, const char *name, td_error *error) {
    const char *builtins[MOST_PARAMETERS] = {0};
    for (size_t i = 0; td_builtin(i); i++) builtins[i] = td_builtin(i)->name;
    size_t index = 0;
    const td_status status = td_look_up("problem", name, builtins, &index, error);
    p->type = td_builtin(index);
    if (status == TD_OK) return TD_OK;
    if (!strpbrk(name, "./") && access(name, F_OK) != 0)
        return td_misuse(error, "%s, or a file", error->message);

    const char *suffix = strrchr(name, '.');
    if (suffix && strcmp(suffix, ".so") == 0) return load_plugin(p, name, error);
    FILE *file = NULL;
    TRY(td_open_file(&p->arena, name, &file, error));
    return read_problem_file(p, file, name, error);
}

static td_status set_argument(td_problem *p, size_t index, const char *text, td_error *error) {
    const td_parameter *parameter = &p->type->parameters[index];
    td_argument *argument = &p->arguments[index];
    *argument = (td_argument){NAN, text ? text : ""};
    if (!text || parameter->kind == TD_TEXT || parameter->kind == TD_MAP) return TD_OK;
    const td_status status = td_parse_number(text, parameter->kind == TD_WHOLE, parameter->least,
                                             parameter->most, &argument->number, error);
    return status == TD_OK ? TD_OK
                           : td_misuse(error, "--set %s: %s", parameter->name, error->message);
}

static td_status apply_setting(td_problem *p, const char *setting, td_error *error) {
    char *value = td_format(&p->arena, "%s", setting);
    NEED(value);
    const char *name = strsep(&value, "=");
    if (!value || strchr(value, '\n') || strlen(value) > LONGEST_SETTING)
        return td_misuse(error, "--set '%.60s' is not NAME=VALUE; write it like states=19",
                         setting);
    size_t index = 0;
    TRY(td_in_context(td_look_up("parameter", name, p->names, &index, error), "--set", error));
    REFUSE_IF(p->type->parameters[index].kind != TD_TEXT &&
                  p->type->parameters[index].kind != TD_MAP && strchr(value, '='),
              "--set '%.60s' holds two parameters; write --set before each", setting);
    p->given[index] = true;
    return set_argument(p, index, value, error);
}

static const char *file_name_of(const char *path) {
    return strrchr(path, '/') ? strrchr(path, '/') + 1 : path;
}

/* A saved learner's settings count only if it is of the problem of that name. */
static td_status list_settings(td_problem *p, const char *problem, const char *const *settings,
                               const td_saved *saved, td_error *error) {
    char *rest = td_format(&p->arena, "%s",
                           saved && strcmp(saved->problem, problem) == 0 ? saved->settings : "");
    NEED(rest);
    p->settings.count = 0;
    for (const char *line = NULL; (line = strsep(&rest, "\n")) && *line;)
        PUSH(&p->arena, p->settings, line);
    p->saved_settings = p->settings.count;
    for (; settings && *settings; settings++) PUSH(&p->arena, p->settings, *settings);
    return TD_OK;
}

static td_status read_arguments(td_problem *p, const char *saved, td_error *error) {
    size_t count = 0;
    for (const td_parameter *parameter = p->type->parameters; parameter && parameter->name;
         parameter++, count++) {
        if (count == MOST_PARAMETERS)
            return td_fail(error, "%s has more than %d parameters; use fewer", p->type->name,
                           MOST_PARAMETERS);
        p->names[count] = parameter->name;
        TRY(set_argument(p, count, parameter->fallback, error));
    }
    for (size_t i = 0; i < p->settings.count; i++) {
        const td_status status = apply_setting(p, p->settings.items[i], error);
        TRY(i < p->saved_settings ? td_in_context(status, saved, error) : status);
    }
    p->env.settings = "";
    for (size_t i = 0; i < count; i++)
        if (p->given[i])
            NEED(p->env.settings = td_format(&p->arena, "%s%s=%s\n", p->env.settings, p->names[i],
                                             p->arguments[i].text));
    return TD_OK;
}

/* Environments read no files, so a parameter of this kind is given the map in place of its path. */
static td_status read_map_arguments(td_problem *p, td_error *error) {
    for (size_t i = 0; p->names[i]; i++) {
        td_argument *argument = &p->arguments[i];
        if (p->type->parameters[i].kind != TD_MAP || !*argument->text) continue;
        FILE *file = NULL;
        td_records records;
        TRY(td_open_file(&p->arena, argument->text, &file, error));
        TRY(td_start_records(&p->arena, file, argument->text, &records, error));
        td_map map;
        TRY(td_read_map(&records, NULL, &map, error));
        if (!(argument->text = map.rows))
            return td_fail(error, "%s is not a map; write rows of the letters %s", records.name,
                           TD_MAP_LETTERS);
    }
    return TD_OK;
}

static td_status open_env(td_problem *p, FILE *file, const char *name, const char *const *settings,
                          const char *saved, td_error *error) {
    SCOPED_ARENA(scratch);
    td_saved learner;
    if (saved) TRY(td_load(&scratch, saved, &learner, error));
    TRY(list_settings(p, file_name_of(name), settings, saved ? &learner : NULL, error));
    TRY(file ? read_problem_file(p, file, name, error) : find_type(p, name, error));
    const bool is_file = p->type == &td_table_type || p->type == &td_map_type;
    NEED(p->env.name = td_format(&p->arena, "%s", is_file ? file_name_of(name) : p->type->name));
    TRY(list_settings(p, p->env.name, settings, saved ? &learner : NULL, error));
    if (!is_file && td_says_anything(p->reading))
        return td_misuse(
            error,
            "--column, --layout and --reward have no effect on %s; use them with a table or a log",
            p->env.name);
    p->listing.has_learner = saved;
    TRY(read_arguments(p, saved, error));
    TRY(read_map_arguments(p, error));

    td_env env = {0};
    td_set_message(error, "%s could not be opened", p->env.name);
    if (p->type == &td_table_type)
        TRY(td_open_listing(&p->arena, &p->listing, p->arguments, &env, error));
    else if (p->type == &td_map_type)
        TRY(td_in_context(td_open_map(p->map, p->arguments, &env, error), name, error));
    else
        TRY(p->type->open(p->arguments, &env, error));
    if (p->listing.found_start) /* a learner keeps it, as it keeps a start that was set */
        NEED(p->env.settings = td_format(&p->arena, "start=%s\n", p->listing.found_start));
    env.name = p->env.name;
    env.settings = p->env.settings;
    p->env = env;
    return td_on_clear(&p->arena, env.close, env.data, error);
}

static td_status open_problem(FILE *file, const char *name, td_reading reading,
                              const char *const *settings, const char *saved, td_problem **problem,
                              td_error *error) {
    USE_C_LOCALE;
    td_arena arena = {0};
    td_problem *p = NULL;
    *problem = NULL;
    ALLOCATE(&arena, p, 1);
    p->arena = arena;
    p->reading = reading;
    const td_status status = open_env(p, file, name, settings, saved, error);
    if (status == TD_OK)
        *problem = p;
    else
        td_problem_close(p);
    return status;
}

td_status td_problem_from_file(FILE *file, const char *name, const char *const *settings,
                               const char *saved, td_problem **problem, td_error *error) {
    return open_problem(file, name, (td_reading){0}, settings, saved, problem, error);
}

td_status td_problem_read(const char *path, td_reading reading, const char *const *settings,
                          const char *saved, td_problem **problem, td_error *error) {
    return open_problem(NULL, path, reading, settings, saved, problem, error);
}

td_status td_problem_open(const char *name, const char *const *settings, const char *saved,
                          td_problem **problem, td_error *error) {
    return td_problem_read(name, (td_reading){0}, settings, saved, problem, error);
}

static void close_problem(void *problem) { td_problem_close(problem); }

td_status td_own_problem(td_arena *arena, td_problem *problem, td_error *error) {
    return td_on_clear(arena, close_problem, problem, error);
}

td_status td_open_problem_in(td_arena *arena, const char *name, const char *const *settings,
                             const char *saved, td_problem **problem, td_error *error) {
    TRY(td_problem_open(name, settings, saved, problem, error));
    return td_own_problem(arena, *problem, error);
}

const td_env *td_problem_env(const td_problem *problem) { return &problem->env; }

const td_env_type *td_problem_type(const td_problem *problem) { return problem->type; }

void td_problem_close(td_problem *problem) {
    if (problem) td_arena_clear(&problem->arena);
}
