/* A table or linear features, for each of a job's settings. */
#include "drive/estimator.h"
#include "drive/projection.h"

typedef struct {
    td_estimator base;
    td_learners learners;
    td_start start;
    uint32_t x;
    double *visits; /* [keys], if the plan records them */

    /* Where each run draws its own features. */
    td_arena run_arena;
    td_features features;
    td_gauge gauge;
} linear;

static td_status find_key(const td_estimator *self, const void *input, uint32_t *key,
                          td_error *error) {
    if (!self->encoding.number) {
        *key = *(const uint32_t *)input;
        return TD_OK;
    }
    const size_t number = self->encoding.number(self->encoding.data, input),
                 states = self->job->setup->keys - 1;
    *key = (uint32_t)number + 1;
    if (number < states) return TD_OK;
    return td_fail(error, "%s: state %zu is out of range; it declares %zu states",
                   self->job->plan->task.env->name, number, states);
}

static void clear_arena(void *arena) { td_arena_clear(arena); }

static td_status draw_features(linear *l, uint64_t run, td_error *error) {
    const td_job *job = l->base.job;
    const td_env *env = job->plan->task.env;
    const td_features *first = job->setup->features;
    td_arena_clear(&l->run_arena);
    l->features = (td_features){first->width, first->actions, first->feature_stride,
                                first->action_stride, .action_of = first->action_of};
    const td_feature_source source = {env->draw_features, env->data,
                                      td_start_rng(job->plan->seed, run)};
    TRY(td_build_features(&l->run_arena, &job->plan->task.model, source,
                          job->setup->values == TD_ACTION_VALUES, &l->features, error));
    return job->plan->measure == TD_MEASURE_RMSPBE
               ? td_gauge_bellman_error(&l->run_arena, job->setup, &l->features, &l->gauge, error)
               : TD_OK;
}

static td_status start_run(td_estimator *self, uint64_t run, td_error *error) {
    linear *l = (linear *)self;
    if (self->job->setup->draws_features) TRY(draw_features(l, run, error));
    if (l->visits) memset(l->visits, 0, self->job->setup->keys * sizeof *l->visits);
    td_reset_learners(self->learners, &l->start);
    return TD_OK;
}

static void set_alpha(td_estimator *self, double alpha) { td_set_alpha(self->learners, alpha); }

static td_status evaluate(td_estimator *self, const void *inputs, size_t count, double *outputs,
                          td_error *error) {
    for (size_t i = 0; i < count; i++) {
        uint32_t key = 0;
        TRY(find_key(self, (const char *)inputs + i * self->encoding.size, &key, error));
        outputs[i] = td_first_value(self->learners, key);
    }
    return TD_OK;
}

static td_status visit(td_estimator *self, const void *input, bool learning, td_error *error) {
    linear *l = (linear *)self;
    TRY(find_key(self, input, &l->x, error));
    if (l->visits) l->visits[l->x]++;
    atomic_bool *visited = self->job->setup->visited;
    if (visited && !atomic_load_explicit(&visited[l->x], memory_order_relaxed))
        visited[l->x] = true;
    return TD_OK;
}

static td_status learn(td_estimator *self, const td_step_result *result, double *delta,
                       td_error *error) {
    linear *l = (linear *)self;
    td_step step = {l->x, TD_END, *result->reward};
    if (result->actions && result->actions->count) step.next = l->x; /* any key but the end's */
    if (result->next) TRY(find_key(self, result->next, &step.next, error));
    if (self->wants_delta && !l->learners.at_once) *delta = td_one_step_error(&l->learners, step);
    return td_learn_step(&l->learners, step, result->ratio, result->stops && step.next != TD_END,
                         result->actions, delta, error);
}

static td_status cut(td_estimator *self, bool episode_over, bool learning, td_error *error) {
    return td_cut_episode(self->learners, error);
}

static td_status observe(td_estimator *self, double *out, size_t stride, td_error *error) {
    const td_plan *plan = self->job->plan;
    if (self->learners->has_batch) {
        TRY(td_solve_what_can_be(self->learners, error));
        TRY(td_tick(self->job->progress, 0, error));
    }
    if (plan->measure)
        td_measure_errors(self->learners, out, stride);
    else
        td_read_all(self->learners, plan->report == TD_REPORT_WEIGHTS, out, stride);
    const double *visits = ((const linear *)self)->visits;
    const size_t keys = self->job->setup->keys;
    if (visits) memcpy(out + keys, visits, keys * sizeof *out);
    return TD_OK;
}

static td_status save(td_estimator *self, td_arena *arena, td_saved *saved, td_error *error) {
    return td_take_weights(arena, self->learners, saved, error);
}

td_status td_linear_estimator(td_estimator base, td_estimator **estimator, td_error *error) {
    static const td_estimator_type type = {start_run, set_alpha, evaluate, visit,
                                           learn,     cut,       observe,  save};
    linear *l = NULL;
    ALLOCATE(base.arena, l, 1);
    *l = (linear){base, .start = td_start_of(base.job)};
    l->base.type = &type;
    l->base.gamma[0] = base.job->setup->gamma;
    l->base.learners = &l->learners;
    *estimator = &l->base;
    if (td_records_visits(base.job->plan)) ALLOCATE(base.arena, l->visits, base.job->setup->keys);
    td_learning learning = td_learning_of(base.job);
    if (base.encoding.features) learning.features = base.encoding.features;
    if (base.job->setup->draws_features) {
        TRY(td_on_clear(base.arena, clear_arena, &l->run_arena, error));
        l->features = *learning.features;
        l->gauge = base.job->setup->gauge;
        learning.features = &l->features;
        if (learning.gauge) learning.gauge = &l->gauge;
    }
    return td_create_learners(base.arena, learning, &l->learners, error);
}
