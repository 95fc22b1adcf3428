/* A backgammon position, and the rules of cubeless play. */
#ifndef TD_GAMES_BACKGAMMON_BOARD_H
#define TD_GAMES_BACKGAMMON_BOARD_H

#include "base/status.h"

#include <tdpredict/world.h>

enum { TD_POINTS = 24, TD_HOME_POINTS = 6, TD_CHECKERS = 15, TD_POSITION_ID_LENGTH = 14 };

/* After the points come these cells. The last four are features; see encoding.c. */
enum { TD_BAR = TD_POINTS, TD_OFF, TD_SHOTS, TD_BLOCKED, TD_PIPS, TD_RACING, TD_CELLS };

/* Each side counts its own points from 0, its ace point, and moves downwards. */
typedef struct {
    _Alignas(8) uint8_t cells[TD_CELLS];
    uint8_t on_roll; /* these two are kept in side 0: the side to move, and its dice */
    uint8_t dice;    /* the larger in the high half */
} td_side;

typedef struct {
    td_side sides[2];
} td_board;

static inline int td_on_roll(const td_board *b) { return b->sides[0].on_roll; }
static inline int td_die(const td_board *b, int which) {
    return which ? b->sides[0].dice & 15 : b->sides[0].dice >> 4;
}
static inline void td_set_dice(td_board *b, size_t x, size_t y) {
    b->sides[0].dice = (uint8_t)(x > y ? x << 4 | y : y << 4 | x);
}
static inline bool td_has_won(const td_side *side) { return side->cells[TD_OFF] == TD_CHECKERS; }

/* Bit i says whether point i has at least `least` checkers. `flipped` numbers the points as the
 * other side does. */
static inline uint32_t td_points_with(const td_side *side, unsigned least, bool flipped) {
    const uint64_t ones = 0x0101010101010101U;
    uint32_t points = 0;
    for (unsigned word = 0; word < 3; word++) {
        uint64_t bytes = 0;
        memcpy(&bytes, side->cells + 8 * word, sizeof bytes);
        const uint64_t flags = (bytes + (128 - least) * ones) >> 7 & ones; /* a bit in each byte */
        points |= (uint32_t)(flags * (flipped ? 0x8040201008040201U : 0x0102040810204080U) >> 56)
                  << (flipped ? 16 - 8 * word : 8 * word);
    }
    return points;
}

/* The points and the bar where a side has checkers. */
static inline uint32_t td_occupied(const td_side *side) {
    return td_points_with(side, 1, false) | (uint32_t)(side->cells[TD_BAR] > 0) << TD_BAR;
}

/* Whether the sides have passed each other for good. */
static inline bool td_is_race(const td_board *b) {
    const uint32_t first = td_occupied(&b->sides[0]), second = td_occupied(&b->sides[1]);
    return !first || !second ||
           (31 - __builtin_clz(first)) + (31 - __builtin_clz(second)) < TD_POINTS;
}

/* A checker's move by one die; `to` is negative for bearing off. */
typedef struct {
    int8_t from, to;
} td_hop;

/* Lists each position that the side on roll can reach, once, with the other side then on roll and
 * no dice. If it cannot move, that is the position as it stands. */
void td_list_plays(const td_board *board, td_list *plays);
/* Writes up to four hops that lead to `after`, and returns how many. */
size_t td_find_hops(const td_board *board, const td_board *after, td_hop *hops);
/* 1, 2 for a gammon or 3 for a backgammon; negative if side 1 has won, and 0 if neither has. */
int td_result(const td_board *board);

/* GNU Backgammon's position ID. Reading one puts side 0 on roll. */
void td_write_position_id(const td_board *board, char *text);
td_status td_read_position_id(const char *text, td_board *board, td_error *error);
/* Moves as players write them, such as "bar/22 13/7*" or "6/off(2)". */
void td_write_play(const td_board *board, const td_board *after, char *text);
bool td_play_means(const td_board *board, const td_board *after, const char *text);
void td_draw_board(const td_board *board, char *text);

#endif
