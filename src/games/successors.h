/* A deterministic problem with numbered states, as a world. Where states have the values, an action
 * is judged by the state that it leads to, just as a move in a game is. */
#ifndef TD_GAMES_SUCCESSORS_H
#define TD_GAMES_SUCCESSORS_H

#include <tdpredict/world.h>

/* Its data is a td_numbered, and its states are td_place. */
extern const td_world td_successor_world;

#endif
