/* Checks a td_options against the table of options. */
#include "base/number.h"
#include "experiment/options.h"
#include "experiment/settings.h"
#include "io/replace.h"
#include "io/roles.h"

static const char *const COMMAND_NAMES[] = {"predict", "solve", "fit", "control", "play", NULL};

#define FIELD(type, option, options) (*(type const *)((const char *)(options) + (option)->offset))

/* Whether the field asks for anything but its default. */
static bool is_set(const td_option *option, const td_options *o) {
    switch (option->kind) {
    case TD_TAKES_NOTHING: return FIELD(bool, option, o);
    case TD_TAKES_COUNT: return FIELD(uint64_t, option, o);
    case TD_TAKES_NUMBER:
    case TD_TAKES_NUMBERS:
    case TD_TAKES_SCHEDULE: return FIELD(td_numbers, option, o).count;
    case TD_TAKES_CHOICE: return FIELD(unsigned, option, o);
    case TD_TAKES_TEXT:
    case TD_TAKES_INPUT: return FIELD(const char *, option, o);
    case TD_TAKES_WORD:
        return FIELD(const char *, option, o) &&
               strcmp(FIELD(const char *, option, o), option->argument) == 0;
    case TD_TAKES_TEXTS:
        return FIELD(const char *const *, option, o) && *FIELD(const char *const *, option, o);
    case TD_TAKES_METHODS: return o->method_count;
    case TD_TAKES_ALPHAS: return (&FIELD(size_t, option, o))[1];
    case TD_TAKES_PROBLEM: return FIELD(const td_env *, option, o);
    case TD_TAKES_PLAYER: return FIELD(td_player, option, o).choose;
    }
    return false;
}

td_status td_check_applies(const td_option *option, unsigned command, const char *const *commands,
                           td_error *error) {
    if (td_applies(option, command)) return TD_OK;
    REFUSE_IF(option->why, "%s", option->why);
    td_choices takers = {0};
    for (unsigned c = 0; commands[c]; c++)
        takers.names[c] = td_applies(option, c) ? commands[c] : "";
    td_set_message(error, "%s%s has no effect on %s; use it with", option->help ? "--" : "",
                   option->name, commands[command]);
    return td_offer(takers.names, error);
}

/* Why the command cannot run the method, in words that follow the method's name; or NULL. */
static const char *why_not_method(const td_method_type *method, unsigned command) {
    if (command == TD_PREDICT && method->learns_optimal)
        return "learns the optimal values, not a fixed policy's; use it with control";
    if (command == TD_FIT && method->plans)
        return "plans a little at each step, and a batch fit plans to the end; use q-learning";
    if (command == TD_FIT && method->needs_probabilities)
        return "needs the policy's probabilities, and a log has none; use sarsa or q-learning";
    if (command == TD_FIT && method->needs_pi)
        return "needs the policy's probabilities, and a log has none; use td or vtrace";
    if (command == TD_CONTROL && (method->needs_pi || method->batch == TD_ALWAYS_BATCH))
        return "values a fixed policy; use it with predict";
    return NULL;
}

static const td_exclusion *find_exclusion(const td_option *option, unsigned command,
                                          unsigned choice) {
    for (const td_exclusion *e = option->exclusions; e && e->commands; e++)
        if (e->choice == choice && e->commands >> command & 1) return e;
    return NULL;
}

td_choices td_choices_of(const td_option *option, unsigned command) {
    td_choices choices = {0};
    for (unsigned i = 0; option->names && option->names[i]; i++) {
        const bool is_refused = option->kind == TD_TAKES_METHODS
                                    ? why_not_method(td_named_method(i), command) != NULL
                                    : find_exclusion(option, command, i) != NULL;
        choices.names[i] = is_refused ? "" : option->names[i];
    }
    return choices;
}

static td_status check_choice(const td_option *option, td_command command, unsigned choice,
                              td_error *error) {
    const td_choices choices = td_choices_of(option, command);
    const td_exclusion *exclusion = find_exclusion(option, command, choice);
    REFUSE_IF(choice >= COUNT_OF(choices.names) || !choices.names[choice],
              "the %s is not one of those in the headers", option->name);
    REFUSE_IF(option->kind == TD_TAKES_METHODS && !*choices.names[choice], "%s %s",
              option->names[choice], why_not_method(td_named_method(choice), command));
    if (!exclusion) return TD_OK;
    REFUSE_IF(exclusion->why, "%s", exclusion->why);
    td_set_message(error, "%s has no %s %s; use one of:", COMMAND_NAMES[command],
                   option->names[choice], option->name);
    return td_offer(choices.names, error);
}

static td_status check_range(const td_option *option, double number, td_error *error) {
    REFUSE_IF(option->most > 0 && !(number >= option->least && number <= option->most),
              "--%s " TD_NUMBER " is out of range; use " TD_NUMBER " to " TD_NUMBER, option->name,
              number, option->least, option->most);
    return TD_OK;
}

static td_status check_numbers(const td_option *option, td_numbers numbers, td_error *error) {
    REFUSE_IF(option->kind == TD_TAKES_NUMBER && numbers.count > 1,
              "--%s takes one number; run the command once for each", option->name);
    for (size_t i = 0; i < numbers.count; i++) {
        TRY(check_range(option, numbers.items[i], error));
        REFUSE_IF(option->is_whole && numbers.items[i] != floor(numbers.items[i]),
                  "--%s " TD_NUMBER " is not a whole number; use one", option->name,
                  numbers.items[i]);
    }
    return TD_OK;
}

static td_status check_value(const td_option *option, td_command command, const td_options *o,
                             td_error *error) {
    switch (option->kind) {
    case TD_TAKES_COUNT: return check_range(option, (double)FIELD(uint64_t, option, o), error);
    case TD_TAKES_NUMBER:
    case TD_TAKES_NUMBERS: return check_numbers(option, FIELD(td_numbers, option, o), error);
    case TD_TAKES_CHOICE: return check_choice(option, command, FIELD(unsigned, option, o), error);
    case TD_TAKES_TEXT:
    case TD_TAKES_INPUT:
        REFUSE_IF(!*FIELD(const char *, option, o), "--%s: the value is empty; give %s",
                  option->name, option->argument);
        return TD_OK;
    case TD_TAKES_METHODS:
        for (size_t i = 0; i < o->method_count; i++)
            TRY(check_choice(option, command, o->methods[i], error));
        return TD_OK;
    default: return TD_OK; /* step sizes and schedules are checked where they become settings */
    }
}

td_status td_spare_inputs(const td_options *options, const char *writer, const char *path,
                          td_error *error) {
    for (const td_option *option = td_option_table; option->name; option++) {
        if (option->kind != TD_TAKES_INPUT || !is_set(option, options)) continue;
        const char *text = FIELD(const char *, option, options), *colon = strchr(text, ':');
        char role[64];
        snprintf(role, sizeof role, "the --%s file", option->name);
        TRY(td_spare_file(text, role, writer, path, error));
        if (colon) TRY(td_spare_file(colon + 1, role, writer, path, error)); /* pubeval:FILE */
    }
    SCOPED_ARENA(scratch);
    td_texts bases = {0};
    TRY(td_list_bases(&scratch, options->basis, &bases, error));
    for (size_t i = 0; i < bases.count; i++)
        TRY(td_spare_file(bases.items[i], "a --basis file", writer, path, error));
    return TD_OK;
}

td_status td_check_options(td_command command, const td_options *options, td_error *error) {
    for (const td_option *option = td_option_table; option->name; option++) {
        if (!is_set(option, options)) continue;
        TRY(td_check_applies(option, command, COMMAND_NAMES, error));
        TRY(check_value(option, command, options, error));
    }
    REFUSE_IF(command != TD_FIT && td_says_anything(options->reading),
              "the reading has no effect on a problem that is open; give it to td_problem_read");
    return td_spare_inputs(options, "save", options->save, error);
}
