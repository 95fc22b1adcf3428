/* The features of a log's rows, for one setting: the numbers as they are, a basis over them or over
 * the numbers in states' names, or those that a file lists for each state. */
#ifndef TD_DRIVE_LOG_FEATURES_H
#define TD_DRIVE_LOG_FEATURES_H

#include "drive/log/fitting.h"
#include "values/basis.h"
#include "values/slots.h"

typedef struct td_log_features {
    td_slots slots;
    td_learners *learners; /* optional: they are told of new keys */
    double *initial;       /* [weights], for the caller to fill in */
    uint32_t next_key;     /* of the last step, if its episode goes on; otherwise TD_END */

    size_t dimensions;
    td_space space;
    td_basis basis;       /* with no `evaluate` if there is none */
    double *work;         /* for the basis */
    double *state_points; /* [states][dimensions]; the first is NaN if a name is not numbers */

    td_feature *listed;   /* by a file, or else room for one row's */
    size_t *first_listed; /* [states + 1], in a file; NULL if there is none */
} td_log_features;

/* As --basis gives it; NULL for a table, or for features as they are. */
const char *td_basis_of(const td_fitting *r, size_t setting);
static inline bool td_has_features(const td_fitting *r, size_t setting) {
    return td_has_points(r->log) || td_basis_of(r, setting);
}

/* After td_survey_log. `basis` is as --basis gives it, or NULL for the numbers as they are. */
td_status td_start_log_features(const td_fitting *r, const char *basis, const td_setting *setting,
                                td_log_features **features, td_error *error);

/* A bound on the squared length of a row of features. An alpha of 1 over it never overshoots. */
double td_longest_log_row(const td_fitting *r, const td_log_features *features);

/* The key of the first action, in a slot that is lent for as long as the method may look back. */
td_status td_lend_log_key(td_log_features *features, td_location at, uint32_t *key,
                          td_error *error);
/* The same in the spare slot, and TD_END for a state that has no features. */
td_status td_spare_log_key(td_log_features *features, td_location at, uint32_t *key,
                           td_error *error);

#endif
