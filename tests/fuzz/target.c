/* The libFuzzer entry. An input's first byte picks the reader. */
#include "fuzz/readers.h"

#include <stdint.h>
#include <stdlib.h>
#include <string.h>

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size);

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size) {
    size_t readers = 1;
    while (READERS[readers]) readers++;
    if (size < 2) return 0;
    char *copy = memcpy(malloc(size), data, size);
    FILE *file = fmemopen(copy + 1, size - 1, "r");
    td_error error = {{0}};
    const td_status status = read_as((size_t)(data[0] - '0') % readers, file, &error);
    if (status != TD_OK && (!*error.message || strchr(error.message, '\n'))) abort();
    fclose(file);
    free(copy);
    return 0;
}
