/* Backgammon as a world. A state is a position with its dice, and an after-state one without. The
 * rewards are a plain win and a gammon for side 0, and then for side 1. Tesauro left out the rare
 * triple win, the backgammon, but a player with no reward for it loses one in every 17 games. So
 * the master inputs come with a third reward for each side. */
#include "env/builtin.h"
#include "games/backgammon/encoding.h"
#include "games/backgammon/opponents.h"

#include <stdlib.h>

typedef struct {
    td_inputs inputs;
    int most_points; /* that the rewards tell apart: 2 for a gammon, or 3 */
    td_board first;
    bool is_opening;
    td_escapes escapes; /* for the master's inputs */
} game;

static void roll(td_board *board, td_rng *rng) {
    const size_t dice = td_random_below(rng, 36);
    td_set_dice(board, 1 + dice / 6, 1 + dice % 6);
}

/* In the opening each side rolls one die until they differ, and the higher plays both. */
static void start(void *data, void *state, td_rng *rng) {
    const game *g = data;
    td_board *board = state;
    *board = g->first;
    if (td_die(board, 0)) return;
    do roll(board, rng);
    while (g->is_opening && td_die(board, 0) == td_die(board, 1));
    if (g->is_opening) board->sides[0].on_roll = (uint8_t)td_random_below(rng, 2);
}

static void next_states(void *data, const void *state, td_list *list) {
    td_list_plays(state, list);
    if (((const game *)data)->inputs != TD_EXPERT_INPUTS || list->count > list->room) return;
    for (size_t i = 0; i < list->count; i++) td_assess((td_board *)list->items + i);
}

static td_ending arrive(void *data, const void *after, double *reward) {
    const td_board *board = after;
    if (!td_has_won(&board->sides[!td_on_roll(board)])) return TD_RUNNING;
    const int result = td_result(board), most_points = ((const game *)data)->most_points;
    reward[most_points * (result < 0) + (abs(result) < most_points ? abs(result) : most_points) -
           1] = 1;
    return TD_TERMINATED;
}

static td_ending move(void *data, void *state, td_rng *rng, double *reward) {
    roll(state, rng);
    return TD_RUNNING;
}

/* The 21 rolls, in the order 1-1, 2-1, 2-2, 3-1 ... */
static td_ending nth_move(void *data, void *state, size_t which, double *probability,
                          double *reward) {
    size_t high = 1;
    for (; which >= high; high++) which -= high;
    *probability = high > 6 ? 0 : which + 1 == high ? 1.0 / 36 : 2.0 / 36;
    if (high <= 6) td_set_dice(state, high, which + 1);
    return TD_RUNNING;
}

static void encode(void *data, const void *state, td_list *features) {
    td_encode_board(((const game *)data)->inputs, state, features);
}

static void encode_change(void *data, const void *from, const void *to, td_list *features) {
    td_encode_change(((const game *)data)->inputs, from, to, features);
}

static void encode_change_as_master(void *data, const void *from, const void *to,
                                    td_list *features) {
    td_encode_as_master(&((const game *)data)->escapes, from, to, features);
}

static void encode_as_master(void *data, const void *state, td_list *features) {
    encode_change_as_master(data, NULL, state, features);
}

static int player(void *data, const void *state) { return td_on_roll(state); }

static double score(void *data, const void *last_state) { return td_result(last_state); }

static void tally(void *data, const void *last_state, double *statistics) {
    statistics[0] = td_result(last_state) > 1;
    statistics[1] = td_result(last_state) < -1;
}

static void name(void *data, const void *state, char *text) { td_write_position_id(state, text); }

static void name_move(void *data, const void *state, const void *after, char *text) {
    td_write_play(state, after, text);
}

static void draw(void *data, const void *state, char *text) { td_draw_board(state, text); }

static bool means(void *data, const void *state, const void *after, const char *text) {
    return td_play_means(state, after, text);
}

static const char *const OPPONENTS[] = {"novice", "pubeval", "gnubg", NULL};

static td_status open_opponent(void *data, size_t which, const char *argument, td_player *opponent,
                               td_error *error) {
    static td_status (*const open[])(const char *, td_player *,
                                     td_error *) = {td_open_novice, td_open_pubeval, td_open_gnubg};
    return open[which](argument, opponent, error);
}

static td_status open_backgammon(const td_argument *arguments, td_env *env, td_error *error) {
    enum { INPUTS, POSITION, DICE };
    static const double utility[] = {1, 2, -1, -2}, master_utility[] = {1, 2, 3, -1, -2, -3};
    static const char *const statistics[] = {"gammon_rate", "gammon_loss_rate", NULL};
    const char *position = arguments[POSITION].text, *dice = arguments[DICE].text;
    size_t inputs = 0;
    TRY(td_in_context(td_look_up("inputs", arguments[INPUTS].text,
                                 (const char *[]){"tesauro", "mirrored", "expert", "master", NULL},
                                 &inputs, error),
                      "--set inputs", error));
    game g = {.inputs = (td_inputs)inputs, .is_opening = !*position};
    TRY(td_in_context(td_read_position_id(*position ? position : "4HPwATDgc/ABMA", &g.first, error),
                      "--set position", error));
    if (*dice && (strlen(dice) != 2 || strspn(dice, "123456") != 2))
        return td_misuse(error,
                         "--set dice: '%.20s' is not a roll; write two digits from 1 to 6, like 31",
                         dice);
    if (*dice) td_set_dice(&g.first, (size_t)(dice[0] - '0'), (size_t)(dice[1] - '0'));
    td_assess(&g.first);
    const bool is_master = g.inputs == TD_MASTER_INPUTS;
    g.most_points = is_master ? 3 : 2;
    if (is_master) td_list_escapes(&g.escapes);

    *env = (td_env){.feature_count = td_input_count(g.inputs),
                    .statistics = statistics,
                    .thread_safe = true,
                    .nth_move = nth_move,
                    .world = {.state_size = sizeof(td_board),
                              .start = start,
                              .next_states = next_states,
                              .arrive = arrive,
                              .move = move,
                              .encode = is_master ? encode_as_master : encode,
                              .encode_change = is_master ? encode_change_as_master : encode_change,
                              .rewards = 2 * (size_t)g.most_points,
                              .utility = is_master ? master_utility : utility,
                              .logistic = true,
                              .greedy = true,
                              .moves_unseen = true,
                              .tally = tally,
                              .name = name,
                              .name_move = name_move,
                              .player = player,
                              .mirrored = g.inputs != TD_TESAURO_INPUTS,
                              .score = score,
                              .draw = draw,
                              .means = means,
                              .opponents = OPPONENTS,
                              .open_opponent = open_opponent}};
    return td_keep_data(env, &g, sizeof g, error);
}

const td_env_type td_backgammon = {
    TD_INTERFACE, "backgammon", "cubeless backgammon, for TD-Gammon",
    (const td_parameter[]){
        {"inputs", TD_TEXT, "tesauro", "tesauro, mirrored, or with more features expert or master",
         0, 0},
        {"position", TD_TEXT, NULL, "a GNU Backgammon position ID to start from", 0, 0},
        {"dice", TD_TEXT, NULL, "the first roll, such as 31", 0, 0},
        {0}},
    open_backgammon};
