/* A plug-in with the fault that --set fault= names. */
#include <math.h>
#include <tdpredict/env.h>

enum { BAD_STATE = 1, BAD_REWARD, BAD_STEP, BAD_START };

static td_outcome outcome_of(const void *data) {
    const int fault = *(const int *)data;
    return (td_outcome){fault == BAD_REWARD ? 0 : 7, fault == BAD_REWARD ? NAN : 0, 1, TD_RUNNING};
}

static void outcomes(void *data, size_t state, size_t action, td_list *list) {
    td_add_outcome(list, outcome_of(data));
}

static td_outcome step(void *data, size_t state, size_t action, td_rng *rng) {
    return outcome_of(data);
}

static td_status open_broken(const td_argument *arguments, td_env *env, td_error *error) {
    static int fault;
    fault = (int)arguments[0].number;
    *env = (td_env){.data = &fault,
                    .states = 2,
                    .start = fault == BAD_START ? 9 : 0,
                    .outcomes = fault < BAD_STEP ? outcomes : NULL,
                    .step = step};
    return TD_OK;
}

const td_env_type tdpredict_plugin = {
    TD_INTERFACE, "broken", "", (const td_parameter[]){{"fault", TD_WHOLE, "1", "", 1, 4}, {0}},
    open_broken};
