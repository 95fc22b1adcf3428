/* A learner with no environment, fed one transition at a time. */
#include <tdpredict/tdpredict.h>

int main(void) {
    const td_transition journey[] = {{.state = 0, .reward = 5, .next_state = 1},
                                     {.state = 1, .reward = 15, .ending = TD_TERMINATED}};
    const td_setting setting = {.method = TD_TD, .alpha.size = 0.5, .lambda = 0.5};
    td_learner *learner = NULL;
    td_error error;
    double values[2];
    td_status status = td_learner_create(&setting, 2, 0, 1, 0, &learner, &error);
    for (size_t i = 0; i < 2 && status == TD_OK; i++)
        status = td_learner_feed(learner, &journey[i], &error);
    if (status == TD_OK) status = td_learner_values(learner, values, &error);
    if (status == TD_OK)
        printf("%g %g\n", values[0], values[1]);
    else
        fprintf(stderr, "%s\n", error.message);
    td_learner_free(learner);
    return status != TD_OK;
}
