/* Multifrontal elimination (Duff and Reid, 1983), for grids that are too large to eliminate a row
 * at a time. Once a front's pivots are eliminated, the block of its later rows is added to its
 * parent: the front that has the first of those rows as a pivot. In this file, rows are numbered by
 * their place in the order of elimination. */
#include "base/simd.h"
#include "base/sort.h"
#include "model/dissect.h"
#include "model/front.h"

#include <stdatomic.h>
#include <stdlib.h>

enum { MOST_WEIGHTS_PER_ROW = 400, SPARE_WEIGHTS = 4000000, SIZE_WORTH_A_TASK = 64 };

typedef struct {
    td_front dense;
    td_arena arena;          /* its own, as fronts are made on several threads */
    uint32_t first;          /* its first pivot */
    size_t later;            /* where its later rows are listed, rising */
    uint32_t child, sibling; /* fronts count from 1, and front 0 is the parent of the last ones */
} node;

typedef struct {
    td_arena *arena;
    const td_matrix *matrix;
    const double *magnitude;
    td_dissection dissection;
    uint32_t *place, *front_at; /* [size]: by row of the matrix, and by place */
    VECTOR(node) nodes;
    VECTOR(uint32_t) later_rows;
    /* Each link belongs to the front of whichever end comes first. */
    uint32_t *link_from, *first_link, *links;
    atomic_bool lacks_memory;
} tree;

static void clear_nodes(void *object) {
    const tree *t = object;
    for (size_t i = 0; i < t->nodes.count; i++) td_arena_clear(&t->nodes.items[i].arena);
}

static int compare_places(const void *left, const void *right) {
    const uint32_t a = *(const uint32_t *)left, b = *(const uint32_t *)right;
    return (a > b) - (a < b);
}

static size_t count_later(const node *n) { return n->dense.size - n->dense.pivots; }

static td_status note_later(tree *t, uint32_t number, uint32_t row, uint32_t *noted_by,
                            td_error *error) {
    if (t->front_at[row] <= number || noted_by[row] == number) return TD_OK;
    noted_by[row] = number;
    PUSH(t->arena, t->later_rows, row);
    return TD_OK;
}

/* A front's later rows are its pivots' neighbours, and those of its children's that it does not
 * eliminate. */
static td_status list_later_rows(tree *t, uint32_t number, uint32_t *noted_by, td_error *error) {
    const td_dissection *d = &t->dissection;
    node *nodes = t->nodes.items, *n = &nodes[number];
    n->later = t->later_rows.count;
    for (const uint32_t *row = d->order + n->first; row < d->order + n->first + n->dense.pivots;
         row++)
        for (size_t k = d->first[*row]; k < d->first[*row + 1]; k++)
            TRY(note_later(t, number, t->place[d->neighbours[k]], noted_by, error));
    for (const node *child = &nodes[n->child]; child != nodes; child = &nodes[child->sibling])
        for (size_t i = 0; i < count_later(child); i++)
            TRY(note_later(t, number, t->later_rows.items[child->later + i], noted_by, error));
    n->dense.size = n->dense.pivots + t->later_rows.count - n->later;
    qsort(t->later_rows.items + n->later, count_later(n), sizeof(uint32_t), compare_places);
    node *parent = &nodes[count_later(n) ? t->front_at[t->later_rows.items[n->later]] : 0];
    n->sibling = parent->child;
    parent->child = number;
    return TD_OK;
}

static td_status grow_tree(tree *t, bool *is_sparse, td_error *error) {
    const size_t size = t->matrix->size;
    uint32_t *noted_by = NULL;
    ALLOCATE(t->arena, noted_by, size);
    ALLOCATE(t->arena, t->place, size);
    ALLOCATE(t->arena, t->front_at, size);
    RESERVE(t->arena, t->later_rows, size);
    PUSH(t->arena, t->nodes, (node){0});
    for (uint32_t i = 0; i < size; i++) {
        if (t->dissection.starts_front[i]) PUSH(t->arena, t->nodes, (node){.first = i});
        t->nodes.items[t->front_at[i] = (uint32_t)t->nodes.count - 1].dense.pivots++;
        t->place[t->dissection.order[i]] = i;
    }
    size_t weights = 0;
    for (uint32_t number = 1; number < t->nodes.count; number++) {
        TRY(list_later_rows(t, number, noted_by, error));
        const node *nodes = t->nodes.items;
        const td_front *f = &nodes[number].dense;
        size_t at_once = f->size * f->size; /* weights in memory, with its children's */
        for (const node *child = &nodes[nodes[number].child]; child != nodes;
             child = &nodes[child->sibling])
            at_once += count_later(child) * count_later(child);
        weights += f->pivots * f->size;
        if (td_most(weights, at_once) > MOST_WEIGHTS_PER_ROW * size + SPARE_WEIGHTS) return TD_OK;
    }
    *is_sparse = true;
    return TD_OK;
}

static td_status share_out_links(tree *t, td_error *error) {
    SCOPED_ARENA(scratch);
    const td_matrix *m = t->matrix;
    const size_t count = m->first[m->size];
    uint32_t *owners = NULL;
    ALLOCATE(&scratch, owners, count);
    ALLOCATE(t->arena, t->link_from, count);
    ALLOCATE(t->arena, t->links, count);
    for (size_t i = 0; i < m->size; i++)
        for (size_t k = m->first[i]; k < m->first[i + 1]; k++)
            owners[k] = t->front_at[td_least(t->link_from[k] = t->place[i], t->place[m->to[k]])];
    return td_group_by_key(t->arena, owners, sizeof *owners, count, t->nodes.count, &t->first_link,
                           t->links, error);
}

/* Where one of a front's rows stands in its dense matrix. */
static size_t index_in(const tree *t, const node *n, uint32_t row) {
    if (row - n->first < n->dense.pivots) return row - n->first;
    const uint32_t *later = t->later_rows.items + n->later,
                   *found = bsearch(&row, later, count_later(n), sizeof row, compare_places);
    return n->dense.pivots + (size_t)(found - later);
}

static void add_own_rows(const tree *t, size_t number) {
    const td_matrix *m = t->matrix;
    const node *n = &t->nodes.items[number];
    for (size_t i = 0; i < n->dense.pivots; i++) {
        const uint32_t row = t->dissection.order[n->first + i];
        double *extras = td_front_row(&n->dense, i) + n->dense.size;
        extras[TD_FRONT_LEAK] = m->leak[row];
        extras[TD_FRONT_REWARD] = m->b[row];
        extras[TD_FRONT_MAGNITUDE] = t->magnitude[row] * m->scale[row];
    }
    for (const uint32_t *k = t->links + t->first_link[number];
         k < t->links + t->first_link[number + 1]; k++)
        td_front_row(&n->dense,
                     index_in(t, n, t->link_from[*k]))[index_in(t, n, t->place[m->to[*k]])] +=
            m->weight[*k];
}

static td_status add_child(const tree *t, const node *n, node *child, td_error *error) {
    SCOPED_ARENA(scratch);
    const size_t count = count_later(child);
    size_t *index = NULL;
    ALLOCATE(&scratch, index, count + TD_FRONT_EXTRAS);
    for (size_t i = 0; i < count + TD_FRONT_EXTRAS; i++)
        index[i] = i < count ? index_in(t, n, t->later_rows.items[child->later + i])
                             : n->dense.size + i - count;
    for (size_t i = 0; i < count; i++) {
        const double *from = td_front_row(&child->dense, child->dense.pivots + i);
        double *to = td_front_row(&n->dense, index[i]);
        for (size_t j = 0; j < count + TD_FRONT_EXTRAS; j++)
            to[index[j]] += from[child->dense.pivots + j];
    }
    td_release(&child->arena, child->dense.later_rows);
    return TD_OK;
}

static td_status eliminate_front(const tree *t, size_t number, td_error *error) {
    node *nodes = t->nodes.items, *n = &nodes[number];
    td_front *f = &n->dense;
    ALLOCATE(&n->arena, f->pivot_rows, f->pivots * td_front_width(f));
    ALLOCATE(&n->arena, f->later_rows, count_later(n) * td_front_width(f));
    add_own_rows(t, number);
    for (node *child = &nodes[n->child]; child != nodes; child = &nodes[child->sibling])
        TRY(add_child(t, n, child, error));
    (FASTEST(td_eliminate_front))(f);
    return TD_OK;
}

static void eliminate_subtree(tree *t, size_t number) {
    const node *nodes = t->nodes.items;
    for (size_t child = nodes[number].child; child; child = nodes[child].sibling) {
#pragma omp task if (nodes[child].dense.size > SIZE_WORTH_A_TASK)
        eliminate_subtree(t, child);
    }
#pragma omp taskwait
    if (number && !t->lacks_memory && eliminate_front(t, number, &(td_error){""}) != TD_OK)
        t->lacks_memory = true;
}

typedef struct {
    double value, magnitude;
} solved_row;

static td_status substitute_back(const tree *t, double *x, double *magnitude, td_error *error) {
    VECTOR(solved_row) known = {0}; /* for the rows of one front */
    const uint32_t *order = t->dissection.order;
    for (const node *n = t->nodes.items + t->nodes.count; --n > t->nodes.items;) {
        const td_front *f = &n->dense;
        RESERVE(t->arena, known, f->size);
        for (size_t i = 0; i < count_later(n); i++) {
            const uint32_t row = order[t->later_rows.items[n->later + i]];
            known.items[f->pivots + i] = (solved_row){x[row], magnitude[row]};
        }
        for (size_t k = f->pivots; k-- > 0;) {
            const double *weights = td_front_row(f, k);
            solved_row sum = {weights[f->size + TD_FRONT_REWARD],
                              weights[f->size + TD_FRONT_MAGNITUDE]};
            for (size_t j = k + 1; j < f->size; j++) {
                sum.value += weights[j] * known.items[j].value;
                sum.magnitude += weights[j] * known.items[j].magnitude;
            }
            x[order[n->first + k]] = sum.value = td_unless_cancelled(sum.value, sum.magnitude);
            magnitude[order[n->first + k]] = sum.magnitude;
            known.items[k] = sum;
        }
    }
    return TD_OK;
}

td_status td_solve_in_fronts(const td_matrix *matrix, double *x, double *magnitude, bool *is_solved,
                             td_error *error) {
    SCOPED_ARENA(arena);
    tree *t = NULL;
    ALLOCATE(&arena, t, 1);
    *t = (tree){&arena, matrix, .magnitude = magnitude};
    *is_solved = false;
    TRY(td_dissect(&arena, matrix, &t->dissection, error));
    if (t->dissection.order) TRY(grow_tree(t, is_solved, error));
    if (!*is_solved) return TD_OK;
    TRY(td_on_clear(&arena, clear_nodes, t, error));
    TRY(share_out_links(t, error));
    eliminate_subtree(t, 0);
    NEED(!t->lacks_memory);
    TRY(substitute_back(t, x, magnitude, error));
    /* Another order of elimination may keep its numbers in range. */
    for (size_t i = 0; i < matrix->size; i++) *is_solved &= isfinite(x[i]) != 0;
    return TD_OK;
}
