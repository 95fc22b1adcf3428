/* A plan's time: how many runs it has, how long they are, and when they are measured. */
#include "base/number.h"
#include "experiment/plan.h"
#include "experiment/settings.h"

#include <math.h>

enum {
    DEFAULT_EPISODES = 100,
    DEFAULT_RUNS = 100,
    DEFAULT_STEPS = 10000,
    DEFAULT_SWEEPS = 1000,
    DEFAULT_ROWS = 100,
    MOST_DEFAULT_ROWS = 100000,
    STRENGTH_ROWS = 20,
    SHORTEST_PLAY_CUT = 10000,
    RECOUNTS_PER_UPDATE = 4, /* keys whose errors are added up in the time that one is tracked */
    MOST_RECORDED = 20000000,
};

/* Each played episode is a run of its own. */
static void set_play_clock(td_plan *plan, const td_options *o) {
    const bool plays_once = td_is_single_run(plan) || o->own_opponent.choose;
    plan->runs = td_records_values(plan) ? 1
                 : o->episodes           ? o->episodes
                 : plays_once            ? 1
                                         : DEFAULT_EPISODES;
    plan->budget = !td_records_values(plan);
    plan->cuts_by_default = !o->max_steps;
    if (!o->max_steps) plan->max_steps = td_most(SHORTEST_PLAY_CUT, 2 * plan->task.model.states);
}

static uint64_t default_runs(const td_plan *plan, bool sweeps) {
    if (td_is_single_run(plan) || plan->measure == TD_MEASURE_STRENGTH) return 1;
    /* The weights of different features cannot be averaged. */
    if (plan->setup_of[0]->draws_features)
        return plan->report == TD_REPORT_WEIGHTS ? 1 : DEFAULT_RUNS;
    return sweeps ? 1 : DEFAULT_RUNS; /* sweeps leave nothing to chance */
}

static uint64_t run_length(const td_options *o, uint64_t fallback) {
    if (o->steps || o->episodes) return o->steps ? o->steps : o->episodes;
    const double last = o->at.count ? o->at.items[o->at.count - 1] : 0;
    return last >= 1 && last <= TD_LARGEST_WHOLE ? (uint64_t)last : fallback;
}

static bool has_gamma_of_1(const td_plan *plan) {
    for (size_t i = 0; i < plan->settings.count; i++)
        if (plan->setup_of[i]->gamma == 1) return true;
    return false;
}

/* Refuses what needs episodes to end, where from `state` they cannot. */
static td_status check_endless(const td_plan *plan, const td_options *o, size_t state,
                               td_error *error) {
    const td_label name = td_state_label(plan->task.env, state);
    if (!o->steps && (o->episodes || (has_gamma_of_1(plan) && !plan->task.is_average)))
        return td_fail(error,
                       "from state '%s' an episode can never end; use --steps with a --gamma below "
                       "1 or --average, or cut episodes with --max-steps",
                       name.text);
    for (size_t i = 0; i < plan->settings.count; i++)
        REFUSE_IF(td_waits_for_ending(&plan->settings.items[i]),
                  "'%s' learns when an episode ends, and from state '%s' none can; cut episodes "
                  "with --max-steps",
                  plan->settings.names[i], name.text);
    return TD_OK;
}

td_status td_set_clock(td_plan *plan, const td_options *o, size_t trap, td_error *error) {
    plan->seed = o->seed;
    plan->max_steps = o->max_steps;
    if (plan->command == TD_PLAY) {
        set_play_clock(plan, o);
        return TD_OK;
    }
    const bool sweeps = o->update == TD_EXPECTED,
               endless = (trap != SIZE_MAX || plan->task.is_average) && !o->max_steps;
    REFUSE_IF(sweeps && (o->episodes || o->max_steps),
              "sweeps of expected updates have no episodes; give their number with --steps");
    REFUSE_IF(o->steps && o->episodes,
              "--steps and --episodes both give the length of a run; use one");
    if (endless) TRY(check_endless(plan, o, trap == SIZE_MAX ? 0 : trap, error));
    plan->by_steps = o->steps || endless || sweeps;
    plan->trained = plan->task.saved ? plan->task.saved->trained : 0;
    REFUSE_IF(plan->trained && plan->task.saved->by_steps != plan->by_steps,
              "%s has counted its training in the other unit; go on with %s", o->load,
              plan->by_steps ? "--episodes" : "--steps");
    plan->runs = o->runs ? o->runs : default_runs(plan, sweeps);
    plan->budget = run_length(o, sweeps    ? DEFAULT_SWEEPS
                                 : endless ? DEFAULT_STEPS
                                           : DEFAULT_EPISODES);
    if (plan->by_steps && !o->measure && plan->measure == TD_MEASURE_RETURN)
        plan->measure = TD_MEASURE_REWARD;
    return TD_OK;
}

static uint64_t default_spacing(const td_plan *plan) {
    if (plan->measure == TD_MEASURE_STRENGTH) return td_divide_up(plan->budget, STRENGTH_ROWS);
    if (plan->by_steps) return td_divide_up(plan->budget, DEFAULT_ROWS);
    uint64_t every = 1;
    while (plan->budget / every > MOST_DEFAULT_ROWS) every *= 10;
    return every;
}

static td_status size_record(td_plan *plan, td_error *error) {
    const char *const *statistics = plan->task.env->statistics;
    while (statistics && statistics[plan->statistic_count] &&
           plan->statistic_count < TD_MAX_REWARDS)
        plan->statistic_count++;
    const size_t per_mark =
        plan->report == TD_REPORT_WEIGHTS ? plan->setup_of[0]->weight_count
        : td_records_values(plan)         ? plan->setup_of[0]->keys << td_records_visits(plan)
        : plan->command == TD_PLAY        ? TD_PLAYED_STATISTICS + plan->statistic_count
                                          : 1;
    const size_t copies = plan->report == TD_REPORT_SUMMARY ? 1 : plan->settings.count;
    REFUSE_IF(plan->mark_count > MOST_RECORDED / copies / per_mark,
              "the result would have more than %d numbers; use a larger --every, or fewer settings "
              "or snapshots",
              MOST_RECORDED);
    plan->record_length = plan->mark_count * per_mark;
    return TD_OK;
}

td_status td_set_marks(td_plan *plan, const td_options *o, td_error *error) {
    plan->at = o->at;
    for (size_t i = 0; i < o->at.count; i++) {
        const double time = o->at.items[i];
        REFUSE_IF(
            !(time >= 0 && time <= (double)plan->budget && time == floor(time)) ||
                (i && time <= o->at.items[i - 1]),
            "--at " TD_NUMBER
            " is out of place; give rising whole numbers from 0 to the end of the run, " TD_NUMBER,
            time, (double)plan->budget);
    }
    plan->every = o->every        ? td_least(o->every, plan->budget)
                  : plan->measure ? default_spacing(plan)
                                  : plan->budget;
    const bool from_zero = td_is_of_values(plan->measure) || plan->measure == TD_MEASURE_STRENGTH ||
                           plan->measure == TD_MEASURE_EPISODES || (o->every && !plan->measure);
    REFUSE_IF(plan->measure && o->at.count && !from_zero && o->at.items[0] == 0,
              "--measure %s has no value before the first step; start --at from 1",
              td_measure_names[plan->measure]);
    plan->first_mark = from_zero ? 0 : plan->every;
    plan->mark_count = o->at.count    ? o->at.count
                       : plan->budget ? td_divide_up(plan->budget, plan->every) + from_zero
                                      : 1;
    return size_record(plan, error);
}

void td_choose_tracking(const td_plan *plan, td_setup *setup) {
    if (plan->measure != TD_MEASURE_RMS) return;
    double length = setup->chain.slots ? td_typical_length(&setup->chain) : (double)setup->keys;
    if (plan->max_steps) length = fmin(length, (double)plan->max_steps);
    setup->gauge.tracked = (double)plan->every * (plan->by_steps ? 1 : length) <
                           RECOUNTS_PER_UPDATE * (double)setup->keys;
}
