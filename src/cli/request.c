#include "cli/request.h"

#include "base/spelling.h"

#include <getopt.h>
#include <strings.h>
#include <unistd.h>

enum { FIRST_OPTION = 256, MOST_OPTIONS = 128, OPERAND = 1 };

const command_facts COMMANDS[COMMAND_COUNT] = {
    [PREDICT] = {"predict", "PROBLEM", "learn a fixed policy's values by simulation (the default)",
                 "tdpredict randomwalk --alpha 0.1 --episodes 100\n"
                 "tdpredict randomwalk --method td,mc --alpha 0.05,0.1 --plot=curves.png\n"
                 "tdpredict randomwalk --at 1,10,100 --runs 1\n"
                 "tdpredict trashgrid --method sarsa --policy optimal --epsilon 0.2\n"},
    [SOLVE] = {"solve", "PROBLEM", "find exact values by dynamic programming",
               "tdpredict solve randomwalk\n"
               "tdpredict solve randomwalk --at 1,10,100 --init 0\n"
               "tdpredict solve cliff --optimal --report policy\n"},
    [FIT] = {"fit", "LOG", "learn values from your own log of episodes or transitions",
             "echo 4,0,3,0,2,0,1 | tdpredict fit - --alpha 0.1 --init 0.5\n"
             "tdpredict randomwalk --report steps | tdpredict fit - --exact randomwalk\n"
             "tdpredict fit examples/plays.csv --column state=down,yards:20 --column reward=points "
             "--column episode=game,drive --se\n"
             "echo 'home > cart > buy' | tdpredict fit - --reward buy=1 --report rows\n"},
    [CONTROL] = {"control", "PROBLEM", "learn a good policy, as SARSA and Q-learning do",
                 "tdpredict control cliff --method sarsa,q-learning --alpha 0.5 --episodes 500\n"
                 "tdpredict control windy --alpha 0.5 --episodes 1000 --report policy\n"
                 "tdpredict control trashgrid --hidden 6 --policy softmax --episodes 350 --save "
                 "robot.td\n"},
    [PLAY] = {"play", "PROBLEM", "run a saved learner without learning",
              "tdpredict play trashgrid --load robot.td --report choices\n"
              "tdpredict play trashgrid --load robot.td --policy softmax --episodes 50\n"},
    [REPRODUCE] = {"reproduce", "NAME", "run a figure or an exercise from the book or the course",
                   "tdpredict reproduce example-6.2 --plot=example.png\n"
                   "tdpredict reproduce figure-7.2 --explain\n"
                   "tdpredict reproduce example-6.6 --runs 20\n"},
    [LIST] = {"list", "[problems|methods|presets|PROBLEM]",
              "show the problems and their parameters, methods and presets",
              "tdpredict list\n"
              "tdpredict list trashgrid\n"},
};

const char *const TOPICS[TD_TOPIC_COUNT] = {[TD_ON_BASICS] = "Basics",
                                            [TD_ON_RESULTS] = "Results",
                                            [TD_ON_PLOTS] = "Plots",
                                            [TD_ON_FILES] = "Reading your file",
                                            [TD_ON_METHODS] = "Tuning the method",
                                            [TD_ON_POLICIES] = "Policies and schedules",
                                            [TD_ON_FEATURES] = "Features and networks",
                                            [TD_ON_STAGES] = "Solving in stages",
                                            [TD_ON_GAMES] = "Games",
                                            [TD_ON_RUNNING] = "Running and saving"};

enum { R = 1 << REPRODUCE, TABLES = (1 << LIST) - 1, ALL = (1 << COMMAND_COUNT) - 1 };

#define TAKES(what, field) .kind = TD_TAKES_##what, .offset = offsetof(request, field)

/* The library's options are in experiment/options.c. */
static const td_option OWN_OPTIONS[] = {
    {"set", "NAME=VALUE", ALL & ~R, TD_ON_BASICS,
     "a parameter of the problem, as 'tdpredict list' shows; repeat it for each",
     TAKES(TEXTS, settings)},
    {"explain", NULL, R, TD_ON_BASICS, "print the plain commands, and run nothing",
     TAKES(NOTHING, explain)},
    {"part", "N", R, TD_ON_BASICS, "only the Nth table", TAKES(COUNT, part), .least = 1,
     .most = 100},
    {"format", "KIND", TABLES, TD_ON_RESULTS,
     "of the output; default csv, and gnuplot is a whole script", TAKES(CHOICE, format),
     .names = (const char *const[]){"", "csv", "gnuplot", "text", NULL}},
    {"plot", "[=FILE]", TABLES, TD_ON_PLOTS,
     "draw with gnuplot, in the terminal or to a .png, .svg or .pdf", TAKES(TEXT, picture)},
    {"yrange", "LOW:HIGH", TABLES, TD_ON_PLOTS, "the plot's vertical range",
     TAKES(NUMBERS, y_range)},
    {"logscale", "AXES", TABLES, TD_ON_PLOTS, "the plot's logarithmic axes",
     TAKES(CHOICE, logscale), .names = (const char *const[]){"", "x", "y", "xy", NULL}},
    {"help", NULL, ALL, TD_ON_RUNNING, "show this help", TAKES(NOTHING, help)},
    {"version", NULL, ALL, TD_ON_RUNNING, "show the version", TAKES(NOTHING, version)},
};

const td_option *option_at(size_t index) {
    for (const td_option *option = td_option_table; option->name; option++)
        if (option->help && !index--) return option;
    return index < COUNT_OF(OWN_OPTIONS) ? &OWN_OPTIONS[index] : NULL;
}

const td_env_type *builtin_named(const char *word) {
    size_t i = 0;
    while (td_builtin(i) && strcasecmp(word, td_builtin(i)->name) != 0) i++;
    return td_builtin(i);
}

td_picture picture_named(const char *path) {
    static const char *const suffixes[] = {[TD_PNG] = ".png", [TD_SVG] = ".svg", [TD_PDF] = ".pdf"};
    const char *suffix = strrchr(path, '.');
    for (td_picture picture = TD_PNG; suffix && picture <= TD_PDF; picture++)
        if (strcasecmp(suffix, suffixes[picture]) == 0) return picture;
    return TD_WINDOW;
}

/* Options are read once all the words are known, since what they take depends on the command. */
typedef struct {
    request *request;
    const char *commands[COMMAND_COUNT + 1];
    struct option known[MOST_OPTIONS + 1];
    VECTOR(given_option) given;
    bool has_bare_plot;
} scan;

static td_status take_operand(const scan *s, const char *text, td_error *error) {
    request *r = s->request;
    for (command c = 0; c < COMMAND_COUNT && !r->names_command && !r->operand; c++)
        if (strcmp(text, COMMANDS[c].name) == 0) {
            r->command = c;
            r->names_command = true;
            return TD_OK;
        }
    if (!r->operand && !r->names_command && strcmp(text, "help") == 0) {
        r->help = true;
        return TD_OK;
    }
    if (s->has_bare_plot && picture_named(text) != TD_WINDOW)
        return td_misuse(error, "--plot needs = before its file; write --plot=%.200s", text);
    if (r->operand && !r->names_command && !s->given.count && !builtin_named(r->operand) &&
        access(r->operand, F_OK) != 0)
        TRY(td_look_up("command", r->operand, s->commands, &(size_t){0}, error));
    if (r->operand && (strchr(text, '=') || *text & 0x80)) /* such as a dash pasted from a PDF */
        return td_misuse(error,
                         "'%.60s' is not an option; type two hyphens before an option's name, and "
                         "--set before each of a problem's parameters",
                         text);
    if (r->operand)
        return td_misuse(error,
                         "'%.60s' is one argument too many after '%.60s'; write lists with commas "
                         "and no spaces%s",
                         text, r->operand,
                         s->has_bare_plot ? ", and name a picture with --plot=FILE" : "");
    r->operand = text;
    return TD_OK;
}

static bool is_parameter(const char *name) {
    for (size_t i = 0; td_builtin(i); i++)
        for (const td_parameter *p = td_builtin(i)->parameters; p && p->name; p++)
            if (strcmp(name, p->name) == 0) return true;
    return false;
}

/* Says what was meant, where the name is a problem's parameter, a slip from an option's name, one
 * of an option's choices, or a word in an option's help. */
static td_status suggest_option(const char *name, td_error *error) {
    enum { SHORTEST_WORD = 4 };
    const char *const start = error->message;
    const td_option *option = NULL;
    if (is_parameter(name)) return td_misuse(error, "%s; write --set %s=VALUE", start, name);
    for (size_t i = 0; (option = option_at(i)); i++) {
        if (td_is_slip(name, option->name))
            return td_misuse(error, "%s; write --%s", start, option->name);
        if (option->names &&
            td_look_up("", name, option->names, &(size_t){0}, &(td_error){{0}}) == TD_OK)
            return td_misuse(error, "%s; write --%s %s", start, option->name, name);
    }
    for (size_t i = 0; (option = option_at(i)) && strlen(name) >= SHORTEST_WORD; i++)
        if (strstr(option->help, name))
            return td_misuse(error, "%s; see --%s in the command's --help", start, option->name);
    return td_misuse(error, "%s; see the command's --help", start);
}

/* getopt_long fails alike for a word that starts no option and for one that starts several. */
static td_status refuse_option(const scan *s, const char *word, td_error *error) {
    if (optopt >= FIRST_OPTION) return td_misuse(error, "'%.60s' takes no value; see --help", word);
    char name[TD_NAME_SIZE];
    const size_t hyphens = strspn(word, "-");
    snprintf(name, sizeof name, "%.*s", (int)strcspn(word + hyphens, "="), word + hyphens);
    size_t count = 0;
    td_set_message(error, "'%.60s' is %s; write", word,
                   hyphens == 2 ? "ambiguous" : "not an option");
    for (const struct option *o = s->known; o->name && *name; o++)
        if (strncmp(o->name, name, strlen(name)) == 0)
            td_set_message(error, "%s%s --%s", error->message, count++ ? " or" : "", o->name);
    if (count) return TD_USAGE;
    td_set_message(error, "'%.60s' is not an option", word);
    return suggest_option(name, error);
}

/* A later number may override an earlier one, but whoever repeats a list wants both. */
static td_status refuse_second_list(const scan *s, const td_option *option, const char *text,
                                    td_error *error) {
    for (size_t i = 0; i < s->given.count; i++)
        if (s->given.items[i].option == option && option->argument &&
            strcmp(option->argument, "LIST") == 0)
            return td_misuse(error, "--%s is given twice; write one list, as in --%s %.60s,%.60s",
                             option->name, option->name, s->given.items[i].text, text);
    return TD_OK;
}

static void list_names(scan *s) {
    for (command c = 0; c < COMMAND_COUNT; c++) s->commands[c] = COMMANDS[c].name;
    for (size_t i = 0, count = 0; option_at(i); i++) {
        const char *name = option_at(i)->name, *argument = option_at(i)->argument;
        if (count && strcmp(name, s->known[count - 1].name) == 0) continue; /* another form */
        s->known[count++] = (struct option){name,
                                            !argument          ? no_argument
                                            : *argument == '[' ? optional_argument
                                                               : required_argument,
                                            NULL, FIRST_OPTION + (int)i};
    }
}

static td_status scan_words(int count, char **arguments, scan *s, td_error *error) {
    optind = opterr = 0;
    for (int found = 0, at = 1;
         (found = getopt_long(count, arguments, "-:h", s->known, NULL)) != -1; at = optind) {
        if (found == ':') return td_misuse(error, "%.60s needs a value; see --help", arguments[at]);
        if (found == '?') return refuse_option(s, arguments[at], error);
        if (found == OPERAND) {
            TRY(take_operand(s, optarg, error));
        } else if (found == 'h') {
            s->request->help = true;
        } else {
            const td_option *option = option_at((size_t)(found - FIRST_OPTION));
            TRY(refuse_second_list(s, option, optarg, error));
            PUSH(s->request->arena, s->given, (given_option){option, optarg});
            s->has_bare_plot |= option->offset == offsetof(request, picture) && !optarg;
        }
    }
    for (; optind < count; optind++) TRY(take_operand(s, arguments[optind], error));
    return TD_OK;
}

td_status read_command_line(int count, char **arguments, request *r, td_error *error) {
    scan s = {.request = r};
    list_names(&s);
    TRY(scan_words(count, arguments, &s, error));
    for (size_t i = 0; i < s.given.count; i++) TRY(apply_option(r, s.given.items[i], error));
    /* The library cannot see an option that was given its default, such as --seed 0. */
    for (size_t i = 0; i < s.given.count && r->command != REPRODUCE && !r->help; i++)
        TRY(td_check_applies(s.given.items[i].option, r->command, s.commands, error));
    return TD_OK;
}
