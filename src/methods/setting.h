/* A setting is a method with its parameters. This says which ones make sense. */
#ifndef TD_METHODS_SETTING_H
#define TD_METHODS_SETTING_H

#include "methods/list.h"

#include <math.h>

/* Indexed by their enums, and ended by NULL. */
extern const char *const td_trace_names[], *const td_update_names[];

/* Every combination of the lists that were asked for, with alpha varying fastest. */
typedef struct {
    td_setting *items;
    const char **names; /* such as "td alpha=0.1" */
    size_t count;
    size_t alphas, lambdas, n_steps, epsilons; /* the lists' lengths; 0 for one not given */
    bool anneals_alpha;
} td_settings;

/* A value this many times the largest reward and initial value has diverged. */
#define TD_DIVERGED 1e12
#define TD_DEFAULT_ALPHA 0.1
#define TD_MAX_ALPHA 1e6
#define TD_MAX_N_STEP 1e9

/* False for a value that has diverged, or is NaN. */
static inline bool td_is_within_scale(double value, double scale) {
    return fabs(value) <= TD_DIVERGED * scale;
}

/* With steps of 1/n, the values scale each update themselves. */
static inline double td_first_alpha(const td_setting *setting) {
    return setting->alpha.averages ? 1 : setting->alpha.size;
}

/* Whether nothing is learned until an episode ends. */
bool td_waits_for_ending(const td_setting *setting);
/* `has_lambda` and `has_n` say that those were given, even if as 0 and 1. */
td_status td_check_setting(const td_setting *setting, bool has_lambda, bool has_n, td_error *error);
td_status td_check_gamma(double gamma, td_error *error);
td_label td_alpha_label(td_alpha alpha);

#endif
