/* Players that score each position after their move, and take the first of the best. */
#include "games/backgammon/opponents.h"

#include "games/backgammon/traits.h"
#include "io/records.h"

#include <math.h>
#include <stdio.h>
#include <stdlib.h>

typedef double scorer(const void *data, const td_board *after, int mover);

static size_t best_play(const td_choice *choice, scorer *score, const void *data) {
    const td_board *plays = choice->next_states;
    const int mover = td_on_roll(choice->state);
    size_t best = 0;
    double best_score = -INFINITY;
    for (size_t i = 0; i < choice->count; i++) {
        if (td_has_won(&plays[i].sides[mover])) return i;
        const double this_score = score(data, &plays[i], mover);
        if (this_score > best_score) {
            best_score = this_score;
            best = i;
        }
    }
    return best;
}

/* A beginner's rules of thumb: hit, make points, leave few shots, and bear off. */
static double score_as_novice(const void *data, const td_board *after, int mover) {
    td_board board = *after;
    td_assess(&board);
    const td_side *own = &board.sides[mover], *other = &board.sides[!mover];
    const uint32_t made = td_points_with(own, 2, false);
    double outside = 0;
    for (int point = TD_HOME_POINTS; point < TD_POINTS; point++)
        outside += own->cells[point] * (point - 4);
    if (own->cells[TD_RACING]) return 10 * own->cells[TD_OFF] - outside;
    return 2 * other->cells[TD_PIPS] + 4 * other->cells[TD_BAR] +
           4 * __builtin_popcount(made & 0xfc) + __builtin_popcount(made) +
           0.2 * own->cells[TD_BLOCKED] - 0.5 * own->cells[TD_SHOTS] + own->cells[TD_OFF] -
           0.3 * outside;
}

static td_status choose_as_novice(void *data, const td_choice *choice, size_t *chosen,
                                  td_error *error) {
    *chosen = best_play(choice, score_as_novice, NULL);
    return TD_OK;
}

td_status td_open_novice(const char *argument, td_player *player, td_error *error) {
    *player = (td_player){.choose = choose_as_novice};
    return TD_OK;
}

/* Tesauro's public benchmark: a linear score, with one set of weights for races and one for
 * contact. */
enum { PUBEVAL_INPUTS = 122, PUBEVAL_WEIGHTS = 2 * PUBEVAL_INPUTS };

static double score_as_pubeval(const void *data, const td_board *after, int mover) {
    const double *w = data;
    const uint8_t *own = after->sides[mover].cells, *other = after->sides[!mover].cells;
    double score = w[120] * other[TD_BAR] / 2 + w[121] * own[TD_OFF] / TD_CHECKERS;
    for (size_t i = 0; i < TD_POINTS; i++, w += 5) {
        const int n = own[TD_POINTS - 1 - i];
        score += w[0] * (other[i] == 1) + w[1] * (n == 1) + w[2] * (n >= 2) + w[3] * (n == 3) +
                 w[4] * (n >= 4) * (n - 3) / 2;
    }
    return score;
}

static td_status choose_as_pubeval(void *data, const td_choice *choice, size_t *chosen,
                                   td_error *error) {
    *chosen = best_play(choice, score_as_pubeval,
                        (const double *)data + (td_is_race(choice->state) ? 0 : PUBEVAL_INPUTS));
    return TD_OK;
}

td_status td_open_pubeval(const char *path, td_player *player, td_error *error) {
    if (!*path) return td_misuse(error, "pubeval needs its weights; write --opponent pubeval:FILE");
    SCOPED_ARENA(scratch);
    FILE *file = NULL;
    TRY(td_open_file(&scratch, path, &file, error));
    char text[1 << 14];
    text[fread(text, 1, sizeof text - 1, file)] = '\0';

    double weights[PUBEVAL_WEIGHTS];
    size_t count = 0;
    char *rest = text;
    for (char *end = NULL; count < PUBEVAL_WEIGHTS; count++, rest = end + strspn(end, ", \t\r\n")) {
        weights[count] = strtod(rest, &end);
        if (end == rest || !isfinite(weights[count])) break;
    }
    if (count < PUBEVAL_WEIGHTS || *rest)
        return td_fail(error,
                       "%s is not pubeval's weights (%zu numbers read); give %d for races and then "
                       "%d for contact",
                       path, count, PUBEVAL_INPUTS, PUBEVAL_INPUTS);
    *player =
        (td_player){.data = malloc(sizeof weights), .choose = choose_as_pubeval, .close = free};
    NEED(player->data);
    memcpy(player->data, weights, sizeof weights);
    return TD_OK;
}
