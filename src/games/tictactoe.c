/* Tic-tac-toe. X is player 0 and moves first; cells are numbered 1 to 9, row by row. */
#include "env/builtin.h"

enum { CELLS = 9, BOARDS = 19683 /* 3^9 */ };

typedef struct {
    uint16_t marks[2]; /* a bit for each cell */
} board;

static int player(void *data, const void *state) {
    const board *b = state;
    return __builtin_parity(b->marks[0] | b->marks[1]);
}

static void start(void *data, void *state, td_rng *rng) { *(board *)state = (board){0}; }

static void next_states(void *data, const void *state, td_list *list) {
    const board *b = state;
    for (unsigned cell = 0; cell < CELLS; cell++) {
        board after = *b;
        after.marks[player(data, b)] |= (uint16_t)(1U << cell);
        if (!((b->marks[0] | b->marks[1]) >> cell & 1)) td_add(list, &after, sizeof after);
    }
}

static bool has_line(unsigned marks) {
    return (marks & marks >> 1 & marks >> 2 & 0111) || (marks & marks >> 3 & marks >> 6) ||
           (marks & 0421) == 0421 || (marks & 0124) == 0124;
}

static td_ending arrive(void *data, const void *after, double *reward) {
    const board *b = after;
    *reward = has_line(b->marks[0]) - has_line(b->marks[1]);
    return *reward != 0 || (b->marks[0] | b->marks[1]) == 0777 ? TD_TERMINATED : TD_RUNNING;
}

/* 0 for an empty cell, 1 for X and 2 for O. */
static size_t owner(const board *b, size_t cell) {
    return (b->marks[0] >> cell & 1U) + 2 * (b->marks[1] >> cell & 1U);
}

static size_t number(void *data, const void *state) {
    size_t sum = 0;
    for (size_t cell = CELLS; cell-- > 0;) sum = 3 * sum + owner(state, cell);
    return sum;
}

static void encode(void *data, const void *state, td_list *features) {
    for (size_t cell = 0; cell < CELLS; cell++)
        td_add_feature(features, 3 * cell + owner(state, cell), 1);
    td_add_feature(features, 3 * CELLS + (size_t)player(data, state), 1);
}

static void state_name(void *data, size_t state, char *text) {
    for (size_t cell = 0; cell < CELLS; cell++, state /= 3) text[cell] = ".XO"[state % 3];
    text[CELLS] = '\0';
}

static void name(void *data, const void *state, char *text) {
    state_name(data, number(data, state), text);
}

static void name_move(void *data, const void *state, const void *after, char *text) {
    size_t cell = 0;
    while (owner(state, cell) == owner(after, cell)) cell++;
    snprintf(text, TD_NAME_SIZE, "%zu", cell + 1);
}

static void draw(void *data, const void *state, char *text) {
    for (size_t cell = 0; cell < CELLS; cell++) {
        const char marks[] = {(char)('1' + cell), 'X', 'O'};
        text += sprintf(text, " %c%s", marks[owner(state, cell)],
                        cell % 3 < 2 ? " |"
                        : cell < 8   ? "\n---+---+---\n"
                                     : "\n");
    }
    if (arrive(data, state, &(double){0}) == TD_RUNNING)
        sprintf(text, "%c to move.\n", "XO"[player(data, state)]);
}

static td_status open_tictactoe(const td_argument *arguments, td_env *env, td_error *error) {
    *env = (td_env){.states = BOARDS,
                    .feature_count = 3 * CELLS + 2,
                    .state_name = state_name,
                    .thread_safe = true,
                    .world = {.state_size = sizeof(board),
                              .start = start,
                              .next_states = next_states,
                              .arrive = arrive,
                              .number = number,
                              .encode = encode,
                              .values = TD_AFTERSTATE_VALUES,
                              .name = name,
                              .name_move = name_move,
                              .player = player,
                              .draw = draw}};
    return TD_OK;
}

const td_env_type td_tictactoe = {TD_INTERFACE, "tictactoe",
                                  "two players, learned by self-play on after-states", NULL,
                                  open_tictactoe};
