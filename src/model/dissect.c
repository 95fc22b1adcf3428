#include "model/dissect.h"

#include <stdatomic.h>

enum { LARGEST_UNCUT = 12, DEEPEST = 60, ROWS_WORTH_A_TASK = 4096 };

/* A grid's cuts have about the square root of its rows, and a well-mixed table's nearly all. */
enum { ALWAYS_SMALL_CUT = 1000, CUT_PER_ROOT = 6 };

/* A row's level is its distance from where a search began. Parts meet only at rows that have been
 * placed in the order, so a search stays within its part, and threads can cut different parts. */
enum { UNSEEN = -1, PLACED = -2 };

typedef struct {
    td_dissection *result;
    int32_t *level;
    uint32_t *queue; /* beside the order, so each part has its own stretch */
    size_t largest_cut;
    atomic_bool has_failed;
} cutter;

#define EACH_NEIGHBOUR(other, d, row)                                                              \
    for (const uint32_t *(other) = (d)->neighbours + (d)->first[row], *const last =                \
                                                                          (d)->neighbours +        \
                                                                          (d)->first[(row) + 1];   \
         (other) < last; (other)++)

/* Lists the rows that `start` is joined to, nearest first. Gives their number. */
static size_t search(const cutter *c, uint32_t start, uint32_t *found) {
    size_t count = 1;
    found[0] = start;
    c->level[start] = 0;
    for (size_t i = 0; i < count; i++)
        EACH_NEIGHBOUR (other, c->result, found[i])
            if (c->level[*other] == UNSEEN)
                c->level[found[count++] = *other] = c->level[found[i]] + 1;
    return count;
}

static void set_levels(const cutter *c, const uint32_t *rows, size_t count, int32_t level) {
    for (size_t i = 0; i < count; i++) c->level[rows[i]] = level;
}

/* The level that makes the best cut: few rows, with many on each side. -1 if no level has rows on
 * both sides. */
static int32_t choose_level(const cutter *c, const uint32_t *found, size_t count) {
    int32_t best = -1;
    double least = INFINITY;
    for (size_t from = 1, to = 1; from < count; from = to) {
        while (to < count && c->level[found[to]] == c->level[found[from]]) to++;
        const double cost = (double)(to - from) / ((double)from * (double)(count - to));
        if (to == count || cost >= least) continue;
        least = cost;
        best = c->level[found[from]];
    }
    return best;
}

static bool leads_further(const cutter *c, uint32_t row) {
    EACH_NEIGHBOUR (other, c->result, row)
        if (c->level[*other] > c->level[row]) return true;
    return false;
}

static void cut_parts(cutter *c, size_t from, size_t count, int depth);

/* Cuts a connected part. Its last row was the last that a search found, so it lies on the part's
 * rim, and the levels from there run across the part. */
static void cut_part(cutter *c, size_t from, size_t count, int depth) {
    uint32_t *rows = c->result->order + from, *found = c->queue + from;
    int32_t level = -1;
    if (count > LARGEST_UNCUT && depth < DEEPEST) {
        search(c, rows[count - 1], found);
        level = choose_level(c, found, count);
    }
    size_t left = 0;
    for (size_t i = 0, last = count; level >= 0 && i < count; i++)
        rows[c->level[found[i]] == level && leads_further(c, found[i]) ? --last : left++] =
            found[i];
    set_levels(c, rows, left, UNSEEN);
    set_levels(c, rows + left, count - left, PLACED);
    c->result->starts_front[from + left] = true;
    if (count - left > c->largest_cut) c->has_failed = true;
    if (!c->has_failed) cut_parts(c, from, left, depth + 1);
}

static void cut_parts(cutter *c, size_t from, size_t count, int depth) {
    uint32_t *rows = c->result->order + from, *found = c->queue + from;
    for (size_t i = 0, known = 0; i < count; i++)
        if (c->level[rows[i]] == UNSEEN) known += search(c, rows[i], found + known);
    memcpy(rows, found, count * sizeof *rows);
    for (size_t start = 0, end = 0; start < count; start = end) {
        do end++;
        while (end < count && c->level[rows[end]] > 0);
        set_levels(c, rows + start, end - start, UNSEEN);
        if (end - start < ROWS_WORTH_A_TASK) {
            cut_part(c, from + start, end - start, depth);
        } else {
#pragma omp task
            cut_part(c, from + start, end - start, depth);
        }
    }
}

static td_status list_neighbours(td_arena *arena, const td_matrix *m, td_dissection *d,
                                 td_error *error) {
    SCOPED_ARENA(scratch);
    uint32_t *last_seen_by = NULL; /* plus one */
    ALLOCATE(&scratch, last_seen_by, m->size);
    ALLOCATE(arena, d->first, m->size + 2);
    ALLOCATE(arena, d->neighbours, 2 * (size_t)m->first[m->size]);
    uint32_t *next = d->first + 1;
    for (size_t k = 0; k < m->first[m->size]; k++) next[m->to[k] + 1]++;
    for (size_t i = 0; i < m->size; i++) next[i + 1] += next[i] + m->first[i + 1] - m->first[i];
    for (uint32_t i = 0; i < m->size; i++)
        for (size_t k = m->first[i]; k < m->first[i + 1]; k++) {
            d->neighbours[next[i]++] = m->to[k];
            d->neighbours[next[m->to[k]]++] = i;
        }
    for (uint32_t i = 0, k = 0, kept = 0; i < m->size; d->first[++i] = kept)
        for (; k < d->first[i + 1]; k++) {
            if (last_seen_by[d->neighbours[k]] == i + 1) continue;
            last_seen_by[d->neighbours[kept++] = d->neighbours[k]] = i + 1;
        }
    return TD_OK;
}

td_status td_dissect(td_arena *arena, const td_matrix *m, td_dissection *d, td_error *error) {
    SCOPED_ARENA(scratch);
    const size_t root = (size_t)sqrt((double)m->size);
    cutter c = {d, .largest_cut = td_most(ALWAYS_SMALL_CUT, CUT_PER_ROOT * root)};
    TRY(list_neighbours(arena, m, d, error));
    ALLOCATE(arena, d->order, m->size);
    ALLOCATE(arena, d->starts_front, m->size + 1);
    ALLOCATE(&scratch, c.level, m->size);
    ALLOCATE(&scratch, c.queue, m->size);

    /* A hub, such as a start that many states fall back to, would hide every cut. Hubs go last. */
    size_t others = 0;
    for (uint32_t row = 0, last = (uint32_t)m->size; row < m->size; row++) {
        const bool is_hub = d->first[row + 1] - d->first[row] > root;
        d->order[is_hub ? --last : others++] = row;
        c.level[row] = is_hub ? PLACED : UNSEEN;
    }
    d->starts_front[others] = d->starts_front[m->size] = true;
    c.has_failed = m->size - others > c.largest_cut;
#pragma omp taskgroup
    cut_parts(&c, 0, others, 0);
    if (c.has_failed) d->order = NULL;
    return TD_OK;
}
