/* Every option, and how its text is read. The library checks what the values mean together. */
#include "base/number.h"
#include "cli/request.h"
#include "io/saved.h"
#include "run/settings.h"

#include <math.h>
#include <unistd.h>

enum { LONGEST_LIST = 100000 };

static void *field_of(const option_facts *option, request *r) { return (char *)r + option->offset; }

static td_status read_flag(const option_facts *option, const char *text, request *r,
                           td_error *error) {
    *(bool *)field_of(option, r) = true;
    return TD_OK;
}

static td_status read_text(const option_facts *option, const char *text, request *r,
                           td_error *error) {
    *(const char **)field_of(option, r) = text;
    return *text ? TD_OK : td_misuse(error, "the value is empty; give %s", option->argument);
}

static td_status read_count(const option_facts *option, const char *text, request *r,
                            td_error *error) {
    double number = 0;
    TRY(td_parse_number(text, true, option->least, option->most, &number, error));
    *(uint64_t *)field_of(option, r) = (uint64_t)number;
    return TD_OK;
}

static td_status read_name(const option_facts *option, const char *text, request *r,
                           td_error *error) {
    size_t index = 0;
    TRY(td_look_up("value", text, option->names, &index, error));
    *(unsigned *)field_of(option, r) = (unsigned)index; /* an enum */
    return TD_OK;
}

/* A number, or FROM:TO:STEP with the end included. Each point is worked out from its index and
 * rounded, so that 0:1:0.1 holds the same 0.3 as one would type. */
static td_status add_numbers(const option_facts *option, char *item, td_arena *arena,
                             td_doubles *list, td_error *error) {
    double from = 0, to = 0, step = 1;
    const char *first = strsep(&item, ":"), *last = item ? strsep(&item, ":") : first;
    TRY(td_parse_number(first, false, option->least, option->most, &from, error));
    TRY(td_parse_number(last, false, option->least, option->most, &to, error));
    if (last != first &&
        (!item || !td_read_number(item, &step) || step == 0 || (to - from) / step < 0))
        return td_misuse(error,
                         "the range from %.30s to %.30s has no step that leads there; write "
                         "FROM:TO:STEP, like 0:1:0.1",
                         first, last);
    const double steps = floor((to - from) / step + 1e-9);
    if (steps + (double)list->count >= LONGEST_LIST)
        return td_misuse(error, "the list has more than %d numbers; use a larger step",
                         LONGEST_LIST);
    PUSH(arena, *list, from);
    for (size_t i = 1; i <= (size_t)steps; i++) {
        char rounded[32];
        double point = from + (double)i * step;
        snprintf(rounded, sizeof rounded, "%.14g", fabs(point) < 1e-12 * fabs(step) ? 0 : point);
        td_read_number(rounded, &point);
        PUSH(arena, *list, point);
    }
    return TD_OK;
}

static td_status copy_of(request *r, const char *text, char **copy, td_error *error) {
    NEED(*copy = td_format(r->arena, "%s", text));
    return TD_OK;
}

static td_status read_numbers(const option_facts *option, const char *text, request *r,
                              td_error *error) {
    td_doubles list = {0};
    char *rest = NULL;
    TRY(copy_of(r, text, &rest, error));
    while (rest) TRY(add_numbers(option, strsep(&rest, ","), r->arena, &list, error));
    *(td_numbers *)field_of(option, r) = (td_numbers){list.items, list.count};
    return TD_OK;
}

static td_status read_alphas(const option_facts *option, const char *text, request *r,
                             td_error *error) {
    VECTOR(td_alpha) alphas = {0};
    td_doubles sizes = {0};
    char *rest = NULL;
    TRY(copy_of(r, text, &rest, error));
    while (rest) {
        char *item = strsep(&rest, ",");
        const size_t length = strlen(item), known = sizes.count;
        const bool has_prior = strncmp(item, "1/(n+", 5) == 0 && item[length - 1] == ')';
        if (has_prior || strcmp(item, "1/n") == 0) {
            td_alpha alpha = {.averages = true};
            item[length - 1] = '\0';
            if (has_prior)
                TRY(td_parse_number(item + 5, false, option->least, option->most, &alpha.prior,
                                    error));
            PUSH(r->arena, alphas, alpha);
            continue;
        }
        TRY(add_numbers(option, item, r->arena, &sizes, error));
        for (size_t i = known; i < sizes.count; i++)
            PUSH(r->arena, alphas, (td_alpha){.size = sizes.items[i]});
    }
    r->options.alphas = alphas.items;
    r->options.alpha_count = alphas.count;
    return TD_OK;
}

static td_status read_methods(const option_facts *option, const char *text, request *r,
                              td_error *error) {
    VECTOR(td_method) methods = {0};
    char *rest = NULL;
    TRY(copy_of(r, text, &rest, error));
    while (rest) {
        size_t index = 0;
        TRY(td_look_up("method", strsep(&rest, ","), option->names, &index, error));
        PUSH(r->arena, methods, (td_method)index);
    }
    r->options.methods = methods.items;
    r->options.method_count = methods.count;
    return TD_OK;
}

static td_status read_policy(const option_facts *option, const char *text, request *r,
                             td_error *error) {
    r->options.policy = TD_DEFAULT_POLICY;
    r->options.policy_file = NULL;
    if (read_name(option, text, r, error) == TD_OK) return TD_OK;
    r->options.policy_file = text;
    return strpbrk(text, "./") || access(text, F_OK) == 0
               ? TD_OK
               : td_misuse(error, "%s, or a file", error->message);
}

static td_status read_setting(const option_facts *option, const char *text, request *r,
                              td_error *error) {
    RESERVE(r->arena, r->settings, r->settings.count + 2);
    r->settings.items[r->settings.count++] = text;
    return TD_OK;
}

/* Reads A:B, the form of a schedule's points and of a plot's range. */
static td_status add_pair(char *item, td_arena *arena, td_doubles *list, td_error *error) {
    if (!strchr(item, ':'))
        return td_misuse(error, "'%.60s' has no colon; write two numbers like 0:2", item);
    RESERVE(arena, *list, list->count + 2);
    TRY(td_parse_number(strsep(&item, ":"), false, 0, 0, &list->items[list->count++], error));
    return td_parse_number(item, false, 0, 0, &list->items[list->count++], error);
}

static td_status read_schedule(const option_facts *option, const char *text, request *r,
                               td_error *error) {
    td_numbers *const schedules[] = {&r->options.anneal_alpha, &r->options.anneal_epsilon,
                                     &r->options.anneal_temperature};
    td_doubles points = {0};
    size_t index = 0;
    char *rest = NULL;
    TRY(copy_of(r, text, &rest, error));
    TRY(td_look_up("schedule", strsep(&rest, "="),
                   (const char *[]){"alpha", "epsilon", "temperature", NULL}, &index, error));
    if (!rest)
        return td_misuse(error, "'%.60s' has no points; write it like temperature=0:2,300:0.1",
                         text);
    while (rest) TRY(add_pair(strsep(&rest, ","), r->arena, &points, error));
    *schedules[index] = (td_numbers){points.items, points.count};
    return TD_OK;
}

static td_status read_range(const option_facts *option, const char *text, request *r,
                            td_error *error) {
    td_doubles ends = {0};
    char *copy = NULL;
    TRY(copy_of(r, text, &copy, error));
    TRY(add_pair(copy, r->arena, &ends, error));
    r->y_range = (td_numbers){ends.items, ends.count};
    return ends.items[0] < ends.items[1]
               ? TD_OK
               : td_misuse(error, "'%.60s' does not rise; write LOW:HIGH", text);
}

static td_status read_plot(const option_facts *option, const char *text, request *r,
                           td_error *error) {
    r->plots = true;
    r->picture = text;
    return TD_OK;
}

enum {
    P = 1 << PREDICT,
    S = 1 << SOLVE,
    F = 1 << FIT,
    C = 1 << CONTROL,
    Y = 1 << PLAY,
    R = 1 << REPRODUCE,
    L = 1 << LIST,
    LEARNERS = P | F | C,
    RUNNERS = P | C | Y,
    TABLES = P | S | F | C | Y | R,
};

#define IN(field) .offset = offsetof(request, field)
#define WITHIN(low, high) .least = (low), .most = (high)

const option_facts OPTIONS[] = {
    {"set", "NAME=VALUE", P | S | F | C | Y | L, "a parameter of the problem; repeatable",
     read_setting, IN(settings)},
    {"gamma", "X", P | S | F | C, "the discount; the default is the problem's", read_numbers,
     IN(options.gamma), WITHIN(0, 1)},
    {"method", "LIST", LEARNERS, "default td, or sarsa in control", read_methods,
     .names = td_method_names},
    {"alpha", "LIST", LEARNERS,
     "step size, 1/n or 1/(n+K); default 0.1, or in fit the batch fixed point", read_alphas,
     WITHIN(0, TD_MAX_ALPHA)},
    {"lambda", "LIST", LEARNERS, "trace decay", read_numbers, IN(options.lambda), WITHIN(0, 1)},
    {"trace", "KIND", LEARNERS, "default accumulating", read_name, IN(options.trace),
     .names = td_trace_names},
    {"n-step", "LIST", LEARNERS, "n-step returns", read_numbers, IN(options.n_step),
     WITHIN(1, TD_MAX_N_STEP)},
    {"update", "WHEN", LEARNERS, "default online", read_name, IN(options.update),
     .names = td_update_names},
    {"values", "KIND", LEARNERS | S, "what has a value; the default follows the method", read_name,
     IN(options.values), .names = td_values_names},
    {"init", "VALUES", LEARNERS | S, "a number, exact, STATE=VALUE,... or a state,value file",
     read_text, IN(options.init)},
    {"features", NULL, P | C, "linear in the problem's features, in place of a table", read_flag,
     IN(options.features)},
    {"groups", "N", P | C, "state aggregation into N groups", read_count, IN(options.groups),
     WITHIN(1, TD_MAX_STATES)},
    {"hidden", "N,...", P | C, "a network with hidden layers of these sizes", read_numbers,
     IN(options.hidden), WITHIN(1, 1e6)},
    {"net", "FILE", P | C, "a network described in a file", read_text, IN(options.net)},
    {"policy", "POLICY", RUNNERS | S | F,
     "default uniform, egreedy in control, greedy in play; or a state,action file", read_policy,
     IN(options.policy), .names = td_policy_names},
    {"epsilon", "LIST", RUNNERS | S, "the chance of a random action; default 0.1 for egreedy",
     read_numbers, IN(options.epsilon), WITHIN(0, 1)},
    {"temperature", "X", C | Y, "of softmax; default 1", read_numbers, IN(options.temperature),
     WITHIN(0, 0)},
    {"anneal", "NAME=T:X,...", P | C, "a schedule for alpha, epsilon or temperature; repeatable",
     read_schedule, IN(options)},
    {"optimal", NULL, S, "the best policy and its values", read_flag, IN(options.optimal)},
    {"sweeps", "N", S, "show iterative evaluation, or with --optimal value iteration", read_count,
     IN(options.sweeps), WITHIN(1, 1e7)},
    {"in-place", NULL, S, "sweep with one array, not two", read_flag, IN(options.in_place)},
    {"exact", "TRUTH", F, "true values for the RMS error: a problem or a state,value file",
     read_text, IN(exact)},
    {"episodes", "N", RUNNERS, "default 100", read_count, IN(options.episodes), WITHIN(1, 1e12)},
    {"steps", "N", P | C, "run for steps in place of episodes", read_count, IN(options.steps),
     WITHIN(1, 1e13)},
    {"max-steps", "N", RUNNERS, "cut each episode after N steps", read_count, IN(options.max_steps),
     WITHIN(1, 1e13)},
    {"runs", "N", P | C, "runs to average; default 100, or 1 to save or show steps", read_count,
     IN(options.runs), WITHIN(1, 1e10)},
    {"seed", "N", RUNNERS, "default 0", read_count, IN(options.seed), WITHIN(0, TD_LARGEST_WHOLE)},
    {"threads", "N", RUNNERS, "default all cores; never changes a result", read_count,
     IN(options.threads), WITHIN(1, 1024)},
    {"save", "FILE", P | C, "keep the learner, also as it goes and on Ctrl-C", read_text,
     IN(options.save)},
    {"load", "FILE", RUNNERS, "start from a saved learner", read_text, IN(options.load)},
    {"opponent", "WHO", C | Y, "random, human, a saved learner, novice, pubeval:FILE or gnubg",
     read_text, IN(options.opponent)},
    {"test-games", "N", C, "games behind each point of a strength curve", read_count,
     IN(options.test_games), WITHIN(1, 1e9)},
    {"report", "KIND", P | S | F | C | Y, "what to print", read_name, IN(options.report),
     .names = td_report_names},
    {"measure", "KIND", P | C, "what a curve shows; default rms, or return in control", read_name,
     IN(options.measure), .names = td_measure_names},
    {"every", "N", LEARNERS, "the spacing of a curve's rows", read_count, IN(options.every),
     WITHIN(1, 1e13)},
    {"at", "LIST", P | C | S, "times for snapshots of the values", read_numbers, IN(options.at),
     WITHIN(0, 1e13)},
    {"se", NULL, P | C, "add standard errors", read_flag, IN(options.se)},
    {"best", NULL, LEARNERS, "keep only the best alpha in a summary", read_flag, IN(options.best)},
    {"score", "KIND", LEARNERS, "what a summary ranks and plots; default mean", read_name,
     IN(options.score), .names = td_score_names},
    {"explain", NULL, R, "print the plain commands, and run nothing", read_flag, IN(explain)},
    {"part", "N", R, "only the Nth table", read_count, IN(part), WITHIN(1, 100)},
    {"format", "KIND", TABLES, "default csv", read_name, IN(format),
     .names = (const char *const[]){"", "csv", "gnuplot", "text", NULL}},
    {"plot", "[=FILE]", TABLES, "run gnuplot: in the terminal, or to a .png, .svg or .pdf",
     read_plot, IN(picture)},
    {"yrange", "LOW:HIGH", TABLES, "the plot's vertical range", read_range, IN(y_range)},
    {"help", NULL, TABLES | L, "show this help", read_flag, IN(help)},
    {"version", NULL, TABLES | L, "show the version", read_flag, IN(version)},
    {0},
};
