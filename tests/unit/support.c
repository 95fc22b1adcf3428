#include "unit/support.h"

#include "experiment/jobs.h"
#include "experiment/plan.h"
#include "experiment/problem.h"
#include "games/agent.h"
#include "io/records.h"
#include "io/table.h"

#include <stdlib.h>
#include <unistd.h>

td_arena test_arena;
td_error test_error;

void *new_zeros(size_t count, size_t size) {
    void *memory = td_allocate(&test_arena, count, size);
    if (!memory) abort();
    return memory;
}

static void remove_file(void *path) { remove(path); }

const td_table *run(library_call *call, const td_env *env, td_options options) {
    td_table *table = NULL;
    assert_ok(call(env, &options, &table, &test_error));
    assert_ok(td_own_table(&test_arena, table, &test_error));
    return table;
}

driver_kind driver_of(library_call *call, const td_env *env, td_options options) {
    SCOPED_ARENA(arena);
    td_plan plan;
    assert_ok(td_make_plan(&arena, call == td_control ? TD_CONTROL : TD_PREDICT, env, &options,
                           &plan, &test_error));
    td_driver *chosen = td_choose_driver(&plan, 0);
    if (chosen == td_drive_actions || chosen == td_drive_afterstates) return AGENT_DRIVER;
    return chosen == td_drive_samples ? SAMPLES_DRIVER : LANES_DRIVER;
}

const td_env *problem(const char *name, const char *setting) {
    td_problem *opened = NULL;
    assert_ok(td_open_problem_in(&test_arena, name, (const char *[]){setting, NULL}, NULL, &opened,
                                 &test_error));
    return td_problem_env(opened);
}

FILE *file_of(const char *text) {
    FILE *file = NULL;
    assert_ok(td_open_text(&test_arena, text, &file, &test_error));
    return file;
}

const char *scratch_path(void) {
    char *path = td_format(&test_arena, P_tmpdir "/tdpredict-test-XXXXXX");
    assert_int_equal(close(mkstemp(path)), 0);
    assert_ok(td_on_clear(&test_arena, remove_file, path, &test_error));
    return path;
}

static void random_outcomes(void *data, size_t state, size_t action, td_list *list) {
    const random_shape *shape = data;
    td_rng rng = td_random_stream(shape->seed, state * shape->actions + action);
    double left = 1;
    for (size_t i = shape->outcomes; i > 0; i--) {
        const double probability =
            shape->even || i == 1 ? left / (double)i : left * td_random_unit(&rng);
        td_outcome outcome = {.next = td_random_below(&rng, shape->states),
                              .probability = probability};
        outcome.reward = 2 * td_random_unit(&rng) - 1;
        outcome.ending = td_random_unit(&rng) < shape->ending ? TD_TERMINATED : TD_RUNNING;
        td_add_outcome(list, outcome);
        left -= probability;
    }
}

static double any_start(void *data, size_t state) { return 1 + (double)(state % 3); }

const td_env *random_problem(random_shape shape) {
    random_shape *kept = new_zeros(1, sizeof shape);
    td_env *env = new_zeros(1, sizeof *env);
    *kept = shape;
    *env = (td_env){.data = kept,
                    .states = shape.states,
                    .actions = shape.actions,
                    .outcomes = random_outcomes,
                    .start_weight = shape.anywhere ? any_start : NULL};
    return env;
}
