/* A kernel is a method's update, compiled into a loop over steps for one kind of values. The files
 * in drive/kernels/ each compile every method. A driver is the same for all methods: it calls a
 * kernel through a pointer. */
#ifndef TD_DRIVE_KERNEL_H
#define TD_DRIVE_KERNEL_H

#include "base/simd.h"
#include "drive/step.h"
#include "methods/list.h"

/* The steps of one run, for one lane or for step sizes in lanes. */
typedef struct {
    const td_step *steps;
    size_t count;
    double gamma;                    /* on each step's next value */
    const td_successors *successors; /* for the methods that need them */
    const td_ratio *ratios;          /* [count]; NULL if they are all 1 */
} td_steps;

/* `lane` picks a run, where the weights hold several. Returns the last step's error there. */
typedef double td_steps_kernel(td_weights *weights, size_t lane, const td_steps *steps,
                               const td_parameters *parameters);

typedef struct {
    td_steps_kernel *learn[TD_METHOD_COUNT];
    void (*end_episode)(td_weights *weights, size_t lane);
    /* td_measure_error, for the first `count` lanes. */
    void (*measure)(td_weights *weights, size_t count, double *rms, size_t stride);
} td_steps_kernels;

/* The same for a single step in one lane, with less to set up. */
typedef double td_step_kernel(td_weights *weights, td_step step, const td_ratio *ratio,
                              const td_successors *successors, const td_parameters *parameters);

td_step_kernel *td_step_kernel_for(const td_method_type *method, const td_weights *weights);
extern const td_steps_kernels td_one_lane_kernels;
extern const td_steps_kernels td_step_size_kernels_portable, td_step_size_kernels_avx2;

/* One step of each run in lanes. */
enum { TD_QUADS = TD_RUN_LANES / 4, TD_MOST_LANE_ACTIONS = 32 };

typedef struct {
    /* As in td_slot: the low half is the step's key, and the high half is the key that the round
     * before it reached. Each has its lane's offset added. */
    quad_bits keys[TD_QUADS];
    quad reward[TD_QUADS];
} td_round;

/* The actions of each run's next state. Where there are fewer than `width`, the rest have a share
 * of 0 and a value below any other. */
typedef struct {
    size_t width;
    quad_bits count[TD_QUADS];
    quad_flags coin[TD_QUADS];
    quad values[TD_QUADS][TD_MOST_LANE_ACTIONS], shares[TD_QUADS][TD_MOST_LANE_ACTIONS];
} td_lane_actions;

typedef struct {
    td_round *rounds; /* [count + 1], as the last holds only where the one before led */
    size_t count;
    size_t quads; /* those after these are idle */
    double gamma;
    const quad (*discounts)[TD_QUADS]; /* [count], in place of `gamma`; or NULL */
    const td_lane_actions *actions;    /* for one round of a method that needs them */
    bool logs_error;  /* the tracked sum takes the place of each reward, which spares the cache */
    bool sums_deltas; /* into the weights' `squared_deltas` */
} td_rounds;

typedef void td_rounds_kernel(td_weights *weights, const td_rounds *rounds,
                              const td_parameters *parameters);

extern td_rounds_kernel *const td_run_kernels_portable[TD_METHOD_COUNT],
    *const td_run_kernels_avx2[TD_METHOD_COUNT];

/* One step of one output of a network. Returns the error to move along the traces. */
typedef double td_output_kernel(double here, double next, double reward, double gamma,
                                const td_successors *successors, const td_parameters *parameters);

extern td_output_kernel *const td_output_kernels[TD_METHOD_COUNT];

#endif
