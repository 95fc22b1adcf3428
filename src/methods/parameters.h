/* The numbers that an update may read besides its step and alpha. */
#ifndef TD_METHODS_PARAMETERS_H
#define TD_METHODS_PARAMETERS_H

#include "values/weights.h"

/* The parameters that tune particular methods. A method declares one with `.takes_NAME`, and reads
 * it as `p.NAME`. Lists, checks, column names and --best all follow from its row, which has:
 *
 *   name      of its option, its list in td_options and its number in td_setting
 *   list      the name for its td_method_parameter
 *   what      it is called in messages
 *   most      its largest value; the least is 0
 *   given     the field of td_setting that is 0 if it was not given: its own, unless it can be 0
 *   fallback  its value in that case, which may use `gamma`
 */
#define TD_TUNED_PARAMETERS(ROW)                                                                   \
    ROW(eta, TD_ETA_LIST, "second step size", TD_MAX_ALPHA, eta, 1)                                \
    ROW(followon, TD_FOLLOWON_LIST, "follow-on trace", 1, has_followon, gamma)

#define TD_PARAMETER_FIELD(name, ...) double name;
typedef struct {
    double lambda, gamma;
    td_trace trace;
    td_sampling sampling;
    td_range xi; /* of 1 / max(pi, b), over all that the behavior does */
    TD_TUNED_PARAMETERS(TD_PARAMETER_FIELD)
} td_parameters;

/* What tells one setting from another, besides its method and alpha. */
#define TD_PARAMETER_LIST(name, list, ...) list,
typedef enum {
    /* The options that take lists, in the order of a summary's columns. */
    TD_LAMBDA_LIST,
    TD_N_LIST,
    TD_EPSILON_LIST,
    TD_TUNED_PARAMETERS(TD_PARAMETER_LIST) /* see above */
    TD_PLANNING_LIST,
    TD_GAMMA_LIST,
    TD_GROUPS_LIST,
    TD_BASIS_LIST,
    TD_LISTS,
    /* Those that take one choice. */
    TD_TRACE_CHOICE = TD_LISTS,
    TD_SAMPLING_CHOICE,
    TD_PARAMETER_COUNT
} td_method_parameter;

/* Whether --best picks among a list's values, as it does among alphas. */
static inline bool td_is_tuned(td_method_parameter list) {
    return list > TD_EPSILON_LIST && list < TD_PLANNING_LIST;
}

#endif
