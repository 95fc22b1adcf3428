/* A front: some rows to eliminate, and the later rows that they touch, as one dense matrix. */
#ifndef TD_MODEL_FRONT_H
#define TD_MODEL_FRONT_H

#include <stddef.h>

/* The columns that follow a row's weights. */
enum { TD_FRONT_LEAK, TD_FRONT_REWARD, TD_FRONT_MAGNITUDE, TD_FRONT_EXTRAS };

typedef struct {
    size_t pivots, size; /* the rows to eliminate, which come first; and all the rows */
    double *pivot_rows, *later_rows;
} td_front;

static inline size_t td_front_width(const td_front *f) { return f->size + TD_FRONT_EXTRAS; }

static inline double *td_front_row(const td_front *f, size_t row) {
    return row < f->pivots ? f->pivot_rows + row * td_front_width(f)
                           : f->later_rows + (row - f->pivots) * td_front_width(f);
}

/* Afterwards each pivot's weights after its own column, with its leak, sum to 1, and the pivots
 * have been substituted into the later rows. */
void td_eliminate_front_portable(const td_front *front);
void td_eliminate_front_avx2(const td_front *front);

#endif
