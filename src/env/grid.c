/* A state is the robot's cell, the trash that is left, and the number of moves made. Moves are
 * counted only as far as they can lower the goal's reward. */
#include "env/grid.h"

#include <math.h>
#include <stdlib.h>

enum { MOST_SPOTS = 64 };

static const int MOVES[][2] = {{-1, 0}, {1, 0},  {0, -1}, {0, 1}, {-1, -1},
                               {-1, 1}, {1, -1}, {1, 1},  {0, 0}};
static const char *const MOVE_NAMES[] = {"up",       "down",      "left",       "right", "up-left",
                                         "up-right", "down-left", "down-right", "stay"};

typedef struct {
    td_arena arena;
    td_grid_rules rules;
    size_t rows, columns, cells;
    char *marks;
    double *exit_rewards;                         /* [cells]; NULL if there are no exits */
    size_t first_start;                           /* SIZE_MAX if every cell is a start */
    size_t pieces, spot_count, spots[MOST_SPOTS]; /* the cells where trash can lie */
    VECTOR(uint64_t) layers;                      /* the sets of spots that can be left, rising */
    size_t move_counts;                           /* move counts that the goal can tell apart */
} grid;

typedef struct {
    size_t cell, moves_made;
    uint64_t trash;
} situation;

static situation situation_of(const grid *g, size_t state) {
    return (situation){state % g->cells, state / g->cells / g->layers.count,
                       g->layers.items[state / g->cells % g->layers.count]};
}

static size_t state_of(const grid *g, situation p) {
    const uint64_t *layer =
        bsearch(&p.trash, g->layers.items, g->layers.count, sizeof p.trash, td_compare_words);
    return (p.moves_made * g->layers.count + (size_t)(layer - g->layers.items)) * g->cells + p.cell;
}

static uint64_t spot_at(const grid *g, size_t cell) {
    for (size_t i = 0; i < g->spot_count; i++)
        if (g->spots[i] == cell) return UINT64_C(1) << i;
    return 0;
}

static size_t collected(const grid *g, situation p) {
    return g->pieces - (size_t)__builtin_popcountll(p.trash);
}

static size_t shift(size_t position, int by, size_t size) {
    return by < 0 ? position - td_least(position, (size_t)-by)
                  : td_least(position + (size_t)by, size - 1);
}

static td_outcome land(const grid *g, situation p, int down, int right, double probability) {
    const td_grid_rules *rules = &g->rules;
    const size_t cell = shift(p.cell / g->columns, down, g->rows) * g->columns +
                        shift(p.cell % g->columns, right, g->columns);
    const char mark = g->marks[cell];
    const double moves = (double)p.moves_made + 1;
    if (mark != '#') p.cell = mark == 'C' ? g->first_start : cell;
    p.trash &= ~spot_at(g, p.cell);
    p.moves_made = td_least(p.moves_made + 1, g->move_counts - 1);

    double reward = mark == 'C' ? rules->cliff : mark == 'H' ? rules->hole : rules->step;
    if (mark == TD_EXIT) reward += g->exit_rewards[cell];
    if (mark == 'G')
        reward +=
            fmax(0, rules->goal + rules->trash * (double)collected(g, p) - rules->decay * moves);
    return (td_outcome){.next = state_of(g, p), .reward = reward, .probability = probability};
}

static void outcomes(void *data, size_t state, size_t action, td_list *list) {
    const grid *g = data;
    const situation p = situation_of(g, state);
    if (!strchr("S.T", g->marks[p.cell]) || p.trash & spot_at(g, p.cell)) return;
    const int down = MOVES[action][0], right = MOVES[action][1];
    const int wind = g->rules.wind ? g->rules.wind[p.cell % g->columns] - '0' : 0;
    const int slips = g->rules.aside > 0, gusts = g->rules.gusts && wind;
    const double ahead = slips ? g->rules.ahead : 1, aside = g->rules.aside,
                 total = (ahead + 2 * aside) * (1 + 2 * gusts);
    for (int turn = -slips; turn <= slips; turn++)
        for (int gust = -gusts; gust <= gusts; gust++)
            td_add_outcome(list, land(g, p, (turn ? turn * right : down) - wind - gust,
                                      turn ? turn * down : right, (turn ? aside : ahead) / total));
}

static double start_weight(void *data, size_t state) {
    const grid *g = data;
    const situation p = situation_of(g, state);
    return (g->marks[p.cell] == 'S' || g->first_start == SIZE_MAX) && !p.moves_made &&
           !collected(g, p);
}

/* An input for each cell: 1 where the robot is, and 0.5 where there is trash. */
static void features(void *data, size_t state, td_list *list) {
    const grid *g = data;
    const situation p = situation_of(g, state);
    td_add_feature(list, p.cell, 1);
    for (uint64_t left = p.trash; left; left &= left - 1)
        td_add_feature(list, g->spots[__builtin_ctzll(left)], 0.5);
}

/* Such as 4, or 4@6 with trash in cell 6, or 4@6m2 after two moves. */
static void state_name(void *data, size_t state, char *text) {
    const grid *g = data;
    const situation p = situation_of(g, state);
    char *end = text + sprintf(text, "%zu", p.cell);
    for (uint64_t left = p.trash; left; left &= left - 1)
        end += sprintf(end, "@%zu", g->spots[__builtin_ctzll(left)]);
    if (g->move_counts > 1) sprintf(end, "m%zu", p.moves_made);
}

static void action_name(void *data, size_t state, size_t action, char *text) {
    snprintf(text, TD_NAME_SIZE, "%s", MOVE_NAMES[action]);
}

static char mark_of(void *data, size_t state) {
    const grid *g = data;
    const situation p = situation_of(g, state);
    if (p.trash & spot_at(g, p.cell)) return 'T';
    if (g->marks[p.cell] == TD_EXIT) return g->exit_rewards[p.cell] < 0 ? '-' : '+';
    return (char)(g->marks[p.cell] == 'T' ? '.' : g->marks[p.cell]);
}

static void tally(void *data, size_t last_state, double *statistics) {
    const grid *g = data;
    const situation p = situation_of(g, last_state);
    statistics[0] = g->marks[p.cell] == 'G' || (g->exit_rewards && g->exit_rewards[p.cell] > 0);
    if (g->pieces) statistics[1] = (double)collected(g, p) / (double)g->pieces;
}

static void close_grid(void *data) { td_arena_clear(&((grid *)data)->arena); }

static td_status read_marks(grid *g, td_error *error) {
    const char *map = g->rules.map.rows;
    const double *next_exit = g->rules.map.exits.items;
    g->columns = strcspn(map, "\n");
    g->rows = strlen(map) / (g->columns + 1);
    g->cells = g->rows * g->columns;
    ALLOCATE(&g->arena, g->marks, g->cells + 1);
    if (next_exit) ALLOCATE(&g->arena, g->exit_rewards, g->cells);
    for (size_t cell = 0; cell < g->cells; cell++) {
        char mark = map[cell + cell / g->columns];
        if (mark == 'F' || (mark == 'T' && g->rules.scatter)) mark = '.';
        g->marks[cell] = mark;
        if (mark == TD_EXIT && next_exit) g->exit_rewards[cell] = *next_exit++;
        if (mark != (g->rules.scatter ? '.' : 'T')) continue;
        if (g->spot_count == MOST_SPOTS)
            return td_fail(error,
                           "the limit is %d cells in which trash can lie; use a smaller grid",
                           MOST_SPOTS);
        g->spots[g->spot_count++] = cell;
    }
    const char *start = strchr(g->marks, 'S');
    if (!start && strchr(g->marks, 'C'))
        return td_fail(error,
                       "the cliff leads back to the start, and the map has none; mark a cell S");
    if (!strpbrk(g->marks, "S."))
        return td_fail(error, "the map has no floor to start on; mark a cell S or .");
    g->first_start = start ? (size_t)(start - g->marks) : SIZE_MAX;
    g->pieces = g->rules.scatter ? g->rules.scatter : g->spot_count;
    if (g->pieces > g->spot_count)
        return td_misuse(error, "cannot scatter %zu pieces on %zu free cells; use fewer", g->pieces,
                         g->spot_count);
    return TD_OK;
}

static td_status count_states(grid *g, td_error *error) {
    const td_grid_rules *rules = &g->rules;
    const double move_counts =
        rules->decay > 0
            ? 1 + floor((rules->goal + fmax(0, rules->trash * (double)g->pieces)) / rules->decay)
            : 1;
    PUSH(&g->arena, g->layers, 0);
    for (size_t spot = 0; spot <= g->spot_count; spot++) {
        if (move_counts * (double)g->layers.count * (double)g->cells > TD_MAX_STATES)
            return td_fail(
                error,
                "the grid has more than %d states; use a smaller map, less trash or a larger decay",
                TD_MAX_STATES);
        for (size_t i = 0, before = g->layers.count; spot < g->spot_count && i < before; i++)
            if ((size_t)__builtin_popcountll(g->layers.items[i]) < g->pieces)
                PUSH(&g->arena, g->layers, g->layers.items[i] | UINT64_C(1) << spot);
    }
    g->move_counts = (size_t)move_counts;
    return TD_OK;
}

td_status td_open_grid(td_grid_rules rules, td_env *env, td_error *error) {
    static const char *const with_trash[] = {"goal_rate", "trash_rate", NULL};
    static const char *const without[] = {"goal_rate", NULL};
    td_arena arena = {0};
    grid *g = NULL;
    ALLOCATE(&arena, g, 1);
    *g = (grid){.arena = arena, .rules = rules};
    td_status status = read_marks(g, error);
    if (status == TD_OK) status = count_states(g, error);
    if (status != TD_OK) {
        close_grid(g);
        return status;
    }
    *env = (td_env){.data = g,
                    .states = g->move_counts * g->layers.count * g->cells,
                    .actions = 4 + rules.more_moves,
                    .gamma = rules.gamma,
                    .outcomes = outcomes,
                    .start_weight = start_weight,
                    .feature_count = g->cells,
                    .features = features,
                    .state_name = state_name,
                    .action_name = action_name,
                    .statistics = g->pieces ? with_trash : without,
                    .tally = tally,
                    .layout = {g->rows, g->columns, mark_of, MOVES},
                    .thread_safe = true,
                    .close = close_grid,
                    .action_aliases = rules.action_aliases};
    return TD_OK;
}
