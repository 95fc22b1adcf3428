/* Backgammon's rules, notation and inputs. tests/gnubg checks the rules against GNU Backgammon. */
#include "games/backgammon/encoding.h"
#include "unit/support.h"

enum { ROOM = 4096, MOST_INPUTS = 500 };

static td_board plays[ROOM];

/* Each side's checkers as points from 1, with 25 for the bar, ended by 0. The rest are off. */
static td_board position(const int *own, const int *other, size_t x, size_t y) {
    td_board board = {0};
    for (int side = 0; side < 2; side++) {
        board.sides[side].cells[TD_OFF] = TD_CHECKERS;
        for (const int *point = side ? other : own; *point; point++) {
            board.sides[side].cells[*point - 1]++;
            board.sides[side].cells[TD_OFF]--;
        }
    }
    td_set_dice(&board, x, y);
    return board;
}

#define AT(...) ((const int[]){__VA_ARGS__, 0})

static size_t list_plays(const td_board *board) {
    td_list list = {plays, 0, ROOM};
    td_list_plays(board, &list);
    return list.count;
}

/* The legal plays are exactly these. */
static void assert_plays(td_board board, const char *const *expected) {
    const size_t count = list_plays(&board);
    size_t listed = 0;
    for (; expected[listed]; listed++) {
        size_t matches = 0;
        for (size_t i = 0; i < count; i++)
            matches += td_play_means(&board, &plays[i], expected[listed]);
        if (matches != 1) fail_msg("'%s' matches %zu plays", expected[listed], matches);
    }
    assert_int_equal(count, listed);
}

#define PLAYS(...) ((const char *[]){__VA_ARGS__, NULL})

TEST(the_rare_rules_hold) {
    /* Either die but not both: the larger. Then only the smaller. */
    assert_plays(position(AT(24), AT(12, 12), 6, 5), PLAYS("24/18"));
    assert_plays(position(AT(24), AT(7, 7, 12, 12), 6, 5), PLAYS("24/19"));
    /* 24/18 leaves no 1 to play, so it is legal only while no other play uses both dice. */
    assert_plays(position(AT(24, 8), AT(2, 2, 8, 8, 18, 18, 23, 23), 6, 1), PLAYS("24/18"));
    assert_plays(position(AT(24, 8), AT(2, 2, 8, 8, 18, 18), 6, 1), PLAYS("8/2 2/1"));
    /* The bar comes first, and a closed board means no move. */
    assert_plays(position(AT(25, 25, 13), AT(6, 6), 6, 2), PLAYS("bar/23"));
    assert_plays(position(AT(25, 13), AT(3, 3), 3, 3), PLAYS("pass"));
    /* A hit on the way makes a different play. */
    assert_plays(position(AT(13), AT(16), 4, 2), PLAYS("13/9*/7", "13/7"));
    assert_plays(position(AT(13), AT(16, 14, 14), 4, 2), PLAYS("13/7"));
    /* Bearing off: only with all home, and with a larger die only from the highest point. */
    assert_plays(position(AT(7, 2), AT(3), 6, 2), PLAYS("7/1 2/off", "7/5 5/off"));
    assert_plays(position(AT(6, 1), AT(24, 24), 5, 5), PLAYS("pass") /* 6/1 is blocked */);
    assert_plays(position(AT(4, 4, 2), AT(3), 6, 6), PLAYS("4/off(2) 2/off"));
    assert_plays(position(AT(4), AT(22), 6, 1), PLAYS("4/off", "4/3*/off"));
    assert_plays(position(AT(24), AT(13, 13), 4, 4), PLAYS("24/16"));
}

TEST(gammons_and_backgammons_are_scored) {
    const int last_points[] = {18, 19, 25}, scores[] = {2, 3, 3};
    for (size_t i = 0; i < COUNT_OF(scores); i++) {
        td_board board =
            position(AT(0), AT(last_points[i], 1, 1, 1, 1, 1, 1, 1, 1, 1, 1, 1, 1, 1, 1), 1, 1);
        assert_int_equal(td_result(&board), scores[i]);
        board = position(AT(last_points[i]), AT(0), 1, 1);
        assert_int_equal(td_result(&board), -1);
    }
}

static void add_up(const td_list *list, double *inputs) {
    for (size_t i = 0; i < list->count; i++)
        inputs[((td_feature *)list->items)[i].index] += ((td_feature *)list->items)[i].value;
}

static td_escapes escapes;

static void encode(td_inputs kind, const td_board *from, const td_board *to, td_list *list) {
    if (kind == TD_MASTER_INPUTS)
        td_encode_as_master(&escapes, from, to, list);
    else if (from)
        td_encode_change(kind, from, to, list);
    else
        td_encode_board(kind, to, list);
}

static void assert_encoded(td_inputs kind, const td_board *from, const td_board *to) {
    td_feature features[512];
    td_list list = {features, 0, COUNT_OF(features)};
    double by_change[MOST_INPUTS] = {0}, direct[MOST_INPUTS] = {0};
    encode(kind, NULL, from, &list);
    encode(kind, from, to, &list);
    add_up(&list, by_change);
    list.count = 0;
    encode(kind, NULL, to, &list);
    add_up(&list, direct);
    for (size_t i = 0; i < MOST_INPUTS; i++)
        assert_near(by_change[i], direct[i], kind == TD_MASTER_INPUTS ? 1e-6 : 1e-12);
    for (size_t i = 0; kind == TD_TESAURO_INPUTS && i < 192; i++) {
        const int n = to->sides[i / 96].cells[i % 96 / 4];
        assert_near(direct[i], i % 4 < 3 ? n > (int)(i % 4) : fmax(0, n - 3) / 2, 0);
    }
    if (kind == TD_TESAURO_INPUTS)
        assert_near(direct[193] + direct[194] + direct[196],
                    to->sides[1].cells[TD_BAR] / 2.0 + to->sides[0].cells[TD_OFF] / 15.0 +
                        !td_on_roll(to),
                    1e-15);
}

TEST(names_and_inputs_agree_throughout_random_games) {
    td_rng rng = {0};
    td_list_escapes(&escapes);
    for (int game = 0; game < 32; game++) {
        td_board board, read;
        assert_ok(td_read_position_id("4HPwATDgc/ABMA", &board, &test_error));
        td_set_dice(&board, 3, 1);
        assert_int_equal(list_plays(&board), 16);
        while (!td_result(&board)) {
            char text[TD_DRAWING_SIZE];
            td_write_position_id(&board, text);
            assert_ok(td_read_position_id(text, &read, &test_error));
            assert_memory_equal(read.sides[0].cells, board.sides[td_on_roll(&board)].cells,
                                TD_OFF + 1);
            td_draw_board(&board, text);
            td_set_dice(&board, 1 + td_random_below(&rng, 6), 1 + td_random_below(&rng, 6));
            const size_t count = list_plays(&board), chosen = td_random_below(&rng, count);
            td_write_play(&board, &plays[chosen], text);
            for (size_t i = 0; i < count; i++)
                assert_int_equal(td_play_means(&board, &plays[i], text), i == chosen);
            td_assess(&plays[0]);
            td_assess(&plays[chosen]);
            assert_encoded((td_inputs)(game % 4), &plays[0], &plays[chosen]);
            board = plays[chosen];
        }
    }
}

TEST(the_expert_features_count_rolls) {
    /* The well-known chances of hitting a blot 1 to 12 pips away. */
    const int shots[] = {0, 11, 12, 14, 15, 15, 17, 6, 6, 5, 3, 2, 3};
    for (int distance = 1; distance <= 12; distance++) {
        td_board board = position(AT(1 + distance), AT(24), 1, 1);
        td_assess(&board);
        assert_int_equal(board.sides[0].cells[TD_SHOTS], shots[distance]);
    }
    td_board prime = position(AT(2, 2, 3, 3, 4, 4, 5, 5, 6, 6, 7, 7), AT(24), 1, 1);
    td_assess(&prime);
    assert_int_equal(prime.sides[0].cells[TD_BLOCKED], 36);
}

RUN_TESTS(cmocka_unit_test(the_rare_rules_hold),
          cmocka_unit_test(gammons_and_backgammons_are_scored),
          cmocka_unit_test(names_and_inputs_agree_throughout_random_games),
          cmocka_unit_test(the_expert_features_count_rolls))
