/* Every reader behind one call, for the fuzzer and for the tests that keep what it found. */
#ifndef TESTS_FUZZ_READERS_H
#define TESTS_FUZZ_READERS_H

#include <stdio.h>
#include <tdpredict/status.h>

/* NULL-ended. */
extern const char *const READERS[];

/* Reads the file as that kind, and then uses what was read. */
td_status read_as(size_t reader, FILE *file, td_error *error);

#endif
