/* The public learner, which is fed a transition at a time. */
#ifndef TD_DRIVE_LEARNER_H
#define TD_DRIVE_LEARNER_H

#include "drive/learners.h"
#include "methods/setting.h"
#include "policy/choose.h"
#include "values/slots.h"

/* A table has states, and a linear learner features. */
typedef struct {
    size_t states, actions, features;
} td_learner_shape;

struct td_learner {
    td_arena arena;
    td_setting setting;
    const td_method_type *method;
    td_learners learners;
    td_learner_shape shape;
    size_t width;        /* keys for each state */
    size_t expected_key; /* where the running episode stands */
    uint64_t steps;      /* that it has been fed */
    td_chooser policy;   /* for a method that needs its probabilities */
    double *shares;
    td_rng rng;                      /* for a method that needs a coin */
    VECTOR(td_feature) active, held; /* room for two vectors */
    td_slots slots;                  /* the feature vectors that are still needed */
};

/* Checks the request, and makes a learner that has yet to be reset. */
td_status td_new_learner(const td_setting *setting, td_learner_shape shape, double gamma,
                         td_learner **learner, td_error *error);

/* Passes on a status. If that is a failure, it frees the learner. */
td_status td_keep_learner(td_status status, td_learner **learner);

#endif
