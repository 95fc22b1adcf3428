/* A build tool: writes the manual page from the tables behind --help. */
#include "cli/request.h"

static void print_escaped(const char *text) {
    for (; *text; text++)
        fputs(*text == '-' ? "\\-" : *text == '\'' ? "\\(aq" : (char[]){*text, '\0'}, stdout);
}

static void print_option(const td_option *option) {
    const char *argument = option->argument ? option->argument : "";
    fputs(".TP\n\\fB\\-\\-", stdout);
    print_escaped(option->name);
    printf("\\fR%s\\fI%s\\fR\n", *argument == '[' ? "" : " ", argument);
    for (const char *const *name = option->names; name && *name; name++) {
        print_escaped(*name);
        if (**name) fputs(name[1] ? ", " : "; ", stdout);
    }
    print_escaped(option->help);
    const char *separator = "\n(";
    for (command c = 0; c < COMMAND_COUNT; c++)
        if (td_applies(option, c)) {
            printf("%s%s", separator, COMMANDS[c].name);
            separator = ", ";
        }
    puts(")");
}

int main(void) {
    puts(".TH TDPREDICT 1 \"\" \"tdpredict " TD_VERSION "\"\n"
         ".SH NAME\ntdpredict \\- temporal-difference learning\n"
         ".SH SYNOPSIS\n\\fBtdpredict\\fR [\\fICOMMAND\\fR] \\fIPROBLEM\\fR [\\fIOPTIONS\\fR]\n"
         ".SH DESCRIPTION\nResults go to standard output as CSV, and messages to standard error.\n"
         "\\fIPROBLEM\\fR is a name from \\fBtdpredict list\\fR, a transition table, a map, or a "
         "plug-in's path.\n"
         "A \\fILIST\\fR is A,B,C, FROM:TO:STEP or FROM:TO:xFACTOR, and every combination of "
         "the lists is a setting.\n"
         ".SH COMMANDS");
    for (command c = 0; c < COMMAND_COUNT; c++)
        printf(".TP\n\\fB%s\\fR \\fI%s\\fR\n%s\n", COMMANDS[c].name, COMMANDS[c].operand,
               COMMANDS[c].summary);
    puts(".SH OPTIONS");
    for (td_topic topic = 0; topic < TD_TOPIC_COUNT; topic++) {
        printf(".SS %s\n", TOPICS[topic]);
        for (size_t i = 0; option_at(i); i++)
            if (option_at(i)->topic == topic) print_option(option_at(i));
    }
    puts(".SH EXIT STATUS\n0 when done; 1 for bad data, or a failed run or write; 2 for bad "
         "usage.\n.SH EXAMPLES\n.nf");
    for (command c = 0; c < COMMAND_COUNT; c++) print_escaped(COMMANDS[c].examples);
    puts(".fi\n.SH SEE ALSO\n\\fBgnuplot\\fR(1), and the manual in share/doc/tdpredict.");
    return fflush(stdout) != 0;
}
