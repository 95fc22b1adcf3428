/* The book's updates, a step at a time: dense, slow, and sharing no code with the library.
 * An entry of the table is a state, a pair or an after-state; the boxes are the same for each. */
#ifndef TESTS_TEXTBOOK_TABLE_H
#define TESTS_TEXTBOOK_TABLE_H

#include "unit/textbook_off_policy.h"

enum { MOST_ENTRIES = 200, MOST_STEPS = 8000, TERMINAL = MOST_ENTRIES /* always worth 0 */ };
enum { MOST_FEATURES = 48 };

/* An action's probability under the target and under the behavior. */
typedef struct {
    double pi, b;
} textbook_chances;

typedef struct {
    td_setting setting; /* with TD_BATCH, updates are summed and never applied */
    double gamma;
    size_t weights;
    const double (*x)[MOST_FEATURES]; /* each entry's features; NULL gives each its own weight */
    double w[MOST_ENTRIES], N[MOST_ENTRIES];
    double summed[MOST_ENTRIES]; /* updates that wait for the episode's end */
    double z[MOST_ENTRIES], Q_old;

    /* For the methods of textbook_off_policy.h, which take at most DENSE weights. */
    dense_learner dense;
    dense_traces dense_traces;

    /* The episode so far: S[0], R[1], S[1], ... R[T], S[T]. rho[t] is of the step from S[t]. */
    size_t S[MOST_STEPS + 1], T;
    double R[MOST_STEPS + 1], rho[MOST_STEPS];
} textbook_table;

double textbook_feature(const textbook_table *table, size_t entry, size_t i);
/* w . x(entry), for any weights. */
double textbook_product(const textbook_table *table, const double *w, size_t entry);
double textbook_Q(const textbook_table *table, size_t entry);

bool textbook_is_dense(td_method method);
/* w += alpha [target - Q(S)] x(S) */
void textbook_update(textbook_table *table, size_t entry, double target);
/* Takes in a step by the setting's method. The last entry of a cut episode keeps its value. */
void textbook_observe(textbook_table *table, size_t entry, double reward, size_t next_entry,
                      textbook_chances chances);
void textbook_end_episode(textbook_table *table);
/* Drops the episode that is under way, and the updates that wait for it. */
void textbook_forget_episode(textbook_table *table);

#endif
