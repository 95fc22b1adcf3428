#include "games/backgammon/board.h"

enum { SEEN_SLOTS = 512 /* two different dice give at most 2 * 15 * 16 / 2 plays */ };

/* Any play can be made with the checkers taken from back to front, so only that order is tried.
 * Doubles then give each play once. Other rolls can repeat one, which a hash of its hops finds. */
typedef struct {
    int mover;
    uint32_t open; /* points where the mover may land */
    int dice[2], dice_count;
    int all_pips, most_pips;
    td_list *plays;
    td_hop hops[4];

    const td_board *wanted; /* if not NULL, only its hops are looked for */
    td_hop *found;
    size_t found_count;

    size_t seen_count;
    uint8_t seen[SEEN_SLOTS];
    uint64_t hashes[256];
} search;

/* A play's hash is the sum of these for the cells it fills, less those it empties. */
#define MIX(x) (((x) ^ (x) >> 31) * 0xbf58476d1ce4e5b9U)
#define HASH(cell) MIX(MIX(((cell) + 1) * 0x9e3779b97f4a7c15U))
#define FIVE_HASHES(n) HASH(n), HASH((n) + 1), HASH((n) + 2), HASH((n) + 3), HASH((n) + 4)
static const uint64_t CELL_HASHES[] = {FIVE_HASHES(0U),  FIVE_HASHES(5U),  FIVE_HASHES(10U),
                                       FIVE_HASHES(15U), FIVE_HASHES(20U), HASH(25U)};

static bool is_new(search *s, uint64_t hash) {
    size_t slot = (hash >> 40) % SEEN_SLOTS;
    for (; s->seen[slot]; slot = (slot + 1) % SEEN_SLOTS)
        if (s->hashes[s->seen[slot]] == hash) return false;
    s->seen[slot] = (uint8_t)++s->seen_count;
    s->hashes[s->seen_count] = hash;
    return true;
}

static bool same_checkers(const td_board *a, const td_board *b) {
    return !memcmp(a->sides[0].cells, b->sides[0].cells, TD_OFF) &&
           !memcmp(a->sides[1].cells, b->sides[1].cells, TD_OFF);
}

/* Only the plays that use the most pips are legal: both dice if possible, or else the larger. */
static inline bool is_kept(search *s, int pips, uint64_t hash) {
    if (pips < s->most_pips) return false;
    if (pips > s->most_pips) {
        s->most_pips = pips;
        s->plays->count = 0;
        if (s->seen_count) memset(s->seen, 0, sizeof s->seen);
        s->seen_count = 0;
    }
    return s->dice_count == 4 || is_new(s, hash);
}

/* The next place in the list, or `spare` if it is full. */
static inline td_board *add_play(const search *s, td_board *spare) {
    td_list *plays = s->plays;
    return plays->count++ < plays->room ? (td_board *)plays->items + plays->count - 1 : spare;
}

static inline void note_if_wanted(search *s, const td_board *play, int hops) {
    if (s->wanted && same_checkers(play, s->wanted))
        memcpy(s->found, s->hops, (s->found_count = (size_t)hops) * sizeof *s->hops);
}

/* The points, no higher than `highest`, from which a checker can move by `die`. */
static inline uint32_t movable(const search *s, uint32_t occupied, int die, int highest) {
    uint32_t from = (occupied >> TD_BAR ? 1U << TD_BAR : occupied) & s->open << die;
    if (!(occupied >> TD_HOME_POINTS)) /* bearing off: exactly, or else the last checker */
        from |= occupied >> die ? occupied & 1U << (die - 1) : 1U << (31 - __builtin_clz(occupied));
    return from & ((2U << highest) - 1);
}

static void extend(search *s, const td_board *board, int depth, uint32_t occupied, int highest,
                   int pips, uint64_t hash) {
    const int die = s->dice[depth % 2], mover = s->mover;
    const bool is_last = depth + 1 == s->dice_count;
    td_board spare;
    uint32_t sources = movable(s, occupied, die, highest);
    if (!sources && is_kept(s, pips, hash)) {
        *add_play(s, &spare) = *board;
        note_if_wanted(s, board, depth);
    }
    while (sources) {
        const int from = __builtin_ctz(sources), to = from - die, cell = to < 0 ? TD_OFF : to;
        const int blot = to < 0 ? TD_BAR : TD_POINTS - 1 - to;
        const uint8_t hit = to < 0 ? 0 : board->sides[!mover].cells[blot];
        const uint32_t now = (occupied ^ (uint32_t)(board->sides[mover].cells[from] == 1) << from) |
                             (uint32_t)(to >= 0) << cell;
        const uint64_t next_hash =
            hash + CELL_HASHES[cell] - CELL_HASHES[from] + hit * (CELL_HASHES[cell] >> 7);
        sources &= sources - 1;
        /* A win needs no more dice, and counts as using them all. */
        const bool complete = is_last || !now;
        if (complete && !is_kept(s, s->all_pips, next_hash)) continue;

        td_board *next = complete ? add_play(s, &spare) : &spare;
        *next = *board;
        next->sides[mover].cells[from] = (uint8_t)(board->sides[mover].cells[from] - 1);
        next->sides[mover].cells[cell] = (uint8_t)(board->sides[mover].cells[cell] + 1);
        next->sides[!mover].cells[blot] = (uint8_t)(board->sides[!mover].cells[blot] - hit);
        next->sides[!mover].cells[TD_BAR] = (uint8_t)(board->sides[!mover].cells[TD_BAR] + hit);
        s->hops[depth % 4] = (td_hop){(int8_t)from, (int8_t)to};
        if (complete)
            note_if_wanted(s, next, depth + 1);
        else
            extend(s, next, depth + 1, now, from, pips + die, next_hash);
    }
}

static void search_plays(search *s, const td_board *board) {
    const int mover = td_on_roll(board), high = td_die(board, 0), low = td_die(board, 1);
    const uint32_t occupied = td_occupied(&board->sides[mover]);
    td_board first = *board;
    first.sides[0].on_roll = !mover;
    first.sides[0].dice = 0;
    s->mover = mover;
    s->open = ~td_points_with(&board->sides[!mover], 2, true) & ((1U << TD_POINTS) - 1);
    s->dice_count = high == low ? 4 : 2;
    s->all_pips = (high + low) * s->dice_count / 2;
    s->most_pips = -1;
    s->seen_count = s->found_count = 0;
    if (high != low) memset(s->seen, 0, sizeof s->seen);
    for (int order = 0; order < (high == low ? 1 : 2); order++) {
        s->dice[0] = order ? low : high;
        s->dice[1] = order ? high : low;
        extend(s, &first, 0, occupied, TD_BAR, 0, 0);
    }
}

void td_list_plays(const td_board *board, td_list *plays) {
    search s;
    s.plays = plays;
    s.wanted = NULL;
    search_plays(&s, board);
}

size_t td_find_hops(const td_board *board, const td_board *after, td_hop *hops) {
    search s = {.plays = &(td_list){0}, .wanted = after, .found = hops};
    search_plays(&s, board);
    return s.found_count;
}

int td_result(const td_board *board) {
    for (int winner = 0; winner < 2; winner++) {
        if (!td_has_won(&board->sides[winner])) continue;
        const td_side *loser = &board->sides[!winner];
        const int points = loser->cells[TD_OFF]                                 ? 1
                           : td_occupied(loser) >> (TD_POINTS - TD_HOME_POINTS) ? 3
                                                                                : 2;
        return winner ? -points : points;
    }
    return 0;
}
