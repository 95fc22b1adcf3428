/* Prints positions from varied games, each with a roll and the ID after every legal play. */
#include "games/backgammon/opponents.h"

#include <stdio.h>
#include <stdlib.h>

enum { ROOM = 4096 };

int main(int count, char **arguments) {
    static td_board plays[ROOM];
    td_rng rng = td_random_stream(0, 0);
    td_error error;
    td_player novice;
    td_board board = {0};
    td_open_novice("", &novice, &error);
    size_t games = 0;
    for (long left = count > 1 ? strtol(arguments[1], NULL, 10) : 0; left > 0; left--) {
        if (!games || td_result(&board)) {
            td_read_position_id("4HPwATDgc/ABMA", &board, &error);
            games++;
        }
        char id[TD_POSITION_ID_LENGTH + 1];
        td_list list = {plays, 0, ROOM};
        td_set_dice(&board, 1 + td_random_below(&rng, 6), 1 + td_random_below(&rng, 6));
        td_list_plays(&board, &list);
        td_write_position_id(&board, id);
        printf("%s %d %d", id, td_die(&board, 0), td_die(&board, 1));
        for (size_t i = 0; i < list.count; i++) {
            td_write_position_id(&plays[i], id);
            printf(" %s", id);
        }
        putchar('\n');
        /* Random play gives wild positions, and sensible play gives primes and closed boards. */
        size_t chosen = td_random_below(&rng, list.count);
        if (games >> td_on_roll(&board) & 1)
            novice.choose(NULL,
                          &(td_choice){.state = &board, .next_states = plays, .count = list.count},
                          &chosen, &error);
        board = plays[chosen];
    }
    return 0;
}
