/* What every command reads alike from the options about a network. */
#ifndef TD_EXPERIMENT_NETWORK_H
#define TD_EXPERIMENT_NETWORK_H

#include "io/saved.h"
#include "values/net/shape.h"

#define TD_COORDINATES "coordinates" /* the one --basis that a network takes */

/* Here and below, `saved` is NULL without --load. */
static inline bool td_asks_for_net(const td_options *o, const td_saved *saved) {
    return o->net || o->hidden.count || (saved && *saved->net);
}

/* Refuses the options of a network's layers where there are none to describe. */
td_status td_check_layer_options(const td_options *options, td_error *error);
td_status td_check_net_setting(const td_setting *setting, td_error *error);

typedef struct {
    size_t inputs, outputs;
    bool logistic; /* the outputs of --hidden */
    bool settles;  /* on a log, where the errors do not change in kind as it learns */
} td_net_ends;

/* `is_misfit` is set, with no error, if the saved network cannot have these ends. */
td_status td_shape_net(td_arena *arena, const td_options *options, const td_saved *saved,
                       td_net_ends ends, td_shape *shape, bool *is_misfit, td_error *error);

/* The step size of a network that is given no --alpha. */
typedef struct {
    double alpha;
    bool is_own; /* the network works out each step's size, in place of alpha */
} td_net_step;
td_net_step td_default_net_step(const td_shape *shape);

#endif
