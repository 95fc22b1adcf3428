/* Nested dissection (George and Liu, 1978): an order in which to eliminate rows with little fill.
 *
 * A few rows that cut the rest in two go last, and each half is ordered in the same way. The rows
 * of one cut, or of a part too small to cut, are eliminated together as a front. */
#ifndef TD_MODEL_DISSECT_H
#define TD_MODEL_DISSECT_H

#include "model/matrix.h"

typedef struct {
    uint32_t *first, *neighbours; /* [size + 1]; the rows that each links to or from */
    uint32_t *order;              /* [size]; NULL if the matrix has no small cuts */
    bool *starts_front;           /* [size + 1], beside the order */
} td_dissection;

td_status td_dissect(td_arena *arena, const td_matrix *matrix, td_dissection *dissection,
                     td_error *error);

#endif
