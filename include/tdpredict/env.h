/* An environment: a struct that you fill in. Give it one of
 *
 *   outcomes         for exact values, RMS error and the fast path,
 *   reset and step   for a simulator,
 *   space.step       for continuous states, or
 *   world            for states that are structs (see world.h),
 *
 * and leave what you do not need at zero.
 */
#ifndef TDPREDICT_ENV_H
#define TDPREDICT_ENV_H

#include <tdpredict/world.h>

TD_BEGIN_PUBLIC

typedef struct {
    size_t next;
    double reward;
    double probability; /* in a list of outcomes only */
    td_ending ending;
} td_outcome;

static inline void td_add_outcome(td_list *list, td_outcome outcome) {
    td_add(list, &outcome, sizeof outcome);
}

/* How states lie on a grid, for pictures. State s is in cell s % (rows * columns), row by row. */
typedef struct {
    size_t rows, columns;
    char (*mark)(void *data, size_t state); /* the letter on the state's cell; '.' is plain floor */
    const int (*moves)[2];                  /* [actions], the change of row and column */
} td_layout;

enum { TD_MAX_DIMENSIONS = 16 };

typedef struct {
    double low, high;
} td_range;

/* The coordinates of states, which a --basis turns into features. A point is [dimensions] numbers.
 * Numbered states need none of this if they lie on a grid, or have names such as 7 or 13,2. */
typedef struct {
    size_t dimensions;
    /* A point outside its range counts as at the edge. For numbered states, a range left at zero
     * runs from the least coordinate to the greatest. */
    td_range ranges[TD_MAX_DIMENSIONS];
    void (*of_state)(void *data, size_t state, double *point);

    /* Continuous states are points and have no numbers. Each offers all of td_env.actions. */
    void (*start)(void *data, double *point, td_rng *rng);
    td_ending (*step)(void *data, double *point, size_t action, td_rng *rng, double *reward);
    double (*policy)(void *data, const double *point, size_t action); /* as td_env.policy */
} td_space;

typedef struct {
    const char *name;
    void *data; /* handed to every callback */
    size_t states;
    size_t actions; /* default 1 */
    double gamma;   /* the default discount; 0 here means 1 */
    double initial_value;

    /* Lists what can follow. An action with no outcomes is not on offer, and a state with no
     * actions is terminal. */
    void (*outcomes)(void *data, size_t state, size_t action, td_list *list);
    size_t start;
    double (*start_weight)(void *data, size_t state); /* optional, in place of `start` */

    size_t (*reset)(void *data, td_rng *rng); /* optional: the default is `start` */
    td_outcome (*step)(void *data, size_t state, size_t action, td_rng *rng);

    td_world world;

    /* The rest is optional. */
    bool thread_safe; /* the callbacks may run on several threads at once */
    size_t (*action_count)(void *data, size_t state);
    size_t feature_count;
    void (*features)(void *data, size_t state, td_list *list);
    void (*state_name)(void *data, size_t state, char *text); /* TD_NAME_SIZE bytes */
    void (*action_name)(void *data, size_t state, size_t action, char *text);
    const char *const *statistics; /* NULL-ended, at most TD_MAX_REWARDS; `play` averages them */
    void (*tally)(void *data, size_t last_state, double *statistics);
    td_layout layout;
    const char *settings; /* set by td_problem_open and saved with a learner: NAME=VALUE lines */
    void (*close)(void *data);

    td_space space;
    /* In place of `features`, where each run has features of its own. */
    void (*draw_features)(void *data, size_t state, td_rng *rng, td_list *list);
    const char *basis;             /* the default --basis, such as "features"; NULL for a table */
    const double *initial_weights; /* [feature_count], for the problem's own features */
    /* An action's probability under the default --policy, and under the default --behavior. */
    double (*policy)(void *data, size_t state, size_t action);
    double (*behavior)(void *data, size_t state, size_t action);

    const char *const *action_aliases; /* [actions]: other names that files may use */
    /* [2], for plots: what the first two parts of a name such as 13,2 stand for. */
    const char *const *coordinate_names;

    /* For --ply, in a world that has a `move`: makes that move with outcome number `which`, from 0,
     * in place of a random one, and gives its probability. Past the last outcome, that is 0. */
    td_ending (*nth_move)(void *data, void *state, size_t which, double *probability,
                          double *reward);
} td_env;

/* A family of environments with parameters: a built-in one, or a plug-in. */

typedef enum {
    TD_REAL,
    TD_WHOLE,
    TD_TEXT,
    TD_MAP, /* the user gives a path, and you get the rows of its map, each ended by a newline */
} td_parameter_kind;

typedef struct {
    const char *name;
    td_parameter_kind kind;
    const char *fallback; /* the default, as a user would type it; NULL gives NaN and "" */
    const char *help;
    double least, most; /* no limits when both are 0 */
} td_parameter;

typedef struct {
    double number;
    const char *text;
} td_argument;

/* Plug-ins built for an earlier interface still load. */
#define TD_INTERFACE 2

typedef struct {
    int interface_version; /* TD_INTERFACE */
    const char *name;
    const char *summary;
    const td_parameter *parameters; /* ended by an entry with no name */
    /* `arguments` are checked, and in the order of `parameters`. `env` arrives zeroed. */
    td_status (*open)(const td_argument *arguments, td_env *env, td_error *error);
} td_env_type;

/* A plug-in defines this. */
extern const td_env_type tdpredict_plugin;

TD_END_PUBLIC

#endif
