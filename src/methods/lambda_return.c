/* The off-line lambda-return algorithm. Section 12.1.
 *
 * Written out, the lambda-return (12.2) is a weighted sum of the later rewards, which is s.reward,
 * and of the later states' values. An episode is swept forwards once it is over, and each target
 * uses the values as updated so far, which is what the book's Figure 12.3 shows.
 */
#include "methods/rule.h"

RULE lambda_return(values *w, step s, real alpha, td_parameters p) {
    real g = s.reward * ONE;
    EACH_SUCCESSOR (i, s) g += successor_share(s, i) * successor_value(w, s, i); /* (12.3) */
    const real error = g - value(w, s.x);
    add(w, s.x, alpha * error); /* (12.4) */
    return error;
}

METHOD(lambda_return, "lambda-return", .summary = "the off-line lambda-return algorithm",
       .target = TD_LAMBDA_WEIGHTED, .averages_and_waits = true, .batch = TD_BATCH_OF_TARGETS);
