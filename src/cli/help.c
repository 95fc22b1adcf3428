/* --help and list. */
#include "cli/cli.h"
#include "cli/presets.h"
#include "experiment/problem.h"
#include "methods/setting.h"

enum { WIDTH = 80, HELP_COLUMN = 24 };

static const char OVERVIEW[] =
    "Usage: tdpredict [COMMAND] PROBLEM [OPTIONS]\n"
    "Temporal-difference learning. This prints TD(0)'s RMS error by episode, as CSV:\n\n"
    "  tdpredict randomwalk --alpha 0.1 --episodes 100\n\n"
    "  --method LIST    td for TD(0), mc for Monte Carlo, sarsa for action values\n"
    "  --alpha LIST     the step size, or several such as 0.05,0.1\n"
    "  --episodes N     the episodes in each run\n"
    "  --runs N         the runs to average; default 100\n"
    "  --report values  print the learned values beside the exact ones\n"
    "  --plot[=FILE]    draw in the terminal, or to a .png, .svg or .pdf\n";

#define ABOUT_LISTS "A LIST is A,B,C, FROM:TO:STEP or FROM:TO:xFACTOR. Every combination is run.\n"

static const char ABOUT_PROBLEMS[] =
    "PROBLEM is a name from 'tdpredict list', ./plugin.so, or a file that holds:\n"
    "  a table   state,action,next_state,probability,reward; a state with no rows\n"
    "            is terminal\n"
    "  a map     rows such as S.#G: S start, G goal, . floor, # wall, H hole and\n"
    "            C cliff; 'tdpredict list FILE' shows its parameters\n" ABOUT_LISTS;

static const char ABOUT_LOGS[] =
    "LOG is a file, or - for standard input. It has a line for each episode, such as\n"
    "A,0,B,1, or a row for each step. --column gives your headings these roles:\n"
    "  state, action, reward   where the step began, what was done, and what it paid\n"
    "  next_state              where it led; by default the next row's state\n"
    "  episode, step           whose row it is, and its number or date\n"
    "  terminated, done        a flag for an ending, after which nothing is paid\n"
    "  truncated               a flag for a cut, where the episode goes on unseen\n"
    "  features                numbers in place of a state\n"
    "  weight, propensity      how often the row counts; the chance of its action\n"
    "  ignore                  a column that does not matter, or 'others'\n" ABOUT_LISTS;

/* Prints words from the column that `*column` holds, and wraps them under HELP_COLUMN. */
static void print_words(const char *text, const char *suffix, size_t *column) {
    while (*text) {
        const size_t length = strcspn(text, " ");
        const char *end = text[length] ? "" : suffix;
        if (*column + 1 + length + strlen(end) > WIDTH)
            *column = (size_t)printf("\n%*s", HELP_COLUMN, "") - 1;
        *column += (size_t)printf(" %.*s%s", (int)length, text, end);
        text += length + strspn(text + length, " ");
    }
}

static void print_option(const td_option *option, command c) {
    const char *argument = option->argument ? option->argument : "";
    size_t column = (size_t)printf("  --%s%s%s", option->name,
                                   *argument && *argument != '[' ? " " : "", argument);
    column = column > HELP_COLUMN ? WIDTH
                                  : column + (size_t)printf("%*s", HELP_COLUMN - (int)column, "");
    const td_choices choices = td_choices_of(option, c);
    const char *previous = "";
    for (const char *const *name = choices.names; *name; name++) {
        if (!**name) continue;
        print_words(previous, ",", &column);
        previous = *name;
    }
    print_words(previous, ";", &column);
    print_words(option->help, "", &column);
    putchar('\n');
}

static void print_topic(td_topic topic, command c) {
    bool is_first = true;
    for (size_t i = 0; option_at(i); i++) {
        if (option_at(i)->topic != topic || !td_applies(option_at(i), c)) continue;
        if (is_first) printf("\n%s:\n", TOPICS[topic]);
        is_first = false;
        print_option(option_at(i), c);
    }
}

static void print_overview(void) {
    printf("%s\nCommands:\n", OVERVIEW);
    for (command c = 0; c < COMMAND_COUNT; c++)
        printf("  %-10s %s\n", COMMANDS[c].name, COMMANDS[c].summary);
    puts("\nPROBLEM is a name from 'tdpredict list', or a file with your own table or map.\n"
         "For all of a command's options, run 'tdpredict COMMAND --help'.");
}

void print_help(const request *r) {
    if (!r->names_command && !r->operand) {
        print_overview();
        return;
    }
    const command_facts *facts = &COMMANDS[r->command];
    printf("Usage: tdpredict %s %s [OPTIONS]\n%c%s.\n\n", facts->name, facts->operand,
           facts->summary[0] - 'a' + 'A', facts->summary + 1);
    fputs(r->command == FIT ? ABOUT_LOGS
          : r->command == REPRODUCE
              ? "NAME is from 'tdpredict list presets'. Other commands' options override its own.\n"
          : r->command == LIST ? "PROBLEM may also be your own table, map or plug-in.\n"
                               : ABOUT_PROBLEMS,
          stdout);
    for (td_topic topic = 0; topic < TD_TOPIC_COUNT; topic++) print_topic(topic, r->command);
    puts("\nExamples:");
    for (const char *line = facts->examples; *line; line = strchr(line, '\n') + 1)
        printf("  %.*s\n", (int)strcspn(line, "\n"), line);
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
