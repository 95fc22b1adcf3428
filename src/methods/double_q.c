/* Double Q-learning: one estimate picks the best next action, and the other says what it is worth.
 * A coin says which of them learns. Section 6.7.
 *
 * The values `q` are kept at the mean of the two, and that is what the policy follows.
 */
#include "methods/rule.h"

enum { Q1, Q2 };

INLINE real estimate(const values *q, flags is_q1, key x) {
    return pick(is_q1, own_value(q, Q1, x), own_value(q, Q2, x));
}

RULE double_q(values *q, step s, real alpha, td_parameters p) {
    real best = -INFINITY * ONE;
    real next_value = 0 * ONE; /* Q2(S', argmax Q1(S', a)), or the reverse */
    EACH_SUCCESSOR (a, s) {
        const real own = estimate(q, s.coin, successor(s, a));
        next_value = pick(own > best, estimate(q, s.coin == 0, successor(s, a)), next_value);
        best = larger(best, own);
    }
    const real delta = s.reward + s.gamma * next_value - estimate(q, s.coin, s.x);
    add_to_own(q, Q1, s.x, pick(s.coin, alpha * delta, 0 * ONE)); /* (6.10) */
    add_to_own(q, Q2, s.x, pick(s.coin, 0 * ONE, alpha * delta));
    add(q, s.x, alpha * delta / 2);
    return delta;
}

METHOD(double_q, "double-q", .summary = "Q-learning with two estimates, free of maximization bias",
       .target = TD_NEXT_ACTIONS, .learns_actions = true, .learns_optimal = true,
       .needs_only_best = true, .own = {{"q1", TD_ESTIMATE}, {"q2", TD_ESTIMATE}},
       .needs_coin = true);
