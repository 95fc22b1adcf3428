/* What the unit tests share. */
#ifndef TESTS_SUPPORT_H
#define TESTS_SUPPORT_H

#include "base/arena.h"

#include <math.h>
#include <setjmp.h>
#include <stdarg.h>
#include <tdpredict/tdpredict.h>

#include <cmocka.h>

/* Freed when the tests end. */
extern td_arena test_arena;
extern td_error test_error;

#define TEST(name) static void name(void **unused)
#define RUN_TESTS(...)                                                                             \
    int main(void) {                                                                               \
        const struct CMUnitTest tests[] = {__VA_ARGS__};                                           \
        const int failed = cmocka_run_group_tests(tests, NULL, NULL);                              \
        td_arena_clear(&test_arena);                                                               \
        return failed;                                                                             \
    }

#define assert_ok(call)                                                                            \
    do {                                                                                           \
        if ((call) != TD_OK) fail_msg("%s", test_error.message);                                   \
    } while (0)

/* The message must hold `words`. */
#define assert_refused(call, words)                                                                \
    do {                                                                                           \
        assert_int_not_equal(call, TD_OK);                                                         \
        if (!strstr(test_error.message, words))                                                    \
            fail_msg("'%s' lacks '%s'", test_error.message, words);                                \
    } while (0)

/* Fails on NaN. */
#define assert_near(actual, expected, tolerance)                                                   \
    do {                                                                                           \
        const double got_ = (actual), wanted_ = (expected);                                        \
        if (!(fabs(got_ - wanted_) <= (tolerance)))                                                \
            fail_msg("%s is %.17g, not %.17g", #actual, got_, wanted_);                            \
    } while (0)

typedef td_status library_call(const td_env *, const td_options *, td_table **, td_error *);

void *new_zeros(size_t count, size_t size);
/* These succeed or fail the test, and what they give lasts until the tests end. */
const td_table *run(library_call *call, const td_env *env, td_options options);
const td_env *problem(const char *name, const char *setting);
FILE *file_of(const char *text);
const char *scratch_path(void);

/* The driver that a call of td_predict or td_control gives its first setting to. */
typedef enum { AGENT_DRIVER, SAMPLES_DRIVER, LANES_DRIVER, DRIVER_COUNT } driver_kind;
driver_kind driver_of(library_call *call, const td_env *env, td_options options);

/* A problem of random outcomes, each of which ends with chance `ending`. With `even`, all outcomes
 * are equally likely. Every state is a start if `anywhere`. */
typedef struct {
    uint64_t seed;
    size_t states, actions, outcomes;
    double ending;
    bool even, anywhere;
} random_shape;
const td_env *random_problem(random_shape shape);

#endif
