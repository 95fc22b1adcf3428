/* What a network is made of: pools of units, and projections between them. */
#ifndef TD_VALUES_NET_SHAPE_H
#define TD_VALUES_NET_SHAPE_H

#include "base/arena.h"

#include <tdpredict/experiment.h>

enum { TD_MAX_POOLS = 32, TD_MAX_PROJECTIONS = 128, TD_MAX_WEIGHTS = 20000000 };

/* The first three are sources: their units are set, not computed. */
typedef enum {
    TD_INPUT_POOL,
    TD_BIAS_POOL,
    TD_CONTEXT_POOL,
    TD_HIDDEN_POOL,
    TD_OUTPUT_POOL
} td_pool_kind;

/* In a pool or a projection, a NaN stands for the value that the whole run is given. */
typedef struct {
    char name[32];
    td_pool_kind kind;
    size_t size;
    td_activation activation;
    double gamma;
    bool copies;
    size_t copied; /* the pool that a context pool copies */
    double mu;     /* context = mu * context + copied */
} td_pool;

typedef struct {
    size_t from, to;
    double alpha, lambda, range;
} td_projection;

typedef struct {
    const char *text; /* in the format of --net, for saving */
    td_pool pools[TD_MAX_POOLS];
    td_projection projections[TD_MAX_PROJECTIONS];
    size_t pool_count, projection_count;
    size_t inputs, outputs;
    double range; /* weights start within plus or minus half of this; NaN for values/net/start.c */
    double decay;
    bool updates_per_episode;
    td_optimizer optimizer;
    double beta1, beta2, epsilon; /* Adam's */
} td_shape;

/* Indexed by their enums, and ended by NULL. */
extern const char *const td_activation_names[], *const td_optimizer_names[];

static inline bool td_is_source(const td_pool *pool) { return pool->kind < TD_HIDDEN_POOL; }

#endif
