#include "games/backgammon/traits.h"

#include "base/simd.h"

#include <math.h>

/* Sums over the 36 rolls. */
typedef struct {
    unsigned rolls, double_hits; /* that can hit a blot, and two */
    unsigned pips;               /* that the costliest hit would lose */
} shots;

static int highest_point(uint32_t points) { return 31 - __builtin_clz(points); }

INLINE void add_roll(shots *s, unsigned ways, uint32_t hits) {
    s->rolls += ways * (hits != 0);
    s->double_hits += ways * ((hits & (hits - 1)) != 0);
    s->pips += ways * (unsigned)highest_point(2 * hits + 1);
}

/* The shooter's chances of hitting the `targets`. Points are numbered as the shooter counts
 * them. */
INLINE shots count_shots(const td_side *shooter, uint32_t targets, uint32_t open) {
    const unsigned on_bar = shooter->cells[TD_BAR];
    const uint32_t standing = td_points_with(shooter, 1, false),
                   movers = on_bar ? 1U << TD_BAR : standing;
    uint32_t first[7], then[7]; /* where one die lands, and what may move after it */
    shots s = {0};
    UNROLL
    for (unsigned die = 1; die <= 6; die++) {
        first[die] = movers >> die & open;
        then[die] = on_bar > 1 || (on_bar && !first[die]) ? 0 : standing | first[die];
        uint32_t reached = first[die];
        for (unsigned used = 1; used < 4; used++)
            reached |= used >= on_bar && reached ? (standing | reached) >> die & open : 0;
        add_roll(&s, 1, reached & targets);
        UNROLL
        for (unsigned other = 1; other < die; other++)
            add_roll(&s, 2,
                     (first[die] | first[other] | then[die] >> other | then[other] >> die) &
                         targets);
    }
    return s;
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

static int count_pips(const td_side *side) {
    uint16_t pips = 0;
    for (int cell = 0; cell < TD_POINTS; cell++) pips += (uint16_t)((cell + 1) * side->cells[cell]);
    return pips + (TD_BAR + 1) * side->cells[TD_BAR];
}

void td_assess(td_board *board) {
    const bool race = td_is_race(board);
    for (int i = 0; i < 2; i++) {
        td_side *side = &board->sides[i];
        const td_side *other = &board->sides[!i];
        const uint32_t closed = td_points_with(side, 2, true),
                       blots = td_points_with(side, 1, true) & ~closed;
        side->cells[TD_SHOTS] =
            race || !blots ? 0 : (uint8_t)count_shots(other, blots, ~closed).rolls;
        side->cells[TD_BLOCKED] = race ? 0 : (uint8_t)rolls_blocked(td_occupied(other), closed);
        side->cells[TD_PIPS] = (uint8_t)(count_pips(side) / 2);
        side->cells[TD_RACING] = race;
    }
}

void td_list_escapes(td_escapes *escapes) {
    for (uint32_t closed = 0; closed < sizeof escapes->rolls; closed++) {
        const int furthest = closed ? TD_REACH - __builtin_ctz(closed) : 0;
        int rolls = 0;
        for (int x = 1; x <= 6; x++)
            for (int y = 1; y <= 6; y++) {
                const uint32_t stops = (closed << x & closed << y) | closed << (x + y);
                /* A roll that moves without passing them all is still worth something. */
                if (!(stops >> TD_REACH & 1)) rolls += x + y > furthest ? 2 : 1;
            }
        escapes->rolls[closed] = (uint8_t)rolls;
    }
}

/* From 0 for a checker that cannot move, to 1 for one with nothing ahead. */
static float freedom_at(const td_escapes *escapes, uint32_t closed, int point) {
    const uint64_t ahead = (uint64_t)closed << TD_REACH >> point & ((1U << TD_REACH) - 1);
    return (float)escapes->rolls[ahead] * (1.0F / 72);
}

enum {
    /* In any position. */
    PIPS,
    LEAD,
    CAN_BE_GAMMONED,
    OVER_FIVE_OFF,
    OVER_TEN_OFF,
    PIPS_TO_HOME,
    CROSSINGS_TO_HOME,
    BURIED,
    LAST_CHECKER,
    /* While there is contact. */
    SHOTS,
    DOUBLE_HITS,
    PIPS_AT_RISK,
    HOME_BLOTS,
    LAST_ANCHOR,
    BEST_ANCHOR,
    LAST_CHECKER_HELD,
    WORST_BLOCKADE,
    BLOCKADE_TO_PASS,
    BLOCKADE_SQUARED,
    FAILS_TO_ENTER,
    STUCK_ON_BAR,
    PIPS_IN_CONTACT,
    SPARE_PIPS,
    MOBILITY,
};

static float beyond(int count, int least) { return (float)((count - least) & -(count > least)); }

static const uint16_t TO_HOME[TD_BAR + 1] = {0, 0, 0,  0,  0,  0,  1,  2,  3,  4,  5,  6, 7,
                                             8, 9, 10, 11, 12, 13, 14, 15, 16, 17, 18, 19};

static void find_race_traits(const td_side *side, const td_side *other, float *traits) {
    const int pips = count_pips(side), other_pips = count_pips(other), off = side->cells[TD_OFF];
    uint16_t to_home = 0, crossings = 0;
    const uint32_t occupied = td_occupied(side);
    /* The home points add 0, but a loop over all 24 compiles to vector instructions. */
    for (int point = 0; point < TD_POINTS; point++) {
        to_home += (uint16_t)(side->cells[point] * TO_HOME[point]);
        crossings += (uint16_t)(side->cells[point] * (point / TD_HOME_POINTS));
    }
    to_home += (uint16_t)(side->cells[TD_BAR] * TO_HOME[TD_BAR]);
    crossings += (uint16_t)(side->cells[TD_BAR] * 4);
    traits[PIPS] = (float)pips * (1.0F / 150);
    /* The luck in a race grows as the root of its length. */
    const float lead = beyond(other_pips, pips) / sqrtf((float)(9 * (pips + other_pips)));
    traits[LEAD] = lead < 2 ? lead : 2;
    traits[CAN_BE_GAMMONED] = (float)!off;
    traits[OVER_FIVE_OFF] = beyond(off, 5) * (1.0F / 5);
    traits[OVER_TEN_OFF] = beyond(off, 10) * (1.0F / 5);
    traits[PIPS_TO_HOME] = (float)to_home * (1.0F / 60);
    traits[CROSSINGS_TO_HOME] = (float)crossings * (1.0F / 12);
    traits[BURIED] = (beyond(side->cells[0], 1) + beyond(side->cells[1], 2)) * (1.0F / 4);
    traits[LAST_CHECKER] = (float)highest_point(2 * occupied + 1) * (1.0F / 24);
}

static void find_blockade_traits(const td_escapes *escapes, const td_side *side, uint32_t closed,
                                 float *traits) {
    enum { FIRST_HELD = 15 };
    const int last = highest_point(td_occupied(side));
    float least = 1, least_to_pass = 1;
    for (int point = FIRST_HELD; point <= TD_BAR; point++) {
        const float freedom = freedom_at(escapes, closed, point);
        least = freedom < least ? freedom : least;
        least_to_pass = point <= last ? least : least_to_pass;
    }
    traits[LAST_CHECKER_HELD] = 1 - freedom_at(escapes, closed, last);
    traits[WORST_BLOCKADE] = 1 - least;
    traits[BLOCKADE_TO_PASS] = 1 - least_to_pass;
    traits[BLOCKADE_SQUARED] = (1 - least_to_pass) * (1 - least_to_pass);
    const float shut = (float)__builtin_popcount(closed >> (TD_POINTS - TD_HOME_POINTS)) / 6;
    traits[FAILS_TO_ENTER] = shut * shut;
    traits[STUCK_ON_BAR] = side->cells[TD_BAR] > 1 ? shut * (2 - shut) * 1.5F
                                                   : (float)side->cells[TD_BAR] * shut * shut;
}

void td_find_traits(const td_escapes *escapes, const td_side *side, const td_side *other,
                    bool is_race, float traits[TD_TRAITS]) {
    memset(traits, 0, TD_TRAITS * sizeof *traits);
    find_race_traits(side, other, traits);
    if (is_race) return;
    const uint32_t occupied = td_occupied(side), made = td_points_with(side, 2, false),
                   closed = td_points_with(other, 2, true);
    /* These two are numbered as the other side counts. */
    const uint32_t held = td_points_with(side, 2, true),
                   blots = td_points_with(side, 1, true) & ~held;
    const shots s = blots ? count_shots(other, blots, ~held) : (shots){0};
    traits[SHOTS] = (float)s.rolls * (1.0F / 18);
    traits[DOUBLE_HITS] = (float)s.double_hits * (1.0F / 18);
    traits[PIPS_AT_RISK] = (float)s.pips * (1.0F / 300);
    traits[HOME_BLOTS] =
        (float)__builtin_popcount(blots >> (TD_POINTS - TD_HOME_POINTS)) * (1.0F / 3);
    traits[LAST_ANCHOR] = (float)highest_point(2 * made + 1) * (1.0F / 24);
    const uint32_t anchors = made >> (TD_POINTS - TD_HOME_POINTS - 1);
    traits[BEST_ANCHOR] = anchors ? (float)(7 - __builtin_ctz(anchors)) / 7 : 0;
    find_blockade_traits(escapes, side, closed, traits);

    /* Checkers behind the other side's last one are in contact. The rest can only wait. */
    const int front = TD_POINTS - 1 - highest_point(td_occupied(other));
    int in_contact = 0, spare = 0;
    float mobility = 0;
    for (uint32_t left = occupied; left; left &= left - 1) {
        const int point = __builtin_ctz(left), count = side->cells[point], to_home = TO_HOME[point];
        in_contact += (point > front) * count * (point - front);
        spare += (point < 2 * TD_HOME_POINTS + 4) * count * to_home;
        mobility += (float)(count * to_home) * freedom_at(escapes, closed, point);
    }
    traits[PIPS_IN_CONTACT] = (float)in_contact * (1.0F / 150);
    traits[SPARE_PIPS] = (float)spare * (1.0F / 50);
    traits[MOBILITY] = mobility * (1.0F / 60);
}
