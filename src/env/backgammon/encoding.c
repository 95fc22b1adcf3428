/* For n checkers on a point, four inputs: n >= 1, n >= 2, n >= 3, and (n - 3) / 2 above that.
 * Then the bar / 2 and those off / 15, the side on roll, and the expert features. */
#include "env/backgammon/encoding.h"

enum {
    POINT_INPUTS = 4 * TD_POINTS,
    ON_ROLL_INPUT = 2 * POINT_INPUTS + 4,
    PLAIN_INPUTS = ON_ROLL_INPUT + 2,
    EXPERT_INPUTS = PLAIN_INPUTS + 2 * (TD_CELLS - TD_SHOTS)
};

/* For the cells from the bar on: the first side's input, which the second's follows, and its scale.
 */
static const struct {
    size_t input;
    double scale;
} OTHER_CELLS[] = {{2 * POINT_INPUTS, 0.5},      {2 * POINT_INPUTS + 2, 1.0 / TD_CHECKERS},
                   {PLAIN_INPUTS, 1.0 / 18},     {PLAIN_INPUTS + 2, 1.0 / 18},
                   {PLAIN_INPUTS + 4, 1.0 / 50}, {PLAIN_INPUTS + 6, 0.5}};

size_t td_input_count(td_inputs inputs) {
    return inputs == TD_EXPERT_INPUTS ? EXPERT_INPUTS : PLAIN_INPUTS;
}

/* Of 36 rolls, those with which `shooter` can land on a target. All is as the shooter counts. */
static unsigned rolls_that_hit(const td_side *shooter, uint32_t targets, uint32_t open) {
    const unsigned on_bar = shooter->cells[TD_BAR];
    const uint32_t standing = td_points_with(shooter, 1, false),
                   movers = on_bar ? 1U << TD_BAR : standing;
    uint32_t first[7], then[7]; /* where one die lands, and what may move after it */
    unsigned rolls = 0;
    for (unsigned die = 1; die <= 6; die++) {
        first[die] = movers >> die & open;
        then[die] = on_bar > 1 || (on_bar && !first[die]) ? 0 : standing | first[die];
        uint32_t reached = first[die];
        for (unsigned used = on_bar ? on_bar : 1; used < 4 && reached; used++)
            reached |= (standing | reached) >> die & open;
        rolls += (reached & targets) != 0;
        for (unsigned other = 1; other < die; other++)
            rolls += 2U * (((first[die] | first[other] | then[die] >> other | then[other] >> die) &
                            targets) != 0);
    }
    return rolls;
}

/* Of 36 rolls, those that the last checker cannot run with both dice. */
static unsigned rolls_blocked(uint32_t occupied, uint32_t closed) {
    const uint32_t ahead =
        (uint32_t)((uint64_t)closed << __builtin_clz(occupied)); /* the checker is at bit 31 */
    unsigned rolls = 0;
    for (unsigned die = 1; die <= 6; die++) {
        const uint32_t by_die = ahead << die;
        rolls += (by_die | by_die << die) >> 31;
        for (unsigned other = 1; other < die; other++)
            rolls += 2U * (((by_die & ahead << other) | by_die << other) >> 31);
    }
    return rolls;
}

void td_assess(td_board *board) {
    const bool race = td_is_race(board);
    for (int i = 0; i < 2; i++) {
        td_side *side = &board->sides[i];
        const td_side *other = &board->sides[!i];
        const uint32_t closed = td_points_with(side, 2, true),
                       blots = td_points_with(side, 1, true) & ~closed;
        uint16_t pips = 0;
        for (uint16_t cell = 0; cell < TD_POINTS; cell++)
            pips += (uint16_t)((cell + 1) * side->cells[cell]);
        side->cells[TD_SHOTS] = race || !blots ? 0 : (uint8_t)rolls_that_hit(other, blots, ~closed);
        side->cells[TD_BLOCKED] = race ? 0 : (uint8_t)rolls_blocked(td_occupied(other), closed);
        side->cells[TD_PIPS] = (uint8_t)((pips + (TD_BAR + 1) * side->cells[TD_BAR]) / 2);
        side->cells[TD_RACING] = race;
    }
}

static size_t view_of(td_inputs inputs, const td_board *board, int side) {
    return (size_t)(inputs == TD_TESAURO_INPUTS ? side : side ^ td_on_roll(board));
}

/* What the nth checker on a point adds. */
static inline void add_checker(td_list *features, size_t view, size_t point, unsigned nth,
                               double sign) {
    static const double worth[] = {1, 1, 1, 0.5};
    const size_t unit = nth < 4 ? nth - 1 : 3;
    td_add_feature(features, view * POINT_INPUTS + 4 * point + unit, sign * worth[unit]);
}

static inline void add_other(td_list *features, size_t view, size_t cell, int amount) {
    td_add_feature(features, OTHER_CELLS[cell - TD_BAR].input + view,
                   amount * OTHER_CELLS[cell - TD_BAR].scale);
}

void td_encode_board(td_inputs inputs, const td_board *board, td_list *features) {
    td_list list = *features;
    for (int i = 0; i < 2; i++) {
        const td_side *side = &board->sides[i];
        const size_t view = view_of(inputs, board, i);
        for (unsigned nth = 1; nth <= 4; nth++)
            for (uint32_t points = td_points_with(side, nth, false); points; points &= points - 1) {
                const size_t point = (size_t)__builtin_ctz(points);
                add_checker(&list, view, point, nth, nth < 4 ? 1 : side->cells[point] - 3);
            }
        for (size_t cell = TD_BAR; cell < (inputs == TD_EXPERT_INPUTS ? TD_CELLS : TD_SHOTS);
             cell++)
            if (side->cells[cell]) add_other(&list, view, cell, side->cells[cell]);
    }
    td_add_feature(&list, ON_ROLL_INPUT + view_of(inputs, board, td_on_roll(board)), 1);
    *features = list;
}

/* Bit 32 * side + cell says whether that cell differs. */
static uint64_t differing_cells(const td_board *a, const td_board *b) {
    const uint64_t low_bits = 0x7f7f7f7f7f7f7f7fU;
    uint64_t x[8], y[8], cells = 0;
    memcpy(x, a, sizeof x);
    memcpy(y, b, sizeof y);
    for (unsigned word = 0; word < 8; word++) {
        const uint64_t change = x[word] ^ y[word],
                       flags = (((change & low_bits) + low_bits) | change) & ~low_bits;
        cells |= flags * 0x0002040810204081U >> 56 << 8 * word;
    }
    return cells;
}

void td_encode_change(td_inputs inputs, const td_board *from, const td_board *to,
                      td_list *features) {
    const uint64_t used = (UINT64_C(1) << (inputs == TD_EXPERT_INPUTS ? TD_CELLS : TD_SHOTS)) - 1;
    td_list list = *features;
    for (uint64_t cells = differing_cells(from, to) & (used << 32 | used); cells;
         cells &= cells - 1) {
        const int side = __builtin_ctzll(cells) / 32;
        const size_t cell = (size_t)__builtin_ctzll(cells) % 32, view = view_of(inputs, to, side);
        const int before = from->sides[side].cells[cell], now = to->sides[side].cells[cell];
        if (cell >= TD_BAR) {
            add_other(&list, view, cell, now - before);
            continue;
        }
        const int fewer = now < before ? now : before;
        int nth = now + before - fewer;
        do add_checker(&list, view, cell, (unsigned)nth, 2 * (now > before) - 1);
        while (--nth > fewer);
    }
    *features = list;
}
