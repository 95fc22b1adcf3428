#include "base/arena.h"

#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <unistd.h>

enum { ALIGNMENT = 64, HUGE_PAGE = 1 << 21 };

typedef struct td_block {
    _Alignas(ALIGNMENT) struct td_block *older;
    struct td_block *newer;
    void (*close)(void *);
    void *object;
    size_t padding; /* the bytes before the block, where realloc gave memory that is not aligned */
} td_block;

/* Large tables are read at random, and with small pages most of that time goes on TLB misses. */
static void ask_for_huge_pages(char *memory, size_t bytes) {
#ifdef MADV_HUGEPAGE /* POSIX has no such advice, and only speed depends on it */
    if (bytes < HUGE_PAGE) return;
    const size_t into_page = (uintptr_t)memory % (size_t)sysconf(_SC_PAGESIZE);
    madvise(memory - into_page, into_page + bytes, MADV_HUGEPAGE);
#endif
}

static void *memory_of(td_block *block) { return (char *)block - block->padding; }

void *td_allocate(td_arena *arena, size_t count, size_t size) {
    if (size && count > (PTRDIFF_MAX - sizeof(td_block)) / size) return NULL;
    void *memory = NULL;
    const size_t bytes = sizeof(td_block) + count * size,
                 alignment = bytes >= HUGE_PAGE ? HUGE_PAGE : ALIGNMENT;
    if (posix_memalign(&memory, alignment, bytes) != 0) return NULL;
    ask_for_huge_pages(memory, bytes);
    td_block *block = memory;
    *block = (td_block){.older = arena->newest};
    if (block->older) block->older->newer = block;
    arena->newest = block;
    return memset(block + 1, 0, count * size);
}

/* realloc can grow a large block without copying it, so large blocks grow in smaller steps. */
void *td_enlarge(td_arena *arena, void *items, size_t *room, size_t needed, size_t size) {
    const size_t used = *room * size,
                 new_room = td_most(td_most(needed, 4), *room + *room / (used < HUGE_PAGE ? 2 : 8));
    if (!items) {
        if ((items = td_allocate(arena, new_room, size))) *room = new_room;
        return items;
    }
    if (new_room > (PTRDIFF_MAX - sizeof(td_block) - ALIGNMENT) / size) return items;
    td_block *block = (td_block *)items - 1;
    const size_t old_padding = block->padding,
                 bytes = ALIGNMENT + sizeof(td_block) + new_room * size;
    char *memory = realloc(memory_of(block), bytes);
    if (!memory) return items;
    ask_for_huge_pages(memory, bytes);
    const size_t padding = -(uintptr_t)memory % ALIGNMENT;
    block = (td_block *)(memory + padding);
    if (padding != old_padding) memmove(block, memory + old_padding, sizeof *block + used);
    block->padding = padding;
    if (block->older) block->older->newer = block;
    *(block->newer ? &block->newer->older : &arena->newest) = block;
    memset((char *)(block + 1) + used, 0, new_room * size - used);
    *room = new_room;
    return block + 1;
}

void td_release(td_arena *arena, void *items) {
    if (!items) return;
    td_block *block = (td_block *)items - 1;
    if (block->older) block->older->newer = block->newer;
    *(block->newer ? &block->newer->older : &arena->newest) = block->older;
    free(memory_of(block));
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
        free(memory_of(block));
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
