/* From lists of options to settings, and what else all commands read from the options alike. */
#ifndef TD_EXPERIMENT_SETTINGS_H
#define TD_EXPERIMENT_SETTINGS_H

#include "io/saved.h"
#include "methods/setting.h"

#include <tdpredict/experiment.h>

enum { TD_MAX_SETTINGS = 100000 };

/* Indexed by their enums, and ended by NULL. */
extern const char *const td_policy_names[], *const td_behavior_names[], *const td_sampling_names[];
extern const char *const td_report_names[], *const td_measure_names[], *const td_score_names[];

/* Lists every combination, with alpha varying fastest. A list multiplies only the methods that use
 * it. `defaults` fills in what is not given. */
td_status td_list_settings(td_arena *arena, const td_options *options, td_setting defaults,
                           td_settings *settings, td_error *error);
/* Fills in their names, once their step sizes are settled. */
td_status td_name_settings(td_arena *arena, td_settings *settings, td_error *error);

/* Splits --basis at its commas, unless the whole of it names a file. */
td_status td_list_bases(td_arena *arena, const char *text, td_texts *bases, td_error *error);

td_status td_read_gamma(const td_options *options, double fallback, double *gamma, td_error *error);

static inline size_t td_count_epsilons(const td_options *o) {
    return o->epsilon.count + o->falling_epsilon_count;
}

static inline double td_default_epsilon(td_policy policy) { return policy == TD_EGREEDY ? 0.1 : 0; }

/* Where no values are learned, these policies follow the optimal ones. */
static inline bool td_follows_optimal(td_policy policy) {
    return policy == TD_OPTIMAL || policy == TD_GREEDY || policy == TD_EGREEDY;
}

td_status td_check_ranking(const td_options *options, td_report report, td_error *error);

#endif
