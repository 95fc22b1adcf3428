/* Batch updating in a table: the values at which all the updates seen so far sum to nothing.
 *
 * Every target is rewards plus discounted later values, so those values solve a linear system of
 * the same kind as the exact ones do. Nothing is iterated, and no step size is needed.
 */
#ifndef TD_VALUES_BATCH_H
#define TD_VALUES_BATCH_H

#include "model/system.h"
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

/* From now on, targets are not recorded. Their errors at `values` are added to `sums` instead, by
 * key, as updates with a step of 1 would be. With no `sums`, that is over. */
void td_batch_sum_errors(td_batch *batch, const double *values, double *sums);

/* Warms the cache for a target that is soon to come. */
void td_batch_expect(const td_batch *batch, size_t from, size_t to);
/* Records one target. A lack of memory is reported by td_batch_solve. */
void td_batch_add(td_batch *batch, size_t from, double rewards, double discount, size_t to);
/* Records a step's share of every earlier step's lambda-return. */
void td_batch_trace(td_batch *batch, size_t from, double reward, size_t to);
void td_batch_end_episode(td_batch *batch);

/* The system whose solution is the fixed point. Keys with no targets keep their `values`. */
td_status td_batch_system(td_arena *arena, const td_batch *batch, const double *values, size_t keys,
                          td_system *system, td_error *error);
td_paths td_batch_paths(const td_batch *batch);
bool td_batch_has_targets(const td_batch *batch, size_t key);
/* Records all that such a system holds. `has_targets` is by key. */
td_status td_batch_add_system(td_batch *batch, const td_system *system, const bool *has_targets,
                              td_error *error);

/* Sets the values; those that the data says nothing about keep their values. If the data
 * holds a loop that pays for ever, `endless` is a key on it, and otherwise SIZE_MAX. */
td_status td_batch_solve(td_batch *batch, double *values, size_t keys, size_t *endless,
                         td_error *error);

#endif
