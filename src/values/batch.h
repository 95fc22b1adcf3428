/* Batch updating: the values at which all the updates seen so far sum to nothing.
 *
 * Every target is rewards plus discounted later values, so those values solve a linear system of
 * the same kind as the exact ones do. Nothing is iterated, and no step size is needed.
 */
#ifndef TD_VALUES_BATCH_H
#define TD_VALUES_BATCH_H

#include "learn/member.h"

typedef struct td_batch td_batch;

enum { TD_MAX_BATCH_FEATURES = 2000 };

td_status td_batch_create(td_arena *arena, td_batch **batch, td_error *error);
/* Makes room for keys below `keys`. */
td_status td_batch_reserve(td_batch *batch, size_t keys, td_error *error);
void td_batch_forget(td_batch *batch);

void td_batch_weigh(td_batch *batch, double weight);

/* Records one target. A lack of memory is reported by td_batch_solve. */
void td_batch_add(td_batch *batch, size_t from, double rewards, double discount, size_t to);
/* The rule for any lambda above 0. */
void td_batch_traces(td_member *member, const td_path *path);

/* Sets the member's weights; those that the data says nothing about keep their values. If the data
 * holds a loop that pays for ever, `endless` is a key on it, and otherwise SIZE_MAX. */
td_status td_batch_solve(td_member *member, size_t keys, size_t *endless, td_error *error);

#endif
