/* Each allocation in turn is made to fail. That must come back as an error, with nothing leaked. */
#include "fuzz/readers.h"
#include "unit/support.h"

#include <errno.h>

static long allowed = -1;

static bool fails(void) { return allowed >= 0 && allowed-- == 0; }

// NOLINTBEGIN(bugprone-reserved-identifier): the linker's names
int __real_posix_memalign(void **memory, size_t alignment, size_t size);
int __wrap_posix_memalign(void **memory, size_t alignment, size_t size);
int __real_vasprintf(char **text, const char *format, va_list arguments);
int __wrap_vasprintf(char **text, const char *format, va_list arguments);
void *__real_realloc(void *old, size_t size);
void *__wrap_realloc(void *old, size_t size);

int __wrap_posix_memalign(void **memory, size_t alignment, size_t size) {
    return fails() ? ENOMEM : __real_posix_memalign(memory, alignment, size);
}
int __wrap_vasprintf(char **text, const char *format, va_list arguments) {
    return fails() ? -1 : __real_vasprintf(text, format, arguments);
}
void *__wrap_realloc(void *old, size_t size) { return fails() ? NULL : __real_realloc(old, size); }
// NOLINTEND(bugprone-reserved-identifier)

/* Returns whether an allocation failed, and if so checks the status. */
static bool has_failed(td_status status) {
    const bool failed = allowed < 0;
    allowed = -1;
    if (failed)
        assert_refused(status, "out of memory");
    else
        assert_ok(status);
    return failed;
}

static void starve(library_call *call, const char *name, td_options options) {
    options.threads = 1;
    bool failed = true;
    for (long n = 0; failed; n++) {
        td_problem *p = NULL;
        td_table *table = NULL;
        allowed = n;
        td_status status = td_problem_open(name, NULL, options.load, &p, &test_error);
        if (status == TD_OK) status = call(td_problem_env(p), &options, &table, &test_error);
        td_table_free(table);
        td_problem_close(p);
        failed = has_failed(status);
    }
}

TEST(commands_report_a_lack_of_memory) {
    const char *path = scratch_path();
    starve(td_predict, "randomwalk",
           (td_options){.episodes = 3, .runs = 16, .lambda = TD_NUMBERS(0, 0.5), .se = true});
    starve(
        td_predict, "randomwalk",
        (td_options){
            .episodes = 2, .runs = 1, .update = TD_BATCH, .groups = 2, .report = TD_REPORT_VALUES});
    starve(td_predict, "collision",
           (td_options){.methods = (td_method[]){TD_TD, TD_HTD, TD_LSTD},
                        .method_count = 3,
                        .n_step = TD_NUMBERS(2),
                        .steps = 3,
                        .runs = 2,
                        .measure = TD_MEASURE_RMSPBE});
    starve(td_predict, "baird",
           (td_options){.methods = &(td_method){TD_EMPHATIC},
                        .method_count = 1,
                        .update = TD_EXPECTED,
                        .steps = 2,
                        .report = TD_REPORT_WEIGHTS});
    starve(td_control, "mountaincar",
           (td_options){
               .basis = "tiles:2x2,fourier:1", .n_step = TD_NUMBERS(2), .steps = 5, .runs = 1});
    starve(td_solve, "trashgrid", (td_options){.optimal = true, .report = TD_REPORT_POLICY});
    starve(td_control, "trashgrid",
           (td_options){.episodes = 2, .runs = 2, .report = TD_REPORT_ROUTES});
    starve(td_control, "trashgrid",
           (td_options){.episodes = 2,
                        .hidden = TD_NUMBERS(3),
                        .save = path,
                        .report = TD_REPORT_STEPS,
                        .max_steps = 3});
    starve(td_play, "trashgrid",
           (td_options){.load = path, .max_steps = 2, .report = TD_REPORT_CHOICES});
    starve(td_play, "backgammon", (td_options){.episodes = 1, .opponent = "novice"});
}

TEST(readers_report_a_lack_of_memory) {
    const char *const files[] = {"A,0,B,1\n",
                                 "run,episode,step,s,a,r,sp,x\n1,1,1,A,x,1,A,7\n1,1,0,A,x,1,A,3\n",
                                 "s,sp,r,start,flag\nA,1e+05,1,1,0\n",
                                 "state,value\n2,1\n",
                                 "state,action\n2,left\n",
                                 [10] = "episode,step,state\n1,2,A\n1,1,B\n2,1,B\n2,2,A\n",
                                 ",a,b\na,0.5,0.5\n",
                                 "x,reward,done\n1,1,1\n2,0,1\n",
                                 "state,action,propensity,reward,done\nA,x,1,1,1\nA,x,1,2,1\n"};
    for (size_t reader = 0; reader < COUNT_OF(files); reader++) {
        if (!files[reader]) continue;
        FILE *file = file_of(files[reader]);
        bool failed = true;
        for (long n = 0; failed; n++) {
            rewind(file);
            allowed = n;
            failed = has_failed(read_as(reader, file, &test_error));
        }
    }
}

RUN_TESTS(cmocka_unit_test(commands_report_a_lack_of_memory),
          cmocka_unit_test(readers_report_a_lack_of_memory))
