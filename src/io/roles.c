#include "io/roles.h"

#include <ctype.h>

const char *const td_layout_names[] = {"", "columns", "book", "journeys", "matrix", NULL};
const char *const td_stops_names[] = {"", "end", "cut", NULL};

/* Every heading here is in docs/logs.md. Any other is for --column to name. */
static const struct {
    const char *name;
    const char *clear, *everyday; /* plain headings, with a space on both sides of each */
} ROLES[TD_ROLES] = {
    [TD_STATE_COLUMN] = {"state", " states observation observations obs fromstate idstatefrom ",
                         " s from "},
    [TD_ACTION_COLUMN] = {"action", " actions idaction ", " a "},
    [TD_REWARD_COLUMN] = {"reward", " rewards ", " r "},
    [TD_NEXT_COLUMN] = {"next_state",
                        " nextstates nextobservation nextobservations nextobs tostate idstateto ",
                        " sp s' s2 next to "},
    [TD_PROBABILITY_COLUMN] = {"probability", " probabilities ", " p prob "},
    [TD_DONE_COLUMN] = {"done", " dones ", ""},
    [TD_TERMINATED_COLUMN] = {"terminated", " terminal terminals ", ""},
    [TD_TRUNCATED_COLUMN] = {"truncated", "", " timeout timeouts "},
    [TD_ENDING_COLUMN] = {"ending", "", ""},
    [TD_EPISODE_COLUMN] = {"episode", " episodes ", ""},
    [TD_STEP_COLUMN] = {"step", "", " step "},
    [TD_WEIGHT_COLUMN] = {"weight", "", " weight "},
    [TD_GAMMA_COLUMN] = {"gamma", "", ""},
    [TD_START_COLUMN] = {"start", "", " start "},
    [TD_PROPENSITY_COLUMN] = {"propensity", " propensities pscore ", ""},
    [TD_FEATURES_COLUMN] = {"features", "", ""},
    [TD_PATH_COLUMN] = {"path", " paths ", ""},
    [TD_IGNORED_COLUMN] = {"ignore", "", ""},
    [TD_RUN_COLUMN] = {"run", "", " run "},
    [TD_VALUE_COLUMN] = {"value", " values exact ", ""},
    [TD_FEATURE_COLUMN] = {"feature", " features ", ""},
};

size_t td_most_parts(td_role role) {
    enum { MOST_STEP_PARTS = 3 };
    if (role == TD_STEP_COLUMN) return MOST_STEP_PARTS;
    return (TD_NAME_COLUMNS | TD_BIT(TD_FEATURES_COLUMN) | TD_FLAG_COLUMNS) & TD_BIT(role)
               ? TD_MOST_PARTS
               : 1;
}

const char *td_role_name(td_role role) { return ROLES[role].name; }

td_plain_heading td_plain(const char *heading) {
    td_plain_heading plain = {{0}};
    size_t length = 0;
    for (const char *c = heading; *c && length + 1 < sizeof plain.text; c++) {
        const unsigned char byte = (unsigned char)*c;
        const bool is_prime = byte == '\'' && length && *heading != '\''; /* as in s' */
        const bool is_sign = (byte == '-' || byte == '+') && isdigit((unsigned char)c[1]);
        if (strncmp(c, "\xc2\xa0", 2) == 0) /* a no-break space */
            c++;
        else if (isalnum(byte) || byte > 127 || is_prime || is_sign)
            plain.text[length++] = (char)tolower(byte);
    }
    return plain;
}

static bool lists(const char *headings, const char *heading) {
    const size_t length = strlen(heading);
    for (const char *at = headings; length && (at = strstr(at, heading)); at++)
        if (at[-1] == ' ' && at[length] == ' ') return true;
    return false;
}

td_claim td_claim_of(const td_plain_heading *heading, td_role role) {
    if (lists(ROLES[role].everyday, heading->text)) return TD_EVERYDAY_CLAIM;
    if (lists(ROLES[role].clear, heading->text)) return TD_CLEAR_CLAIM;
    return strcmp(heading->text, td_plain(ROLES[role].name).text) == 0 ? TD_OWN_NAME_CLAIM
                                                                       : TD_NO_CLAIM;
}

static td_status name_columns(td_arena *arena, const char *text, unsigned allowed, const char *kind,
                              td_naming *naming, td_error *error) {
    const char *names[TD_IGNORED_COLUMN + 2] = {0};
    for (td_role role = 0; role <= TD_IGNORED_COLUMN; role++) names[role] = ROLES[role].name;
    char *headings = td_format(arena, "%s", text);
    NEED(headings);
    const char *name = strsep(&headings, "=");
    if (!headings || !*headings)
        return td_misuse(error, "'%.60s' is not ROLE=HEADING; write it like episode=user_id", text);
    if (lists(" time date timestamp ", td_plain(name).text))
        return td_misuse(error, "the role of a time or a date is step; write step=%.60s", headings);
    size_t role = 0;
    TRY(td_look_up("role", name, names, &role, error));
    const bool ignores = role == TD_IGNORED_COLUMN;
    if (!ignores && !(allowed & TD_BIT(role)))
        return td_misuse(error, "%s has no effect on %s; leave it out", names[role], kind);
    const size_t most = ignores ? SIZE_MAX : td_most_parts((td_role)role);
    const td_state_kind state_kind = role == TD_FEATURES_COLUMN ? TD_POINTS
                                     : role == TD_PATH_COLUMN   ? TD_PATHS
                                                                : TD_NAMES;
    if (state_kind) role = TD_STATE_COLUMN;
    if (role == TD_STATE_COLUMN && naming->roles & TD_BIT(role) && naming->state_kind != state_kind)
        return td_misuse(error, "state, features and path each say where a row is; give one");
    if (!ignores && naming->roles & TD_BIT(role))
        return td_misuse(error, "%s is named twice; give all its headings at once, like %s=a,b",
                         name, name);
    naming->roles |= TD_BIT(role);
    if (state_kind) naming->state_kind = state_kind;

    for (size_t count = 1; headings; count++) {
        const char *heading = strsep(&headings, ",");
        if (count > most)
            return td_misuse(error, "'%.60s' has too many headings; give %s at most %zu", text,
                             name, most);
        if (ignores && strcmp(heading, "others") == 0)
            naming->ignores_others = true;
        else
            PUSH(arena, naming->columns, (td_named_column){(td_role)role, heading});
    }
    return TD_OK;
}

td_status td_read_naming(td_arena *arena, td_reading reading, unsigned allowed, const char *kind,
                         td_naming *naming, td_error *error) {
    *naming = (td_naming){.layout = reading.layout};
    if ((size_t)reading.layout > TD_LAYOUT_MATRIX)
        return td_misuse(error, "the layout is not one of those in reading.h");
    REFUSE_IF((size_t)reading.stops > TD_STOPS_CUT,
              "the kind of stop is not one of those in reading.h");
    for (const char *const *text = reading.columns; text && *text; text++)
        TRY(td_in_context(name_columns(arena, *text, allowed, kind, naming, error), "--column",
                          error));
    REFUSE_IF(reading.layout > TD_LAYOUT_COLUMNS && naming->roles,
              "--column has no effect on --layout %s; leave out one of them",
              td_layout_names[reading.layout]);
    return TD_OK;
}
