/* A position as a network's inputs. */
#ifndef TD_GAMES_BACKGAMMON_ENCODING_H
#define TD_GAMES_BACKGAMMON_ENCODING_H

#include "games/backgammon/board.h"

typedef enum {
    TD_TESAURO_INPUTS,  /* the 198 of TD-Gammon 0.0, by colour */
    TD_MIRRORED_INPUTS, /* the same, with the side on roll always first */
    TD_EXPERT_INPUTS,   /* those, and four features of each side */
} td_inputs;

size_t td_input_count(td_inputs inputs);

/* Fills in the cells from TD_SHOTS on, which the expert inputs read. */
void td_assess(td_board *board);

void td_encode_board(td_inputs inputs, const td_board *board, td_list *features);
/* For two positions with the same side on roll. */
void td_encode_change(td_inputs inputs, const td_board *from, const td_board *to,
                      td_list *features);

#endif
