/* Fixed backgammon players. `argument` is what follows the colon in --opponent. */
#ifndef TD_GAMES_BACKGAMMON_OPPONENTS_H
#define TD_GAMES_BACKGAMMON_OPPONENTS_H

#include "games/backgammon/board.h"

td_status td_open_novice(const char *argument, td_player *player, td_error *error);
td_status td_open_pubeval(const char *argument, td_player *player, td_error *error);
td_status td_open_gnubg(const char *argument, td_player *player, td_error *error);

#endif
