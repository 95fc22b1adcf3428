/* Saving and loading a learner that has no problem. Its shape stands in for a problem's settings.
 */
#include "base/number.h"
#include "drive/learner.h"

#define PROBLEM "td_learner"
#define SHAPE "states=%zu\nactions=%zu\nfeatures=%zu\n"

static uint64_t fingerprint(const char *shape) { return td_hash(0, shape, strlen(shape)); }

td_status td_learner_save(td_learner *l, const char *path, td_error *error) {
    USE_C_LOCALE;
    SCOPED_ARENA(arena);
    REFUSE_IF(l->learners.methods.items->batch, "a batch table cannot be saved, as its fixed point "
                                                "is of all that it was fed; use a linear learner");
    const char *shape =
        td_format(&arena, SHAPE, l->shape.states, l->shape.actions, l->shape.features);
    NEED(shape);
    td_saved saved = {PROBLEM,
                      fingerprint(shape),
                      shape,
                      l->shape.actions ? TD_ACTION_VALUES : TD_STATE_VALUES,
                      l->learners.learning.gamma,
                      l->steps,
                      .by_steps = true,
                      .features = l->shape.features,
                      .net = ""};
    TRY(td_take_weights(&arena, &l->learners, &saved, error));
    if (!td_is_finite(&saved))
        return td_fail(error,
                       "the learner has diverged, so it was not saved to %s; use a smaller alpha",
                       path);
    TRY(td_check_save_path(path, &saved, error));
    return td_save(path, &saved, error);
}

static td_status restore(td_learner *l, const td_saved *saved, const char *path, td_error *error) {
    if (!td_has_weight_count(saved, 1 + td_learner_size(l)))
        return td_fail(
            error, "%s is damaged: its weights do not fit its shape; restore it from a copy", path);
    TRY(td_check_resumes(saved, &l->setting, saved->gamma, path, error));
    const td_start start = td_start_from_saved(saved, l->method);
    td_reset_learners(&l->learners, &start);
    l->steps = saved->trained;
    return TD_OK;
}

td_status td_learner_load(const td_setting *setting, const char *path, td_learner **learner,
                          td_error *error) {
    USE_C_LOCALE;
    SCOPED_ARENA(arena);
    td_saved saved;
    td_learner_shape shape = {0};
    *learner = NULL;
    TRY(td_load(&arena, path, &saved, error));
    if (strcmp(saved.problem, PROBLEM) != 0 || saved.fingerprint != fingerprint(saved.settings) ||
        sscanf(saved.settings, SHAPE, &shape.states, &shape.actions, &shape.features) != 3)
        return td_fail(error,
                       "%s was trained on %s, and not by td_learner_save; load it with td_play",
                       path, saved.problem);
    TRY(td_new_learner(setting, shape, saved.gamma, learner, error));
    return td_keep_learner(restore(*learner, &saved, path, error), learner);
}
