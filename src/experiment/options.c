#include "experiment/options.h"

#include "base/number.h"
#include "experiment/settings.h"
#include "io/replace.h"
#include "io/roles.h"
#include "io/saved.h"

static const char *const COMMAND_NAMES[] = {"predict", "solve", "fit", "control", "play", NULL};

enum {
    P = 1 << TD_PREDICT,
    S = 1 << TD_SOLVE,
    F = 1 << TD_FIT,
    C = 1 << TD_CONTROL,
    Y = 1 << TD_PLAY,
    LEARNERS = P | F | C,
    ACTORS = P | C | Y,
};

#define TAKES(what, field) .kind = TD_TAKES_##what, .offset = offsetof(td_options, field)
#define WITHIN(low, high) .least = (low), .most = (high)
#define EXCEPT(...) .exclusions = ((const td_exclusion[]){__VA_ARGS__, {0}})

#define SEVERAL_TIMES "to see the values at several times, list them in --at"
#define NEEDS_LEARNED_VALUES(policy)                                                               \
    "--policy " policy " follows learned values; use it with control or play"
#define NEEDS_FIXED_POLICY(measure)                                                                \
    "--measure " measure                                                                           \
    " weighs states by a fixed policy's visits; use it with predict, or use rms"
#define IGNORES_LEARNED_VALUES                                                                     \
    "this policy would ignore the learned values; use --policy greedy, egreedy, softmax or linear"

const td_option td_option_table[] = {
    {"column", "ROLE=HEADING", ACTORS | S | F, TD_ON_FILES,
     "what a column of the log or table holds; repeat it for each role",
     TAKES(TEXTS, reading.columns)},
    {"layout", "KIND", ACTORS | S | F, TD_ON_FILES, "how a file with no header is laid out",
     TAKES(CHOICE, reading.layout), .names = td_layout_names,
     EXCEPT({TD_LAYOUT_BOOK, ACTORS | S, "--layout book is for logs; use it with fit"},
            {TD_LAYOUT_JOURNEYS, ACTORS | S, "--layout journeys is for logs; use it with fit"},
            {TD_LAYOUT_MATRIX, F, "--layout matrix is for tables; use it with solve"})},
    {"reward", "REWARDS", ACTORS | S | F, TD_ON_FILES,
     "for a file with no rewards: X for each step, STATE=X,... on entering those states, or a file "
     "of them",
     TAKES(INPUT, reading.reward)},
    {"terminal", "STATE,...", ACTORS | S | F, TD_ON_FILES,
     "the states that end an episode, even if its rows go on", TAKES(TEXT, reading.terminal)},
    {"stops", "KIND", F, TD_ON_FILES,
     "whether an episode whose rows just stop has ended, or goes on unseen",
     TAKES(CHOICE, reading.stops), .names = td_stops_names},
    {"method", "LIST", LEARNERS, TD_ON_BASICS, "default td, or sarsa in control",
     TAKES(METHODS, methods), .hint = "for TD(lambda), give --lambda", .names = td_method_names},
    {"alpha", "LIST", LEARNERS, TD_ON_BASICS,
     "the step size: a number, 1/n, A/(B+n) or 1/n^P; default 0.1 for a table, less for features "
     "and networks, and in fit the batch fixed point",
     TAKES(ALPHAS, alphas), WITHIN(0, TD_MAX_ALPHA)},
    {"gamma", "LIST", P | S | F | C, TD_ON_BASICS, "the discount; the default is the problem's",
     TAKES(NUMBERS, gamma), WITHIN(0, 1)},
    {"lambda", "LIST", LEARNERS, TD_ON_METHODS, "the decay of eligibility traces, as in TD(lambda)",
     TAKES(NUMBERS, lambda), WITHIN(0, 1)},
    {"trace", "KIND", LEARNERS, TD_ON_METHODS, "default accumulating", TAKES(CHOICE, trace),
     .names = td_trace_names},
    {"n-step", "LIST", LEARNERS, TD_ON_METHODS, "the steps in an n-step return",
     TAKES(NUMBERS, n_step), WITHIN(1, TD_MAX_N_STEP), .is_whole = true},
    {"eta", "LIST", LEARNERS, TD_ON_METHODS,
     "a gradient method's second step size, over alpha; default 1", TAKES(NUMBERS, eta),
     WITHIN(1e-12, TD_MAX_ALPHA)},
    {"followon", "LIST", LEARNERS, TD_ON_METHODS,
     "the decay of emphatic TD's follow-on trace; default gamma", TAKES(NUMBERS, followon),
     WITHIN(0, 1)},
    {"planning", "LIST", C, TD_ON_METHODS,
     "dyna-q's updates from its model after each step; default 10", TAKES(NUMBERS, planning),
     WITHIN(0, 1e6), .is_whole = true},
    {"average", NULL, P | S | C, TD_ON_METHODS,
     "no discount: the reward per step, and values relative to it", TAKES(NOTHING, average)},
    {"beta", "X", P | C, TD_ON_METHODS, "the step size of that average; default 0.01",
     TAKES(NUMBER, beta), WITHIN(0, 1)},
    {"update", "WHEN", LEARNERS, TD_ON_METHODS, "default online, or in fit with no --alpha batch",
     TAKES(CHOICE, update), .names = td_update_names,
     EXCEPT({TD_BATCH, C,
             "a batch fixed point is of all the episodes of one fixed policy, so it has no steps "
             "to act on; use --update online"},
            {TD_EXPECTED, C | F,
             "expected updates need a problem and a fixed policy; use them with predict"})},
    {"values", "KIND", LEARNERS | S, TD_ON_METHODS,
     "what has a value; the default follows the method", TAKES(CHOICE, values),
     .names = td_values_names, EXCEPT({TD_AFTERSTATE_VALUES, S | F, NULL})},
    {"init", "VALUES", LEARNERS | S, TD_ON_METHODS,
     "the initial values: a number, STATE=VALUE,... or a state,value file; default 0, or on the "
     "random walk midway between its two rewards",
     TAKES(INPUT, init)},
    {"init", "WEIGHTS", LEARNERS, TD_ON_METHODS, "for features: W1,W2,... or a feature,weight file",
     TAKES(WORD, init)},
    {"init", "exact", LEARNERS, TD_ON_METHODS, "start from the true values", TAKES(WORD, init),
     .why = "solve is to find the exact values; use another --init"},
    {"basis", "LIST", LEARNERS, TD_ON_FEATURES,
     "tiles:TILINGSxTILES, fourier:ORDER, polynomial:ORDER, a file, features or table",
     TAKES(INPUT, basis)},
    {"features", NULL, P | C, TD_ON_FEATURES,
     "linear in the problem's features, in place of a table", TAKES(NOTHING, features)},
    {"groups", "LIST", P | C, TD_ON_FEATURES, "state aggregation into that many groups",
     TAKES(NUMBERS, group_counts), WITHIN(1, TD_MAX_STATES), .is_whole = true},
    {"groups", NULL, P | C, TD_ON_FEATURES, NULL, TAKES(COUNT, groups), WITHIN(1, TD_MAX_STATES)},
    {"hidden", "N,...", P | C | F, TD_ON_FEATURES, "a network with hidden layers of these sizes",
     TAKES(NUMBERS, hidden), WITHIN(1, 1e6)},
    {"activation", "KIND", P | C | F, TD_ON_FEATURES, "of the hidden units; default logistic",
     TAKES(CHOICE, activation), .names = td_activation_names},
    {"optimizer", "KIND", P | C | F, TD_ON_FEATURES, "of the network; default sgd, and adam in fit",
     TAKES(CHOICE, optimizer), .names = td_optimizer_names},
    {"net", "FILE", P | C, TD_ON_FEATURES, "a network described in a file", TAKES(INPUT, net)},
    {"policy", "POLICY", ACTORS | S | F, TD_ON_POLICIES,
     "default the problem's or uniform; egreedy in control, greedy in play", TAKES(CHOICE, policy),
     .names = td_policy_names,
     EXCEPT({TD_SOFTMAX, P | S | F, NEEDS_LEARNED_VALUES("softmax")},
            {TD_LINEAR, P | S | F, NEEDS_LEARNED_VALUES("linear")},
            {TD_OPTIMAL, C, IGNORES_LEARNED_VALUES})},
    {"policy", "FILE", P | S | F | Y, TD_ON_POLICIES,
     "a fixed policy from a state,action file, or one with a column for each action",
     TAKES(INPUT, policy_file), .why = IGNORES_LEARNED_VALUES},
    {"behavior", "POLICY", P, TD_ON_POLICIES,
     "who acts, while --policy is valued; default the problem's, or target",
     TAKES(CHOICE, behavior), .names = td_behavior_names},
    {"behavior", "FILE", P, TD_ON_POLICIES, "the same, from a state,action file",
     TAKES(INPUT, behavior_file)},
    {"sampling", "KIND", P, TD_ON_POLICIES, "for off-policy Monte Carlo; default weighted",
     TAKES(CHOICE, sampling), .names = td_sampling_names},
    {"own_policy", NULL, ACTORS, TD_ON_POLICIES, NULL, TAKES(PLAYER, own_policy)},
    {"epsilon", "LIST", ACTORS | S, TD_ON_POLICIES,
     "the chance of a random action; default 0.1 for egreedy", TAKES(NUMBERS, epsilon),
     WITHIN(0, 1)},
    {"epsilon", "A/(B+n)", C, TD_ON_POLICIES,
     "the same, falling with the state's visits; also 1/n and 1/n^P",
     TAKES(ALPHAS, falling_epsilons),
     .why = "an --epsilon that falls with visits is for control; give a number"},
    {"exploring-starts", NULL, C, TD_ON_POLICIES,
     "start each episode at a random pair, and act greedily by default",
     TAKES(NOTHING, exploring_starts)},
    {"temperature", "X", C | Y, TD_ON_POLICIES, "of the softmax policy; default 1",
     TAKES(NUMBER, temperature)},
    {"anneal", "alpha=T:X,...", P | C, TD_ON_POLICIES, "a schedule: the step size is X at time T",
     TAKES(SCHEDULE, anneal_alpha)},
    {"anneal", "epsilon=T:X,...", C, TD_ON_POLICIES, "the same for epsilon",
     TAKES(SCHEDULE, anneal_epsilon),
     .why = "--anneal epsilon has no effect here; use control with --policy egreedy"},
    {"anneal", "temperature=T:X,...", C, TD_ON_POLICIES, "the same for the temperature",
     TAKES(SCHEDULE, anneal_temperature),
     .why = "--anneal temperature has no effect here; use control with --policy softmax"},
    {"optimal", NULL, S, TD_ON_BASICS, "the best policy and its values", TAKES(NOTHING, optimal)},
    {"sweeps", "N", S, TD_ON_STAGES, "show iterative evaluation, or with --optimal value iteration",
     TAKES(COUNT, sweeps), WITHIN(1, 1e7), .hint = SEVERAL_TIMES},
    {"iterations", "N", S, TD_ON_STAGES, "with --optimal, show policy iteration from --policy",
     TAKES(COUNT, iterations), WITHIN(1, 1e7)},
    {"horizon", "N", S, TD_ON_STAGES, "solve with only N steps left", TAKES(COUNT, horizon),
     WITHIN(1, 1e7)},
    {"in-place", NULL, S, TD_ON_STAGES, "sweep with one array, not two", TAKES(NOTHING, in_place)},
    {"exact", "FILE", F, TD_ON_RESULTS, "true values for the RMS error, from a state,value file",
     TAKES(INPUT, exact_file)},
    {"exact", "PROBLEM", F, TD_ON_RESULTS, "the same, by solving a problem",
     TAKES(PROBLEM, exact_env)},
    {"episodes", "N", ACTORS, TD_ON_BASICS, "the episodes in each run; default 100",
     TAKES(COUNT, episodes), WITHIN(1, 1e12), .hint = SEVERAL_TIMES},
    {"steps", "N", P | C, TD_ON_RUNNING, "run for steps in place of episodes", TAKES(COUNT, steps),
     WITHIN(1, 1e13)},
    {"max-steps", "N", ACTORS, TD_ON_RUNNING, "cut each episode after N steps",
     TAKES(COUNT, max_steps), WITHIN(1, 1e13)},
    {"runs", "N", P | C, TD_ON_BASICS, "runs to average; default 100, or 1 to save or show steps",
     TAKES(COUNT, runs), WITHIN(1, 1e10)},
    {"seed", "N", ACTORS, TD_ON_RUNNING, "of the random numbers; default 0", TAKES(COUNT, seed)},
    {"threads", "N", ACTORS | S | F, TD_ON_RUNNING, "default all cores; never changes a result",
     TAKES(COUNT, threads), WITHIN(1, 1024)},
    {"save", "FILE", LEARNERS, TD_ON_RUNNING,
     "keep the learner, for --load; to keep the CSV, write > FILE", TAKES(TEXT, save)},
    {"load", "FILE", ACTORS | F, TD_ON_RUNNING, "start from a saved learner", TAKES(TEXT, load)},
    {"opponent", "WHO", C | Y, TD_ON_GAMES,
     "random, a saved learner, novice, pubeval:FILE or gnubg", TAKES(INPUT, opponent)},
    {"opponent", "human", Y, TD_ON_GAMES, "you, at the keyboard", TAKES(WORD, opponent),
     .why = "a human cannot sit through a training curve; use --opponent human with play"},
    {"ply", "N", Y, TD_ON_GAMES, "in a game, look N replies ahead; default 0", TAKES(COUNT, ply),
     WITHIN(0, 100)},
    {"own_opponent", NULL, C | Y, TD_ON_GAMES, NULL, TAKES(PLAYER, own_opponent)},
    {"test-games", "N", C, TD_ON_GAMES, "games behind each point of a strength curve",
     TAKES(COUNT, test_games), WITHIN(1, 1e9)},
    {"report", "KIND", ACTORS | S | F, TD_ON_RESULTS, "what to print", TAKES(CHOICE, report),
     .names = td_report_names,
     EXCEPT({TD_REPORT_CURVE, Y, NULL}, {TD_REPORT_STEPS, S, NULL},
            {TD_REPORT_CHOICES, P | S | F, NULL}, {TD_REPORT_POLICY, P, NULL},
            {TD_REPORT_ROUTES, P | F, NULL}, {TD_REPORT_WEIGHTS, S, NULL},
            {TD_REPORT_ROWS, ACTORS | S, NULL}, {TD_REPORT_MODEL, ACTORS | S, NULL})},
    {"measure", "KIND", P | C, TD_ON_RESULTS,
     "what a curve shows; default rms, or in control return, or there with --steps reward",
     TAKES(CHOICE, measure), .names = td_measure_names,
     EXCEPT({TD_MEASURE_RMSVE, C, NEEDS_FIXED_POLICY("rmsve")},
            {TD_MEASURE_RMSPBE, C, NEEDS_FIXED_POLICY("rmspbe")},
            {TD_MEASURE_ACTION, P,
             "a fixed policy's choices do not change; use --measure action with control"})},
    {"measure", "value:STATE", P | C, TD_ON_RESULTS,
     "that state's value; mse:STATE is its squared error", TAKES(TEXT, measured_state)},
    {"measure", "action:STATE:ACTION", C, TD_ON_RESULTS, "the chance of taking that action there",
     TAKES(WORD, measured_state)},
    {"every", "N", LEARNERS, TD_ON_RESULTS,
     "the spacing of a curve's rows; a return or length is the mean since the row before",
     TAKES(COUNT, every), WITHIN(1, 1e13)},
    {"at", "LIST", P | C | S, TD_ON_RESULTS,
     "the times of snapshots of the values, or with --measure of a curve's rows",
     TAKES(NUMBERS, at), WITHIN(0, 1e13), .is_whole = true},
    {"se", NULL, LEARNERS, TD_ON_RESULTS, "add standard errors", TAKES(NOTHING, se)},
    {"details", NULL, P | C, TD_ON_RESULTS,
     "add the exact values and the visits to --report values", TAKES(NOTHING, details)},
    {"is_drawn", NULL, P | C, TD_ON_RESULTS, NULL, TAKES(NOTHING, is_drawn)},
    {"holdout", "SHARE", F, TD_ON_RESULTS,
     "score each setting on this share of the episodes, and learn from the rest",
     TAKES(NUMBER, holdout), WITHIN(0, 1)},
    {"is_online", NULL, F, TD_ON_METHODS, NULL, TAKES(NOTHING, is_online)},
    {"best", NULL, LEARNERS, TD_ON_RESULTS, "keep only the best alpha in a summary",
     TAKES(NOTHING, best)},
    {"score", "KIND", LEARNERS, TD_ON_RESULTS, "what a summary ranks and plots; default mean",
     TAKES(CHOICE, score), .names = td_score_names},
    {0},
};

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

/* What a method needs says which commands can run it. The reason follows its name. */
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
