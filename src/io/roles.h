/* What a column can mean, and the two ways to know: the user names it, or the docs list its
 * heading. */
#ifndef TD_IO_ROLES_H
#define TD_IO_ROLES_H

#include "base/arena.h"

#include <tdpredict/reading.h>

typedef enum {
    TD_STATE_COLUMN,
    TD_ACTION_COLUMN,
    TD_REWARD_COLUMN,
    TD_NEXT_COLUMN,
    TD_PROBABILITY_COLUMN,
    TD_DONE_COLUMN,
    TD_TERMINATED_COLUMN,
    TD_TRUNCATED_COLUMN,
    TD_ENDING_COLUMN,
    TD_EPISODE_COLUMN,
    TD_STEP_COLUMN,
    TD_WEIGHT_COLUMN,
    TD_GAMMA_COLUMN,
    TD_START_COLUMN,
    TD_PROPENSITY_COLUMN,
    TD_FEATURES_COLUMN, /* this and the next fill the state's role: see td_state_kind */
    TD_PATH_COLUMN,
    TD_IGNORED_COLUMN,
    /* --column does not take the rest. */
    TD_RUN_COLUMN, /* part of an episode's name */
    TD_VALUE_COLUMN,
    TD_FEATURE_COLUMN,
    TD_ROLES,
} td_role;

/* Sets of roles. */
#define TD_BIT(role) (1U << (role))
enum {
    TD_FLAG_COLUMNS =
        TD_BIT(TD_DONE_COLUMN) | TD_BIT(TD_TERMINATED_COLUMN) | TD_BIT(TD_TRUNCATED_COLUMN),
    TD_TERMINAL_COLUMNS =
        TD_BIT(TD_DONE_COLUMN) | TD_BIT(TD_TERMINATED_COLUMN) |
        TD_BIT(TD_ENDING_COLUMN), /* those that can mark an ending, and not just a cut */
    TD_NAME_COLUMNS = TD_BIT(TD_STATE_COLUMN) | TD_BIT(TD_ACTION_COLUMN) | TD_BIT(TD_NEXT_COLUMN) |
                      TD_BIT(TD_EPISODE_COLUMN),
    TD_NUMBER_COLUMNS = TD_BIT(TD_REWARD_COLUMN) | TD_BIT(TD_PROBABILITY_COLUMN) |
                        TD_BIT(TD_WEIGHT_COLUMN) | TD_BIT(TD_VALUE_COLUMN) |
                        TD_BIT(TD_PROPENSITY_COLUMN),
    TD_ENDING_COLUMNS = TD_FLAG_COLUMNS | TD_BIT(TD_ENDING_COLUMN),
};

extern const char *const td_layout_names[], *const td_stops_names[];
const char *td_role_name(td_role role);

/* A heading without its case, spaces and punctuation. */
typedef struct {
    char text[128];
} td_plain_heading;
td_plain_heading td_plain(const char *heading);

/* Of two columns with a claim to one role, the stronger has it. */
typedef enum {
    TD_NO_CLAIM,
    TD_EVERYDAY_CLAIM, /* a short or everyday heading, which must also fit its column */
    TD_CLEAR_CLAIM,
    TD_OWN_NAME_CLAIM,
} td_claim;
td_claim td_claim_of(const td_plain_heading *heading, td_role role);

enum { TD_MOST_PARTS = 256 }; /* columns that share a role */
/* Those that share this one: parts of a name or a step, or flags of which any may be set. */
size_t td_most_parts(td_role role);

#define TD_ROW_NAMES "row.names" /* R's name for the column to which write.table gives none */
#define TD_CONSTANT "constant"   /* among the features, where no column has that heading */

/* What the state's cells hold. */
typedef enum { TD_NAMES, TD_POINTS, TD_PATHS } td_state_kind;

typedef struct {
    td_role role;
    const char *heading;
} td_named_column;

/* What --column and --layout say. */
typedef struct {
    VECTOR(td_named_column) columns;
    unsigned roles;
    bool ignores_others;
    td_state_kind state_kind;
    td_file_layout layout;
} td_naming;

/* `allowed` are the roles that mean something in this `kind` of file, such as "a log". */
td_status td_read_naming(td_arena *arena, td_reading reading, unsigned allowed, const char *kind,
                         td_naming *naming, td_error *error);

static inline bool td_says_anything(td_reading reading) {
    return reading.layout || reading.reward || reading.terminal || reading.stops ||
           (reading.columns && *reading.columns);
}

#endif
