/* The book's agents, which run their own episodes. They share with the library only the problem and
 * the stream of random words, so the same seed must give the same episodes. */
#ifndef TESTS_TEXTBOOK_AGENT_H
#define TESTS_TEXTBOOK_AGENT_H

#include "unit/textbook_table.h"

#include <tdpredict/experiment.h>

enum { MOST_STATES = 50, MOST_ACTIONS = 4, MOST_OUTCOMES = 4, MOST_TIME = 200 };

/* All starts are equally likely, and so are all outcomes of an action. */
typedef struct {
    size_t states, start_count, starts[MOST_STATES];
    size_t actions[MOST_STATES]; /* 0 in a terminal state */
    size_t outcome_count;
    td_outcome outcomes[MOST_STATES][MOST_ACTIONS][MOST_OUTCOMES];
} textbook_problem;

void textbook_read_problem(const td_env *env, textbook_problem *problem);
/* The same problem with its outcomes hidden behind `reset` and `step`. */
td_env textbook_simulator(textbook_problem *problem);

typedef struct {
    const textbook_problem *problem;
    td_setting setting;
    td_values values;
    double gamma, initial_value;
    const double *initial_weights;    /* optional, in place of `initial_value` */
    const double (*x)[MOST_FEATURES]; /* each entry's features; NULL for a table */
    size_t features;

    /* TD_UNIFORM is prediction, in which `fixed` acts if it is given, and `target` is valued if it
     * is given. TD_EGREEDY, TD_SOFTMAX or TD_LINEAR is control. */
    td_policy policy;
    double temperature;
    const double (*fixed)[MOST_ACTIONS], (*target)[MOST_ACTIONS];
    td_alpha falling_epsilon; /* used if it `averages` */
    bool exploring_starts;
    size_t planning;
    bool is_average; /* the problem never ends, and values are differential */
    double beta;
    td_numbers anneal_alpha, anneal_epsilon, anneal_temperature;

    bool by_steps;
    size_t budget, max_steps; /* the budget is at most MOST_TIME episodes or steps */
    uint64_t seed;
    size_t trained; /* every run goes on from a learner that was saved after this much of run 0 */
    size_t measured_state, measured_action;

    /* Optional. Called after each step of an agent with state or action values. */
    void (*on_step)(void *data, const td_transition *step, const double *Q);
    void *data;
} textbook_experiment;

/* The measures are indexed by time: the episodes or steps that are done. */
typedef struct {
    double rms[MOST_TIME + 1], rmsve[MOST_TIME + 1], rewards[MOST_TIME + 1], length[MOST_TIME + 1],
        episodes[MOST_TIME + 1];
    double squared_deltas[MOST_TIME + 1], average[MOST_TIME + 1];
    /* Of the measured state and action. */
    double value[MOST_TIME + 1], mse[MOST_TIME + 1], chance[MOST_TIME + 1];
    double Q[MOST_ENTRIES], w[MOST_ENTRIES], summed[MOST_ENTRIES];
    double largest; /* of any weight at any time, a second vector's included */
    bool visited[MOST_ENTRIES];
} textbook_results;

size_t textbook_entry(const textbook_experiment *x, size_t state, size_t action);
/* The means over runs 0 to runs - 1. */
void textbook_run(const textbook_experiment *x, size_t runs, textbook_results *results);
/* The same runs, each with its own results. */
void textbook_run_each(const textbook_experiment *x, size_t runs, textbook_results *each);

#endif
