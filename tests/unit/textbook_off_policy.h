/* The off-policy methods with every vector written out: dense, slow, and sharing no code with the
 * library. They follow Ghiassian and Sutton (2021), and the book's Chapters 5 and 7. */
#ifndef TESTS_TEXTBOOK_OFF_POLICY_H
#define TESTS_TEXTBOOK_OFF_POLICY_H

#include <tdpredict/learner.h>

enum { DENSE = 8 }; /* features, of which any may be unused */

typedef struct {
    double x[DENSE], next[DENSE]; /* `next` is 0 at an ending */
    double reward, pi, b;
} dense_step;

typedef struct {
    td_setting setting;
    double gamma, xi_0, xi_max;
    double w[DENSE], h[DENSE], visits[DENSE];
    double a[DENSE][DENSE], b[DENSE]; /* of LSTD, which leaves `w` alone */
} dense_learner;

/* All zero when an episode starts. */
typedef struct {
    double z[DENSE], y[DENSE], followon;
    double rho, pi, b; /* of the step before */
} dense_traces;

/* For the methods that learn from each step as it comes. */
void textbook_step_off_policy(dense_learner *learner, dense_traces *traces, const dense_step *step);
void textbook_learn_off_policy(dense_learner *learner, const dense_step *episode, size_t length);

#endif
