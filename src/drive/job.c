#include "drive/job.h"

#include "drive/lanes/lanes.h"

#include <inttypes.h>

/* Lanes use values beyond this to stand for the actions that a state lacks. */
static const double LARGEST_LANE_SCALE = 1e290;

td_learning td_learning_of(const td_job *job) {
    const td_setup *setup = job->setup;
    return (td_learning){td_setting_of(job),   job->settings,
                         setup->gamma,         setup->keys,
                         setup->features,      setup->gauge.count ? &setup->gauge : NULL,
                         setup->is_off_policy, setup->xi};
}

td_start td_start_of(const td_job *job) {
    const td_saved *loaded = job->plan->task.saved;
    return loaded ? td_start_from_saved(loaded, td_method_of(td_setting_of(job)))
                  : (td_start){.weights = job->setup->initial};
}

td_status td_redo_run(const td_job *job, size_t run, td_driver *driver, td_error *error) {
    td_job one = *job;
    one.first_run += run;
    one.runs = 1;
    one.records += run * job->settings * job->plan->record_length;
    return driver(&one, error);
}

td_status td_episode_too_long(const td_job *job, uint64_t limit, td_error *error) {
    return td_fail(
        error, "'%s' has an episode of more than %" PRIu64 " steps; cut episodes with --max-steps",
        job->plan->settings.names[job->first_setting], limit);
}

/* The one-step TD error of a longer return is not something that its update works out. */
static bool gives_measure(const td_plan *plan, const td_method_type *method) {
    return plan->measure != TD_MEASURE_TD_ERROR || method->target <= TD_NEXT_ACTIONS;
}

bool td_can_sample(const td_plan *plan, size_t setting) {
    const td_method_type *method = td_method_of(&plan->settings.items[setting]);
    return plan->command == TD_PREDICT && !plan->setup_of[setting]->shape &&
           !td_shows_steps(plan) && plan->measure != TD_MEASURE_TD_ERROR && !method->needs_coin &&
           plan->settings.items[setting].update != TD_EXPECTED;
}

static bool fits_in_lanes(const td_plan *plan, size_t setting) {
    const td_setting *s = &plan->settings.items[setting];
    const td_setup *setup = plan->setup_of[setting];
    return !setup->shape && !setup->features && !setup->is_off_policy &&
           td_method_of(s)->off_policy != TD_NEEDS_RATIOS && setup->keys <= TD_MOST_LANE_KEYS &&
           setup->scale < LARGEST_LANE_SCALE && s->update == TD_ONLINE && !td_is_single_run(plan) &&
           gives_measure(plan, td_method_of(s));
}

bool td_can_predict_in_lanes(const td_plan *plan, size_t setting) {
    const td_method_type *method = td_method_of(&plan->settings.items[setting]);
    /* Lanes learn a Monte Carlo return at its own step, before its episode has ended, and spend a
     * round on each cut. Marks or schedules that are counted in steps would show that. */
    const bool is_whole = method->target == TD_RETURN || method->target == TD_FIRST_VISIT_RETURN;
    return plan->command == TD_PREDICT && fits_in_lanes(plan, setting) && !method->needs_coin &&
           (method->target == TD_NEXT_VALUE || is_whole) &&
           !(plan->by_steps && td_anneals(plan) && (is_whole || plan->max_steps)) &&
           !(is_whole && (plan->by_steps || td_measures_rewards(plan)));
}

bool td_can_control_in_lanes(const td_plan *plan, size_t setting) {
    const td_setting *s = &plan->settings.items[setting];
    return plan->command == TD_CONTROL && fits_in_lanes(plan, setting) &&
           plan->setup_of[setting]->values == TD_ACTION_VALUES && !plan->own_policy.choose &&
           plan->task.model.most_actions <= TD_MOST_LANE_ACTIONS &&
           td_method_of(s)->target <= TD_N_STEP_RETURN && s->n_step <= TD_MOST_LANE_STEPS;
}
