#include "env/backgammon/board.h"

enum { SEEN_SLOTS = 512 /* two different dice give at most 2 * 15 * 16 / 2 plays */ };

/* Any play can be made with the checkers taken from back to front, so only that order is tried.
 * Doubles then give each play once. Other rolls can repeat one, which a hash of its hops finds. */
typedef struct {
    td_board board;
    uint8_t *mine, *theirs;
    uint32_t open; /* points where the mover may land */
    int dice[4], dice_count;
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

static uint64_t hash_of_cell(int cell) {
    return td_random_bits(&(td_rng){(uint64_t)cell * 0x9e3779b97f4a7c15U});
}

static bool is_new(search *s, uint64_t hash) {
    size_t slot = hash % SEEN_SLOTS;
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

/* Keeping only the plays that use the most pips means both dice if possible, or else the larger. */
static inline void offer(search *s, int depth, int pips, uint64_t hash) {
    if (pips < s->most_pips) return;
    if (pips > s->most_pips) {
        s->most_pips = pips;
        s->plays->count = 0;
        if (s->seen_count) memset(s->seen, 0, sizeof s->seen);
        s->seen_count = 0;
    }
    if (s->wanted && same_checkers(&s->board, s->wanted))
        memcpy(s->found, s->hops, (s->found_count = (size_t)depth) * sizeof *s->hops);
    if (s->dice_count == 4 || is_new(s, hash)) td_add(s->plays, &s->board, sizeof s->board);
}

/* The points, no higher than `highest`, from which a checker can move by `die`. */
static inline uint32_t movable(const search *s, uint32_t occupied, int die, int highest) {
    uint32_t from = (occupied >> TD_BAR ? 1U << TD_BAR : occupied) & s->open << die;
    if (!(occupied >> TD_HOME_POINTS)) /* bearing off: exactly, or else the last checker */
        from |= occupied >> die ? occupied & 1U << (die - 1) : 1U << (31 - __builtin_clz(occupied));
    return from & ((2U << highest) - 1);
}

static void extend(search *s, int depth, uint32_t occupied, int highest, int pips, uint64_t hash) {
    const int die = s->dice[depth];
    uint32_t sources = movable(s, occupied, die, highest);
    if (!sources) offer(s, depth, pips, hash);
    while (sources) {
        const int from = 31 - __builtin_clz(sources), to = from - die, cell = to < 0 ? TD_OFF : to;
        sources ^= 1U << from;
        uint8_t *blot = &s->theirs[to < 0 ? TD_BAR : TD_POINTS - 1 - to];
        const uint8_t hit = to < 0 ? 0 : *blot;
        s->hops[depth] = (td_hop){(int8_t)from, (int8_t)to};
        s->mine[from]--;
        s->mine[cell]++;
        *blot -= hit;
        s->theirs[TD_BAR] += hit;

        const uint32_t now = (occupied ^ (uint32_t)!s->mine[from] << from) | (uint32_t)(to >= 0)
                                                                                 << cell;
        const uint64_t next_hash =
            hash + hash_of_cell(cell) - hash_of_cell(from) + hit * hash_of_cell(TD_CELLS + cell);
        /* A win needs no more dice, and counts as using them all. */
        if (!now || depth + 1 == s->dice_count || depth >= 3)
            offer(s, depth + 1, s->all_pips, next_hash);
        else
            extend(s, depth + 1, now, from, pips + die, next_hash);

        s->theirs[TD_BAR] -= hit;
        *blot += hit;
        s->mine[cell]--;
        s->mine[from]++;
    }
}

static void search_plays(search *s, const td_board *board) {
    const int mover = td_on_roll(board), high = td_die(board, 0), low = td_die(board, 1);
    const uint32_t occupied = td_occupied(&board->sides[mover]);
    s->board = *board;
    s->board.sides[0].on_roll = !mover;
    s->board.sides[0].dice = 0;
    s->mine = s->board.sides[mover].cells;
    s->theirs = s->board.sides[!mover].cells;
    s->open = ~td_points_with(&board->sides[!mover], 2, true) & ((1U << TD_POINTS) - 1);
    s->dice_count = high == low ? 4 : 2;
    s->all_pips = (high + low) * s->dice_count / 2;
    s->most_pips = -1;
    s->seen_count = s->found_count = 0;
    if (high != low) memset(s->seen, 0, sizeof s->seen);
    for (int order = 0; order < (high == low ? 1 : 2); order++) {
        s->dice[0] = s->dice[2] = order ? low : high;
        s->dice[1] = s->dice[3] = order ? high : low;
        extend(s, 0, occupied, TD_BAR, 0, 0);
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
