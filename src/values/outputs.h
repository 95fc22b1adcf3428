/* What a method can do with a network: the same as values/linear.h offers, for one output.
 *
 * The network has worked out its outputs here and at the next state, and has added the gradient
 * here to its traces. A method is run once for each output, and says how far to move along those
 * traces. The network then applies its own step sizes and decay, in values/net/kernels.c.
 */
#ifndef TD_VALUES_OUTPUTS_H
#define TD_VALUES_OUTPUTS_H

#include "values/lanes/one.h"

#include <math.h>

enum { HERE, NEXT }; /* the only keys */
#define ONE 1.0

typedef struct {
    double outputs[2];
    double error;
    double memory; /* NaN, as a network keeps none */
} values;

INLINE real value(const values *w, key x) { return w->outputs[x == NEXT]; }

/* At lambda 0, the traces are the gradient here. */
INLINE void add(values *w, key x, real amount) { w->error += x == HERE ? amount : NAN; }
INLINE void add_along_traces(values *w, real alpha, real error) { w->error += alpha * error; }
INLINE void add_to_trace(values *w, key x, real amount) {}
INLINE void decay_traces(values *w, double decay) {}

/* A network has no form of these, so no method that uses them is `on_networks`. */
INLINE void replace_trace(values *w, key x) { w->error = NAN; }
INLINE real trace(const values *w, key x) { return NAN; }
INLINE void add_weighted(values *w, key x, real amount, double weight) { w->error = NAN; }
INLINE real own_value(const values *w, size_t vector, key x) { return NAN; }
INLINE real own_on_traced(const values *w, size_t vector) { return NAN; }
INLINE real own_along_traces(const values *w, size_t vector) { return NAN; }
INLINE real own_product(const values *w) { return NAN; }
INLINE void add_to_own(values *w, size_t vector, key x, real amount) { w->error = NAN; }
INLINE void add_along_traces_to_own(values *w, size_t vector, real amount) { w->error = NAN; }
INLINE void decay_own(values *w, size_t vector, real decay) { w->error = NAN; }
INLINE void add_to_a(values *w, key x, real scale) { w->error = NAN; }
INLINE void add_to_b(values *w, real scale) { w->error = NAN; }

#endif
