#include "cli/request.h"

#include <getopt.h>

enum { FIRST_OPTION = 256, MOST_OPTIONS = 64, OPERAND = 1 };

const command_facts COMMANDS[COMMAND_COUNT] = {
    [PREDICT] = {"predict", "PROBLEM",
                 "learn a fixed policy's values from simulated episodes (the default)",
                 "tdpredict randomwalk --alpha 0.1 --episodes 100\n"
                 "tdpredict randomwalk --method td,mc --alpha 0.05,0.1 --plot=curves.png\n"
                 "tdpredict randomwalk --at 1,10,100 --runs 1\n"
                 "tdpredict trashgrid --method sarsa --policy optimal --epsilon 0.2\n"},
    [SOLVE] = {"solve", "PROBLEM", "exact values by dynamic programming",
               "tdpredict solve randomwalk\n"
               "tdpredict solve randomwalk --at 1,10,100 --init 0\n"
               "tdpredict solve cliff --optimal --report policy\n"},
    [FIT] = {"fit", "LOG", "learn from a log of episodes or transitions (a file, or -)",
             "echo 4,0,3,0,2,0,1 | tdpredict fit - --alpha 0.1 --init 0.5\n"
             "tdpredict randomwalk --report steps | tdpredict fit - --exact randomwalk\n"},
    [CONTROL] = {"control", "PROBLEM", "improve the policy while learning",
                 "tdpredict control cliff --method sarsa,q-learning --alpha 0.5 --episodes 500\n"
                 "tdpredict control windy --alpha 0.5 --episodes 1000 --report policy\n"
                 "tdpredict control trashgrid --hidden 6 --policy softmax --episodes 350 --save "
                 "robot.td\n"},
    [PLAY] = {"play", "PROBLEM", "run a saved learner without learning",
              "tdpredict play trashgrid --load robot.td --report choices\n"
              "tdpredict play trashgrid --load robot.td --policy softmax --episodes 50\n"},
    [REPRODUCE] = {"reproduce", "NAME",
                   "run a named figure or exercise; other commands' options override its own",
                   "tdpredict reproduce example-6.2 --plot=example.png\n"
                   "tdpredict reproduce figure-7.2 --explain\n"
                   "tdpredict reproduce example-6.6 --runs 20\n"},
    [LIST] = {"list", "[problems|methods|presets|PROBLEM]",
              "show problems with their parameters, methods and presets",
              "tdpredict list\n"
              "tdpredict list trashgrid\n"},
};

td_status apply_option(request *r, given_option given, td_error *error) {
    PUSH(r->arena, r->given, given);
    const td_status status = given.option->read(given.option, given.text, r, error);
    if (status != TD_OK) td_set_message(error, "--%s: %s", given.option->name, error->message);
    return status;
}

static td_status take_operand(request *r, const char *text, td_error *error) {
    for (command c = 0; c < COMMAND_COUNT && !r->names_command && !r->operand; c++)
        if (strcmp(text, COMMANDS[c].name) == 0) {
            r->command = c;
            r->names_command = true;
            return TD_OK;
        }
    if (r->operand && r->plots && !r->picture)
        return td_misuse(error,
                         "'%.60s' is one argument too many; write --plot=%.60s to name the picture",
                         text, text);
    if (r->operand && !r->names_command && !r->given.count) {
        const char *names[COMMAND_COUNT + 1] = {0};
        for (command c = 0; c < COMMAND_COUNT; c++) names[c] = COMMANDS[c].name;
        if (td_look_up("command", r->operand, names, &(size_t){0}, error) != TD_OK) return TD_USAGE;
    }
    if (r->operand)
        return td_misuse(
            error, "'%.60s' is one argument too many; write lists with commas and no spaces", text);
    r->operand = text;
    return TD_OK;
}

static td_status check_options_apply(const request *r, td_error *error) {
    for (size_t i = 0; i < r->given.count && r->command != REPRODUCE && !r->help; i++) {
        const option_facts *option = r->given.items[i].option;
        if (!applies_to(option, r->command))
            return td_misuse(error, "--%s has no effect on %s; use it with %s", option->name,
                             COMMANDS[r->command].name,
                             COMMANDS[__builtin_ctz(option->commands)].name);
    }
    return TD_OK;
}

td_status read_command_line(int count, char **arguments, request *r, td_error *error) {
    struct option known[MOST_OPTIONS + 1] = {0};
    for (int i = 0; OPTIONS[i].name; i++) {
        const char *argument = OPTIONS[i].argument;
        known[i] = (struct option){OPTIONS[i].name,
                                   !argument          ? no_argument
                                   : *argument == '[' ? optional_argument
                                                      : required_argument,
                                   NULL, FIRST_OPTION + i};
    }
    optind = opterr = 0;
    for (int found = 0, at = 1; (found = getopt_long(count, arguments, "-:h", known, NULL)) != -1;
         at = optind) {
        if (found == OPERAND)
            TRY(take_operand(r, optarg, error));
        else if (found == 'h')
            r->help = true;
        else if (found == ':')
            return td_misuse(error, "%.60s needs a value; see --help", arguments[at]);
        else if (found == '?')
            return td_misuse(
                error, "'%.60s' %s; see --help", arguments[at],
                optopt >= FIRST_OPTION
                    ? "takes no value"
                    : "is not an option (a problem's parameters go in --set NAME=VALUE)");
        else
            TRY(apply_option(r, (given_option){&OPTIONS[found - FIRST_OPTION], optarg}, error));
    }
    for (; optind < count; optind++) TRY(take_operand(r, arguments[optind], error));
    return check_options_apply(r, error);
}
