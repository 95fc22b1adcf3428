/* The named grids, and the rules for users' maps. */
#include "env/grid.h"

#include <math.h>

#define LARGEST 1e100

/* The handbook's own rewards are not published. With these, a move costs a tenth of what is to
 * come, the detour for trash is just worth it, and a small network learns a route in 350 episodes.
 */
static const td_grid_rules TRASH_RULES = {.gamma = 0.9, .goal = 6, .trash = 4};

/* Gymnasium's numbers for our up, down, left and right. */
static const char *const LAKE_NUMBERS[] = {"3", "1", "0", "2"};
static const char *const CLIFF_NUMBERS[] = {"0", "2", "3", "1"};

static td_status open_trashgrid(const td_argument *arguments, td_env *env, td_error *error) {
    enum { GOAL, TRASH, DECAY, SCATTER, SIZE, MAP };
    SCOPED_ARENA(arena);
    td_grid_rules rules = TRASH_RULES;
    rules.goal = arguments[GOAL].number;
    rules.trash = arguments[TRASH].number;
    rules.decay = arguments[DECAY].number;
    rules.scatter = (size_t)arguments[SCATTER].number;
    rules.map.rows = arguments[MAP].text;
    const size_t size = (size_t)arguments[SIZE].number, line = size + 1;
    if (*rules.map.rows && size != 3)
        return td_misuse(error, "--set size has no effect on a map; set one or the other");
    if (!*rules.map.rows) {
        char *map = NULL;
        ALLOCATE(&arena, map, size * line + 1);
        for (size_t i = 0; i < size * line; i++) map[i] = i % line == size ? '\n' : '.';
        map[0] = 'S';
        map[(size - 1) * line] = 'T';
        map[size / 2 * line + size - 1] = 'G';
        rules.map.rows = map;
    }
    return td_open_grid(rules, env, error);
}

const td_env_type td_trashgrid = {
    TD_INTERFACE, "trashgrid", "a robot that may fetch trash on its way to the goal; gamma 0.9",
    (const td_parameter[]){
        {"goal", TD_REAL, "6", "the goal pays max(0, goal + trash * pieces - decay * moves)", 0,
         LARGEST},
        {"trash", TD_REAL, "4", "for each piece collected", -LARGEST, LARGEST},
        {"decay", TD_REAL, "0", "for each move made", 0, LARGEST},
        {"scatter", TD_WHOLE, "0", "pieces put down at random each episode", 0, 20},
        {"size", TD_WHOLE, "3", "rows and columns", 2, 1000},
        {"map", TD_MAP, NULL, "a file with another layout", 0, 0},
        {0}},
    open_trashgrid};

static td_status open_cliff(const td_argument *arguments, td_env *env, td_error *error) {
    static const char map[] = "............\n"
                              "............\n"
                              "............\n"
                              "SCCCCCCCCCCG\n";
    return td_open_grid(
        (td_grid_rules){
            .map.rows = map, .step = -1, .cliff = -100, .action_aliases = CLIFF_NUMBERS},
        env, error);
}

const td_env_type td_cliff = {TD_INTERFACE, "cliff", "cliff walking (Example 6.6)", NULL,
                              open_cliff};

static td_status open_windy(const td_argument *arguments, td_env *env, td_error *error) {
    static const char map[] = "..........\n"
                              "..........\n"
                              "..........\n"
                              "S......G..\n"
                              "..........\n"
                              "..........\n"
                              "..........\n";
    return td_open_grid(
        (td_grid_rules){.map.rows = map,
                        .step = -1,
                        .wind = "0001112210",
                        .more_moves = (size_t[]){0, 4, 5}[(size_t)arguments[0].number],
                        .gusts = arguments[1].number > 0},
        env, error);
}

const td_env_type td_windy = {
    TD_INTERFACE, "windy", "the windy gridworld (Example 6.5)",
    (const td_parameter[]){
        {"kings", TD_WHOLE, "0", "1 for king's moves, 2 to allow no move too (Exercise 6.9)", 0, 2},
        {"gusts", TD_WHOLE, "0", "1 for random wind (Exercise 6.10)", 0, 1},
        {0}},
    open_windy};

const td_env_type td_map_type = {
    TD_INTERFACE, "map", "a grid; its letters set the defaults",
    (const td_parameter[]){
        {"step", TD_REAL, NULL, "for a move: -1, or 0 on a lake or with trash or exits", -LARGEST,
         LARGEST},
        {"goal", TD_REAL, NULL, "added at the goal: 0, 1 on a lake, 6 with trash", 0, LARGEST},
        {"hole", TD_REAL, NULL, "for a hole: -100, or 0 on a lake or with trash", -LARGEST,
         LARGEST},
        {"cliff", TD_REAL, NULL, "for the cliff: -100, or 0 with trash", -LARGEST, LARGEST},
        {"trash", TD_REAL, NULL, "added at the goal for each piece: 4", -LARGEST, LARGEST},
        {"slippery", TD_WHOLE, NULL, "1 to slip sideways two times in three: 1 on a lake", 0, 1},
        {"slip", TD_REAL, NULL, "the chance of slipping sideways, shared between the sides", 0, 1},
        {"legend", TD_TEXT, NULL, "the map's own symbols, such as 0:.,1:#,X:-10", 0, 0},
        {0}},
    NULL};

td_status td_open_map(td_map map, const td_argument *arguments, td_env *env, td_error *error) {
    enum { SLIPPERY = 5, SLIP };
    const bool is_lake = strpbrk(map.rows, "FH") && !strpbrk(map.rows, ".#CT");
    td_grid_rules rules = {.step = map.exits.count ? 0 : -1, .hole = -100, .cliff = -100};
    if (strchr(map.rows, 'T')) rules = TRASH_RULES;
    if (is_lake) rules = (td_grid_rules){.goal = 1, .aside = 1, .action_aliases = LAKE_NUMBERS};
    if (strchr(map.rows, 'C')) rules.action_aliases = CLIFF_NUMBERS;
    double *const settings[] = {&rules.step,  &rules.goal,  &rules.hole,
                                &rules.cliff, &rules.trash, [SLIPPERY] = &rules.aside};
    for (size_t i = 0; i < COUNT_OF(settings); i++)
        if (!isnan(arguments[i].number)) *settings[i] = arguments[i].number;
    REFUSE_IF(
        map.exits.count && !strchr(map.rows, 'G') && rules.goal > 0,
        "the map has exits and no G, so a goal's reward has no effect; change the exits' numbers");
    const double slip = arguments[SLIP].number;
    REFUSE_IF(!isnan(slip) && !isnan(arguments[SLIPPERY].number),
              "--set slip and --set slippery both say how moves slip; use one");
    rules.ahead = isnan(slip) ? 1 : 1 - slip;
    if (!isnan(slip)) rules.aside = slip / 2;
    rules.map = map;
    return td_open_grid(rules, env, error);
}
