/* A setting is a method with its parameters. This says which ones make sense. */
#ifndef TD_METHODS_SETTING_H
#define TD_METHODS_SETTING_H

#include "methods/list.h"

#include <math.h>

/* Indexed by their enums, and ended by NULL. */
extern const char *const td_trace_names[], *const td_update_names[];

extern const char *const td_list_names[TD_LISTS];

/* What a setting takes from each list. */
typedef struct {
    double numbers[TD_LISTS]; /* NaN if the list is not given, or the method has no use for it */
    const char *basis;
    td_alpha falling_epsilon; /* in place of a number, if it `averages` */
    size_t tuning; /* the first setting that differs only in alpha and the tuned parameters */
} td_combination;

/* Every combination of the lists that were asked for, with alpha varying fastest. */
typedef struct {
    td_setting *items;
    td_combination *combinations;
    const char **names; /* such as "td alpha=0.1" */
    size_t count;
    bool shows[TD_LISTS]; /* in names and summaries */
    bool anneals_alpha;
    bool has_own_steps;    /* a network that is given no alpha works out each step's */
    bool has_deadly_triad; /* features and off-policy steps: TD can diverge at any alpha */
} td_settings;

static inline double td_gamma_of(const td_settings *settings, size_t setting, double fallback) {
    const double gamma = settings->combinations[setting].numbers[TD_GAMMA_LIST];
    return isnan(gamma) ? fallback : gamma;
}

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
td_status td_check_setting(const td_setting *setting, td_error *error);
/* Refuses a setting that cannot learn from another policy's steps. */
td_status td_check_off_policy(const td_setting *setting, td_error *error);

/* Whether a method has any use for a parameter. */
bool td_takes(td_method method, td_method_parameter parameter);
/* Says that it has none, and which methods have. */
td_status td_refuse_parameter(td_method method, td_method_parameter parameter, td_error *error);

bool td_differs_only_in_alpha(const td_setting *a, const td_setting *b);
/* The setting's parameters, with their defaults filled in. */
td_parameters td_parameters_of(const td_setting *setting, double gamma, td_range xi);
/* With its defaults filled in. */
td_alpha td_whole_alpha(td_alpha alpha);
td_status td_check_gamma(double gamma, td_error *error);
td_label td_alpha_label(td_alpha alpha);

#endif
