/* The book's tabular updates, a step at a time: dense, slow, and sharing no code with the library.
 * An entry of the table is a state, a pair or an after-state; the boxes are the same for each. */
#ifndef TESTS_TEXTBOOK_TABLE_H
#define TESTS_TEXTBOOK_TABLE_H

#include <tdpredict/learner.h>

enum { MOST_ENTRIES = 200, MOST_STEPS = 8000, TERMINAL = MOST_ENTRIES /* always worth 0 */ };

typedef struct {
    td_setting setting;
    double gamma;
    size_t entries;
    double Q[MOST_ENTRIES + 1], N[MOST_ENTRIES];
    double summed[MOST_ENTRIES]; /* updates that wait for the episode's end */
    double z[MOST_ENTRIES], Q_old;

    /* The episode so far: S[0], R[1], S[1], ... R[T], S[T]. */
    size_t S[MOST_STEPS + 1], T;
    double R[MOST_STEPS + 1];
} textbook_table;

/* Q(S) += alpha [target - Q(S)] */
void textbook_update(textbook_table *table, size_t entry, double target);
/* Takes in a step by the setting's method. The last entry of a cut episode keeps its value. */
void textbook_observe(textbook_table *table, size_t entry, double reward, size_t next_entry);
void textbook_end_episode(textbook_table *table);

#endif
