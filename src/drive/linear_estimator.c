/* A table or linear features: a team of one. */
#include "drive/estimator.h"
#include "learn/team.h"
#include "learn/update.h"

typedef struct {
    td_estimator base;
    td_team team;
    size_t from;
} table;

static td_status find_key(const td_estimator *self, const void *state, size_t *key,
                          td_error *error) {
    const size_t number = self->world->number(self->data, state);
    *key = number + 1;
    if (number < self->setup->keys - 1) return TD_OK;
    return td_fail(error, "%s: state %zu is out of range; it declares %zu states",
                   self->plan->task.env->name, number, self->setup->keys - 1);
}

static void read_keys(const table *t, size_t first, size_t count, double *values) {
    t->team.members->kernels->read(t->team.members, first, count, values);
}

static void start_run(td_estimator *self, uint64_t run) {
    table *t = (table *)self;
    const td_saved *saved = self->plan->task.saved;
    td_team_reset(&t->team, self->setup->initial);
    if (saved && saved->visits.count && t->team.members->visits)
        memcpy(t->team.members->visits, saved->visits.items, saved->visits.count * sizeof(double));
}

static td_status evaluate(td_estimator *self, const void *states, size_t count, double *outputs,
                          td_error *error) {
    const size_t together =
        self->setup->values == TD_ACTION_VALUES ? count : 1; /* a state's pairs are neighbours */
    for (size_t i = 0; i < count; i += together) {
        size_t key = 0;
        TRY(find_key(self, (const char *)states + i * self->world->state_size, &key, error));
        read_keys((table *)self, key, together, outputs + i);
    }
    return TD_OK;
}

static td_status visit(td_estimator *self, const void *state, bool learning, td_error *error) {
    table *t = (table *)self;
    TRY(find_key(self, state, &t->from, error));
    atomic_bool *visited = self->setup->visited;
    if (visited && !atomic_load_explicit(&visited[t->from], memory_order_relaxed))
        visited[t->from] = true;
    return TD_OK;
}

static td_status learn(td_estimator *self, const double *reward, const void *next, bool ended,
                       double *delta, td_error *error) {
    table *t = (table *)self;
    size_t to = TD_END;
    if (next) TRY(find_key(self, next, &to, error));
    if (self->wants_delta) {
        double value = 0, next_value = 0;
        read_keys(t, t->from, 1, &value);
        read_keys(t, to, 1, &next_value);
        *delta = TD_TARGET(*reward, self->gamma[0], next_value) - value;
    }
    t->team.members->alpha[0] = self->alpha;
    return td_team_step(&t->team, t->from, *reward, to, ended, error);
}

static void cut(td_estimator *self, bool episode_over, bool learning) {
    td_team_learn(&((table *)self)->team, 0, true);
}

static td_status observe(td_estimator *self, bool rms, double *out, td_error *error) {
    table *t = (table *)self;
    TRY(td_team_solve(&t->team, error));
    if (rms)
        td_team_measure(&t->team, out, 1);
    else
        read_keys(t, 0, self->setup->keys, out);
    return TD_OK;
}

static td_status save(td_estimator *self, td_arena *arena, td_saved *saved, td_error *error) {
    td_member member = *((table *)self)->team.members;
    const size_t count = self->setup->weight_count;
    RESERVE(arena, saved->weights, count);
    saved->weights.count = count;
    member.features = NULL; /* so that it reads the weights themselves */
    member.kernels->read(&member, 0, count, saved->weights.items);
    if (member.visits) saved->visits = (td_doubles){member.visits, count, count};
    return TD_OK;
}

td_status td_table_estimator(td_estimator base, td_estimator **estimator, td_error *error) {
    static const td_estimator_type type = {start_run, evaluate, visit, learn, cut, observe, save};
    const td_setup *setup = base.setup;
    table *t = NULL;
    ALLOCATE(base.arena, t, 1);
    t->base = base;
    t->base.type = &type;
    t->base.gamma[0] = base.plan->task.gamma;
    *estimator = &t->base;
    return td_team_create(
        base.arena,
        (td_team_plan){base.setting, 1, t->base.gamma[0], setup->keys, setup->features,
                       base.plan->measure == TD_MEASURE_RMS ? &setup->truth : NULL},
        &t->team, error);
}
