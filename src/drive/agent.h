/* What the drivers that do one run at a time have in common: the clock, the measures, schedules and
 * saving. Each of them is a kind of agent, and says how time moves on. */
#ifndef TD_DRIVE_AGENT_H
#define TD_DRIVE_AGENT_H

#include "drive/estimator.h"
#include "io/step_rows.h"

typedef struct td_agent td_agent;
typedef td_status td_observer(td_agent *agent, double *out, td_error *error);

typedef struct {
    /* Optional: `rng` has just been set, for a run or for a played episode. */
    void (*restart)(td_agent *agent);
    /* Learns until that time. */
    td_status (*advance)(td_agent *agent, uint64_t until, td_error *error);
    /* Plays episode number `episode` without learning. It fills in the return and the statistics of
     * the record, whose other numbers follow from those and from the agent. */
    td_status (*play)(td_agent *agent, double *record, td_error *error);
    /* Optional: observes the values, in place of the estimator. */
    td_observer *observe;
} td_agent_type;

struct td_agent {
    const td_agent_type *type;
    td_arena *arena;
    const td_job *job;
    const td_plan *plan;
    const td_setup *setup;
    const td_method_type *method;
    td_estimator *estimator; /* NULL when playing without a learner */

    /* How it acts. */
    td_rng rng;
    td_chooser chooser;
    bool learning;
    const td_player *opponent; /* NULL in self-play */

    /* The run. */
    uint64_t time, episodes;
    td_window window;
    double scale; /* of the rewards, for telling divergence */
    bool diverged;
    double average;             /* the estimate of the reward per step; 0 with a discount */
    td_doubles state_visits;    /* where epsilon falls with them */
    double *points, *summaries; /* of each setting, where the job summarises */

    /* The episode. */
    bool in_episode;
    uint64_t episode, length, longest;
    td_ending ending;
    double reward, reward_sum; /* the last step's, and the episode's */
    double delta;              /* NaN if the last step taught nothing */
    td_step_rows *step_rows;   /* for the steps report */

    /* Telling the caller, and saving. */
    uint64_t steps_per_tick, unticked_steps, ticked_time;
    long saved_at;
};

/* Fills in an agent, with the estimator that the job's setup asks for. */
td_status td_open_agent(td_arena *arena, const td_job *job, const td_agent_type *type,
                        td_encoding encoding, td_agent *agent, td_error *error);
/* Does the job's runs, or plays its episodes. `value_of` reads an input for the steps report. */
td_status td_run_agent(td_agent *agent, td_value_of *value_of, td_error *error);

/* The rest is for `advance` and `play`. */

void td_follow_schedules(td_agent *agent);
td_status td_tick_and_save(td_agent *agent, td_error *error);
/* Has a callback choose among `choice.count`. */
td_status td_ask_player(const td_player *player, td_choice choice, size_t *chosen, td_error *error);

static inline void td_begin_episode(td_agent *a) {
    a->in_episode = true;
    a->episode++;
    a->length = 0;
    a->reward_sum = 0;
}

/* Counts a step, and cuts the episode if it is at its limit. */
static inline void td_count_step(td_agent *a, double reward, td_ending ending) {
    a->reward = reward;
    a->reward_sum += reward;
    a->ending = ++a->length == a->plan->max_steps && ending == TD_RUNNING ? TD_CUT : ending;
}

/* After the step has been learnt from, and shown. */
static inline td_status td_finish_step(td_agent *a, td_error *error) {
    a->in_episode = a->ending == TD_RUNNING;
    if (!a->in_episode && a->estimator)
        TRY(a->estimator->type->cut(a->estimator, true, a->learning, error));
    return a->step_rows ? td_release_step_rows(a->step_rows, !a->in_episode, error) : TD_OK;
}

static inline bool td_is_sane(const td_agent *a, double number) {
    return td_is_within_scale(number, a->scale);
}

/* `advance`, for an agent that takes one `step` at a time. */
INLINE td_status td_advance_by_steps(td_agent *a, uint64_t until,
                                     td_status (*step)(td_agent *, td_error *), td_error *error) {
    const bool by_steps = a->plan->by_steps, anneals = td_anneals(a->plan),
               wants_delta = a->plan->measure == TD_MEASURE_TD_ERROR;
    while (a->time < until && !a->diverged) {
        if (anneals && (by_steps || !a->in_episode)) td_follow_schedules(a);
        TRY(step(a, error));
        a->window.steps++;
        a->window.rewards += a->reward;
        if (wants_delta && !isnan(a->delta)) {
            a->window.updates++;
            a->window.squared_deltas += a->delta * a->delta;
        }
        a->window.episodes += !a->in_episode;
        a->time += by_steps || !a->in_episode;
        if (a->length > a->longest) return td_episode_too_long(a->job, a->longest, error);
        if (++a->unticked_steps == a->steps_per_tick) TRY(td_tick_and_save(a, error));
    }
    return TD_OK;
}

#endif
