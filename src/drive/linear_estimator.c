/* A table or linear features, for each of a job's settings. */
#include "drive/estimator.h"

typedef struct {
    td_estimator base;
    td_learners learners;
    td_start start;
    uint32_t x;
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

static void start_run(td_estimator *self, uint64_t run) {
    td_reset_learners(self->learners, &((linear *)self)->start);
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
    atomic_bool *visited = self->job->setup->visited;
    if (visited && !atomic_load_explicit(&visited[l->x], memory_order_relaxed))
        visited[l->x] = true;
    return TD_OK;
}

static td_status learn(td_estimator *self, const td_sequel *sequel, double *delta,
                       td_error *error) {
    linear *l = (linear *)self;
    td_step step = {l->x, TD_END, *sequel->reward};
    if (sequel->actions && sequel->actions->count) step.next = l->x; /* any key but the end's */
    if (sequel->next) TRY(find_key(self, sequel->next, &step.next, error));
    if (self->wants_delta && !l->learners.at_once) *delta = td_one_step_error(&l->learners, step);
    return td_learn_step(&l->learners, step, sequel->stops && step.next != TD_END, sequel->actions,
                         delta, error);
}

static td_status cut(td_estimator *self, bool episode_over, bool learning, td_error *error) {
    return td_learn_steps(self->learners, NULL, 0, true, NULL, error);
}

static td_status observe(td_estimator *self, bool rms, double *out, td_error *error) {
    const size_t stride = self->job->plan->record_length;
    if (td_setting_of(self->job)->update == TD_BATCH) {
        TRY(td_solve_batches(self->learners, error));
        TRY(td_tick(self->job->progress, 0, error));
    }
    if (rms) td_measure_errors(self->learners, out, stride);
    for (size_t key = 0; !rms && key < self->job->setup->keys; key++)
        td_read_values_of(self->learners, key, out + key, stride);
    return TD_OK;
}

static td_status save(td_estimator *self, td_arena *arena, td_saved *saved, td_error *error) {
    const td_weights *weights = self->learners->methods.items->weights;
    const td_method_type *method = td_method_of(td_setting_of(self->job));
    const size_t count = weights->shape.count;
    for (size_t i = 0; i < count; i++) PUSH(arena, saved->weights, td_weight(weights, 0, i));
    if (weights->visits) saved->visits = (td_doubles){weights->visits, count, count};
    saved->vector_count = weights->shape.own_vectors;
    for (size_t i = 0; i < saved->vector_count; i++)
        saved->vectors[i] =
            (td_named_vector){method->own_vectors[i], {weights->own[i], count, count}};
    return TD_OK;
}

td_status td_linear_estimator(td_estimator base, td_estimator **estimator, td_error *error) {
    static const td_estimator_type type = {start_run, set_alpha, evaluate, visit,
                                           learn,     cut,       observe,  save};
    linear *l = NULL;
    ALLOCATE(base.arena, l, 1);
    *l = (linear){base, .start = td_start_of(base.job)};
    l->base.type = &type;
    l->base.gamma[0] = base.job->plan->task.gamma;
    l->base.learners = &l->learners;
    *estimator = &l->base;
    return td_create_learners(base.arena, td_learning_of(base.job), &l->learners, error);
}
