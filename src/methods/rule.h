/* What a method's update is written with. Equation numbers are those of Sutton and Barto, second
 * edition.
 *
 * Each update is compiled once for each kind of values, in drive/kernels/. There a `real` may be
 * one number, or one for each of several runs or step sizes, so an update has no branches on its
 * values: it uses `larger` and `pick`. It returns its error, the target less the value.
 *
 * values/linear.h has what can be done with the values `w`:
 *
 *     value(w, x)                          add(w, x, amount)
 *     trace(w, x)                          add_to_trace(w, x, amount), replace_trace(w, x)
 *     add_along_traces(w, alpha, error)    decay_traces(w, decay)
 *
 * values/own.h has the same for the vectors that a method owns.
 *
 * With step sizes of 1/n, alpha is 1 and the values scale each update themselves.
 */
#ifndef TD_METHODS_RULE_H
#define TD_METHODS_RULE_H

#include "methods/list.h"

#ifdef LANE_USE
#define FROM_KERNEL static inline __attribute__((unused))
#else /* Outside a kernel, as in methods/list.c or an editor, an update is checked but not run. */
#define FROM_KERNEL extern
#include "values/lanes/one.h"

#include "values/linear.h"
#endif

/* The next state's actions, or the later states of a lambda-return. Each kernel has its own. */
typedef struct successors successors;

typedef struct {
    key x, next; /* after an ending, `next` and every successor are worth 0 */
    run_real reward;
    run_real gamma; /* the discount on what follows the reward; with ratios, 0 at an ending */
    /* The target's probability of going on as the step did, over the behavior's; and the target's
     * alone. On action values, these are of the next action. */
    double rho, pi;
    flags coin; /* a fair toss, if the method needs one */
    size_t successor_count;
    const successors *successors;
} step;

FROM_KERNEL key successor(step s, size_t i);
FROM_KERNEL real successor_value(const values *w, step s, size_t i);
/* An action's probability, or a later state's weight. */
FROM_KERNEL run_real successor_share(step s, size_t i);

#define EACH_SUCCESSOR(i, s) for (size_t i = 0; (i) < (s).successor_count; (i)++)

static inline double at_most(double number, double most) { return number < most ? number : most; }

typedef real rule(values *w, step s, real alpha, td_parameters p);

#define RULE INLINE __attribute__((unused)) real
#define METHOD(id, text, ...)                                                                      \
    static const char id##_name[] = text;                                                          \
    __attribute__((unused)) static const td_method_type id##_type = {id##_number, id##_name,       \
                                                                     __VA_ARGS__}

#endif
