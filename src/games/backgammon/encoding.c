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
    EXPERT_INPUTS = PLAIN_INPUTS + 2 * (TD_CELLS - TD_SHOTS),
    PHASE_INPUTS = PLAIN_INPUTS + 2 * TD_TRAITS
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

/* For each cell from the bar on: the first side's input, and its scale. The second side's input is
 * the next one. */
static const struct {
    size_t input;
    double scale;
} OTHER_CELLS[] = {{2 * POINT_INPUTS, 0.5},      {2 * POINT_INPUTS + 2, 1.0 / TD_CHECKERS},
                   {PLAIN_INPUTS, 1.0 / 18},     {PLAIN_INPUTS + 2, 1.0 / 18},
                   {PLAIN_INPUTS + 4, 1.0 / 50}, {PLAIN_INPUTS + 6, 0.5}};

size_t td_input_count(td_inputs inputs) {
    return inputs == TD_MASTER_INPUTS   ? 2 * PHASE_INPUTS
           : inputs == TD_EXPERT_INPUTS ? EXPERT_INPUTS
                                        : PLAIN_INPUTS;
}

static size_t view_of(td_inputs inputs, const td_board *board, int side) {
    return (size_t)(inputs == TD_TESAURO_INPUTS ? side : side ^ td_on_roll(board));
}

/* Gives the place to write up to `most` features; or NULL, after asking for more room. Callers
 * write even features that are 0 and then step past only the others, which is faster than a
 * branch. */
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

typedef struct {
    td_board board;
    bool is_known, is_race;
    float traits[2 * TD_TRAITS]; /* the side on roll comes first */
} analysis;

static void analyse(const td_escapes *escapes, const td_board *board, analysis *a) {
    const td_side *mover = &board->sides[td_on_roll(board)],
                  *other = &board->sides[!td_on_roll(board)];
    a->board = *board;
    a->is_known = true;
    a->is_race = td_is_race(board);
    td_find_traits(escapes, mover, other, a->is_race, a->traits);
    td_find_traits(escapes, other, mover, a->is_race, a->traits + TD_TRAITS);
}

/* Adds `sign` times the features of `to`, minus those of any `from`. Races and contact are the two
 * phases, each with its own inputs, and both positions must be in the same one. */
static void encode_phase(const analysis *from, const analysis *to, double sign, td_list *features) {
    const size_t first = features->count;
    if (from)
        td_encode_change(TD_MIRRORED_INPUTS, &from->board, &to->board, features);
    else
        td_encode_board(TD_MIRRORED_INPUTS, &to->board, features);
    td_feature *out = room_for(features, COUNT_OF(to->traits)), *items = features->items;
    if (!out) return;
    for (size_t i = 0; i < COUNT_OF(to->traits); i++) {
        const float change = to->traits[i] - (from ? from->traits[i] : 0);
        *out = (td_feature){PLAIN_INPUTS + i, change};
        out += change != 0;
    }
    features->count = (size_t)(out - items);
    for (td_feature *f = items + first; (to->is_race || sign < 0) && f < out; f++)
        *f = (td_feature){f->index + (to->is_race ? PHASE_INPUTS : 0), sign * f->value};
}

void td_encode_as_master(const td_escapes *escapes, const td_board *from, const td_board *to,
                         td_list *features) {
    /* Each of a roll's plays is encoded from the one before, whose traits were just found. */
    static _Thread_local analysis analyses[2];
    static _Thread_local size_t last;
    analysis *before = &analyses[last], *now = &analyses[last = !last];
    if (from && !(before->is_known && memcmp(&before->board, from, sizeof *from) == 0))
        analyse(escapes, from, before);
    analyse(escapes, to, now);
    const bool is_same_phase = from && before->is_race == now->is_race;
    if (from && !is_same_phase) encode_phase(NULL, before, -1, features);
    encode_phase(is_same_phase ? before : NULL, now, 1, features);
}
