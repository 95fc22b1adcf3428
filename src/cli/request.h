/* A command line, and the tables that define it. They also feed --help and the manual. */
#ifndef TD_CLI_REQUEST_H
#define TD_CLI_REQUEST_H

#include "base/arena.h"

#include <tdpredict/tdpredict.h>

typedef enum { PREDICT, SOLVE, FIT, CONTROL, PLAY, REPRODUCE, LIST, COMMAND_COUNT } command;

typedef struct {
    const char *name, *operand, *summary, *examples;
} command_facts;

extern const command_facts COMMANDS[COMMAND_COUNT];

typedef enum { DEFAULT_FORMAT, CSV, GNUPLOT, TEXT } format;

typedef struct option_facts option_facts;

typedef struct {
    const option_facts *option;
    const char *text; /* NULL if it has none */
} given_option;

typedef struct {
    td_arena *arena;
    command command;
    bool names_command;
    const char *operand;
    VECTOR(given_option) given;

    td_options options;
    VECTOR(const char *) settings; /* of the environment, with a NULL after them */
    const char *exact;
    format format;
    bool plots;
    const char *picture;
    td_numbers y_range;
    uint64_t part;
    bool explain, help, version;
} request;

struct option_facts {
    const char *name;
    const char *argument; /* NULL for a flag; in brackets if it is optional */
    unsigned commands;    /* a bit for each that it has an effect on */
    const char *help;
    td_status (*read)(const option_facts *option, const char *text, request *request,
                      td_error *error);
    size_t offset; /* of its field in a request */
    double least, most;
    const char *const *names;
};

/* Ends with an entry that has no name. */
extern const option_facts OPTIONS[];

static inline bool applies_to(const option_facts *option, command c) {
    return option->commands >> c & 1;
}

/* Fills in a request whose arena is set. */
td_status read_command_line(int count, char **arguments, request *request, td_error *error);
td_status apply_option(request *request, given_option given, td_error *error);

#endif
