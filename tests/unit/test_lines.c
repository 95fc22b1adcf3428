/* Lines that are split ahead must be just what the record reader makes of them. */
#include "io/ahead.h"
#include "unit/support.h"

static const char *random_text(td_rng *rng, char separator) {
    static const char *const pieces[] = {"a",
                                         "12",
                                         "-0.5",
                                         "a longer name",
                                         "",
                                         "\"q\"",
                                         "\"a,b; c\"",
                                         "\" x \"",
                                         "\xc3\xa0",
                                         "a",
                                         "7",
                                         "0",
                                         " ",
                                         "\t",
                                         "\xc2\xa0",
                                         "\"a\"\"b\"",
                                         "\"two\nlines\"",
                                         "#",
                                         "\r",
                                         "\n",
                                         "a\"b\"",
                                         ","};
    enum { ORDINARY = 12, LINES = 1500 };
    char *text = new_zeros(LINES, 128), *end = text;
    for (size_t line = 0; line < LINES; line++)
        for (size_t field = 0; field < 3; field++) {
            const bool is_odd = td_random_below(rng, 8) == 0;
            for (size_t i = 0; i <= is_odd; i++)
                end =
                    stpcpy(end, pieces[td_random_below(rng, is_odd ? COUNT_OF(pieces) : ORDINARY)]);
            end = stpcpy(end, field < 2                 ? (char[]){separator, 0}
                              : td_random_below(rng, 4) ? "\n"
                                                        : "\r\n");
        }
    return text;
}

static td_records open_records(const char *text, char separator) {
    td_records r;
    assert_ok(td_start_records(&test_arena, file_of(text), "text", &r, &test_error));
    r.separator = separator;
    r.can_rewind = false;
    return r;
}

TEST(split_rows_are_the_readers_own) {
    td_rng rng = {0};
    for (const char *separator = TD_SEPARATORS TD_SEPARATORS; *separator; separator++) {
        const char *text = random_text(&rng, *separator);
        td_records plain = open_records(text, *separator), fast = open_records(text, *separator);
        td_ahead *ahead = NULL;
        size_t taken = 0;
        td_cell_use uses[] = {TD_KEYED_CELLS, TD_NUMBER_CELLS, TD_TEXT_CELLS};
        assert_ok(td_start_ahead(&fast, 3, 4, uses, &ahead, &test_error));
        for (bool is_taken = false;
             td_read_record(&plain, &test_error) == TD_OK && plain.fields.count;
             taken += is_taken) {
            assert_ok(td_take_split_row(ahead, &is_taken, &test_error));
            if (!is_taken) assert_ok(td_read_record(&fast, &test_error));
            assert_int_equal(fast.line, plain.line);
            assert_int_equal(fast.is_comment, plain.is_comment);
            assert_int_equal(fast.fields.count, plain.fields.count);
            for (size_t i = 0; i < plain.fields.count; i++) {
                assert_string_equal(fast.fields.items[i].text, plain.fields.items[i].text);
                assert_int_equal(fast.fields.items[i].length, plain.fields.items[i].length);
                assert_true(i == 2 ||
                            td_same_key(fast.fields.items[i].key, plain.fields.items[i].key));
            }
        }
        assert_true(taken > 300);
    }
}

RUN_TESTS(cmocka_unit_test(split_rows_are_the_readers_own))
