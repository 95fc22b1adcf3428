/* The commands of the tdpredict program, each as one call. */
#ifndef TDPREDICT_EXPERIMENT_H
#define TDPREDICT_EXPERIMENT_H

#include <tdpredict/env.h>
#include <tdpredict/learner.h>
#include <tdpredict/reading.h>
#include <tdpredict/table.h>

TD_BEGIN_PUBLIC

typedef enum {
    TD_DEFAULT_POLICY,
    TD_UNIFORM,
    TD_OPTIMAL,
    TD_GREEDY,
    TD_EGREEDY,
    TD_SOFTMAX,
    TD_LINEAR,
} td_policy;

/* Who acts, while a policy is valued. */
typedef enum {
    TD_DEFAULT_BEHAVIOR, /* the problem's own, or else the target */
    TD_BEHAVE_AS_TARGET, /* the policy that is valued */
    TD_BEHAVE_UNIFORMLY,
    TD_BEHAVE_OPTIMALLY,
    TD_BEHAVE_EGREEDILY, /* the target, but any action with chance epsilon */
} td_behavior;

typedef enum {
    TD_DEFAULT_REPORT,
    TD_REPORT_CURVE,
    TD_REPORT_VALUES,
    TD_REPORT_SUMMARY,
    TD_REPORT_STEPS,
    TD_REPORT_CHOICES,
    TD_REPORT_POLICY,
    TD_REPORT_ROUTES,
    TD_REPORT_WEIGHTS,
    TD_REPORT_ROWS,
    TD_REPORT_MODEL,
} td_report;

typedef enum {
    TD_DEFAULT_MEASURE,
    TD_MEASURE_RMS,
    TD_MEASURE_RETURN,
    TD_MEASURE_LENGTH,
    TD_MEASURE_REWARD,
    TD_MEASURE_EPISODES,
    TD_MEASURE_TD_ERROR,
    TD_MEASURE_STRENGTH,
    TD_MEASURE_RMSVE,
    TD_MEASURE_RMSPBE,
    TD_MEASURE_VALUE, /* this and the next are of td_options.measured_state */
    TD_MEASURE_MSE,
    TD_MEASURE_ACTION, /* td_options.measured_state is then STATE:ACTION */
    TD_MEASURE_AVERAGE_REWARD,
} td_measure;

typedef enum { TD_DEFAULT_SCORE, TD_SCORE_MEAN, TD_SCORE_FINAL } td_score;

/* What a network's units make of their net input. Hidden units are logistic by default. */
typedef enum { TD_DEFAULT_ACTIVATION, TD_LOGISTIC, TD_RELU, TD_IDENTITY } td_activation;
typedef enum { TD_DEFAULT_OPTIMIZER, TD_SGD, TD_ADAM } td_optimizer;

/* A list of numbers. An empty one asks for the default. */
typedef struct {
    const double *items;
    size_t count;
} td_numbers;

/* For C; it is a compound literal. */
#define TD_NUMBERS(...)                                                                            \
    ((td_numbers){(const double[]){__VA_ARGS__}, sizeof((double[]){__VA_ARGS__}) / sizeof(double)})

/* Each field is the command-line option of the same name (see docs/commands.md), unless its comment
 * says otherwise. Zero asks for its default. Every combination of the lists is a setting. */
typedef struct {
    const td_method *methods; /* --method */
    size_t method_count;
    const td_alpha *alphas; /* --alpha */
    size_t alpha_count;
    td_numbers lambda, n_step, epsilon;

    td_trace trace;
    td_update update;
    td_values values;
    td_numbers gamma;
    const char *init;

    bool features;
    uint64_t groups; /* for several, use `group_counts` */
    td_numbers hidden;
    const char *net;

    td_policy policy;
    const char *policy_file; /* --policy FILE */
    td_player own_policy;    /* a C callback in place of `policy`; it runs on one thread */
    td_numbers temperature;  /* one number */
    /* --anneal, each as time, value, time, value ... */
    td_numbers anneal_alpha, anneal_epsilon, anneal_temperature;

    uint64_t episodes, steps, max_steps, every, runs, seed, threads;

    bool optimal, in_place;  /* td_solve */
    uint64_t sweeps;         /* td_solve */
    const td_env *exact_env; /* td_fit: --exact PROBLEM */
    const char *exact_file;  /* td_fit: --exact FILE */

    const char *save, *load;
    const char *opponent;
    td_player own_opponent; /* a C callback in place of `opponent`; it runs on one thread */
    uint64_t test_games;

    td_report report;
    td_measure measure;
    td_numbers at;
    bool se, best;
    td_score score;

    /* Optional. Called now and then, by one thread at a time, with the share of the work that is
     * done (NaN if unknown). Return false to stop; a learner that is to be saved still is. */
    bool (*progress)(void *data, double done);
    void *progress_data;
    /* Optional. The steps, choices and rows reports are written here as CSV while they are made,
     * and the table that comes back is empty. */
    FILE *stream;

    /* td_fit: --column, --layout, --reward, --terminal and --stops. The other calls refuse it; give
     * it to td_problem_read instead. */
    td_reading reading;

    const char *basis;       /* a list, with commas between its items */
    td_numbers group_counts; /* --groups, as a list */
    td_numbers eta, followon;
    td_behavior behavior;
    const char *behavior_file; /* --behavior FILE */
    td_sampling sampling;
    const char *measured_state; /* what follows the first colon in --measure */

    td_numbers holdout; /* td_fit: one share */
    bool is_online;     /* td_fit: --update online was given, which zero cannot say */

    uint64_t horizon, iterations; /* td_solve */
    bool average, exploring_starts, details;
    td_numbers beta; /* one number */
    td_numbers planning;
    /* td_control: --epsilon A/(B+n). More settings of epsilon, in which n is the state's visits.
     * Each must have `averages` set. */
    const td_alpha *falling_epsilons;
    size_t falling_epsilon_count;
    bool is_drawn; /* the result is for a plot, where a map's unvisited states are to be blank */

    td_activation activation;
    td_optimizer optimizer;
    uint64_t ply; /* td_play */
} td_options;

/* Learns a fixed policy's values from simulated episodes. */
td_status td_predict(const td_env *env, const td_options *options, td_table **table,
                     td_error *error);
/* Improves the policy while it learns. */
td_status td_control(const td_env *env, const td_options *options, td_table **table,
                     td_error *error);
/* Runs episodes without learning: of the learner in options->load, or else of a fixed policy. */
td_status td_play(const td_env *env, const td_options *options, td_table **table, td_error *error);
/* Exact values by dynamic programming. */
td_status td_solve(const td_env *env, const td_options *options, td_table **table, td_error *error);
/* Learns from a log. `name` stands for it in messages. */
td_status td_fit(FILE *log, const char *name, const td_options *options, td_table **table,
                 td_error *error);

TD_END_PUBLIC

#endif
