/* The methods, and which settings make sense. */
#ifndef TD_METHODS_SETTING_H
#define TD_METHODS_SETTING_H

#include "model/model.h"

#include <tdpredict/learner.h>

typedef enum {
    TD_RULE_TD0,
    TD_RULE_N_STEP,
    TD_RULE_TRACES,
    TD_RULE_MC,
    TD_RULE_FIRST_VISIT_MC,
    TD_RULE_LAMBDA_RETURN,
    TD_RULE_COUNT,
} td_rule;

typedef struct {
    td_rule rule; /* with no lambda and no n */
    bool takes_lambda, takes_n;
    bool learns_actions;
    bool looks_at_all_actions; /* its target needs the values of every next action */
    const char *summary;
} td_method_facts;

/* Indexed by td_method. The lists of names end in NULL. */
extern const td_method_facts td_methods[];
extern const char *const td_method_names[], *const td_trace_names[], *const td_update_names[];

/* A value this many times the largest reward and initial value has diverged. */
#define TD_DIVERGED 1e12
#define TD_DEFAULT_ALPHA 0.1
#define TD_MAX_ALPHA 1e6
#define TD_MAX_N_STEP 1e9

td_rule td_rule_of(const td_setting *setting);
/* Whether nothing is learned until an episode ends. */
bool td_waits_for_ending(const td_setting *setting);
td_status td_check_setting(const td_setting *setting, td_error *error);
td_status td_check_gamma(double gamma, td_error *error);
td_label td_alpha_label(td_alpha alpha);

#endif
