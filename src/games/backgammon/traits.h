/* What a player would notice in a position, as numbers for a network: shots, blockades, timing. */
#ifndef TD_GAMES_BACKGAMMON_TRAITS_H
#define TD_GAMES_BACKGAMMON_TRAITS_H

#include "games/backgammon/board.h"

/* Fills in the cells from TD_SHOTS on, which the expert inputs read. */
void td_assess(td_board *board);

enum { TD_TRAITS = 24, TD_REACH = 12 };

/* The rolls that take a checker past all the closed points in its reach. Bit i of the index says
 * whether the point TD_REACH - i ahead of it is closed. */
typedef struct {
    uint8_t rolls[1 << TD_REACH];
} td_escapes;

void td_list_escapes(td_escapes *escapes);

/* One side's traits, each about 0 to 1. */
void td_find_traits(const td_escapes *escapes, const td_side *side, const td_side *other,
                    bool is_race, float traits[TD_TRAITS]);

#endif
