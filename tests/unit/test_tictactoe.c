/* The documented recipe against every line of play. */
#include "io/saved.h"
#include "unit/support.h"

typedef uint32_t board;

static const td_world *world;
static const double *learned; /* by state number */

static double worth(const board *after, bool *ends) {
    double reward = 0;
    *ends = world->arrive(NULL, after, &reward) == TD_TERMINATED;
    return *ends ? reward : learned[world->number(NULL, after)];
}

/* Follows every reply, and every move that the learner ranks first. Returns the games played. */
static size_t explore(board state, int learner) {
    board next[9];
    td_list list = {next, 0, 9};
    world->next_states(NULL, &state, &list);
    const double sign = learner ? -1 : 1;
    double best = -INFINITY;
    bool ends = false;
    size_t games = 0;
    for (size_t i = 0; i < list.count; i++) best = fmax(best, sign * worth(&next[i], &ends));
    for (size_t i = 0; i < list.count; i++) {
        const double value = sign * worth(&next[i], &ends);
        if (world->player(NULL, &state) == learner && value < best) continue;
        assert_true(!ends || value >= 0);
        games += ends ? 1 : explore(next[i], learner);
    }
    return games;
}

TEST(the_rules_give_the_known_number_of_games) {
    world = &problem("tictactoe", NULL)->world;
    learned = new_zeros(19683, sizeof *learned);
    assert_int_equal(world->state_size, sizeof(board));
    size_t counts[2] = {0}, waiting = 1;
    board stack[64] = {0};
    while (waiting) {
        board next[9];
        td_list list = {next, 0, 9};
        world->next_states(NULL, &stack[--waiting], &list);
        for (size_t i = 0; i < list.count; i++) {
            bool ends = false;
            const double reward = worth(&next[i], &ends);
            if (ends)
                counts[reward > 0]++;
            else
                stack[waiting++] = next[i];
        }
    }
    assert_int_equal(counts[0] + counts[1], 255168);
    assert_int_equal(counts[1], 131184); /* won by X */
}

TEST(the_recipes_table_never_loses) {
    const td_env *env = problem("tictactoe", NULL);
    world = &env->world;
    for (uint64_t seed = 0; seed < 2; seed++) {
        const char *path = scratch_path();
        run(td_control, env,
            (td_options){.methods = &(td_method){TD_Q_LEARNING},
                         .method_count = 1,
                         .alphas = &(td_alpha){.size = 1},
                         .alpha_count = 1,
                         .epsilon = TD_NUMBERS(1),
                         .episodes = 300000,
                         .seed = seed,
                         .save = path});
        td_saved saved;
        assert_ok(td_load(&test_arena, path, &saved, &test_error));
        learned = saved.weights.items + 1;
        assert_true(explore(0, 0) > 100 && explore(0, 1) > 100);
    }
}

RUN_TESTS(cmocka_unit_test(the_rules_give_the_known_number_of_games),
          cmocka_unit_test(the_recipes_table_never_loses))
