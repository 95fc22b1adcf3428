/* Memory that is freed all at once, so that a failing call has nothing to clean up. */
#ifndef TD_BASE_ARENA_H
#define TD_BASE_ARENA_H

#include "base/status.h"

#include <stdbool.h>
#include <stdint.h>

/* All zero is an empty arena. */
typedef struct {
    struct td_block *newest;
} td_arena;

/* Zeroed and aligned for vector instructions; NULL if there is no memory. */
void *td_allocate(td_arena *arena, size_t count, size_t size);
/* Moves `items` to a larger, zero-padded block. On failure `items` and `room` are as they were. */
void *td_enlarge(td_arena *arena, void *items, size_t *room, size_t needed, size_t size);
void td_release(td_arena *arena, void *items);
/* Has `close(object)` called when the arena is cleared, newest first; or now, on failure. */
td_status td_on_clear(td_arena *arena, void (*close)(void *), void *object, td_error *error);
void td_arena_clear(td_arena *arena);

char *td_format(td_arena *arena, const char *format, ...) TD_PRINTF(2);

/* An arena that is cleared when its block is left. */
#define SCOPED_ARENA(name) td_arena name __attribute__((cleanup(td_arena_clear))) = {0}

#define VECTOR(type)                                                                               \
    struct {                                                                                       \
        type *items;                                                                               \
        size_t count, room;                                                                        \
    }

/* These return from the calling function, through its `error`, when there is no memory. */
#define NEED(pointer)                                                                              \
    do {                                                                                           \
        if (!(pointer)) return td_no_memory(error);                                                \
    } while (0)
#define ALLOCATE(arena, pointer, count)                                                            \
    NEED((pointer) = td_allocate(arena, count, sizeof *(pointer)))
#define RESERVE(arena, vector, needed)                                                             \
    do {                                                                                           \
        if (!(vector).items || (vector).room < (needed)) {                                         \
            (vector).items =                                                                       \
                td_enlarge(arena, (vector).items, &(vector).room, needed, sizeof *(vector).items); \
            NEED((vector).items && (vector).room >= (needed));                                     \
        }                                                                                          \
    } while (0)
#define PUSH(arena, vector, ...)                                                                   \
    do {                                                                                           \
        RESERVE(arena, vector, (vector).count + 1);                                                \
        (vector).items[(vector).count] = __VA_ARGS__;                                              \
        (vector).count++;                                                                          \
    } while (0)

static inline size_t td_least(size_t a, size_t b) { return a < b ? a : b; }
static inline size_t td_most(size_t a, size_t b) { return a > b ? a : b; }
/* Orders uint64_t, for qsort and bsearch. */
static inline int td_compare_words(const void *left, const void *right) {
    const uint64_t a = *(const uint64_t *)left, b = *(const uint64_t *)right;
    return (a > b) - (a < b);
}

static inline size_t td_divide_up(size_t a, size_t b) { return b ? a / b + (a % b != 0) : 0; }

#endif
