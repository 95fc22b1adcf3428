/* The one table of options: the field of td_options that each sets, the values that it takes, and
 * the commands that it has an effect on. The library checks its callers against it, and the program
 * reads its command line and writes its help from it. */
#ifndef TD_EXPERIMENT_OPTIONS_H
#define TD_EXPERIMENT_OPTIONS_H

#include "drive/plan.h"

/* What an option takes, and so the type of its field. */
typedef enum {
    TD_TAKES_NOTHING,  /* bool */
    TD_TAKES_COUNT,    /* uint64_t */
    TD_TAKES_NUMBER,   /* td_numbers, with one at most */
    TD_TAKES_NUMBERS,  /* td_numbers */
    TD_TAKES_SCHEDULE, /* td_numbers: time, value, time, value ... */
    TD_TAKES_CHOICE,   /* an enum that indexes `names` */
    TD_TAKES_TEXT,     /* const char * */
    TD_TAKES_INPUT,    /* const char *, which may name a file that is read */
    TD_TAKES_WORD,     /* const char *, when it is `argument` itself */
    TD_TAKES_TEXTS,    /* const char *const *, ended by NULL: one for each time that it is given */
    TD_TAKES_METHODS,  /* `methods` and `method_count` */
    TD_TAKES_ALPHAS,   /* const td_alpha *, with their count in the next field */
    TD_TAKES_PROBLEM,  /* const td_env * */
    TD_TAKES_PLAYER,   /* td_player */
} td_option_kind;

/* The groups that help shows, in its order. */
typedef enum {
    TD_ON_BASICS,
    TD_ON_RESULTS,
    TD_ON_PLOTS,
    TD_ON_FILES,
    TD_ON_METHODS,
    TD_ON_POLICIES,
    TD_ON_FEATURES,
    TD_ON_STAGES,
    TD_ON_GAMES,
    TD_ON_RUNNING,
    TD_TOPIC_COUNT
} td_topic;

/* A choice that some commands refuse. */
typedef struct {
    unsigned choice, commands;
    const char *why; /* the whole message; NULL to list the other choices */
} td_exclusion;

/* Adjacent rows with the same name are forms of one option. The first applies to the most
 * commands. */
typedef struct {
    const char *name;
    const char *argument; /* as help shows it; NULL for a flag, and in brackets if optional */
    unsigned commands;    /* a bit for each that it has an effect on */
    td_topic topic;
    const char *help; /* NULL for a field that only C can set */
    td_option_kind kind;
    size_t offset;                  /* of its field */
    double least, most;             /* no limits when both are 0 */
    bool is_whole;                  /* its numbers; a range that multiplies is rounded */
    const char *const *names;       /* of its choices, ended by NULL; "" is the default */
    const td_exclusion *exclusions; /* ended by an entry with no commands */
    const char *why;                /* other commands refuse it with this message, if not NULL */
    const char *hint;               /* follows the message about a value that cannot be read */
} td_option;

/* Ends with an entry that has no name. */
extern const td_option td_option_table[];

/* Refuses a field that is out of range or has no effect on the command, and a `save` that names an
 * input. What the options mean together is for each command to check. */
td_status td_check_options(td_command command, const td_options *options, td_error *error);

static inline bool td_applies(const td_option *option, unsigned command) {
    return option->commands >> command & 1;
}

/* Refuses an option that was given to a command that it has no effect on. `commands` names them,
 * and ends in NULL. */
td_status td_check_applies(const td_option *option, unsigned command, const char *const *commands,
                           td_error *error);

/* The option's `names`, with "" in place of each that the command refuses. */
typedef struct {
    const char *names[TD_NAMED_METHOD_COUNT + 1]; /* no list is longer than that of the methods */
} td_choices;
td_choices td_choices_of(const td_option *option, unsigned command);

/* Fails if `path`, which `--writer` would replace, is a file that an option reads. `load` is not
 * counted, since a learner may be saved back to where it came from. */
td_status td_spare_inputs(const td_options *options, const char *writer, const char *path,
                          td_error *error);

#endif
