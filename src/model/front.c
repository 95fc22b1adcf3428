/* State elimination on a dense matrix, a panel of pivots at a time. As in eliminate.c, a pivot's
 * weight on itself is dropped and its other weights are scaled up, so nothing is subtracted. */
#include "model/front.h"

#include "base/simd.h"
#include "model/system.h"

enum { PANEL = 32, BAND = 64, TILE_ROWS = 4, TILE_QUADS = 2, WIDTH_WORTH_TASKS = 256 };

typedef quad loose_quad __attribute__((aligned(8)));

/* Substitutes the pivots from `first` to `end` into a row, in the columns below `width`. */
static void substitute_pivots(const td_front *f, double *restrict row, size_t first, size_t end,
                              size_t width) {
    for (size_t k = first; k < end; k++) {
        const double *restrict pivot = td_front_row(f, k);
        const double share = row[k];
        for (size_t j = k + 1; share != 0 && j < width; j++) row[j] += share * pivot[j];
    }
}

static void normalise(const td_front *f, size_t k) {
    double *row = td_front_row(f, k), total = 0;
    for (size_t j = k + 1; j <= f->size + TD_FRONT_LEAK; j++) total += row[j];
    total = td_divisor_or_nan(total);
    for (size_t j = k + 1; j < td_front_width(f); j++) row[j] /= total;
}

/* Rows whose columns after a panel of pivots are to be updated: rows += shares * panel. The
 * `shares` are their weights on those pivots. */
typedef struct {
    double *rows;
    const double *shares, *panel;
    size_t count, pivots, width;
} band;

INLINE void update_tile(band b, size_t row, size_t column, size_t rows, size_t quads) {
    quad sums[TILE_ROWS][TILE_QUADS] = {0};
    for (size_t k = 0; k < b.pivots; k++) {
        const loose_quad *pivot = (const loose_quad *)(b.panel + k * b.width + column);
        for (size_t i = 0; i < rows; i++)
            for (size_t q = 0; q < quads; q++)
                sums[i][q] += b.shares[(row + i) * b.width + k] * pivot[q];
    }
    for (size_t i = 0; i < rows; i++)
        for (size_t q = 0; q < quads; q++)
            ((loose_quad *)(b.rows + (row + i) * b.width + column))[q] += sums[i][q];
}

INLINE void update_columns(band b, size_t column, size_t quads) {
    size_t row = 0;
    for (; row + TILE_ROWS <= b.count; row += TILE_ROWS)
        update_tile(b, row, column, TILE_ROWS, quads);
    for (; row < b.count; row++) update_tile(b, row, column, 1, quads);
}

static void update_band(const td_front *f, size_t from, size_t to, size_t first, size_t end) {
    double *rows = td_front_row(f, from);
    const band b = {rows,      rows + first, td_front_row(f, first),
                    to - from, end - first,  td_front_width(f)};
    for (size_t i = 0; i < b.count; i++) substitute_pivots(f, rows + i * b.width, first, end, end);
    size_t column = end;
    for (const size_t step = 4 * (size_t)TILE_QUADS; column + step <= b.width; column += step)
        update_columns(b, column, TILE_QUADS);
    for (; column + 4 <= b.width; column += 4) update_columns(b, column, 1);
    for (double *row = rows; row < rows + b.count * b.width; row += b.width)
        for (size_t j = column; j < b.width; j++) {
            double sum = 0;
            for (size_t k = 0; k < b.pivots; k++) sum += row[first + k] * b.panel[k * b.width + j];
            row[j] += sum;
        }
}

void VARIANT(td_eliminate_front)(const td_front *f) {
    for (size_t first = 0; first < f->pivots; first += PANEL) {
        const size_t end = td_least(first + PANEL, f->pivots);
        for (size_t k = first; k < end; k++) {
            substitute_pivots(f, td_front_row(f, k), first, k, td_front_width(f));
            normalise(f, k);
        }
        for (size_t from = end, to = 0; from < f->size; from = to) {
            to = td_least(from + BAND, from < f->pivots ? f->pivots : f->size);
#pragma omp task if (f->size - end > WIDTH_WORTH_TASKS)
            update_band(f, from, to, first, end);
        }
#pragma omp taskwait
    }
}
