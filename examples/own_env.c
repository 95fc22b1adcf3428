/* An environment of one's own: a gambler bets 1 or 2 on a coin until broke or holding 10.
 *
 *     cc own_env.c $(pkg-config --cflags --libs tdpredict) -o own_env
 */
#include <tdpredict/tdpredict.h>

enum { GOAL = 10 };

static void outcomes(void *data, size_t money, size_t action, td_list *list) {
    const size_t bet = action + 1;
    if (bet > money || money + bet > GOAL) return; /* not on offer; so 0 and GOAL are terminal */
    td_add_outcome(
        list, (td_outcome){.next = money + bet, .reward = money + bet == GOAL, .probability = 0.4});
    td_add_outcome(list, (td_outcome){.next = money - bet, .probability = 0.6});
}

int main(void) {
    const td_env gambler = {.states = GOAL + 1, .actions = 2, .start = 5, .outcomes = outcomes};
    const td_options options = {.lambda = TD_NUMBERS(0, 0.8), .episodes = 200, .every = 50};
    td_table *curve = NULL;
    td_error error;
    td_status status = td_predict(&gambler, &options, &curve, &error);
    if (status == TD_OK) status = td_write_csv(curve, stdout, &error);
    if (status != TD_OK) fprintf(stderr, "%s\n", error.message);
    td_table_free(curve);
    return status != TD_OK;
}
