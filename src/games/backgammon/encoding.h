/* A position as a network's inputs. */
#ifndef TD_GAMES_BACKGAMMON_ENCODING_H
#define TD_GAMES_BACKGAMMON_ENCODING_H

#include "games/backgammon/traits.h"

typedef enum {
    TD_TESAURO_INPUTS,  /* the 198 of TD-Gammon 0.0, by colour */
    TD_MIRRORED_INPUTS, /* the same, with the side on roll always first */
    TD_EXPERT_INPUTS,   /* those, and four features of each side */
    TD_MASTER_INPUTS,   /* the mirrored ones and all the traits, with a second set for races */
} td_inputs;

size_t td_input_count(td_inputs inputs);

void td_encode_board(td_inputs inputs, const td_board *board, td_list *features);
/* For two positions with the same side on roll. */
void td_encode_change(td_inputs inputs, const td_board *from, const td_board *to,
                      td_list *features);

/* The same two for TD_MASTER_INPUTS. With no `from`, it gives all of `to`. */
void td_encode_as_master(const td_escapes *escapes, const td_board *from, const td_board *to,
                         td_list *features);

#endif
