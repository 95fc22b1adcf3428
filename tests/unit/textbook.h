/* The algorithms as the book's boxes give them: dense, slow, and sharing no code with the library.
 */
#ifndef TESTS_TEXTBOOK_H
#define TESTS_TEXTBOOK_H

#include <tdpredict/learner.h>

enum { MOST_WEIGHTS = 128 };

typedef struct {
    td_setting setting;
    double gamma;
    size_t weights;
    const double (*x)[MOST_WEIGHTS]; /* each state's features; NULL for a table */
    double w[MOST_WEIGHTS], visits[MOST_WEIGHTS];
} textbook;

double textbook_value(const textbook *book, size_t state);
/* Learns from one episode, whose last transition is terminated or cut. */
void textbook_learn(textbook *book, const td_transition *episode, size_t length);

#endif
