/* Batch updating in a table: the values at which all the updates seen so far sum to nothing.
 *
 * Every target is rewards plus discounted later values, so those values solve a linear system of
 * the same kind as the exact ones do. Nothing is iterated, and no step size is needed.
 */
#ifndef TD_VALUES_BATCH_H
#define TD_VALUES_BATCH_H

#include "values/weights.h"

typedef struct td_batch td_batch;

/* `lambda` and `replaces` are for td_batch_trace. */
td_status td_create_batch(td_arena *arena, double gamma, double lambda, bool replaces,
                          td_batch **batch, td_error *error);
/* Makes room for keys below `keys`. */
td_status td_batch_reserve(td_batch *batch, size_t keys, td_error *error);
void td_batch_forget(td_batch *batch);

/* Makes the targets from now on count this many times. */
void td_batch_weigh(td_batch *batch, double weight);

/* Records one target. A lack of memory is reported by td_batch_solve. */
void td_batch_add(td_batch *batch, size_t from, double rewards, double discount, size_t to);
/* Records a step's share of every earlier step's lambda-return. */
void td_batch_trace(td_batch *batch, size_t from, double reward, size_t to);
void td_batch_end_episode(td_batch *batch);

/* Sets one lane's weights; those that the data says nothing about keep their values. If the data
 * holds a loop that pays for ever, `endless` is a key on it, and otherwise SIZE_MAX. */
td_status td_batch_solve(td_batch *batch, td_weights *weights, size_t keys, size_t *endless,
                         td_error *error);

#endif
