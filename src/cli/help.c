/* --help and list. */
#include "cli/cli.h"
#include "cli/presets.h"
#include "experiment/problem.h"
#include "methods/setting.h"

static void print_indented(const char *lines) {
    for (size_t length = 0; *lines; lines += length + 1)
        printf("  %.*s\n", (int)(length = strcspn(lines, "\n")), lines);
}

static void print_option(const td_option *option, command c) {
    enum { COLUMN = 24, WIDEST_LIST = 70 };
    const char *argument = option->argument ? option->argument : "";
    const int width =
        printf("  --%s%s%s", option->name, *argument && *argument != '[' ? " " : "", argument);
    printf("%s%*s ", width > COLUMN ? "\n" : "", width > COLUMN ? COLUMN : COLUMN - width, "");
    const td_choices choices = td_choices_of(option, c);
    bool listed = false;
    size_t length = 0; /* of the list on this line */
    for (const char *const *name = choices.names; *name; name++) {
        const bool wraps = listed && length + strlen(*name) > WIDEST_LIST;
        if (wraps) length = 0;
        if (**name)
            length += (size_t)printf("%s%*s%s",
                                     wraps    ? ",\n"
                                     : listed ? ", "
                                              : "",
                                     wraps ? COLUMN + 1 : 0, "", *name) -
                      (wraps ? COLUMN + 3 : 0);
        listed = listed || **name;
    }
    printf("%s%*s%s\n", listed ? "\n" : "", listed ? COLUMN + 1 : 0, "", option->help);
}

void print_help(const request *r) {
    const command_facts *facts = &COMMANDS[r->command];
    if (r->names_command) {
        printf("Usage: tdpredict %s %s [OPTIONS]\n%c%s.\n", facts->name, facts->operand,
               facts->summary[0] - 'a' + 'A', facts->summary + 1);
    } else {
        puts("Usage: tdpredict [COMMAND] PROBLEM [OPTIONS]\nTemporal-difference learning, from "
             "TD(0) to TD-Gammon.\n\nCommands, each with its own --help:");
        for (command c = 0; c < COMMAND_COUNT; c++)
            printf("  %-10s %s\n", COMMANDS[c].name, COMMANDS[c].summary);
    }
    printf("\nOptions of %s:\n", facts->name);
    for (size_t i = 0; option_at(i); i++)
        if (td_applies(option_at(i), r->command)) print_option(option_at(i), r->command);
    if (r->command == FIT)
        puts(
            "\nLOG has columns such as state,reward,next_state,done, or episodes such as A,0,B,1.");
    else if (r->command != REPRODUCE && r->command != LIST)
        puts(
            "\nPROBLEM is a name from 'tdpredict list', a transition table, a map or ./plugin.so.");
    if (r->command != REPRODUCE && r->command != LIST)
        puts("A LIST is A,B,C, FROM:TO:STEP or FROM:TO:xFACTOR. Each combination is a setting.");
    puts("\nExamples:");
    print_indented(facts->examples);
}

static void print_type(const td_env_type *type) {
    printf("  %-16s %s\n", type->name, type->summary ? type->summary : "");
    for (const td_parameter *p = type->parameters; p && p->name; p++) {
        const int width = printf("      --set %s=%s", p->name, p->fallback ? p->fallback : "");
        printf("%*s %s\n", width < 28 ? 28 - width : 0, "", p->help ? p->help : "");
    }
}

static bool starts_section(const request *r, const char *name) {
    if (!r->operand)
        printf("%s%c%s:\n", strcmp(name, "problems") ? "\n" : "", name[0] - 'a' + 'A', name + 1);
    return !r->operand || strcmp(r->operand, name) == 0;
}

td_status print_list(const request *r, td_error *error) {
    bool known = false;
    if (starts_section(r, "problems"))
        for (size_t i = 0; td_builtin(i); i++, known = true) print_type(td_builtin(i));
    if (starts_section(r, "methods"))
        for (size_t i = 0; td_method_names[i]; i++, known = true)
            printf("  %-16s %s\n", td_method_names[i], td_named_method((td_method)i)->summary);
    if (starts_section(r, "presets"))
        for (const preset *p = PRESETS; p->name; p++, known = true)
            printf("  %-16s %s\n", p->name, p->title);
    if (known) return TD_OK;
    td_problem *problem = NULL;
    TRY(td_open_problem_in(r->arena, r->operand, r->settings, NULL, &problem, error));
    print_type(td_problem_type(problem));
    return TD_OK;
}
