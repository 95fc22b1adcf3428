/* TD-backprop: a network in single precision, with one trace for each output and weight. */
#ifndef TD_VALUES_NET_NET_H
#define TD_VALUES_NET_NET_H

#include "values/net/shape.h"

#include <tdpredict/world.h>

enum {
    TD_NET_LANES = 8, /* floats in a vector; every row of numbers is padded to whole vectors */
    TD_NET_BATCH = 32 /* slots: inputs that go through the layers together */
};

typedef struct {
    size_t size, width; /* its units, and the same with padding */
    size_t first;       /* among the sources, or else among the computed units */

    td_activation activation;
    bool is_output;
} td_layer;

/* A row of weights whose gradient is still to be added to its trace. */
typedef struct {
    uint32_t row;
    float input; /* the sending unit's value, if that is a source */
    float kept;  /* what the old trace is multiplied by: 1, or 0 if it has expired */
} td_fresh_row;

/* A projection's weights are rows of `width`. From a source there is a row for each sending unit,
 * so that inputs of 0 are skipped. Otherwise there is one for each receiving unit. */
typedef struct {
    const td_layer *from, *to;
    bool from_source;
    size_t rows, width;
    float *weights;
    float *changes;    /* where updates go: the weights themselves, or sums for `apply` */
    float *moments[2]; /* Adam's running means of the changes, and of their squares */
    double alpha;      /* NaN for the run's */

    /* The true trace is traces * fade, so that a step decays one number, and not every trace. */
    float *traces; /* [rows][outputs][width] */
    float fade[TD_MAX_REWARDS], decay[TD_MAX_REWARDS];
    uint64_t *touched; /* [rows], the time of the last gradient; 0 for a row with no trace */
    uint64_t lifetime; /* steps after which a trace is too faint to change a weight */
    uint32_t *active;  /* the rows that have a trace */
    size_t active_count;
    td_fresh_row *fresh;
    size_t fresh_count;
} td_connections;

typedef struct td_net td_net;

typedef struct {
    /* Starts the net inputs of the first `count` slots with what the sources send. Slot i's
     * features end at ends[i]. With `relative`, the features of each slot after the first are its
     * difference from the slot before, and must not be empty. */
    void (*load)(td_net *net, const td_feature *features, const size_t *ends, size_t count,
                 bool relative);
    /* Computes the layers of the first `count` slots, and writes [count][outputs]. Output k is
     * taken from output unit (k + rotation) % outputs, which lets the players of a game swap
     * places. */
    void (*propagate)(td_net *net, size_t count, size_t rotation, double *outputs);
    /* Takes the gradient in slot 0, whose features these are. `learn` must follow. */
    void (*trace)(td_net *net, const td_feature *features, size_t count, size_t rotation);
    /* Adds it to the traces, moves each weight by alpha * error * trace, and decays the traces. */
    void (*learn)(td_net *net, const double *errors, double alpha);
    /* Moves the weights by the changes that have waited. `alpha` is for Adam. */
    void (*apply)(td_net *net, double alpha);
} td_net_kernels;

extern const td_net_kernels td_net_kernels_portable, td_net_kernels_avx2;

struct td_net {
    const td_shape *shape;
    const td_net_kernels *kernels;
    td_layer layers[TD_MAX_POOLS];
    td_connections connections[TD_MAX_PROJECTIONS];         /* in the order of shape->projections */
    const td_connections *from_sources[TD_MAX_PROJECTIONS]; /* those from inputs come first */
    size_t input_projections, source_projections;
    bool takes_changes; /* no pool has two projections from inputs, which `relative` needs */
    size_t units;       /* computed ones, with padding */
    size_t output_unit[TD_MAX_REWARDS];
    double gamma[TD_MAX_REWARDS];

    td_feature *internal; /* the bias and context units, numbered on from the inputs */
    size_t internal_count;

    float *activation; /* [TD_NET_BATCH][units] */
    uint64_t time;
    /* For td_net_own_step: the steps so far in this episode; and the longest episode and the
     * largest squared gradient of late, which both shrink a little at each episode's end. */
    double episode_steps, recent_steps, recent_square;
    bool waits;               /* changes are summed until the episode's end */
    double updates;           /* that have been applied, for Adam */
    float *traced_activation; /* [units], as they were at the last `trace` */
    float *delta;             /* [outputs][units], the gradient with respect to the net input */
};

#define EACH_CONNECTIONS(c, net)                                                                   \
    for (__typeof__ (&*(net)->connections)(c) = (net)->connections;                                \
         (c) < (net)->connections + (net)->shape->projection_count; (c)++)

td_status td_net_create(td_arena *arena, const td_shape *shape, double gamma, double lambda,
                        bool per_episode, td_net **net, td_error *error);

size_t td_net_weight_count(const td_shape *shape);
/* The weights, or one of Adam's moments. Their order is by projection, then sending unit, then
 * receiving unit. */
typedef enum { TD_NET_MEANS, TD_NET_SQUARES, TD_NET_WEIGHTS } td_net_vector;
void td_net_get(const td_net *net, td_net_vector which, double *numbers);
void td_net_set(td_net *net, td_net_vector which, const double *numbers);
/* Sets the weights, and forgets all traces, context and moments. */
void td_net_reset(td_net *net, const double *weights);

/* What a network's first weights should suit. */
typedef struct {
    double input_size;  /* the x . x of a typical state's inputs */
    size_t actions;     /* the last inputs, of which one is on at a time */
    double level;       /* the value that every state starts at */
    bool has_own_steps; /* td_net_own_step chooses the step sizes */
} td_net_start;

/* start.c */
void td_net_draw_weights(const td_shape *shape, td_net_start start, td_rng *rng, double *weights);
/* own_step.c. Chooses a step size for the gradient that `trace` has just taken, for a network that
 * is given no alpha. It also scales down that gradient for the bias and action inputs, as those are
 * on far more often than a state's inputs. */
double td_net_own_step(td_net *net, td_net_start start);

/* Copies the activations in slot 0 into the context pools that copy them. */
void td_net_remember(td_net *net);
void td_net_learn(td_net *net, const double *errors, double alpha);
void td_net_clear_traces(td_net *net);
void td_net_end_episode(td_net *net, bool has_learned, double alpha);

#endif
