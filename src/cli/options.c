/* Reading the text of each kind of option into its field. The library checks what the values mean
 * together. */
#include "base/number.h"
#include "cli/request.h"
#include "io/saved.h"

#include <math.h>
#include <unistd.h>

enum { LONGEST_LIST = 100000 };

/* An option as it was typed, and where its value goes. */
typedef struct {
    const td_option *option;
    const char *text;
    char *rest; /* a copy of the text, for a reader to cut up */
    request *request;
    void *field;
    bool is_bare; /* it was given no value, and `text` is empty */
} argument;

static void *field_of(const td_option *option, request *r) { return (char *)r + option->offset; }

static td_status read_flag(argument a, td_error *error) {
    *(bool *)a.field = true;
    return TD_OK;
}

static td_status read_text(argument a, td_error *error) {
    *(const char **)a.field = a.text;
    return *a.text ? TD_OK : td_misuse(error, "the value is empty; give %s", a.option->argument);
}

static td_status read_count(argument a, td_error *error) {
    double number = 0;
    TRY(td_parse_number(a.text, true, a.option->least,
                        a.option->most > 0 ? a.option->most : TD_LARGEST_WHOLE, &number, error));
    *(uint64_t *)a.field = (uint64_t)number;
    return TD_OK;
}

/* Any known choice is accepted here, so that the library can say why a command refuses it. The
 * message for an unknown choice lists only those that the command takes. */
static td_status find_choice(const td_option *option, const char *what, const char *text,
                             const request *r, size_t *index, td_error *error) {
    if (td_look_up(what, text, option->names, index, error) == TD_OK) return TD_OK;
    const td_choices choices = td_choices_of(option, r->command);
    return td_look_up(what, text, choices.names, index, error);
}

static td_status read_name(argument a, td_error *error) {
    size_t index = 0;
    TRY(find_choice(a.option, "value", a.text, a.request, &index, error));
    *(unsigned *)a.field = (unsigned)index; /* an enum */
    return TD_OK;
}

/* The steps of a range: each adds `size`, or multiplies by it. */
typedef struct {
    double size;
    bool multiplies;
} stride;

/* Each point is worked out from its index and rounded, so that 0:1:0.1 holds the same 0.3 as one
 * would type. Doubling and halving are exact already. */
static double point_of_range(double from, stride by, size_t index) {
    double point =
        by.multiplies ? from * pow(by.size, (double)index) : from + (double)index * by.size;
    if (by.multiplies && frexp(by.size, &(int){0}) == 0.5) return point;
    if (!by.multiplies && fabs(point) < 1e-12 * fabs(by.size)) return 0;
    char rounded[32];
    snprintf(rounded, sizeof rounded, "%.14g", point);
    td_read_number(rounded, &point);
    return point;
}

/* A number, FROM:TO:STEP or FROM:TO:xFACTOR, with the end included. */
static td_status add_numbers(const td_option *option, char *item, td_arena *arena, td_doubles *list,
                             td_error *error) {
    double from = 0, to = 0, steps = 0;
    const char *first = strsep(&item, ":"), *last = item ? strsep(&item, ":") : first;
    stride by = {.multiplies = item && *item == 'x'};
    TRY(td_parse_number(first, false, option->least, option->most, &from, error));
    TRY(td_parse_number(last, false, option->least, option->most, &to, error));
    if (last != first)
        steps = !item || !td_read_typed_number(item + by.multiplies, &by.size) ? NAN
                : by.multiplies && by.size > 0 ? log(to / from) / log(by.size)
                : by.multiplies                ? NAN
                                               : (to - from) / by.size;
    if (!(steps >= 0 && isfinite(steps)))
        return td_misuse(error,
                         "the range from %.30s to %.30s has no step that leads there; write "
                         "FROM:TO:STEP like 0:1:0.1, or FROM:TO:xFACTOR like 0.001:1:x10",
                         first, last);
    steps = floor(steps + 1e-9);
    if (steps + (double)list->count >= LONGEST_LIST)
        return td_misuse(error, "the list has more than %d numbers; use a larger step",
                         LONGEST_LIST);
    PUSH(arena, *list, from);
    for (size_t i = 1; i <= (size_t)steps; i++) {
        const double point = point_of_range(from, by, i);
        if (!by.multiplies || !option->is_whole)
            PUSH(arena, *list, point);
        else if (round(point) != list->items[list->count - 1])
            PUSH(arena, *list, round(point));
    }
    return TD_OK;
}

static td_status read_number(argument a, td_error *error) {
    double *number = NULL;
    ALLOCATE(a.request->arena, number, 1);
    *(td_numbers *)a.field = (td_numbers){number, 1};
    return td_parse_number(a.text, false, a.option->least, a.option->most, number, error);
}

static td_status read_numbers(argument a, td_error *error) {
    td_doubles list = {0};
    while (a.rest) TRY(add_numbers(a.option, strsep(&a.rest, ","), a.request->arena, &list, error));
    *(td_numbers *)a.field = (td_numbers){list.items, list.count};
    return TD_OK;
}

/* Reads A/n, A/(n+B) or A/(B+n), and any of those with ^P after it. */
static bool read_average(const char *item, td_alpha *alpha) {
    char copy[TD_NAME_SIZE], *rest = copy;
    *alpha = (td_alpha){.averages = true, .power = 1};
    if (snprintf(copy, sizeof copy, "%s", item) >= (int)sizeof copy) return false;
    if (!td_read_typed_number(strsep(&rest, "/"), &alpha->numerator) || !rest) return false;
    if (*rest == '(') {
        char *second = strsep(&rest, ")") + 1;
        const char *first = strsep(&second, "+");
        if (!rest || !second || (strcmp(first, "n") != 0 && strcmp(second, "n") != 0) ||
            !td_read_typed_number(strcmp(first, "n") == 0 ? second : first, &alpha->prior))
            return false;
    } else if (*rest++ != 'n') {
        return false;
    }
    return (!*rest || (*rest == '^' && td_read_number(rest + 1, &alpha->power))) &&
           alpha->numerator > 0 && alpha->power > 0;
}

typedef VECTOR(td_alpha) step_sizes;

static td_status read_step_sizes(argument a, step_sizes *alphas, td_error *error) {
    td_doubles sizes = {0};
    while (a.rest) {
        char *item = strsep(&a.rest, ",");
        const size_t known = sizes.count;
        td_alpha alpha;
        if (read_average(item, &alpha)) {
            PUSH(a.request->arena, *alphas, alpha);
            continue;
        }
        if (!strchr(item, ':') && !td_read_typed_number(item, &(double){0}))
            return td_misuse(
                error,
                "'%.60s' is not a finite number, 1/n, A/(B+n) or 1/n^P, the forms that %s "
                "takes; use one of those%s",
                item, a.option->name,
                a.request->command == FIT ? ""
                                          : ", or a schedule such as --anneal alpha=0:1,500:0.1");
        TRY(add_numbers(a.option, item, a.request->arena, &sizes, error));
        for (size_t i = known; i < sizes.count; i++)
            PUSH(a.request->arena, *alphas, (td_alpha){.size = sizes.items[i]});
    }
    return TD_OK;
}

static td_status read_alphas(argument a, td_error *error) {
    step_sizes alphas = {0};
    TRY(read_step_sizes(a, &alphas, error));
    a.request->options.alphas = alphas.items;
    a.request->options.alpha_count = alphas.count;
    return TD_OK;
}

/* Epsilon takes the same forms as alpha, but constant and falling epsilons have separate fields. */
static td_status read_epsilons(argument a, td_error *error) {
    step_sizes all = {0}, falling = {0};
    td_doubles numbers = {0};
    TRY(read_step_sizes(a, &all, error));
    for (size_t i = 0; i < all.count; i++)
        if (all.items[i].averages)
            PUSH(a.request->arena, falling, all.items[i]);
        else
            PUSH(a.request->arena, numbers, all.items[i].size);
    a.request->options.epsilon = (td_numbers){numbers.items, numbers.count};
    a.request->options.falling_epsilons = falling.items;
    a.request->options.falling_epsilon_count = falling.count;
    return TD_OK;
}

static td_status read_methods(argument a, td_error *error) {
    VECTOR(td_method) methods = {0};
    while (a.rest) {
        size_t index = 0;
        TRY(find_choice(a.option, "method", strsep(&a.rest, ","), a.request, &index, error));
        PUSH(a.request->arena, methods, (td_method)index);
    }
    a.request->options.methods = methods.items;
    a.request->options.method_count = methods.count;
    return TD_OK;
}

/* A policy's name, or else a file, whose field is in the next row of the option table. */
static td_status read_policy(argument a, td_error *error) {
    const td_option *file_form = a.option + 1;
    const char **file = field_of(file_form, a.request);
    *(unsigned *)a.field = 0;
    *file = NULL;
    if (read_name(a, error) == TD_OK) return TD_OK;
    *file = a.text;
    if (strpbrk(a.text, "./") || access(a.text, F_OK) == 0) return TD_OK;
    return td_applies(file_form, a.request->command)
               ? td_misuse(error, "%s, or a file", error->message)
               : TD_USAGE;
}

/* A name, and perhaps a colon and a state. */
static td_status read_measure(argument a, td_error *error) {
    a.text = strsep(&a.rest, ":");
    TRY(read_name(a, error));
    a.request->options.measured_state = a.rest;
    return TD_OK;
}

static td_status read_texts(argument a, td_error *error) {
    const char *const **field = a.field, **longer = NULL;
    size_t count = 0;
    while (*field && (*field)[count]) count++;
    ALLOCATE(a.request->arena, longer, count + 2);
    for (size_t i = 0; i < count; i++) longer[i] = (*field)[i];
    longer[count] = a.text;
    *field = longer;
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

static td_status read_schedule(argument a, td_error *error) {
    td_numbers *const schedules[] = {&a.request->options.anneal_alpha,
                                     &a.request->options.anneal_epsilon,
                                     &a.request->options.anneal_temperature};
    td_doubles points = {0};
    size_t index = 0;
    TRY(td_look_up("schedule", strsep(&a.rest, "="),
                   (const char *[]){"alpha", "epsilon", "temperature", NULL}, &index, error));
    if (!a.rest)
        return td_misuse(error, "'%.60s' has no points; write it like %.60s=0:0.5,300:0.1", a.text,
                         a.text);
    while (a.rest) TRY(add_pair(strsep(&a.rest, ","), a.request->arena, &points, error));
    *schedules[index] = (td_numbers){points.items, points.count};
    return TD_OK;
}

static td_status read_range(argument a, td_error *error) {
    td_doubles ends = {0};
    TRY(add_pair(a.rest, a.request->arena, &ends, error));
    a.request->y_range = (td_numbers){ends.items, ends.count};
    return ends.items[0] < ends.items[1]
               ? TD_OK
               : td_misuse(error, "'%.60s' does not rise; write LOW:HIGH", a.text);
}

static td_status read_plot(argument a, td_error *error) {
    a.request->plots = true;
    a.request->picture = a.is_bare ? NULL : a.text;
    return TD_OK;
}

typedef td_status reader(argument a, td_error *error);

static reader *reader_of(const td_option *option) {
    static reader *const by_kind[] = {
        [TD_TAKES_NOTHING] = read_flag,      [TD_TAKES_COUNT] = read_count,
        [TD_TAKES_NUMBER] = read_number,     [TD_TAKES_NUMBERS] = read_numbers,
        [TD_TAKES_SCHEDULE] = read_schedule, [TD_TAKES_CHOICE] = read_name,
        [TD_TAKES_TEXT] = read_text,         [TD_TAKES_INPUT] = read_text,
        [TD_TAKES_TEXTS] = read_texts,       [TD_TAKES_METHODS] = read_methods,
        [TD_TAKES_ALPHAS] = read_alphas};
    switch (option->offset) {
    case offsetof(request, options.policy):
    case offsetof(request, options.behavior): return read_policy;
    case offsetof(request, options.epsilon): return read_epsilons;
    case offsetof(request, options.measure): return read_measure;
    case offsetof(request, picture): return read_plot;
    case offsetof(request, y_range): return read_range;
    default: return by_kind[option->kind];
    }
}

td_status apply_option(request *r, given_option given, td_error *error) {
    PUSH(r->arena, r->given, given);
    const char *text = given.text ? given.text : "";
    char *copy = td_format(r->arena, "%s", text);
    NEED(copy);
    const argument a = {given.option, text, copy, r, field_of(given.option, r), !given.text};
    const td_status status = reader_of(given.option)(a, error);
    const char *hint = given.option->hint;
    if (status != TD_OK)
        td_set_message(error, "--%s: %s%s%s", given.option->name, error->message, hint ? "; " : "",
                       hint ? hint : "");
    return status;
}
