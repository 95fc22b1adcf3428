/* What a method's update is written with. Equation numbers are those of Sutton and Barto, second
 * edition.
 *
 * A method's file has a RULE, which makes one update and returns its error (the target less the
 * value), and a METHOD, which declares what the rule needs: see methods/method.h. All these files
 * are compiled as one, so their constants and helpers need names of their own.
 *
 * They are compiled once for each kind of values, in drive/kernels/. There a `real` may be one
 * number, or one for each of several runs or step sizes. So a rule does not branch on a `real`: it
 * uses `larger` and `pick`, and makes a constant with ONE.
 *
 * What a rule can do with the values `w`, from values/linear.h:
 *
 *     value(w, x)                          w . x
 *     add(w, x, amount)                    w += amount x
 *
 * With .has_traces, for the trace z:
 *
 *     trace(w, x)                          z . x
 *     add_to_trace(w, s.x, amount)         z += amount x
 *     replace_trace(w, s.x)                z = x, where x is not 0
 *     add_along_traces(w, alpha, error)    w += alpha error z
 *     decay_traces(w, decay)               z *= decay
 *     w->memory                            a number that is kept from step to step of an episode,
 *                                          and starts at 0. Without .has_traces it is NaN
 *
 * values/own.h has the same for the one or two vectors that a method may declare in .own.
 *
 * A rule adds only at s.x, at s.next or along the traces. An ending must stay worth 0, so a rule
 * that adds at s.next multiplies by s.gamma, and declares TD_NEEDS_RATIOS.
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
    /* After an ending, `next` and every successor are worth 0. With TD_NEXT_ACTIONS the next action
     * may not be chosen yet, so read only the successors, and not `next`. */
    key x, next;
    run_real reward;
    run_real gamma; /* the discount on what follows the reward */
    /* The target's probability of going on as the step did, over the behavior's; and the target's
     * alone. On action values, these are of the next action. */
    double rho, pi;
    flags coin; /* a fair toss, if the method needs one */
    size_t successor_count;
    const successors *successors;
} step;

/* For reading a method's own vectors. */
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
