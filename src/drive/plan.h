/* A checked request to predict, control or play, with every default filled in. experiment/ makes it
 * from the options, and nothing after that reads them. */
#ifndef TD_DRIVE_PLAN_H
#define TD_DRIVE_PLAN_H

#include "drive/progress.h"
#include "drive/step.h"
#include "io/saved.h"
#include "methods/setting.h"
#include "model/chain.h"
#include "policy/choose.h"
#include "values/basis.h"
#include "values/net/shape.h"

typedef enum { TD_PREDICT, TD_SOLVE, TD_FIT, TD_CONTROL, TD_PLAY } td_command;

/* A problem, with its discount and the learner that was loaded for it. */
typedef struct {
    const td_env *env;
    td_model model;        /* empty for a world */
    double gamma;          /* the first, if there is a list */
    const td_saved *saved; /* or NULL */
    bool is_average;       /* values are differential, and gamma is 1 */
} td_task;

static inline bool td_is_world(const td_env *env) { return env->world.start; }
static inline bool td_is_game(const td_env *env) { return env->world.player; }
static inline bool td_lists_outcomes(const td_task *task) { return task->model.edges; }

/* One way to go on from a key, and its probability under the behavior. */
typedef struct {
    td_step step;
    td_ratio ratio;
    double probability;
} td_move;

/* What is to be valued, and how the values are held. Settings with the same policy, discount and
 * kind of values share one. It is worked out before any run, and is then only read. */
typedef struct {
    td_values values;
    double epsilon, gamma;
    size_t keys; /* with key 0 */

    /* Where the policy is fixed. */
    double *policy, *behavior; /* [pairs]: the target, and what acts */
    bool is_off_policy;
    td_ratio *ratios; /* [pairs]; NULL if no setting needs them */
    td_range xi;      /* see td_parameters */
    bool *reachable;  /* [states], by the behavior; NULL if the outcomes are not listed */
    td_chain chain;
    td_successors next_actions; /* by key, for action values */
    /* The same policies at any point of a continuous problem. */
    bool has_own_policy;
    double target_epsilon, behavior_epsilon;

    /* These are empty unless something asks for them. */
    td_gauge truth, gauge; /* the true values, and what the measure reads */
    double measured_point[TD_MAX_DIMENSIONS];
    size_t measured_pair;
    const double *time_shares; /* [keys], mu (9.3) */
    VECTOR(td_move) moves;

    const char *basis_name; /* as --basis gives it */
    const td_saved *listed; /* what that file holds, if it is one */
    size_t groups;
    const td_features *features; /* of the first run; with no rows, if states are continuous */
    bool draws_features;         /* for each run */
    const td_basis *basis;       /* of continuous states */
    double default_alpha;
    const td_shape *shape; /* of a network */
    size_t state_inputs;   /* of a network on numbered states; the actions' inputs follow */
    td_space space;        /* with --basis coordinates, */
    double *points;        /* and then [states][state_inputs] */
    double input_size;     /* the x . x of a typical input */
    size_t weight_count;
    double *initial; /* [weight_count]; NULL for a fresh network */

    double scale;         /* of the rewards and initial values, for telling divergence */
    atomic_bool *visited; /* [keys], where nothing else tells which keys are real */
} td_setup;

/* The state that a key of a numbered environment belongs to. */
static inline size_t td_state_of_key(const td_model *model, td_values values, size_t key) {
    return values == TD_ACTION_VALUES ? model->state_of[key - 1] : key - 1;
}

/* A played episode's record, which the environment's statistics follow. */
enum {
    TD_PLAYED_RETURN,
    TD_PLAYED_LENGTH,
    TD_PLAYED_CUT,
    TD_PLAYED_WIN,
    TD_PLAYED_LOSS,
    TD_PLAYED_STATISTICS
};

typedef struct {
    td_command command;
    td_task task;
    td_settings settings;
    const td_setup **setup_of; /* [settings] */

    /* Acting. */
    bool follows_values; /* and not a fixed policy */
    td_policy policy;    /* by which values are followed; the default for a world's own */
    td_player own_policy;
    double temperature;
    double beta; /* the step size of the average reward */
    td_numbers alpha_schedule, epsilon_schedule, temperature_schedule;
    const char *opponent; /* its name, in a game */
    td_player own_opponent;
    size_t ply;
    uint64_t test_games; /* behind each point of a strength curve */

    /* Time is counted in steps or in episodes. In `play`, each episode is a run of its own. */
    bool by_steps;
    uint64_t budget, max_steps, runs, seed;
    uint64_t trained;     /* before this command */
    bool cuts_by_default; /* nobody asked for `max_steps` */
    uint64_t threads;     /* 0 for all the cores */
    td_listener listener;

    const char *save_path; /* or NULL */
    td_saved to_save;      /* all but the weights, and how long they have trained */

    /* Each run gives a record: at each mark in time, the measure or the value of every key. */
    td_report report;
    td_measure measure; /* 0 if the record is of values or weights */
    size_t mark_count;
    uint64_t every, first_mark;
    td_numbers at; /* if it has any times, they are the marks, in place of those two */
    size_t record_length;
    /* Each mark's values are then followed by the visits to each key. */
    bool shows_details, blanks_unvisited;
    size_t statistic_count;
} td_plan;

static inline uint64_t td_mark(const td_plan *plan, size_t index) {
    if (plan->at.count) return (uint64_t)plan->at.items[index];
    const uint64_t time = plan->first_mark + index * plan->every;
    return time < plan->budget ? time : plan->budget;
}

static inline bool td_marks_every_time(const td_plan *plan) {
    return plan->every == 1 && !plan->at.count;
}

static inline bool td_records_values(const td_plan *plan) {
    return plan->report == TD_REPORT_VALUES || plan->report == TD_REPORT_POLICY ||
           plan->report == TD_REPORT_ROUTES || plan->report == TD_REPORT_WEIGHTS;
}

static inline bool td_records_visits(const td_plan *plan) {
    return plan->shows_details || plan->blanks_unvisited;
}

/* Whether a setting needs what only drive/actions.c can do. */
static inline bool td_needs_actor(const td_plan *plan, size_t setting) {
    return plan->task.is_average || plan->task.model.starts_anywhere ||
           plan->measure == TD_MEASURE_ACTION ||
           plan->settings.combinations[setting].falling_epsilon.averages ||
           td_method_of(&plan->settings.items[setting])->plans;
}

static inline bool td_summarises(const td_plan *plan) {
    return plan->report == TD_REPORT_SUMMARY && plan->measure;
}

/* Whether a measure is an error of the values, and whether it is read from the values at all. */
static inline bool td_is_error(td_measure measure) {
    return measure == TD_MEASURE_RMS || measure == TD_MEASURE_RMSVE ||
           measure == TD_MEASURE_RMSPBE || measure == TD_MEASURE_MSE;
}

static inline bool td_is_of_values(td_measure measure) {
    return td_is_error(measure) || measure >= TD_MEASURE_VALUE;
}

/* `play` may also just show the learner that it has loaded. */
static inline bool td_plays_episodes(const td_plan *plan) {
    return plan->command == TD_PLAY && !td_records_values(plan);
}

static inline bool td_shows_steps(const td_plan *plan) {
    return plan->report == TD_REPORT_STEPS || plan->report == TD_REPORT_CHOICES;
}

static inline bool td_is_single_run(const td_plan *plan) {
    return td_shows_steps(plan) || plan->report == TD_REPORT_POLICY || plan->save_path;
}

static inline bool td_anneals(const td_plan *plan) {
    return plan->alpha_schedule.count || plan->epsilon_schedule.count ||
           plan->temperature_schedule.count;
}

/* A resumed learner must not see its first episodes again. */
static inline td_rng td_run_rng(const td_plan *plan, uint64_t run) {
    return td_random_stream(plan->seed + 0x9e3779b97f4a7c15U * plan->trained, run);
}

/* For what a run draws before it starts: its features, or a network's first weights. */
static inline td_rng td_start_rng(uint64_t seed, uint64_t run) {
    return td_random_stream(~seed, run);
}

/* The step size and the policy at a time in this command. */
static inline double td_alpha_at(const td_plan *plan, const td_setting *setting, uint64_t time) {
    return td_scheduled(plan->alpha_schedule, (double)(plan->trained + time),
                        td_first_alpha(setting));
}

static inline td_chooser td_chooser_at(const td_plan *plan, const td_setting *setting,
                                       uint64_t time) {
    const double now = (double)(plan->trained + time);
    return td_make_chooser(plan->policy,
                           td_scheduled(plan->epsilon_schedule, now, setting->epsilon),
                           td_scheduled(plan->temperature_schedule, now, plan->temperature));
}

#endif
