/* A calling program's German locale, with its decimal comma, changes nothing. */
#include "unit/support.h"

#include <locale.h>
#include <stdlib.h>

TEST(numbers_keep_their_point_in_a_german_program) {
    assert_non_null(setlocale(LC_ALL, "de_DE"));
    td_table *table = NULL;
    char written[200] = "";
    FILE *out = fmemopen(written, sizeof written, "w");
    assert_ok(td_fit(file_of("A,0.25\n"), "log",
                     &(td_options){.alphas = (td_alpha[]){{.size = 0.5}, {.size = 1}},
                                   .alpha_count = 2,
                                   .init = "0.5"},
                     &table, &test_error));
    assert_ok(td_write_csv(table, out, &test_error));
    fclose(out);
    td_table_free(table);
    assert_string_equal(written,
                        "\"state\",\"td alpha=0.5\",\"td alpha=1\",\"visits\"\nA,0.375,0.25,1\n");
    assert_near(
        td_table_number(run(td_solve, problem("randomwalk", "right=1.5"), (td_options){0}), 2, 1),
        0.75, 1e-15);
    assert_string_equal(td_format(&test_arena, "%.1f", 0.5),
                        "0,5"); /* and the program keeps its own */
    setlocale(LC_ALL, "C");
}

RUN_TESTS(cmocka_unit_test(numbers_keep_their_point_in_a_german_program))
