#include "base/arena.h"

#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>

enum { ALIGNMENT = 64, HUGE_PAGE = 1 << 21 };

typedef struct td_block {
    _Alignas(ALIGNMENT) struct td_block *older;
    struct td_block *newer;
    void (*close)(void *);
    void *object;
} td_block;

void *td_allocate(td_arena *arena, size_t count, size_t size) {
    if (size && count > (PTRDIFF_MAX - sizeof(td_block)) / size) return NULL;
    void *memory = NULL;
    const size_t bytes = sizeof(td_block) + count * size,
                 alignment = bytes >= HUGE_PAGE ? HUGE_PAGE : ALIGNMENT;
    if (posix_memalign(&memory, alignment, bytes) != 0) return NULL;
    /* Large tables are read at random, and with small pages most of that time goes on finding them.
     */
    if (alignment == HUGE_PAGE) madvise(memory, bytes, MADV_HUGEPAGE);
    td_block *block = memory;
    *block = (td_block){.older = arena->newest};
    if (block->older) block->older->newer = block;
    arena->newest = block;
    return memset(block + 1, 0, count * size);
}

void *td_enlarge(td_arena *arena, void *items, size_t *room, size_t needed, size_t size) {
    const size_t new_room = td_most(td_most(needed, 4), *room + *room / 2);
    void *larger = td_allocate(arena, new_room, size);
    if (!larger) return items;
    if (items) memcpy(larger, items, *room * size);
    td_release(arena, items);
    *room = new_room;
    return larger;
}

void td_release(td_arena *arena, void *items) {
    if (!items) return;
    td_block *block = (td_block *)items - 1;
    if (block->older) block->older->newer = block->newer;
    *(block->newer ? &block->newer->older : &arena->newest) = block->older;
    free(block);
}

td_status td_on_clear(td_arena *arena, void (*close)(void *), void *object, td_error *error) {
    if (!close) return TD_OK;
    if (!td_allocate(arena, 0, 0)) {
        close(object);
        return td_no_memory(error);
    }
    arena->newest->close = close;
    arena->newest->object = object;
    return TD_OK;
}

void td_arena_clear(td_arena *arena) {
    td_block *block = arena->newest;
    arena->newest = NULL; /* first, as the arena itself may live in one of its blocks */
    while (block) {
        td_block *older = block->older;
        if (block->close) block->close(block->object);
        free(block);
        block = older;
    }
}

char *td_format(td_arena *arena, const char *format, ...) {
    char *text = NULL;
    va_list arguments;
    va_start(arguments, format);
    const int length = vasprintf(&text, format, arguments);
    va_end(arguments);
    if (length < 0 || td_on_clear(arena, free, text, &(td_error){0}) != TD_OK) return NULL;
    return text;
}
