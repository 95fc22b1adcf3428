/* A command line, and the tables that define it. They also feed --help and the manual. */
#ifndef TD_CLI_REQUEST_H
#define TD_CLI_REQUEST_H

#include "base/arena.h"
#include "experiment/options.h"

#include <tdpredict/tdpredict.h>

/* The library's commands, and then the program's own. */
typedef enum {
    PREDICT = TD_PREDICT,
    SOLVE = TD_SOLVE,
    FIT = TD_FIT,
    CONTROL = TD_CONTROL,
    PLAY = TD_PLAY,
    REPRODUCE,
    LIST,
    COMMAND_COUNT
} command;

typedef struct {
    const char *name, *operand, *summary, *examples;
} command_facts;

extern const command_facts COMMANDS[COMMAND_COUNT];
extern const char *const TOPICS[TD_TOPIC_COUNT];

typedef enum { DEFAULT_FORMAT, CSV, GNUPLOT, TEXT } format;

typedef enum { LINEAR_AXES, LOG_X, LOG_Y, LOG_X_AND_Y } log_axes;

typedef struct {
    const td_option *option;
    const char *text; /* NULL if it has none */
} given_option;

typedef struct {
    td_options options; /* first, so that the offsets in the library's table hold here too */
    td_arena *arena;
    command command;
    bool names_command;
    const char *operand;
    VECTOR(given_option) given;

    const char *const *settings; /* of the environment, ended by NULL; or NULL */
    format format;
    bool plots;
    const char *picture;
    td_numbers y_range;
    log_axes logscale;
    uint64_t part;
    bool explain, help, version;
} request;

/* The rows of td_option_table that can be typed, then the program's own, and then NULL. */
const td_option *option_at(size_t index);
/* Reads an option's text into its field, and adds it to those given. */
td_status apply_option(request *request, given_option given, td_error *error);

/* The built-in problem of that name, which comes before a file of that name; or NULL. */
const td_env_type *builtin_named(const char *word);

/* The kind of picture that a file's name asks for, or TD_WINDOW if none. */
td_picture picture_named(const char *path);

/* Fills in a request whose arena is set. */
td_status read_command_line(int count, char **arguments, request *request, td_error *error);

#endif
