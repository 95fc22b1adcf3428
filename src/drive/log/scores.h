/* What is found from whole episodes, once the values are fitted. Each call reads the log again. */
#ifndef TD_DRIVE_LOG_SCORES_H
#define TD_DRIVE_LOG_SCORES_H

#include "drive/log/fitting.h"

/* holdout.c. For each setting, the RMS difference between the values and the returns of the steps
 * that were held out. */
td_status td_score_holdout(td_fitting *r, td_estimate *errors, td_error *error);

typedef enum {
    TD_BY_MODEL,
    TD_BY_ORDINARY_SAMPLING,
    TD_BY_WEIGHTED_SAMPLING,
    TD_BY_PER_DECISION_SAMPLING,
    TD_BY_DOUBLY_ROBUST,
    TD_ESTIMATORS,
} td_estimator_kind;

/* Estimates of an episode's return under the policy that the model has valued. */
typedef struct {
    td_estimate estimates[TD_ESTIMATORS];
    double episodes, effective_episodes;
} td_policy_scores;

/* importance.c. Without propensities it fills in only the model's estimate. */
td_status td_score_policy(td_fitting *r, td_policy_scores *scores, td_error *error);

#endif
