/* Positions and plays as text. */
#include "games/backgammon/board.h"

#include <ctype.h>
#include <stdio.h>
#include <stdlib.h>
#include <strings.h>

enum { KEY_BITS = 80 };

static const char BASE64[] = "ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz0123456789+/";

/* A key has a 1 for each checker and a 0 after each point, for the side that waits and then the
 * side on roll. Its bytes fill from the low bit, and base 64 reads them from the high one. */
static size_t digit_of_bit(size_t bit) { return (bit ^ 7) / 6; }
static unsigned mask_of_bit(size_t bit) { return 32U >> (bit ^ 7) % 6; }

void td_write_position_id(const td_board *board, char *text) {
    unsigned digits[TD_POSITION_ID_LENGTH] = {0};
    size_t bit = 0;
    for (int i = 1; i >= 0; i--)
        for (size_t cell = 0; cell <= TD_BAR; cell++, bit++)
            for (size_t n = board->sides[td_on_roll(board) ^ i].cells[cell]; n; n--, bit++)
                digits[digit_of_bit(bit)] |= mask_of_bit(bit);
    for (size_t i = 0; i < TD_POSITION_ID_LENGTH; i++) text[i] = BASE64[digits[i]];
    text[TD_POSITION_ID_LENGTH] = '\0';
}

static const char *flaw_of(const char *text, td_board *board) {
    if (strlen(text) != TD_POSITION_ID_LENGTH || strspn(text, BASE64) != TD_POSITION_ID_LENGTH)
        return "it is not 14 letters, digits, + or /";
    *board = (td_board){0};
    board->sides[0].cells[TD_OFF] = board->sides[1].cells[TD_OFF] = TD_CHECKERS;
    for (size_t bit = 0, cell = 0; bit < KEY_BITS; bit++) {
        if (!((unsigned)(strchr(BASE64, text[digit_of_bit(bit)]) - BASE64) & mask_of_bit(bit))) {
            cell++;
            continue;
        }
        uint8_t *cells = board->sides[cell <= TD_BAR].cells;
        if (cell > 2 * TD_BAR + 1 || !cells[TD_OFF]) return "a side has more than 15 checkers";
        cells[cell % (TD_BAR + 1)]++;
        cells[TD_OFF]--;
    }
    if (td_points_with(&board->sides[0], 1, false) & td_points_with(&board->sides[1], 1, true))
        return "both sides stand on one point";
    if (td_result(board)) return "its game is already over";
    for (int side = 0; side < 2; side++)
        if (!board->sides[side].cells[TD_BAR] ||
            (~td_points_with(&board->sides[side], 2, false) & 63))
            return NULL;
    return "neither side can ever move";
}

td_status td_read_position_id(const char *text, td_board *board, td_error *error) {
    const char *flaw = flaw_of(text, board);
    return flaw ? td_misuse(error,
                            "'%.40s' is not a position ID: %s; the opening one is 4HPwATDgc/ABMA",
                            text, flaw)
                : TD_OK;
}

void td_write_play(const td_board *board, const td_board *after, char *text) {
    td_hop hops[4];
    const size_t count = td_find_hops(board, after, hops);
    uint32_t blots = td_points_with(&board->sides[!td_on_roll(board)], 1, true);
    if (!count) sprintf(text, "pass");
    for (size_t i = 0; i < count; i++) {
        if (i) *text++ = ' ';
        text +=
            hops[i].from == TD_BAR ? sprintf(text, "bar") : sprintf(text, "%d", hops[i].from + 1);
        text += hops[i].to < 0
                    ? sprintf(text, "/off")
                    : sprintf(text, "/%d%s", hops[i].to + 1, blots >> hops[i].to & 1 ? "*" : "");
        if (hops[i].to >= 0) blots &= ~(1U << hops[i].to);
    }
}

/* Reads a point as a cell, or gives -1. The bar is also 25, and off is also 0. */
static int read_cell(const char **text) {
    if (strncasecmp(*text, "bar", 3) == 0 || strncasecmp(*text, "off", 3) == 0)
        return tolower((*text += 3)[-3]) == 'b' ? TD_BAR : TD_OFF;
    if (!isdigit((unsigned char)**text)) return -1;
    char *end = NULL;
    const long point = strtol(*text, &end, 10);
    *text = end + (*end == '*');
    return point > TD_BAR + 1 ? -1 : point ? (int)point - 1 : TD_OFF;
}

/* Applies the text to counts of checkers, and marks the points where it lands. */
static bool apply_text(const char *text, int *checkers, uint32_t *landings) {
    while (*(text += strspn(text, " ,\t"))) {
        const int from = read_cell(&text);
        int to = from;
        if (from < 0 || *text != '/') return false;
        while (*text == '/') {
            text++;
            const int next = read_cell(&text);
            if (next < 0 || to == TD_OFF || (next >= to && next != TD_OFF)) return false;
            *landings |= 1U << (to = next);
        }
        const bool repeated = text[0] == '(' && text[1] >= '1' && text[1] <= '4' && text[2] == ')';
        const int times = repeated ? text[1] - '0' : 1;
        text += repeated ? 3 + (text[3] == '*') : 0;
        checkers[from] -= times;
        checkers[to] += times;
    }
    return true;
}

/* A long move such as 13/7 hits on its way only if it must. */
bool td_play_means(const td_board *board, const td_board *after, const char *text) {
    enum { MOST_PLAYS_OF_TWO_DICE = 256 };
    const int mover = td_on_roll(board);
    int checkers[TD_OFF + 1];
    uint32_t landings = 0;
    for (size_t cell = 0; cell <= TD_OFF; cell++) checkers[cell] = board->sides[mover].cells[cell];
    if (strcasecmp(text, "pass") != 0 && !apply_text(text, checkers, &landings)) return false;
    for (size_t cell = 0; cell <= TD_OFF; cell++)
        if (checkers[cell] != after->sides[mover].cells[cell]) return false;

    const uint32_t blots = td_points_with(&board->sides[!mover], 1, true),
                   hit = blots & ~td_points_with(&after->sides[!mover], 1, true);
    if (hit == (blots & landings)) return true;
    if (blots & landings & ~hit) return false;
    td_board plays[MOST_PLAYS_OF_TWO_DICE]; /* a double has only one way to anywhere */
    td_list list = {plays, 0, MOST_PLAYS_OF_TWO_DICE};
    size_t ways = 0;
    td_list_plays(board, &list);
    for (size_t i = 0; i < list.count && i < list.room; i++)
        ways += !memcmp(plays[i].sides[mover].cells, after->sides[mover].cells, TD_OFF);
    return ways <= 1;
}

static char *draw_row(const td_board *board, bool top, int height, char *text) {
    const int mover = td_on_roll(board);
    for (int column = 0; column < 12; column++) {
        const int point = top ? 12 + column : 11 - column;
        const int own = board->sides[mover].cells[point],
                  count = own + board->sides[!mover].cells[TD_POINTS - 1 - point];
        if (column % 6 == 0) *text++ = '|';
        if (height < 0)
            text += sprintf(text, "%2d ", point + 1);
        else if (height == 4 && count > 5)
            text += sprintf(text, "%2d ", count);
        else
            text += sprintf(text, " %c ", count <= height ? (height ? ' ' : '.') : own ? 'X' : 'O');
    }
    return text + sprintf(text, "|\n");
}

void td_draw_board(const td_board *board, char *text) {
    const td_side *own = &board->sides[td_on_roll(board)],
                  *other = &board->sides[!td_on_roll(board)];
    char id[TD_POSITION_ID_LENGTH + 1];
    td_write_position_id(board, id);
    for (int height = -1; height < 5; height++) text = draw_row(board, true, height, text);
    text += sprintf(text, "|------------------+------------------|\n");
    for (int height = 4; height >= -1; height--) text = draw_row(board, false, height, text);
    text +=
        sprintf(text, "On the bar: X %d, O %d. Off: X %d, O %d. Position %s.\n", own->cells[TD_BAR],
                other->cells[TD_BAR], own->cells[TD_OFF], other->cells[TD_OFF], id);
    if (td_die(board, 0))
        sprintf(text, "X moves from 24 down to 1, and has rolled %d-%d. O counts the other way.\n",
                td_die(board, 0), td_die(board, 1));
}
