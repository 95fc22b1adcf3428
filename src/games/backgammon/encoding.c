/* For n checkers on a point, four inputs: n >= 1, n >= 2, n >= 3, and (n - 3) / 2 above that.
 * Then the bar / 2 and those off / 15, the side on roll, and the expert features. */
#include "games/backgammon/encoding.h"

#include "base/arena.h"
#include "base/simd.h"

enum {
    MOST_FEATURES = 48, /* of one position, with some to spare */
    POINT_INPUTS = 4 * TD_POINTS,
    ON_ROLL_INPUT = 2 * POINT_INPUTS + 4,
    PLAIN_INPUTS = ON_ROLL_INPUT + 2,
    EXPERT_INPUTS = PLAIN_INPUTS + 2 * (TD_CELLS - TD_SHOTS)
};

/* A point's inputs for each number of checkers, and a fifth that is read but not used. */
static const double UNITS[TD_CHECKERS + 1][5] = {{0},
                                                 {1},
                                                 {1, 1},
                                                 {1, 1, 1},
                                                 {1, 1, 1, 0.5},
                                                 {1, 1, 1, 1},
                                                 {1, 1, 1, 1.5},
                                                 {1, 1, 1, 2},
                                                 {1, 1, 1, 2.5},
                                                 {1, 1, 1, 3},
                                                 {1, 1, 1, 3.5},
                                                 {1, 1, 1, 4},
                                                 {1, 1, 1, 4.5},
                                                 {1, 1, 1, 5},
                                                 {1, 1, 1, 5.5},
                                                 {1, 1, 1, 6}};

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
        for (int cell = 0; cell < TD_POINTS; cell++)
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

/* Features are written whether they count or not, as a branch for each would cost more. This gives
 * the place for up to `most`, or asks for more room. */
static td_feature *room_for(td_list *list, size_t most) {
    if (list->count + most <= list->room) return (td_feature *)list->items + list->count;
    list->count += most;
    return NULL;
}

static td_feature other_feature(size_t view, size_t cell, int amount) {
    return (td_feature){OTHER_CELLS[cell - TD_BAR].input + view,
                        amount * OTHER_CELLS[cell - TD_BAR].scale};
}

void td_encode_board(td_inputs inputs, const td_board *board, td_list *features) {
    td_feature *out = room_for(features, MOST_FEATURES);
    if (!out) return;
    for (int i = 0; i < 2; i++) {
        const td_side side = board->sides[i];
        const size_t view = view_of(inputs, board, i);
        for (uint32_t points = td_points_with(&side, 1, false); points; points &= points - 1) {
            const size_t point = (size_t)__builtin_ctz(points);
            const int n = side.cells[point];
            UNROLL
            for (size_t unit = 0; unit < 4; unit++)
                out[unit] = (td_feature){view * POINT_INPUTS + 4 * point + unit, UNITS[n][unit]};
            out += n < 4 ? n : 4;
        }
        for (size_t cell = TD_BAR; cell < (inputs == TD_EXPERT_INPUTS ? TD_CELLS : TD_SHOTS);
             cell++) {
            *out = other_feature(view, cell, side.cells[cell]);
            out += side.cells[cell] > 0;
        }
    }
    *out++ = (td_feature){ON_ROLL_INPUT + view_of(inputs, board, td_on_roll(board)), 1};
    features->count = (size_t)(out - (td_feature *)features->items);
}

/* Bit 32 * side + cell says whether that cell differs. */
static uint64_t differing_cells(const td_board *a, const td_board *b) {
    uint64_t cells = 0;
    for (size_t at = 0; at < sizeof *a; at += 16)
        cells |= (uint64_t)byte_flags(load_bytes((const char *)a + at) !=
                                      load_bytes((const char *)b + at))
                 << at;
    return cells;
}

void td_encode_change(td_inputs inputs, const td_board *from, const td_board *to,
                      td_list *features) {
    const uint64_t both_sides = (UINT64_C(1) << 32) + 1,
                   points = ((1U << TD_POINTS) - 1) * both_sides;
    const uint64_t used =
        ((1U << (inputs == TD_EXPERT_INPUTS ? TD_CELLS : TD_SHOTS)) - 1) * both_sides;
    const uint64_t changed = differing_cells(from, to);
    const uint8_t *before = (const uint8_t *)from, *now = (const uint8_t *)to;
    const size_t first_view = view_of(inputs, to, 0);
    td_feature *out = room_for(features, 2 * MOST_FEATURES);
    if (!out) return;
    for (uint64_t cells = changed & points; cells; cells &= cells - 1) {
        const size_t at = (size_t)__builtin_ctzll(cells),
                     input = (at / 32 ^ first_view) * POINT_INPUTS + at % 32 * 4;
        const size_t was = before[at], is = now[at];
        const size_t first = td_least(td_least(was, is), 3), end = td_least(td_most(was, is), 4);
        const double *old_units = UNITS[was] + first, *new_units = UNITS[is] + first;
        for (size_t i = 0; i < 2 || RARELY(first + i < end); i++)
            out[i] = (td_feature){input + first + i, new_units[i] - old_units[i]};
        out += end - first;
    }
    for (uint64_t cells = changed & used & ~points; cells; cells &= cells - 1) {
        const size_t at = (size_t)__builtin_ctzll(cells);
        *out++ = other_feature(at / 32 ^ first_view, at % 32, now[at] - before[at]);
    }
    features->count = (size_t)(out - (td_feature *)features->items);
}
