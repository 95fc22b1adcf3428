/* Blackjack from an endless deck, as in Example 5.1. No 21 counts as a natural.
 *
 * A state is the player's sum from 12 to 21, the dealer's card from 1 (an ace) to 10, and whether
 * the player has an ace that counts as 11.
 */
#include "env/builtin.h"

enum { STICK, HIT };
enum { LEAST_SUM = 12, DEALER_STICKS = 17, PLAYER_STICKS = 20, BEST = 21, BUST = 22, CARDS = 10 };
enum { SUMS = BEST - LEAST_SUM + 1, STATES = 2 * SUMS * CARDS };

typedef struct {
    size_t sum;
    bool has_usable_ace;
} hand;

typedef struct {
    double dealer_ends[CARDS + 1][BUST + 1]; /* the chance of each last sum, by the card shown */
    double first_hands[2][BUST + 1]; /* the chance of each first sum of 12 or more, by ace */
    size_t start;                    /* or STATES, to deal */
} casino;

static double chance_of(size_t card) { return card == CARDS ? 4.0 / 13 : 1.0 / 13; }

static hand take_card(hand h, size_t card) {
    const size_t low = h.sum - (h.has_usable_ace ? 10 : 0) + card;
    const bool is_usable = (h.has_usable_ace || card == 1) && low + 10 <= BEST;
    return (hand){td_least(low + (is_usable ? 10 : 0), BUST), is_usable};
}

/* Draws until the sum is `enough`, and adds up the chance of each way to end, by ace and sum. */
static void draw_until(hand h, size_t enough, double chance, double ends[2][BUST + 1]) {
    if (h.sum >= enough) ends[h.has_usable_ace][h.sum] += chance;
    for (size_t card = 1; h.sum < enough && card <= CARDS; card++)
        draw_until(take_card(h, card), enough, chance * chance_of(card), ends);
}

static hand hand_of(size_t state) {
    return (hand){LEAST_SUM + state / CARDS % SUMS, state < SUMS * (size_t)CARDS};
}
static size_t card_shown(size_t state) { return 1 + state % CARDS; }
static size_t state_of(hand h, size_t shown) {
    return ((h.has_usable_ace ? 0 : SUMS) + h.sum - LEAST_SUM) * CARDS + shown - 1;
}

static void add_ending(td_list *list, double reward, double probability) {
    td_add_outcome(list, (td_outcome){STATES, reward, probability, TD_TERMINATED});
}

static void outcomes(void *data, size_t state, size_t action, td_list *list) {
    const hand h = hand_of(state);
    double results[3] = {0}; /* a loss, a draw and a win */
    for (size_t sum = DEALER_STICKS; action == STICK && sum <= BUST; sum++)
        results[sum == BUST || sum < h.sum ? 2 : sum == h.sum] +=
            ((const casino *)data)->dealer_ends[card_shown(state)][sum];
    for (size_t card = 1; action == HIT && card <= CARDS; card++) {
        const hand next = take_card(h, card);
        if (next.sum == BUST)
            results[0] += chance_of(card);
        else
            td_add_outcome(list, (td_outcome){state_of(next, card_shown(state)),
                                              .probability = chance_of(card)});
    }
    for (int reward = -1; reward <= 1; reward++) add_ending(list, reward, results[reward + 1]);
}

static double start_weight(void *data, size_t state) {
    const casino *c = data;
    const hand h = hand_of(state);
    return c->start < STATES
               ? state == c->start
               : c->first_hands[h.has_usable_ace][h.sum] * chance_of(card_shown(state));
}

static double stick_on_20(void *data, size_t state, size_t action) {
    return action == (hand_of(state).sum >= PLAYER_STICKS ? STICK : HIT);
}

static void coordinates(void *data, size_t state, double *point) {
    point[0] = (double)hand_of(state).sum;
    point[1] = (double)card_shown(state);
    point[2] = hand_of(state).has_usable_ace;
}

static void state_name(void *data, size_t state, char *text) {
    snprintf(text, TD_NAME_SIZE, "%zu,%zu,%s", hand_of(state).sum, card_shown(state),
             hand_of(state).has_usable_ace ? "ace" : "none");
}

static void action_name(void *data, size_t state, size_t action, char *text) {
    snprintf(text, TD_NAME_SIZE, "%s", action == HIT ? "hit" : "stick");
}

static td_status open_blackjack(const td_argument *arguments, td_env *env, td_error *error) {
    static const char *const parts[] = {"the player's sum", "the dealer's card"};
    casino c = {0};
    *env = (td_env){.states = STATES,
                    .actions = 2,
                    .outcomes = outcomes,
                    .start_weight = start_weight,
                    .state_name = state_name,
                    .action_name = action_name,
                    .space = {3, .of_state = coordinates},
                    .policy = stick_on_20,
                    .coordinate_names = parts};
    while (c.start < STATES && strcmp(td_state_label(env, c.start).text, arguments->text) != 0)
        c.start++;
    REFUSE_IF(c.start == STATES && *arguments->text,
              "--set start: blackjack has no state '%.60s'; write one like 13,2,ace or 20,10,none",
              arguments->text);
    draw_until((hand){0}, LEAST_SUM, 1, c.first_hands);
    for (size_t card = 1; card <= CARDS; card++) {
        double ends[2][BUST + 1] = {0};
        draw_until(take_card((hand){0}, card), DEALER_STICKS, 1, ends);
        for (size_t sum = DEALER_STICKS; sum <= BUST; sum++)
            c.dealer_ends[card][sum] = ends[0][sum] + ends[1][sum];
    }
    return td_keep_data(env, &c, sizeof c, error);
}

const td_env_type td_blackjack = {
    TD_INTERFACE, "blackjack", "hit or stick; its own policy sticks on 20 (Example 5.1)",
    (const td_parameter[]){
        {"start", TD_TEXT, .help = "a state such as 13,2,ace, in place of a deal"}, {0}},
    open_blackjack};
